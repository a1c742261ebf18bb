"""Saying why a server cannot be used, and what to do about it."""

import anyio
import httpx

from agent_core.text import shorten
from agent_core.tools.tool import NotSentError

CLOSED = "The server closed the connection."
LOST = "The connection was lost before the answer came."
SILENT = "The server does not answer. Check that it is running, and that its `transport` is right."
STOPPING = "The bot is stopping."


def explain(error: BaseException) -> str:
    """Put whatever the MCP client raised into words."""
    match error:
        case BaseExceptionGroup():
            return explain(error.exceptions[0])
        case httpx.HTTPStatusError():
            return refused(error.response)
        case httpx.RequestError():
            return unreachable(error)
        case NotSentError():
            return str(error)
        case anyio.BrokenResourceError() | anyio.ClosedResourceError() | anyio.EndOfStream():
            return CLOSED
    return f"The exchange with the server failed ({type(error).__name__}: {shorten(str(error), 200)})."


def unreachable(error: httpx.RequestError) -> str:
    url = error.request.url  # its path and query often hold a key, and are never shown
    cause = str(error) or type(error).__name__
    return f"Cannot connect to {url.scheme}://{url.netloc.decode()} ({cause}). Start the server, or check its `url`."


def refused(response: httpx.Response) -> str:
    status, challenge = response.status_code, response.headers.get("www-authenticate", "")
    has_token = "authorization" in response.request.headers
    if status == 401 and ("resource_metadata" in challenge or ("bearer" in challenge.lower() and not has_token)):
        advice = (
            "It demands OAuth, which Countersign does not speak. Reach it through a stdio bridge that does: "
            'command = "npx", args = ["-y", "mcp-remote", "<its URL>"]. '
            "If it also takes a fixed token, put a valid one in `headers`."
        )
    elif status in {401, 403}:
        advice = "Check the credentials in its `headers` or `url`."
    elif status in {400, 404} and "mcp-session-id" in response.request.headers:
        advice = "It may have been restarted."
    elif status in {400, 404, 405, 406} or response.is_redirect:
        advice = "Check its `url` and `transport`."
    else:
        advice = ""
    return f"The server answered HTTP {status}. {advice}".strip()
