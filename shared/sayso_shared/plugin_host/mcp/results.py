"""Turns what an MCP server returns into text for a person."""

import json
from typing import Any

from mcp.types import CallToolResult, ContentBlock, EmbeddedResource, ResourceLink, TextContent, TextResourceContents

LONGEST_RESULT, LONGEST_ERROR = 3000, 1000
LONGEST_VERBATIM = 100_000


def text_of(result: CallToolResult) -> str:
    """Return the result's parts in order, and then its structured content unless that only repeats them."""
    texts = [_part_text(part) for part in result.content]
    if result.structured_content is not None and not _repeats(result.structured_content, result.content):
        texts.append(json.dumps(result.structured_content, ensure_ascii=False))
    return "\n".join(texts)


def _part_text(part: ContentBlock) -> str:
    match part:
        case TextContent():
            return part.text
        case ResourceLink():
            return f"{part.title or part.name}: {part.uri}" + (f" ({part.description})" if part.description else "")
        case EmbeddedResource(resource=TextResourceContents() as resource):
            return f"{resource.uri}:\n{resource.text}"
        case EmbeddedResource():
            return f"{part.resource.uri} (a file, not shown)"
        case _:
            return f"({part.type}, not shown)"


def _repeats(structured: Any, parts: list[ContentBlock]) -> bool:
    """Return whether the parts already hold this value, which SDKs often wrap in an object with one key."""
    texts = [part.text for part in parts if isinstance(part, TextContent)]
    values = [_parsed(text) for text in texts]
    whole = [part.model_dump(mode="json", by_alias=True, exclude_none=True) for part in parts]
    is_wrapped = isinstance(structured, dict) and len(structured) == 1
    forms = [structured, *(structured.values() if is_wrapped else ())]
    return bool(parts) and any(form in (*texts, *values, texts, values, whole) for form in forms)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
