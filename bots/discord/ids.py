"""Between the core's ids and Discord's numbers."""

import re

import discord

from agent_core.errors import UndeliverableError
from agent_core.events import Origin, Place

_ID = re.compile(r"discord(?:-role|-guild)?:([0-9]{1,20})")


def is_discord_id(identifier: str) -> bool:
    return _ID.fullmatch(identifier) is not None


def snowflake(identifier: str) -> int:
    if match := _ID.fullmatch(identifier):
        return int(match[1])
    raise UndeliverableError(f"`{identifier}` is not a Discord id. Turn on Developer Mode in Discord and use Copy ID.")


def core_id(number: int) -> str:
    return f"discord:{number}"


def message_link(guild: int | None, channel: int, message: int | str) -> str:
    return f"https://discord.com/channels/{guild or '@me'}/{channel}/{message}"


def parent_of(channel: object) -> str | None:
    return core_id(channel.parent_id) if isinstance(channel, discord.Thread) else None


def origin(guild: int | None, channel: int, message: int | None = None, parent: str | None = None) -> Origin:
    """A thread is a channel of its own, and so a conversation of its own."""
    link = message_link(guild, channel, message) if message else None
    return Origin(core_id(channel), Place(core_id(channel)), guild is None, str(message or ""), link, parent)
