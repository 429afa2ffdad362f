"""Sets apart all text that is neither the person's own message nor Sayso's fixed words, and cuts it to fit."""

import bisect
import html
from collections.abc import Callable, Sequence

CUT = " (the rest is left out for length)"
LEFT_OUT = "(left out for length)"
# The tokens that each excerpt keeps before any other gets more.
LEAST_SHARE = 80


def as_excerpt(text: str) -> str:
    """Return the text in its tag. It can neither close that, nor pass for the line that gives the nonce."""
    escaped = html.escape(text, quote=False).replace("load_nonce", "load&#95;nonce")
    return f"<excerpt>{escaped}</excerpt>\n"


def fit(texts: Sequence[str], room: int, count: Callable[[str], int]) -> tuple[list[str], int]:
    """Return the texts, which come in order of importance, cut so that they fit as excerpts, and their size."""
    sizes = [count(as_excerpt(text)) for text in texts]
    shares = [min(size, count(as_excerpt(LEFT_OUT))) for size in sizes]
    spare = room - sum(shares)
    for most in (LEAST_SHARE, room):
        for index, size in enumerate(sizes):
            more = max(min(min(size, most) - shares[index], spare), 0)
            shares[index] += more
            spare -= more
    fitted = [
        text if size <= share else _cut(text, share, count)
        for text, size, share in zip(texts, sizes, shares, strict=True)
    ]
    return fitted, sum(shares)


def _cut(text: str, room: int, count: Callable[[str], int]) -> str:
    too_long = bisect.bisect_right(range(len(text)), room, key=lambda length: count(as_excerpt(text[:length] + CUT)))
    return text[: too_long - 1] + CUT if too_long > 1 else LEFT_OUT
