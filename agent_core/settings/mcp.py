"""Settings for one MCP server."""

from typing import Literal

from pydantic import Field, SecretStr

from agent_core.settings.base import Address, Duration, LocalPath, Section


class McpServerSettings(Section):
    url: Address | None = None
    headers: dict[str, SecretStr] = Field(default_factory=dict)
    command: str | None = None
    args: tuple[str, ...] = ()
    env: dict[str, SecretStr] = Field(default_factory=dict)
    cwd: LocalPath | None = None
    transport: Literal["http", "sse", "stdio"] | None = None
    timeout: Duration = 60
    tools: tuple[str, ...] = ("*",)
    trust_read_only: bool = False
    idempotent: tuple[str, ...] = ()
