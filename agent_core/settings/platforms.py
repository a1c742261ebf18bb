"""Settings for the places where people reach the bot."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from agent_core.settings.base import Address, Numeric, Principals, Section, Token


class SlackSettings(Section):
    bot_token: Token
    app_token: Token | None = None
    signing_secret: Token | None = None
    api_url: Address = "https://slack.com/api/"
    conversation: Literal["channel", "thread"] = "channel"
    allow: Principals | None = None

    @model_validator(mode="after")
    def _has_one_way_in(self) -> Self:
        if bool(self.app_token) == bool(self.signing_secret):
            raise ValueError("set either app_token (Socket Mode) or signing_secret (events over HTTP)")
        return self


class DiscordSettings(Section):
    token: Token
    allow: Principals = Field(min_length=1)
    api_url: Address = "https://discord.com/api/v10"
    gateway_url: Address = "wss://gateway.discord.gg/"


class HttpSettings(Section):
    host: str = Field(default="127.0.0.1", min_length=1)  # "" would listen everywhere
    port: Annotated[int, Numeric] = Field(default=8080, ge=0, le=65535)
