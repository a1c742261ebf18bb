"""Small helpers for the tests of tools."""

import asyncio

from agent_core.events import Origin, Place
from agent_core.tools.tool import CallContext

CONTEXT = CallContext("req-1", "slack:U1", ("slack:U2", "slack:U3"), Origin("slack:T:C", Place("slack:C"), False))
MODEL = {"name": "unused", "base_url": "http://127.0.0.1:9/v1", "api_key": "sk-the-model-key"}
PAYMENT = {"payee": "Acme", "amount": 120}


async def call(registry, reference, /, **args):
    return await registry.call(registry.find(reference), args, CONTEXT)


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110 - processes and registries have no event to wait on
            await asyncio.sleep(0.01)
