"""A loopback OpenAI-compatible embeddings endpoint whose "model" knows a few subjects."""

import asyncio

from aiohttp import web

KEY = "sk-fake-embeddings-key"
SUBJECTS = [
    ("aisle", "plane", "flight", "飞机", "过道"),
    ("hotel", "lodging", "accommodation", "酒店"),
    ("peanut", "allerg", "花生"),
    ("taxi", "cab"),
]


class FakeEmbeddings:
    def __init__(self):
        self.requests = []
        self.fault = None  # a function that gives a response to send instead
        self.padding = 0  # extra dimensions, as if another model had been loaded
        self.open = asyncio.Event()
        self.open.set()

    async def __aenter__(self):
        app = web.Application()
        app.router.add_post("/v1/embeddings", self._embed)
        self._runner = web.AppRunner(app, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def __aexit__(self, *_):
        await self.stop()

    async def stop(self):
        self.open.set()
        await self._runner.cleanup()

    def config(self, **changes):
        return {"name": "subjects", "base_url": self.url, "api_key": KEY, **changes}

    @property
    def texts(self):
        return [text for request in self.requests for text in request["input"]]

    async def _embed(self, request):
        body = await request.json()
        self.requests.append(body)
        await self.open.wait()
        if self.fault:
            return self.fault()
        if (sent := request.headers.get("Authorization")) != f"Bearer {KEY}":
            return web.json_response({"error": {"message": f"Incorrect API key provided: {sent}"}}, status=401)
        texts = body["input"]
        if not 1 <= len(texts) <= 10 or not all(isinstance(text, str) and 0 < len(text) <= 2048 for text in texts):
            return web.json_response({"error": {"message": "Invalid input"}}, status=400)
        data = [{"index": index, "embedding": self._vector(text, body["model"])} for index, text in enumerate(texts)]
        return web.json_response({"data": data[::-1]})  # the index gives the order

    def _vector(self, text, model):
        subjects = SUBJECTS if model == "subjects" else SUBJECTS[::-1]
        found = [3.0 * any(word in text.lower() for word in words) for words in subjects]
        return [*found, 1.0] + [0.0] * self.padding
