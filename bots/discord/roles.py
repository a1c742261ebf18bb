"""Roles by name. Outside its own server, as in a DM, Discord draws a role's mention as "unknown role"."""

from dataclasses import replace

import discord

from agent_core.content import Line, Mention, Notice, Span
from agent_core.text import visible
from bots.discord.ids import is_discord_id, snowflake


def with_role_names(notice: Notice, client: discord.Client | None) -> Notice:
    """Write out each role that the gateway has described, unless it is to be notified."""

    def named(span: Span) -> Span:
        if isinstance(span, Mention) and not span.notify and span.id.startswith("discord-role:"):
            for guild in client.guilds if client and is_discord_id(span.id) else ():
                if role := guild.get_role(snowflake(span.id)):
                    return "@" + visible(role.name.removeprefix("@"))
        return span

    blocks = (replace(b, spans=tuple(map(named, b.spans))) if isinstance(b, Line) else b for b in notice.blocks)
    return replace(notice, blocks=tuple(blocks))
