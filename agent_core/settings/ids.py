"""How the config writes users, groups and channels."""

import re

_USER = re.compile(r"slack:[UW][A-Z0-9_]+|discord:[0-9]+|http:\S+")
_GROUP = re.compile(r"slack-group:S[A-Z0-9_]+|discord-(role|guild):[0-9]+")
_CHANNEL = re.compile(r"slack:[CDG][A-Z0-9_]+|discord:[0-9]+")


def is_user_id(text: str) -> bool:
    return bool(_USER.fullmatch(text))


def is_group_id(text: str) -> bool:
    return bool(_GROUP.fullmatch(text))


def is_channel_id(text: str) -> bool:
    return bool(_CHANNEL.fullmatch(text))


def with_prefix(platform: str, text: str) -> str:
    """A platform's bare id as the core writes it. Anything else is left as it is."""
    if is_user_id(f"{platform}:{text}"):
        return f"{platform}:{text}"
    return f"{platform}-group:{text}" if is_group_id(f"{platform}-group:{text}") else text
