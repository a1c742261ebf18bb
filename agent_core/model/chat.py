"""ChatOpenAI, with a way to send and receive plain JSON."""

import json
from collections.abc import AsyncGenerator, Sequence
from typing import Self

import httpx2
import openai
from langchain_openai import ChatOpenAI
from yarl import URL

from agent_core.settings.agent import ModelSettings
from agent_core.text import Json


class _Client(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """Leave out the organisation, project and custom headers that the base class takes from the environment."""
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": self.user_agent}


class RawChat(ChatOpenAI):
    """Skips LangChain's messages, which repair cut-off arguments and drop the fields that providers want back.

    That also skips tracing, the client's walk over every request, and a pydantic model for every chunk.
    """

    # Given only a path, the client joins it to `base_url` at every call, and garbles a query such as `?api-version=`.
    completions_url: str

    @classmethod
    def connect(cls, settings: ModelSettings, http: httpx2.AsyncClient) -> Self:
        key = settings.api_key.get_secret_value() if settings.api_key else "none"
        base = URL(settings.url)

        async def async_key() -> str:  # given only this, ChatOpenAI builds no synchronous client
            return key

        client = _Client(
            api_key=key, admin_api_key="", base_url=settings.url, http_client=http, max_retries=0, timeout=None
        )
        return cls(
            model=settings.name,
            base_url=settings.url,
            completions_url=str((base / "chat/completions").with_query(base.query)),
            api_key=async_key,
            streaming=settings.streaming,
            temperature=settings.temperature,
            extra_body=settings.extra_body,
            openai_proxy=None,
            root_async_client=client,
            async_client=client.chat.completions,
        )

    async def raw_chunks(self, messages: Sequence[Json], tools: Sequence[Json]) -> AsyncGenerator[Json, None]:
        """Yield each chunk of a streamed response, or the whole of an unstreamed one."""
        stream = await self.root_async_client.post(
            self.completions_url,
            content=json.dumps(self._body(messages, tools), ensure_ascii=False).encode(errors="replace"),
            cast_to=object,
            stream=True,
            stream_cls=openai.AsyncStream[object],
        )
        async with stream:
            response = stream.response
            # Go by what came back: some gateways ignore `stream`.
            kind = response.headers.get("content-type", "")
            if "event-stream" in kind or (self.streaming and "application/json" not in kind):
                async for chunk in stream:
                    yield chunk
                return
            try:
                whole = json.loads(await response.aread())
            except httpx2.RequestError as error:
                raise openai.APIConnectionError(request=response.request) from error
            if isinstance(whole, dict) and (failure := whole.get("error")):
                raise openai.APIError(str(failure), response.request, body=failure)
            yield whole

    def _body(self, messages: Sequence[Json], tools: Sequence[Json]) -> Json:
        params = self._default_params
        usage = {"stream_options": {"include_usage": True}} if self.streaming else {}
        extra = params.pop("extra_body")
        return {**usage, **extra, **params, "messages": messages, **({"tools": tools} if tools else {})}
