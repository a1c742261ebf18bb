"""Asking a platform who is who, quickly enough to answer a click."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Hashable
from typing import Any, TypeVar

from async_lru import alru_cache

from agent_core.errors import TryLaterError

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

DEADLINE = 2.0  # a click must be answered within three seconds
_MOST_ENTRIES = 10_000


def cached_lookup(
    fetch: Callable[[K], Awaitable[V]], *, lifetime: float, platform: str, deadline: float = DEADLINE
) -> Callable[[K], Coroutine[Any, Any, V]]:
    """Keep each answer of `fetch` for `lifetime` seconds. Callers share a look-up in flight; failures are not kept."""

    @alru_cache(maxsize=_MOST_ENTRIES, ttl=lifetime)
    async def look_up(key: K) -> V:
        try:
            async with asyncio.timeout(deadline):
                return await fetch(key)
        except TimeoutError:
            raise TryLaterError(f"{platform} did not answer in time. Try again in a moment.") from None

    return look_up
