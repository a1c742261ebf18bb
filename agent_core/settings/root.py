"""The whole of `countersign.toml`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, PrivateAttr, SecretStr, ValidationInfo, field_validator
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from agent_core.settings.agent import (
    AgentSettings,
    EmbeddingsSettings,
    KnowledgeSettings,
    LimitsSettings,
    ModelSettings,
    WebSearchSettings,
)
from agent_core.settings.base import Duration, LocalPath, Section
from agent_core.settings.mcp import McpServerSettings
from agent_core.settings.platforms import DiscordSettings, HttpSettings, SlackSettings
from agent_core.settings.rules import DefaultRuleSettings, PersonSettings, RuleSettings

_SECRET_NAME = re.compile("key|token|secret|pass|auth|credential|cookie", re.IGNORECASE)


class DatabaseSettings(Section):
    url: str = Field(default="sqlite:///countersign.db", validate_default=True, repr=False)
    retention: Duration | None = None  # how long idle conversations are kept

    @field_validator("url")
    @classmethod
    def _is_supported(cls, value: str, info: ValidationInfo) -> str:
        try:
            url = make_url(value.strip())
        except (ArgumentError, ValueError):
            url = URL.create("unreadable")
        if url.get_backend_name() in {"postgres", "postgresql"}:
            return url.set(drivername="postgresql").render_as_string(hide_password=False)
        if url.get_backend_name() == "sqlite" and url.database and url.database != ":memory:":
            folder = (info.context or {}).get("folder")
            return f"sqlite:///{folder / url.database if folder else url.database}"
        raise ValueError('write "sqlite:///countersign.db" or "postgresql://user:password@host/name"')


class Settings(Section):
    model: ModelSettings
    agent: AgentSettings = AgentSettings()
    database: DatabaseSettings = Field(default={}, validate_default=True)  # type: ignore[assignment]
    limits: LimitsSettings = LimitsSettings()
    embeddings: EmbeddingsSettings | None = None
    knowledge: KnowledgeSettings | None = None
    web_search: WebSearchSettings | None = None

    slack: SlackSettings | None = None
    discord: DiscordSettings | None = None
    http: HttpSettings | None = None

    mcp_file: LocalPath | None = None
    mcp: dict[str, McpServerSettings] = Field(default_factory=dict)

    people: dict[str, PersonSettings] = Field(default_factory=dict)
    groups: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    rules: tuple[RuleSettings, ...] = ()
    default_rule: DefaultRuleSettings | None = None

    _folder: Path = PrivateAttr()

    def model_post_init(self, context: Any, /) -> None:
        self._folder = Path((context or {}).get("folder", "")).absolute()

    @property
    def folder(self) -> Path:
        """The config file's folder."""
        return self._folder

    def secrets(self) -> list[str]:
        """Every value that must stay out of logs, cards and prompts."""
        return [*_secrets_in(self), make_url(self.database.url).password or ""]


def _secrets_in(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
        yield value.get_secret_value().rpartition(" ")[2]  # the token of "Bearer <token>"
    elif isinstance(value, McpServerSettings):
        # Plenty of these are paths or regions, which a tool's results should be free to mention.
        pairs = (*value.headers.items(), *value.env.items())
        yield from _secrets_in({name: secret for name, secret in pairs if _SECRET_NAME.search(name)})
    elif isinstance(value, BaseModel | dict):
        for inner in dict(value).values():
            yield from _secrets_in(inner)
