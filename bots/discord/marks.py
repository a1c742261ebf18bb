"""Recognising the bot's own posts."""

import discord

from agent_core.text import Json, fingerprint

_INVISIBLE_DIGITS = "\u2061\u2062\u2063\u2064"


class Mark:
    """How a post is recognised later.

    Discord forgets a nonce within minutes and keeps no metadata, so the key's digest also travels in the message:
    as the id of its first button or, if it has none, as invisible characters after its text.
    """

    def __init__(self, key: str) -> None:
        self.nonce = fingerprint(key)[:25]
        self.number = int(self.nonce, 16) % 2**30 + 2**30  # clear of the small ids that Discord hands out
        self.suffix = " " + "".join(_INVISIBLE_DIGITS[self.number >> shift & 3] for shift in range(0, 30, 2))

    def put_on(self, part: Json) -> Json:
        return part if part["buttons"] else part | {"text": part["text"].rstrip() + self.suffix}

    def is_on(self, message: discord.Message) -> bool:
        rows = [row for row in message.components if isinstance(row, discord.ActionRow)]
        return rows[0].children[0].id == self.number if rows else message.content.endswith(self.suffix)


def without_mark(content: str) -> str:
    return content.rstrip(_INVISIBLE_DIGITS + " ")
