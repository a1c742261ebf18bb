"""Settings for the places where people reach the bot."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, SecretStr, field_validator, model_validator

from agent_core.settings.base import Address, Count, Numeric, Principals, Section, Token

SHORTEST_TOKEN = 32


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
    tokens: dict[str, Token] = Field(default_factory=dict)  # each is the user `http:NAME` of the API
    calls_per_minute: Count = 600  # for each token, in each process

    @field_validator("tokens")
    @classmethod
    def _are_fit_to_sign_with(cls, tokens: dict[str, SecretStr]) -> dict[str, SecretStr]:
        owners: dict[SecretStr, str] = {}
        for name, token in tokens.items():
            if not re.fullmatch(r"[\w.@-]{1,64}", name):
                raise ValueError("name each token with up to 64 letters, digits, dots, hyphens, underscores or @")
            if len(token) < SHORTEST_TOKEN:
                raise ValueError(
                    f"the token of `{name}` has fewer than {SHORTEST_TOKEN} characters; "
                    "make one with `openssl rand -hex 32`"
                )
            if owners.setdefault(token, name) != name:
                raise ValueError(f"`{owners[token]}` and `{name}` have the same token; give each person their own")
        return tokens
