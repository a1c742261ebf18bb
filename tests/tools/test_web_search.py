"""Web search, against a server that speaks the documented formats of SearXNG and Tavily."""

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as LoopbackServer

from agent_core.tools.tool import Result
from tests.tools.calling import call

KEY = "tvly-the-search-key"
HITS = [{"title": f"Page {n}", "url": f"https://example.com/{n}", "content": "Some\n words"} for n in range(9)]


class Service:
    def __init__(self):
        self.queries = []
        self.response = web.json_response({"query": "", "results": HITS})

    async def searxng(self, request):
        self.queries.append(request.query["q"])
        return self.response if request.query.get("format") == "json" else web.Response(text="<html>")

    async def tavily(self, request):
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            return web.json_response({"detail": {"error": "Unauthorized"}}, status=401)
        self.queries.append((await request.json())["query"])
        return self.response


@pytest.fixture
async def service(stack):
    service, app = Service(), web.Application()
    app.add_routes([web.get("/searxng/search", service.searxng), web.post("/tavily/search", service.tavily)])
    service.web = await stack.enter_async_context(LoopbackServer(app, host="127.0.0.1"))
    return service


@pytest.fixture
def search(service, start):
    async def run(provider, query="hotels", path="", key=KEY):
        url = str(service.web.make_url(f"/{provider}{path}"))
        registry = await start(web_search={"provider": provider, "url": url, "api_key": key})
        return await call(registry, "web_search", query=query)

    return run


@pytest.mark.parametrize("provider", ["searxng", "tavily"])
@pytest.mark.parametrize("path", ["", "/", "/search"])
async def test_the_best_five_pages_come_back_with_their_addresses(service, search, provider, path):
    result = await search(provider, "杭州 B&B #1 &format=csv", path)

    assert service.queries == ["杭州 B&B #1 &format=csv"]
    assert result == Result("\n\n".join(f"Page {n}\nhttps://example.com/{n}\nSome words" for n in range(5)))


@pytest.mark.parametrize(
    ("response", "text"),
    [
        ({"status": 403}, "Add `json` to `search.formats`"),
        ({"text": "<html>"}, "not a list of results"),
        ({"text": " " * 3_000_000}, "larger than 2,000,000 bytes"),
    ],
)
async def test_a_bad_answer_is_an_error_that_says_why(service, search, response, text):
    service.response = web.Response(**response)

    result = await search("searxng")

    assert result.is_error
    assert text in result.text


async def test_a_wrong_key_is_named(search):
    result = await search("tavily", key="tvly-wrong")

    assert result == Result("The search service answered HTTP 401. Check `api_key` under [web_search].", True)


async def test_no_hits_is_not_an_error(service, search):
    service.response = web.json_response({"results": []})

    assert await search("searxng") == Result("Nothing was found.")


async def test_it_is_not_offered_unless_configured(start):
    assert (await start()).find("web_search") is None
