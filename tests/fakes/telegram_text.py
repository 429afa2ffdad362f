"""What Telegram does to the text of a message: it checks it, rewrites it and links parts of it."""

import itertools
import re

MAX_UNITS = 4096
LITERAL = {"code", "pre"}
ENTITY_TYPES = LITERAL | {
    *("bold", "italic", "underline", "strikethrough", "spoiler", "blockquote", "expandable_blockquote"),
    *("url", "text_link", "bot_command", "mention", "hashtag", "email"),
}

_REWRITES = {
    **{code: " " for code in range(0x20) if code != ord("\n")},
    **dict.fromkeys([ord("\r"), *range(0x2028, 0x202F), 0x030A, 0x0333, 0x033F], ""),
}
_LINKED = re.compile(
    r"""(?:https?|tg|ftp)://\S+
      | (?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+
      | (?<![\w.-])(?:[\w-]+\.)+[a-z]{2,}\b(?:/\S*)?
      | (?<![\w/<>])/[a-z0-9_]{1,64}(?:@\w+)?(?![\w/<>])
      | (?<!\w)@[a-z0-9_]{3,32}\b
      | (?<!\w)\#\w*[^\W\d]\w*""",
    re.VERBOSE | re.IGNORECASE,
)


class Refusal(Exception):
    """An error answer from Telegram. `our_bug` is false for those that correct code also meets."""

    def __init__(self, description, status=400, *, our_bug=True, **parameters):
        super().__init__(description)
        self.status, self.our_bug = status, our_bug
        self.body = {"ok": False, "error_code": status, "description": description}
        if parameters:
            self.body["parameters"] = parameters


def units(text):
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def covered(text, entity):
    return text.encode("utf-16-le")[2 * entity["offset"] :][: 2 * entity["length"]].decode("utf-16-le")


def as_shown(text, entities):
    """Return the text and entities as the person will see them, or refuse them."""
    if re.search("[\ud800-\udfff]", text):
        raise Refusal("Bad Request: strings must be encoded in UTF-8")
    spans = _spans(text, entities)
    pieces = [_REWRITES.get(ord(character), character) for character in text]
    rewritten = "".join(pieces)
    shown = rewritten.strip(" \n")
    if not shown.strip():
        raise Refusal("Bad Request: text must be non-empty")
    if units(shown) > MAX_UNITS or len(text.encode()) > 32768:
        raise Refusal("Bad Request: message is too long")
    trimmed, size = len(rewritten) - len(rewritten.lstrip(" \n")), units(shown)
    moved = [min(max(at - trimmed, 0), size) for at in itertools.accumulate(map(units, pieces), initial=0)]
    return shown, [
        entity | {"offset": moved[start], "length": moved[end] - moved[start]}
        for entity, (start, end) in zip(entities, spans, strict=True)
        if moved[end] > moved[start]
    ]


def auto_links(text, entities):
    """What becomes tappable by itself. Any dotted word counts as a domain, which errs on the strict side."""
    literal = _spans(text, [entity for entity in entities if entity["type"] in LITERAL])
    return [
        link[0]
        for link in _LINKED.finditer(text)
        if not any(start < link.end() and link.start() < end for start, end in literal)
    ]


def _spans(text, entities):
    """Each entity's range in characters. On the wire it is in UTF-16 units."""
    index_at = {at: index for index, at in enumerate(itertools.accumulate(map(units, text), initial=0))}
    spans = []
    for entity in entities:
        match entity:
            case {"type": str(kind), "offset": int(offset), "length": int(length), **rest} if (
                kind in ENTITY_TYPES
                and length > 0
                and {offset, offset + length} <= index_at.keys()
                and rest.keys() <= {"url", "language"}
                and ("url" in rest) == (kind == "text_link")
            ):
                spans.append((index_at[offset], index_at[offset + length]))
            case _:
                raise Refusal(f"Bad Request: can't parse entities: {entity}")
    if any(a < c < b < d for (a, b), (c, d) in itertools.permutations(spans, 2)):
        raise Refusal("Bad Request: can't parse entities: two of them cross")
    return spans
