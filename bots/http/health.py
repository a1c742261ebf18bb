"""`/healthz`, `/readyz` and `/metrics`."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from sqlalchemy import Connection, select

from agent_core.operations import gauges
from agent_core.service import Service
from agent_core.storage.database import DatabaseUnavailableError
from agent_core.storage.tables import head

T = TypeVar("T")

DATABASE_SECONDS = 2  # a database that has frozen gives no error, only silence


class Health:
    def __init__(self, service: Service) -> None:
        self._service = service
        self.is_draining = False

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/healthz", self._alive), web.get("/readyz", self._ready), web.get("/metrics", self._metrics)]

    async def _alive(self, _: web.Request) -> web.Response:
        """Liveness ignores the database, since restarting the bot would not fix a database outage."""
        return web.json_response({"alive": True})

    async def _ready(self, _: web.Request) -> web.Response:
        has_database = await self._ask(lambda connection: connection.scalar(select(head.c.id))) is not None
        parts = {"database": has_database, **self._platforms()}
        problems = ["draining"] if self.is_draining else [f"{name} is down" for name, up in parts.items() if not up]
        if has_database and self._service.database.unwritable.is_set():
            problems.append("database cannot be written to")
        if (held := self._service.approvals.transactions.held).is_outdated:
            problems.append(held.problem)
        return web.json_response({"ready": not problems, "problems": problems}, status=503 if problems else 200)

    async def _metrics(self, _: web.Request) -> web.Response:
        now = self._service.handler.transactions.clock()
        backlog = await self._ask(lambda connection: gauges.backlog(connection, now))
        is_usable = backlog is not None and not self._service.database.unwritable.is_set()
        parts = {"database": is_usable, "policy": not self._service.approvals.transactions.held.is_outdated}
        present = gauges.Readings([gauges.up(parts | self._platforms()), *(backlog or ())])
        body = generate_latest(self._service.metrics.registry) + generate_latest(present)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})

    def _platforms(self) -> dict[str, bool]:
        return {platform.name: platform.is_ready for platform in self._service.platforms}

    async def _ask(self, question: Callable[[Connection], T]) -> T | None:
        try:
            async with asyncio.timeout(DATABASE_SECONDS):
                return await self._service.database.read(question)
        except (DatabaseUnavailableError, TimeoutError):
            return None
