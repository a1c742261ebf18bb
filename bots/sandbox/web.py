"""The demo page's server: it shows the sandbox, and turns clicks on the page into what people do in Slack."""

import asyncio
import contextlib
import json
import re
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, Field, ValidationError

from agent_core.text import Json
from bots.sandbox import scene
from bots.sandbox.slack.errors import ImpossibleActionError
from bots.sandbox.slack.people import buttons
from bots.sandbox.slack.server import SlackSandbox
from bots.sandbox.slack.views import View
from bots.sandbox.slack.workspace import BOT_USER, Message
from bots.sandbox.snapshot import snapshot

PAGE = Path(__file__).with_name("page")
FRAME_INTERVAL = 0.05
NO_ANSWER = "The bot did not answer in time. Try again."
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; form-action 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Act(BaseModel):
    """Something done on the page. Each action reads the fields it needs."""

    user: str
    channel: str = ""
    thread: str | None = None
    text: Annotated[str, Field(max_length=40_000)] = ""
    mention: bool = False
    ts: str = ""
    view: str = ""
    block_id: str = ""
    action_id: str = ""
    entries: dict[str, str | None] = Field(default_factory=dict)


class Page:
    def __init__(self, slack: SlackSandbox, model_label: str, evidence: Callable[[], Awaitable[Json]]) -> None:
        self._slack = slack
        self._model_label = model_label
        self._evidence = evidence
        self._actions = {
            "say": self._say,
            "click": self._click,
            "submit": self._submit,
            "dismiss": self._dismiss,
            "home": self._open_home,
        }

    def application(self, port: int) -> web.Application:
        hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

        @web.middleware
        async def only_this_page(request: web.Request, handler: Handler) -> web.StreamResponse:
            # Whoever reaches this server can sign as anyone, so other sites in the same browser must not.
            origin = request.headers.get("Origin")
            is_ours = origin == f"http://{request.host}" or (origin is None and request.method == "GET")
            if request.host not in hosts or not is_ours:
                raise web.HTTPForbidden(text=f"The demo answers only its own page, at http://127.0.0.1:{port}/.")
            return await handler(request)

        async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
            response.headers.update(HEADERS)

        app = web.Application(middlewares=[only_this_page])
        app.on_response_prepare.append(add_headers)
        app.router.add_get("/", self._index)
        app.router.add_static("/page", PAGE)
        app.router.add_get("/setup", self._setup)
        app.router.add_get("/chat", self._chat)
        app.router.add_get("/evidence", self._show_evidence)
        app.router.add_post(f"/act/{{action:{'|'.join(self._actions)}}}", self._act)
        return app

    async def _index(self, _: web.Request) -> web.FileResponse:
        return web.FileResponse(PAGE / "index.html")

    async def _setup(self, _: web.Request) -> web.Response:
        roles = [{"id": user, "name": name} for user, name in scene.ROLES.items()]
        prompts = [{"label": label, "text": text, "hint": hint} for label, text, hint in scene.PROMPTS]
        setup = {"model": self._model_label, "roles": roles, "topics": scene.TOPICS, "prompts": prompts}
        return web.json_response(setup)

    async def _show_evidence(self, _: web.Request) -> web.Response:
        return web.json_response(await self._evidence())

    async def _chat(self, request: web.Request) -> web.StreamResponse:
        """Send a snapshot as a server-sent event, now and after every change."""
        user = request.query.get("user")
        if user not in scene.ROLES:
            raise web.HTTPBadRequest(text="Name one of the demo's roles in `user`.")
        stream, sent = web.StreamResponse(headers={"Content-Type": "text/event-stream"}), None
        await stream.prepare(request)
        with contextlib.suppress(ConnectionError):
            while True:
                if (current := json.dumps(snapshot(self._slack, user))) == sent:
                    await self._slack.workspace.changed.wait()
                else:
                    sent = current
                    await stream.write(f"data: {current}\n\n".encode())
                    await asyncio.sleep(FRAME_INTERVAL)
        return stream

    async def _act(self, request: web.Request) -> web.Response:
        try:
            act = Act.model_validate_json(await request.read())
            if act.user not in scene.ROLES:
                raise ImpossibleActionError("That is not one of the demo's roles.")
            return web.json_response(await self._actions[request.match_info["action"]](act))
        except ValidationError as error:
            first = error.errors()[0]
            return web.json_response({"problem": ": ".join([*map(str, first["loc"]), first["msg"]])}, status=400)
        except ImpossibleActionError as error:
            return web.json_response({"problem": str(error)})

    async def _say(self, act: Act) -> Json:
        text, mention = act.text.strip(), f"<@{BOT_USER}>"
        if text.startswith("/"):
            if act.thread:
                raise ImpossibleActionError("Slash commands do not work in threads.")
            return _answered(await self._slack.people.command(act.user, act.channel, text))
        text = re.sub(r"(?<!\w)@countersign\b", mention, text, flags=re.IGNORECASE)
        if act.mention and mention not in text and act.channel in scene.CHANNELS:
            text = f"{mention} {text}"
        self._slack.people.say(act.user, act.channel, text, thread_ts=act.thread)
        return {}

    async def _click(self, act: Act) -> Json:
        channel = self._slack.workspace.channels.get(act.channel)
        surface: Message | View | None = channel.messages.get(act.ts) if channel else self._view(act)
        for button in buttons(surface.blocks) if surface else []:
            if surface and (button["block_id"], button["action_id"]) == (act.block_id, act.action_id):
                return _answered(await self._slack.people.click(act.user, surface, button))
        raise ImpossibleActionError("That button has just changed. Look again.")

    async def _submit(self, act: Act) -> Json:
        view = self._view(act)
        acknowledged = await self._slack.people.submit(view, act.entries)
        return _answered(acknowledged) | {"errors": view.errors}

    async def _dismiss(self, act: Act) -> Json:
        if modal := self._slack.views.modals.get(act.user):
            self._slack.views.close(modal)
        return {}

    async def _open_home(self, act: Act) -> Json:
        self._slack.people.open_home(act.user)
        return {}

    def _view(self, act: Act) -> View:
        for views in (self._slack.views.modals, self._slack.views.homes):
            if act.user in views and views[act.user].id == act.view:
                return views[act.user]
        raise ImpossibleActionError("That form is no longer open.")


def _answered(acknowledged: bool) -> Json:
    return {} if acknowledged else {"problem": NO_ANSWER}
