"""The `web_search` tool, over SearXNG or Tavily."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp
from pydantic import BaseModel, ValidationError
from yarl import URL

from agent_core.errors import CountersignError
from agent_core.settings.agent import WebSearchSettings
from agent_core.text import Json, shorten
from agent_core.tools.tool import BUILT_IN, CallContext, Result, Tool

MOST_RESULTS = 5
MOST_BYTES = 2_000_000
TIMEOUT = 20
_SCHEMA = {
    "type": "object",
    "properties": {"query": {"type": "string", "minLength": 1, "maxLength": 400}},
    "required": ["query"],
}
_ADVICE = {
    ("searxng", 403): "Add `json` to `search.formats` in its settings.yml.",
    ("searxng", 429): "Its limiter is refusing the bot.",
    ("tavily", 401): "Check `api_key` under [web_search].",
    ("tavily", 429): "Too many searches: try again later.",
    ("tavily", 432): "Check the account's usage limits.",
    ("tavily", 433): "Check the account's usage limits.",
}


class SearchError(CountersignError):
    """The search service gave no usable answer."""


class _Hit(BaseModel):
    url: str | None = None
    title: str | None = None
    content: str | None = None


class _Answer(BaseModel):
    """What the two services have in common."""

    results: list[_Hit]


@asynccontextmanager
async def open_web_search(settings: WebSearchSettings) -> AsyncIterator[Tool]:
    headers = {"Authorization": f"Bearer {settings.api_key.get_secret_value()}"} if settings.api_key else {}
    timeout = aiohttp.ClientTimeout(total=TIMEOUT)
    async with aiohttp.ClientSession(headers=headers, timeout=timeout, trust_env=True) as http:

        async def run(args: Json, _context: CallContext) -> Result:
            hits = [hit for hit in await _search(http, settings, args["query"]) if hit.url]
            return Result("\n\n".join(map(_entry, hits[:MOST_RESULTS])) or "Nothing was found.")

        description = "Search the web. Gives the title, address and an excerpt of each of the best pages."
        yield Tool(BUILT_IN, "web_search", description, _SCHEMA, run, read_only=True)


async def _search(http: aiohttp.ClientSession, settings: WebSearchSettings, query: str) -> list[_Hit]:
    base = URL(settings.url)
    url = base.with_path(base.path.rstrip("/").removesuffix("/search") + "/search", keep_query=True)
    if settings.provider == "searxng":
        request = http.get(url, params={"q": query, "format": "json"})
    else:
        request = http.post(url, json={"query": query, "max_results": MOST_RESULTS})
    try:
        async with request as response:
            if not response.ok:
                advice = _ADVICE.get((settings.provider, response.status), "Check `url` under [web_search].")
                raise SearchError(f"The search service answered HTTP {response.status}. {advice}")
            return _Answer.model_validate_json(await _body(response)).results
    except TimeoutError:
        raise SearchError(f"The search service did not answer within {TIMEOUT} s.") from None
    except aiohttp.ClientError:
        raise SearchError(f"The search service at {url.origin()} cannot be reached.") from None
    except ValidationError:
        raise SearchError("The search service's answer is not a list of results. Check [web_search].") from None


async def _body(response: aiohttp.ClientResponse) -> bytearray:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > MOST_BYTES:
            raise SearchError(f"The search service's answer is larger than {MOST_BYTES:,} bytes.")
    return body


def _entry(hit: _Hit) -> str:
    lines = (" ".join(part.split()) for part in (hit.title, hit.url, hit.content) if part)
    return "\n".join(shorten(line, 600) for line in lines)
