"""Settings for the model, the agent and what it knows."""

from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from agent_core.settings.base import Address, Duration, LocalPath, Section, Token

OPENAI_URL = "https://api.openai.com/v1"


class Endpoint(Section):
    """An OpenAI-compatible server."""

    name: str = Field(min_length=1)
    base_url: Address | None = None
    api_key: Token | None = None

    @property
    def url(self) -> str:
        return self.base_url or OPENAI_URL


class ModelSettings(Endpoint):
    streaming: bool = True
    tool_calling: Literal["native", "text"] = "native"
    temperature: float | None = Field(default=None, ge=0, le=2)
    timeout: Duration = 120
    extra_body: dict[str, Any] = Field(default_factory=dict)
    context_tokens: int | None = Field(default=None, ge=1024)
    fallback: "ModelSettings | None" = None

    @model_validator(mode="after")
    def _has_somewhere_to_go(self) -> Self:
        if not (self.base_url or self.api_key):
            raise ValueError("set api_key to use OpenAI, or base_url to use another server")
        return self


class EmbeddingsSettings(Endpoint):
    local: bool = False  # run the named model in this process, through the `embeddings` extra

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.local == bool(self.base_url or self.api_key):
            raise ValueError("set either local = true, or base_url and/or api_key")
        return self


class AgentSettings(Section):
    instructions: str = ""
    max_steps: int = Field(default=8, ge=1, le=100)
    history: Literal["summary", "window", "all"] = "summary"
    history_messages: PositiveInt = 40
    history_tokens: PositiveInt | None = None
    tools: tuple[str, ...] = ()


class KnowledgeSettings(Section):
    path: LocalPath


class WebSearchSettings(Section):
    provider: Literal["searxng", "tavily"]
    url: Address
    api_key: Token | None = None


class LimitsSettings(Section):
    message_chars: PositiveInt = 16_000
    argument_chars: PositiveInt = 20_000
    result_chars: PositiveInt = 16_000
    waiting_per_person: PositiveInt = 50
    messages_per_minute: PositiveInt | None = None  # per person
    model_calls: PositiveInt = 256  # at once, per process
