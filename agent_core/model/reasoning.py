"""Keeping a model's `<think>` passages away from people."""

import re

_TAG = "think|thinking|thought"
_CODE = r"(`{3,}|^~{3,}).*?(?:\1|\Z)|`[^`\n]*`"
_PARTS = re.compile(rf"{_CODE}|<(?P<opens>{_TAG})>|</(?P<closes>{_TAG})>", re.DOTALL | re.MULTILINE)
_HALF_A_TAG = re.compile(r"</?[a-z_]{0,9}\Z")


def without_reasoning(content: str, *, finished: bool = True) -> str:
    """Remove reasoning, but keep tags that stand in code. While unfinished, also hold back what may become a tag."""
    kept, start, position = "", 0, 0
    while match := _PARTS.search(content, position):
        position = match.end()
        if match["closes"]:  # the server's template had opened the passage already
            kept, start = "", position
        elif tag := match["opens"]:
            before = kept + content[start : match.start()]
            end = content.find(f"</{tag}>", position)
            if end < 0:
                # In the middle of a finished answer, a tag that never closes is only being talked about.
                return (before + content[match.start() :] if finished and before.strip() else before).strip()
            kept = before
            start = position = end + len(f"</{tag}>")
    text = kept + content[start:]
    return (text if finished else _HALF_A_TAG.sub("", text)).strip()


def starts_inside_reasoning(content: str) -> bool:
    """Whether the first tag closes a passage that nothing opened."""
    first = next((match for match in _PARTS.finditer(content) if match.lastgroup), None)
    return first is not None and first.lastgroup == "closes"
