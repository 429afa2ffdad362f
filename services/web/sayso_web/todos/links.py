"""Finds the web addresses in a person's note, so that the page can make links of them and of nothing else."""

import re

# Brackets belong to an address only in pairs, and the punctuation that ends a sentence never does.
LINK = re.compile(r"""(https?://(?:[^\s<>"()\[\]]|\([^\s<>"()]*\))+(?<![.,;:!?'\u2019\u201d]))""", re.IGNORECASE)


def split_links(text: str) -> list[tuple[str, bool]]:
    """Return the text's parts in order, each with whether it is an http or https address."""
    return [(part, place % 2 == 1) for place, part in enumerate(LINK.split(text))]
