"""The agent's Markdown as rich text, in which Slack finds no mentions and no markup of its own."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile

from markdown_it import MarkdownIt
from markdown_it.token import Token
from more_itertools import constrained_batches
from rich.cells import cell_len

from agent_core.text import Json
from bots.slack.blocks import PARAGRAPH_BYTES, ParagraphKind, paragraph, size, text_of, words

_STYLES = {"strong": "bold", "em": "italic", "s": "strike"}
_IN_URL = r"[!#-'*-;=?-~]"  # printable ASCII, without "()<>
_PARENTHESES = rf"\({_IN_URL}*\)"
_BARE_URL = re.compile(rf"(https?://(?:{_IN_URL}|{_PARENTHESES})*(?:[\w/=#-]|{_PARENTHESES}))", re.ASCII)
_LINKABLE = re.compile(r"(?:https?://|mailto:)[!-~]{1,2000}")
_WIDEST_COLUMN = 40
# Parsing holds up every acknowledgement, and a model stuck repeating marks can make it take minutes.
_MOST_BRACKETS, _MOST_MARKS = 500, 10_000
_MARKS = "\n*_`~|<>&\\[]!"


@dataclass(frozen=True)
class _Passage:
    """One paragraph, list item, code block or table."""

    kind: ParagraphKind
    elements: list[Json]
    gap: str = "\n\n"  # between it and the passage before


class MarkdownRenderer:
    """Renders CommonMark with tables and strikethrough. HTML stays text."""

    def __init__(self) -> None:
        self._parser = MarkdownIt("js-default")
        self._linkless_parser = MarkdownIt("js-default").disable(["link", "image", "reference"])

    def blocks(self, markdown: str) -> Iterator[Json]:
        if sum(map(markdown.count, _MARKS)) > _MOST_MARKS:
            yield from paragraph([words(markdown)])
            return
        parser = self._linkless_parser if markdown.count("[") > _MOST_BRACKETS else self._parser
        passages = _Walk().passages(iter(parser.parse(markdown)))
        for kind, run in groupby(passages, lambda passage: passage.kind):
            # Prose shares blocks, since a message holds only 50.
            most = 1 if kind == "preformatted" else None
            for first, *rest in map(list, constrained_batches(run, PARAGRAPH_BYTES, most, _joined_size, strict=False)):
                later = (element for passage in rest for element in (words(passage.gap), *passage.elements))
                yield from paragraph([*first.elements, *later], kind)


def untrusted_links(nodes: Iterable[Json]) -> Iterator[Json]:
    """The links that came from Markdown. Those that the product makes itself have a label."""
    for node in nodes:
        if node["type"] == "link" and "text" not in node:
            yield node
        yield from untrusted_links(node.get("elements", ()))


class _Walk:
    """Follows the nesting of quotes and lists through a flat stream of tokens."""

    def __init__(self) -> None:
        self._quotes = 0
        self._numbers: list[int | None] = []  # each open list's next number; None for bullets
        self._marker = ""
        self._gap = "\n\n"

    def passages(self, tokens: Iterator[Token]) -> Iterator[_Passage]:
        for token in tokens:
            match token.type:
                case "inline":
                    yield self._prose(_inline(token))
                case "heading_open":
                    yield self._prose(_inline(next(tokens), "bold"))
                case "hr":
                    yield self._prose([words("———")])
                case "list_item_close" if self._marker:
                    yield self._prose([])
                case "fence" | "code_block" | "table_open":
                    if self._marker:
                        yield self._prose([])
                    text = _table(tokens) if token.type == "table_open" else token.content.removesuffix("\n")
                    yield _Passage("preformatted", [words(text)])
                case _:
                    self._follow(token)

    def _follow(self, token: Token) -> None:
        match token.type:
            case "blockquote_open" | "blockquote_close":
                self._quotes += token.nesting
            case "bullet_list_open":
                self._numbers.append(None)
            case "ordered_list_open":
                self._numbers.append(int(token.attrs.get("start", 1)))
            case "bullet_list_close" | "ordered_list_close":
                self._numbers.pop()
                self._gap = "\n" if self._numbers else "\n\n"
            case "list_item_open" if (number := self._numbers[-1]) is not None:
                self._marker += f"{number}. "
                self._numbers[-1] = number + 1
            case "list_item_open":
                self._marker += "• "

    def _prose(self, elements: list[Json]) -> _Passage:
        indent = "    " * (len(self._numbers) - bool(self._marker))
        lead = [words(indent + self._marker)] if self._numbers else []
        passage = _Passage("quote" if self._quotes else "section", lead + elements, self._gap)
        self._marker, self._gap = "", "\n" if self._numbers else "\n\n"
        return passage


def _inline(parent: Token, *outer_styles: str) -> list[Json]:
    elements: list[Json] = []
    styles = list(outer_styles)
    target, label_start = "", 0
    for token in parent.children or []:
        match token.type:
            case "link_open":
                target, label_start = str(token.attrs["href"]), len(elements)
            case "link_close":
                elements[label_start:] = _labelled(elements[label_start:], target)
                target = ""
            case "image":
                elements += _labelled([words(token.content)], str(token.attrs["src"]))
            case "code_inline":
                elements.append(words(token.content, *styles, "code"))
            case "softbreak" | "hardbreak":
                elements.append(words("\n"))
            case _ if token.nesting > 0:
                styles.append(_STYLES[token.tag])
            case _ if token.nesting < 0:
                styles.pop()
            case _:
                pieces = [token.content] if target else _BARE_URL.split(token.content)
                elements += [_link(piece) if at % 2 else words(piece, *styles) for at, piece in enumerate(pieces)]
    return elements


def _labelled(label: list[Json], target: str) -> list[Json]:
    """A link whose target is in plain sight, so that no label can disguise it."""
    if not target:
        return label
    if text_of(*label) in ("", target):
        return [_link(target)]
    return [*label, words(" ("), _link(target), words(")")]


def _link(url: str) -> Json:
    return {"type": "link", "url": url} if _LINKABLE.fullmatch(url) else words(url)


def _table(tokens: Iterator[Token]) -> str:
    """Read a table's tokens up to its end, and align its columns."""
    rows: list[list[str]] = []
    for token in takewhile(lambda token: token.type != "table_close", tokens):
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(text_of(*_inline(token)))
    widths = [min(max(map(cell_len, column)), _WIDEST_COLUMN) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in rows
    )


def _joined_size(passage: _Passage) -> int:
    """About what a passage adds to a block: plain text joins its neighbours, and anything else parts them."""
    return sum(
        size(element["text"]) if element["type"] == "text" and "style" not in element else size([element, words("")])
        for element in passage.elements
    )
