"""The operator's sign-in for `countersign connect`."""

import asyncio
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from functools import partial

import typer
from aiohttp import web
from yarl import URL

from agent_core.approvals.connections import LINK_SECONDS, Connections
from agent_core.cards.connections import connected
from agent_core.settings import Settings
from agent_core.tools.invoking import in_thread
from agent_core.tools.mcp.oauth.responses import OAuthError
from agent_core.tools.mcp.oauth.vault import SHARED
from agent_core.tools.registry import open_registry
from agent_core.tools.tool import NotSentError
from bots.http.sign_in_pages import page


async def connect_shared(settings: Settings, connections: Connections, server: str, port: int, actor: str) -> list[str]:
    """Sign in, store the account and its list of tools, and return what to tell the operator."""
    vault = connections.vault
    before = await vault.database.read(vault.account, server, SHARED)
    credentials = await vault.sign_in(server, SHARED, f"http://127.0.0.1:{port}/callback", partial(_browse, port))
    account = await connections.transactions.change(connections.connect, server, SHARED, credentials, actor)
    lines = [f"{connected(account)} on {server}."]
    if account.stamp != before.stamp:
        lines.append("This is another account than before, so its grants have ended and its signatures start again.")
    elif before.connected_at and not credentials.subject:
        lines.append("The server does not say which account this is. If it is another, change the label in `account`.")
    if not credentials.tokens.refresh_token:
        lines.append("No refresh token came, so you must connect again when this token expires.")
    agent = settings.agent.model_copy(update={"tools": ()})
    alone = settings.model_copy(update={"mcp": {server: settings.mcp[server]}, "agent": agent})
    async with open_registry(alone, [], vault=vault) as registry:
        try:
            lines.append(f"Tools on offer: {len(await registry.list_for(server, SHARED))}.")
        except NotSentError as error:
            raise OAuthError(f"Signed in, but the tools could not be listed. {error} Then connect again.") from None
    return lines


async def _browse(port: int, url: str) -> Mapping[str, str]:
    """Wait for the browser to come back, or for the operator to paste the address that it ended on."""
    state = URL(url).query["state"]
    returned: asyncio.Future[Mapping[str, str]] = asyncio.get_running_loop().create_future()

    def take(query: Mapping[str, str]) -> bool:
        if is_ours := query.get("state") == state and not returned.done():
            returned.set_result(query)
        return is_ours

    async def come_back(call: web.Request) -> web.Response:
        if take(call.query):
            return page("Go back to your terminal", "You can close this page.")
        return page("Not connected", "This is not the sign-in that the command is waiting for.", status=400)

    async def read_pasted() -> None:
        # Unbuffered, since a thread that is still reading at the exit must hold no lock.
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as typed:  # noqa: ASYNC230
            while isinstance(pasted := await in_thread(typed.readline), bytes) and pasted:
                with suppress(ValueError):
                    if take(URL(pasted.decode().strip()).query):
                        return
                typer.echo("That is not the address which this sign-in ended on. Copy all of it from the address bar.")

    async with _listening(port, web.get("/callback", come_back)):
        typer.echo(
            f"Open this address in a browser, and sign in:\n\n{url}\n\n"
            "A browser on another machine ends on a page that does not load. Paste that page's address here."
        )
        reading = asyncio.create_task(read_pasted())
        try:
            async with asyncio.timeout(LINK_SECONDS):
                return await returned
        except TimeoutError:
            raise OAuthError(f"Nobody signed in within {LINK_SECONDS // 60} minutes.") from None
        finally:
            reading.cancel()


@asynccontextmanager
async def _listening(port: int, route: web.RouteDef) -> AsyncIterator[None]:
    app = web.Application()
    app.add_routes([route])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        except OSError as error:  # whatever holds the port would be handed the code
            raise OAuthError(f"Cannot listen on 127.0.0.1:{port} ({error.strerror}). Choose another --port.") from None
        yield
    finally:
        await runner.cleanup()
