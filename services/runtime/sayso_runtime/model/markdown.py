"""Turns a model's Markdown into plain text, which can be shown inert in every channel."""

from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

MOST_BRACKETS = 500
MOST_TOKENS = 5000
DEEPEST = 20

# CommonMark with tables and strikethrough, and without HTML. The parser drops what lies below its own limit.
_PARSER = MarkdownIt("js-default", {"maxNesting": DEEPEST + 2})
# These could make a link's address read backwards.
_DIRECTION_CONTROLS = dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A)])
_STROKE = "\u0336"
_SEPARATORS = {"root": "\n\n", "tr": " · ", **dict.fromkeys(("blockquote", "list_item", "table", "tbody"), "\n")}


def as_plain_text(markdown: str) -> str:
    """Return the words without their markup. Lists keep bullets and numbers, and each link shows its address.

    Text keeps its markup if it has too many brackets or blocks to handle quickly, or is nested too deeply.
    """
    text = markdown
    if markdown.count("[") <= MOST_BRACKETS:
        tokens = _PARSER.parse(markdown)
        if len(tokens) <= MOST_TOKENS and _depth(tokens) <= DEEPEST:
            text = _text(SyntaxTreeNode(tokens))
    return text.translate(_DIRECTION_CONTROLS).strip()


def _depth(tokens: Sequence[Token]) -> int:
    return max((token.level + 1 + _depth(token.children or ()) for token in tokens), default=0)


def _text(node: SyntaxTreeNode) -> str:
    parts = [_text(child) for child in node.children]
    inner = _SEPARATORS.get(node.type, "").join(filter(None, parts))
    match node.type:
        case "text" | "code_inline":
            return node.content
        case "fence" | "code_block":
            return node.content.rstrip("\n")
        case "softbreak" | "hardbreak":
            return "\n"
        case "link" | "image":
            address = str(node.attrs.get("href") or node.attrs.get("src") or "")
            return f"{inner} ({address})".strip() if address and address.removeprefix("mailto:") != inner else inner
        case "bullet_list":
            return "\n".join(_item("•", part) for part in parts)
        case "ordered_list":
            numbers = enumerate(parts, int(node.attrs.get("start", 1)))
            return "\n".join(_item(f"{number}.", part) for number, part in numbers)
        case "s":
            return "".join(character + _STROKE for character in inner.replace(_STROKE, ""))
        case "em" | "strong" if inner[:1].isdigit() and _follows_digit(node):  # As in 2*3*4.
            return f"{node.markup}{inner}{node.markup}"
    return inner


def _item(mark: str, text: str) -> str:
    return f"{mark} " + text.replace("\n", "\n  ")


def _follows_digit(node: SyntaxTreeNode) -> bool:
    before = node.previous_sibling
    return before is not None and before.type == "text" and before.content[-1:].isdigit()
