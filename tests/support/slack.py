"""The `Chat` driver for Slack, over the sandbox."""

import asyncio
import contextlib
import re
from importlib.resources import files

import yaml

from bots.sandbox.slack.blocks import nodes
from bots.sandbox.slack.people import buttons
from bots.sandbox.slack.server import SlackSandbox
from bots.sandbox.slack.views import View
from bots.sandbox.slack.workspace import BOT_USER, Message
from bots.slack.timings import Timings
from tests.support.chat import WAIT_SECONDS, Chat, OpenForm, Response, Seen, until
from tests.support.slack_reader import FINANCE_GROUP, Reader

USERS = {role: f"U0{role.upper()}" for role in ("asker", "colleague", "approver", "second", "outsider")}
CHANNELS = {place: f"C0{place.upper()}" for place in ("general", "finance", "private", "closed")}
_PERMALINK = re.compile(r"http://127\.0\.0\.1:\d+/(archives/\w+/p\d+|files/)")
# A note or a form follows the ack, and nothing on the wire says that none will. So a click waits this long for
# one, and only a moment more once the clicked message has changed.
QUIET, MOMENT = 2, 0.1
MEMBERSHIP_SECONDS = Timings.membership_lifetime  # how long the bot may go by a user group's old members


def product_manifest():
    return yaml.load(files("bots").joinpath("slack/manifest.yml").read_bytes(), yaml.CSafeLoader)


class SlackChat(Chat):
    """`options` go to the sandbox. Its ack deadline is generous here, since test machines are busy."""

    platform = "slack"

    def __init__(self, manifest=None, **options):
        super().__init__()
        options = {"ack_deadline": 15, "retry_delays": (0, 5, 60), **options}
        self.server = SlackSandbox(manifest or product_manifest(), **options)
        self.workspace = self.server.workspace
        self._reader = Reader(self.workspace)
        self._seen = {}
        for role, user in USERS.items():
            self.workspace.add_user(user, role.capitalize(), is_restricted=role == "outsider")
        for place, kind, members in [
            ("general", "channel", [*USERS.values(), BOT_USER]),
            ("finance", "group", [USERS["approver"], USERS["second"], BOT_USER]),
            ("private", "group", [USERS["asker"], USERS["colleague"], BOT_USER]),
            ("closed", "channel", USERS.values()),
        ]:
            self.workspace.add_channel(CHANNELS[place], place, members, kind=kind)
        self.set_finance_group("approver", "second")

    async def __aenter__(self):
        await self.server.__aenter__()
        return self

    async def __aexit__(self, *error):
        await self.server.__aexit__(*error)

    def config(self):
        server = self.server
        return {"slack": {"bot_token": server.bot_token, "app_token": server.app_token, "api_url": server.api_url}}

    def user(self, role):
        return f"slack:{USERS[role]}"

    def channel(self, where):
        return f"slack:{self.place(where).id}"

    def finance_group(self):
        return f"slack-group:{FINANCE_GROUP}"

    def set_zone(self, role, zone):
        self.workspace.users[USERS[role]].tz = zone

    def set_finance_group(self, *roles):
        self.workspace.usergroups[FINANCE_GROUP] = [USERS[role] for role in roles]

    def place(self, where):
        """The sandbox's own `Channel`."""
        if where.startswith("dm:"):
            return self.workspace.dm(USERS[where.removeprefix("dm:")])
        return self.workspace.channels[CHANNELS[where]]

    async def say(self, text, by="asker", where="general", thread=None, files=()):
        place = self.place(where)
        typed = text if place.kind == "im" else f"<@{BOT_USER}> {text}"
        sent = self.server.people.say(USERS[by], place.id, typed, thread_ts=thread, files=files)
        async with asyncio.timeout(WAIT_SECONDS):
            assert await sent.acknowledged(), f"the bot never acknowledged {text!r}"
        return sent.message.ts

    def post(self, text, by="asker", where="general", thread=None, files=()):
        return self.server.people.say(USERS[by], self.place(where).id, text, thread_ts=thread, files=files).message.ts

    def open_file(self, seen, name, by):
        link = next(node["url"] for node in nodes(seen.raw["blocks"]) if node.get("text") == name and "url" in node)
        return self.server.files.open(USERS[by], link.split("/")[-2])

    def messages(self, where="general"):
        posted = self.place(where).messages.values()
        return [self._see(message, where) for message in posted if message.user == BOT_USER and not message.only_for]

    def notes(self, by="asker", where="general"):
        """The ephemeral messages that one person has been shown."""
        return [self._see(each, where) for each in self.place(where).messages.values() if each.only_for == USERS[by]]

    async def click(self, seen, label, by="asker"):
        button = next((each for each in buttons(seen.raw.get("blocks", [])) if each["text"]["text"] == label), None)
        assert button, f"no {label} button among {seen.buttons} in:\n{seen.text}"
        if seen.where == "home":
            surface = self.server.views.homes[USERS[by]]
        else:
            place = self.place(seen.where)
            only_for = USERS[by] if seen.raw["is_ephemeral"] else None
            surface = Message(place.id, seen.id, BOT_USER, seen.raw["text"], seen.raw["blocks"], seen.thread, only_for)
            surface = place.messages.get(seen.id, surface)
        return await self._respond(by, self.server.people.click(USERS[by], surface, button), surface)

    async def submit(self, form, changes=None):
        view = form.raw["view"]
        inputs = {block["label"]["text"]: block for block in view.inputs.values()}
        entries = {
            inputs[label]["block_id"]: _entry(inputs[label]["element"], value)
            for label, value in (changes or {}).items()
        }
        return await self._respond(form.by, self.server.people.submit(view, entries), view)

    async def command(self, text, by="asker", where="general"):
        earlier = len(self.notes(by, where))
        assert await self.server.people.command(USERS[by], self.place(where).id, f"/countersign {text}".strip())
        await until(lambda: self.notes(by, where)[earlier:], lambda: f"/countersign {text} got no answer")
        answer = self.notes(by, where)[earlier:]
        blocks = [block for part in answer for block in part.raw.get("blocks", [])]
        text, labels = "\n".join(part.text for part in answer), [label for part in answer for label in part.buttons]
        return Seen(answer[-1].id, where, text, labels, answer[-1].raw | {"blocks": blocks})

    async def home(self, by="asker"):
        """Open the App Home and return it once it is published afresh. Its buttons can be clicked."""
        homes, user = self.server.views.homes, USERS[by]
        earlier = homes[user].hash if user in homes else None
        self.server.people.open_home(user)
        await until(lambda: user in homes and homes[user].hash != earlier, lambda: "the App Home was not published")
        return self.published_home(by)

    def published_home(self, by="asker"):
        view = self.server.views.homes[USERS[by]]
        return Seen(view.id, "home", self._reader.blocks(view.blocks), _labels(view.blocks), view.payload())

    def delete(self, seen):
        self.server.people.delete(self.place(seen.where).messages[seen.id])

    def notified(self):
        names = {user: role for role, user in USERS.items()} | {FINANCE_GROUP: "finance-group"}
        names |= dict.fromkeys(["here", "channel"], "everyone")
        return list(dict.fromkeys(names.get(target, target) for target in self.server.records.notified))

    def previewed(self):
        # A card's link to the message that asked for it, or to a file, never leaves Slack.
        return sorted(url for url in self.server.records.fetched if not _PERMALINK.match(url))

    def violations(self):
        return list(self.server.records.violations)

    async def _respond(self, by, action, surface):
        user, modals, notes = USERS[by], self.server.views.modals, []
        since, blocks = self.workspace.new_ts(), surface.blocks
        is_view = isinstance(surface, View)
        is_form = is_view and surface.body["type"] == "modal"

        def watch(message):
            if message.only_for == user:
                notes.append(message)

        def new_modal():
            return modals[user] if user in modals and modals[user].hash > since else None

        def has_changed():
            return surface.hash > since if is_view else surface.blocks is not blocks

        self.workspace.watchers.append(watch)
        try:
            assert await action, f"the bot did not acknowledge: {self.violations()}"
            if not is_form:  # A submission is answered in its ack.
                await self._wait(QUIET, lambda: notes or new_modal() or has_changed())
                await self._wait(MOMENT, lambda: notes or new_modal())
        finally:
            self.workspace.watchers.remove(watch)
        if is_form and surface.errors:
            errors = {surface.inputs[key]["label"]["text"]: problem for key, problem in surface.errors.items()}
            return Response(form=self._form(surface, by), errors=errors)
        texts = [self._reader.message(note) for note in notes]
        if modal := new_modal():
            if "submit" in modal.body:
                return Response("\n".join(texts) or None, self._form(modal, by))
            texts.append(self._reader.blocks(modal.blocks))
        elif is_view and "divider" in (kinds := [block["type"] for block in surface.blocks]):
            texts.append(self._reader.blocks(surface.blocks[: kinds.index("divider")]))  # a note atop the App Home
        return Response("\n".join(texts) or None)

    async def _wait(self, seconds, condition):
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.workspace.changed.until(condition)

    def _form(self, view, by):
        values = {
            block["label"]["text"]: _shown(block["element"], view.entered[key]) for key, block in view.inputs.items()
        }
        title, button = view.body["title"]["text"], view.body.get("submit", {}).get("text")
        return OpenForm(title, self._reader.blocks(view.blocks), values, by, {"view": view}, button)

    def _see(self, message, where):
        version = (message.ts, message.extra.get("edited", {}).get("ts"))
        if version not in self._seen:
            raw = message.payload() | {"is_ephemeral": bool(message.only_for)}
            text = self._reader.message(message)
            self._seen[version] = Seen(message.ts, where, text, _labels(message.blocks), raw, message.thread_ts)
        return self._seen[version]


def _labels(blocks):
    return [button["text"]["text"] for button in buttons(blocks)]


def _shown(element, entry):
    for option in element.get("options", []):
        if option["value"] == entry:
            return entry if entry in ("true", "false") else option["text"]["text"]
    return entry or ""


def _entry(element, value):
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return next((option["value"] for option in element.get("options", []) if option["text"]["text"] == text), text)
