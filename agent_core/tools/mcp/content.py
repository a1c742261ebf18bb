"""An MCP tool's result, as text."""

import json

from agent_core.text import Json
from agent_core.tools.tool import Result


def as_result(reply: Json) -> Result:
    """Read the reply leniently: the tool has run, and a block of an unknown kind must not hide that."""
    content = reply.get("content") or []
    blocks = content if isinstance(content, list) else [content]
    parts = [_text(block) for block in blocks]
    # Servers should repeat structured content as text. It is added only for those that do not.
    has_text = any(isinstance(block, dict) and block.get("text") for block in blocks)
    if not has_text and (structured := reply.get("structuredContent")) is not None:
        parts.append(_without_files(json.dumps(structured, ensure_ascii=False), blocks))
    return Result("\n".join(filter(None, parts)), is_error=bool(reply.get("isError")))


def _without_files(structured: str, blocks: list[object]) -> str:
    """Some servers repeat a block's base64 in their structured content."""
    for block in blocks:
        match block:
            case {"data": str(data)} | {"resource": {"blob": str(data)}} if data:
                structured = structured.replace(json.dumps(data), '"[not shown]"')
    return structured


def _text(block: object) -> str:
    match block:
        case str(text) | {"type": "text", "text": str(text)} | {"type": "resource", "resource": {"text": str(text)}}:
            return text
        case {"type": "resource_link", "uri": str(uri), **rest} if not uri.startswith("data:"):
            return f"[link: {rest.get('name') or 'resource'} {uri}] {rest.get('description') or ''}".rstrip()
        case {"type": "resource", "resource": {"mimeType": str(media)}}:
            return f"[file ({media}), not shown]"
        case {"type": str(kind), "mimeType": str(media)}:
            return f"[{kind} ({media}), not shown]"
        case {"type": str(kind)}:
            return f"[{kind}, not shown]"
    return "[unreadable content]"
