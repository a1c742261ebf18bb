"""A streamable HTTP server for the answers that a well-made MCP server never gives."""

from aiohttp import web
from aiohttp.test_utils import TestServer


class ScriptedServer:
    """Offers `pay`. Put an async handler in `on[method]`: it gets the HTTP request and the JSON-RPC message."""

    def __init__(self):
        self.on = {}
        self.calls = []
        self.peers = []  # the client's address for each call
        self.sessions = 0
        self.tools = [{"name": "pay", "inputSchema": {"type": "object"}}]
        self.result = {"content": [{"type": "text", "text": "Paid."}]}
        app = web.Application()
        app.router.add_route("*", "/mcp", self._serve)
        app.router.add_route("*", "/moved", self._redirect)
        self._web = TestServer(app, host="127.0.0.1")

    @property
    def url(self):
        return str(self._web.make_url("/mcp"))

    async def __aenter__(self):
        await self._web.start_server(access_log=None)
        return self

    async def __aexit__(self, *error):
        await self._web.close()

    async def _redirect(self, request):
        return web.Response(status=307, headers={"Location": "/mcp"})

    async def _serve(self, request):
        message = await request.json() if request.method == "POST" else {"method": request.method}
        method = message["method"]
        if method == "tools/call":
            self.calls.append(message["params"])
            self.peers.append(request.transport.get_extra_info("peername"))
        if handler := self.on.get(method) or self.on.get("*"):
            return await handler(request, message)
        if "id" not in message:
            return web.Response(status=202 if request.method == "POST" else 405)
        self.sessions += method == "initialize"
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "s", "version": "1"}}
        results = {"initialize": hello, "tools/list": {"tools": self.tools}, "tools/call": self.result, "ping": {}}
        return web.json_response(answer(message, results[method]), headers={"Mcp-Session-Id": str(self.sessions)})


def answer(message, result):
    return {"jsonrpc": "2.0", "id": message["id"], "result": result}


def responding(status, text="", **options):
    async def handler(request, message):
        return web.Response(status=status, text=text, **options)

    return handler
