"""The websocket: sessions, sequence numbers, replay, and ways for it to go wrong."""

import asyncio
import json
import secrets
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

GUILDS, GUILD_MESSAGES, DM_MESSAGES = 1 << 0, 1 << 9, 1 << 12
PRIVILEGED = 1 << 1 | 1 << 8 | 1 << 15


@dataclass
class Session:
    intents: int
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    frames: list = field(default_factory=list)
    link: "Link | None" = None
    confirmed: int = 0  # the last sequence number in a heartbeat

    def dispatch(self, kind, data):
        self.frames.append(json.dumps({"op": 0, "t": kind, "s": len(self.frames) + 1, "d": data}))
        if self.link:
            self.link.queue.put_nowait(self.frames[-1])


class Link:
    """One socket. Frames are queued so that plain functions can send them in order."""

    def __init__(self, socket):
        self.socket = socket
        self.queue = asyncio.Queue()
        self.session = None

    def send(self, op, data=None):
        self.queue.put_nowait(json.dumps({"op": op, "d": data}))

    def close(self, code):
        self.detach()
        self.queue.put_nowait(code)

    def detach(self):
        if self.session and self.session.link is self:
            self.session.link = None

    async def write(self):
        while isinstance(frame := await self.queue.get(), str):
            await self.socket.send_str(frame)
        await self.socket.close(code=frame)


class Gateway:
    def __init__(self, world, token, violations):
        self._world, self.token, self._violations = world, token, violations
        self.url = ""
        self.sessions = {}
        self.links = set()
        self.identifies = self.resumes = 0
        self.repeat = 1  # how many times each event is delivered: 0 drops it

    @property
    def live(self):
        return [session for session in self.sessions.values() if session.link]

    def dispatch(self, kind, data, intent=0):
        for session in self.sessions.values():
            if session.intents & intent == intent:
                for _ in range(self.repeat):
                    session.dispatch(kind, data)

    async def delivered(self):
        """Wait until each connected client has read everything sent so far."""
        wanted = [(session, session.link, len(session.frames)) for session in self.live]
        for _, link, _ in wanted:
            link.send(1)
        while any(session.link is link and session.confirmed < count for session, link, count in wanted):  # noqa: ASYNC110
            await asyncio.sleep(0.002)

    def cut(self, code=4000, *, resumable=True):
        for link in self.links:
            link.close(code)
        if not resumable:
            self.sessions.clear()

    async def serve(self, request):
        socket = web.WebSocketResponse(timeout=0.2)
        await socket.prepare(request)
        link = Link(socket)
        self.links.add(link)
        writer = asyncio.create_task(link.write())
        link.send(10, {"heartbeat_interval": 41250})
        try:
            while (frame := await socket.receive()).type is WSMsgType.TEXT:
                self._hear(link, json.loads(frame.data))
            if frame.type is WSMsgType.CLOSE and frame.data in {1000, 1001} and link.session:
                self.sessions.pop(link.session.id, None)
            elif frame.type is WSMsgType.CLOSING:
                await asyncio.wait([writer], timeout=1)
        finally:
            link.detach()
            self.links.discard(link)
            writer.cancel()
            await asyncio.gather(writer, return_exceptions=True)
        return socket

    def _hear(self, link, frame):
        op, data = frame["op"], frame["d"]
        if op == 1:
            if link.session:
                link.session.confirmed = data or 0
            link.send(11)
        elif op not in {2, 6} or link.session:
            self._violations.append(f"unexpected gateway op {op}")
            link.close(4005 if link.session else 4001)
        elif data["token"] != self.token:
            link.close(4004)
        elif op == 6:
            self._resume(link, data)
        elif data["intents"] & PRIVILEGED:
            self._violations.append("a privileged intent was asked for")
            link.close(4014)
        else:
            self._identify(link, data["intents"])

    def _identify(self, link, intents):
        world = self._world
        self.identifies += 1
        session = link.session = Session(intents, link=link)
        self.sessions[session.id] = session
        ready = {"user": world.users[world.bot], "session_id": session.id, "resume_gateway_url": self.url}
        session.dispatch("READY", ready | {"guilds": [{"id": guild, "unavailable": True} for guild in world.guilds]})
        for guild in world.guilds.values() if intents & GUILDS else ():
            channels = [channel for channel in world.channels.values() if channel.guild is guild]
            contents = {
                "unavailable": False,
                "member_count": len(guild.members),
                "members": [world.member_json(guild, world.bot)],
                "channels": [world.channel_json(channel) for channel in channels if not channel.parent],
                "threads": [world.channel_json(c) for c in channels if c.parent and not c.archived],
            }
            session.dispatch("GUILD_CREATE", world.guild_json(guild) | contents)

    def _resume(self, link, data):
        session = self.sessions.get(data["session_id"])
        if session is None:
            link.send(9, False)
            return
        self.resumes += 1
        link.session, session.link = session, link
        for frame in session.frames[data["seq"] :]:
            link.queue.put_nowait(frame)
        session.dispatch("RESUMED", {})
