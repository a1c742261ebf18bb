"""Keeping text literal in Discord's Markdown."""

import regex

_MARKUP = regex.compile(
    r"""
      [\\*_~|`\[\]<>\#]
    | :(?=[^\s\d]) | (?<!\d):(?=\d)  # addresses and emoji names, but not times of day
    | @(?=everyone|here)
    | (?<=^\ *)[-+] | (?<=^\ *\d{1,9})\.(?=\s|$)  # lists
    """,
    regex.VERBOSE | regex.MULTILINE,
)
_MASKED_LINK = regex.compile(r"\](?=\(\s*+(?:\\\s|[^\s()])*?(?::|//))")
_FENCE_AHEAD = regex.compile("`(?=``)")


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def fence(text: str) -> str:
    """A code block that `text` cannot close. Backslashes do nothing in one, so a zero-width space parts backticks."""
    body = _FENCE_AHEAD.sub("`\u200b", text)
    # Discord reads a block of nothing but line breaks as running on to the next fence.
    return "```\n" + (body if body.strip("\n") else " ") + "\n```"


def unmask_links(markdown: str) -> str:
    """Turn `[words](address)` into `[words] (address)`, so that the address shows.

    Code is not spared: where this and Discord's parser disagreed about what is code, a link would slip through.
    """
    return _MASKED_LINK.sub("] ", markdown)
