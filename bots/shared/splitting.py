"""Cutting content into messages that fit a platform's limits.

A `measure` gives the size that a piece of text will have once the platform's escaping is applied.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

Measure = Callable[[str], int]

_FENCE = re.compile(r"^(?P<mark>[ >]{0,12}(?:`{3,12}(?=[^`\n]*$)|~{3,12}))(?P<info>.*)$", re.MULTILINE)
_LONGEST_LANGUAGE = 20


def split_text(text: str, limit: int, measure: Measure = len) -> Iterator[str]:
    """Yield pieces that measure at most `limit` and join to exactly `text`."""
    start = 0
    while start < len(text):
        piece = _first_piece(text[start : start + limit + 1], limit, measure)
        start += len(piece)
        yield piece


def split_markdown(markdown: str, limit: int, measure: Measure = len) -> Iterator[str]:
    """Yield parts that measure at most `limit`. A code fence that is cut is closed, and reopened in the next part."""
    start, reopening = 0, ""

    def measure_as_part(piece: str) -> int:
        return measure(_closed(reopening + piece))

    while start < len(markdown):
        piece = _first_piece(markdown[start : start + limit + 1], limit, measure_as_part)
        start += len(piece)
        part = reopening + piece
        if part.strip():
            yield _closed(part)
        fence = _open_fence(part)
        reopening = f"{fence['mark']}{fence['info'][:_LONGEST_LANGUAGE]}\n" if fence else ""


def markdown_tail(markdown: str, length: int) -> str:
    """About the last `length` characters, marked as cut, and still inside a code fence if they were."""
    if len(markdown) <= length:
        return markdown
    cut = len(markdown) - length
    cut = markdown.find("\n", cut, cut + length // 2) + 1 or cut
    fence = _open_fence(markdown[:cut])
    return "…\n" + (f"{fence['mark']}\n" if fence else "") + markdown[cut:]


def _first_piece(text: str, limit: int, measure: Measure) -> str:
    """The longest start of `text` that fits, ending at a paragraph, line or word if one ends in its second half."""
    if len(text) <= limit and measure(text) <= limit:
        return text
    lengths = range(1, min(len(text), limit) + 1)
    end = max(1, bisect_right(lengths, limit, key=lambda length: measure(text[:length])))
    for separator in ("\n\n", "\n", " "):
        found = text.rfind(separator, end // 2, end)
        # Shorter text can measure more, as when the cut leaves a fence to be closed.
        if found >= 0 and measure(piece := text[: found + len(separator)]) <= limit:
            return piece
    return text[:end]


def _open_fence(markdown: str) -> re.Match[str] | None:
    """The line that opened the code fence in which `markdown` ends."""
    opened = None
    for fence in _FENCE.finditer(markdown):
        if opened is None:
            opened = fence
        elif fence["mark"].lstrip(" >").startswith(opened["mark"].lstrip(" >")) and not fence["info"].strip():
            opened = None
    return opened


def _closed(markdown: str) -> str:
    fence = _open_fence(markdown)
    return markdown.removesuffix("\n") + "\n" + fence["mark"] if fence else markdown
