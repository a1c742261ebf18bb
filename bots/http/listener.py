"""The listening socket."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from agent_core.errors import ConfigError
from agent_core.settings.platforms import HttpSettings

logger = logging.getLogger(__name__)


@asynccontextmanager
async def listening(app: web.Application, settings: HttpSettings) -> AsyncIterator[None]:
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        site = web.TCPSite(runner, settings.host, settings.port)
        try:
            await site.start()
        except (OSError, UnicodeError) as error:
            raise ConfigError(
                f"Cannot listen on {settings.host}:{settings.port} ({error}). "
                "Stop whatever is using that port, or change host and port under [http]."
            ) from None
        logger.info("Listening on %s", site.name)
        yield
    finally:
        await runner.cleanup()
