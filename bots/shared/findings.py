"""Reporting a platform's checks to `countersign doctor`."""

from collections.abc import Awaitable

from agent_core.errors import CountersignError
from agent_core.platform import Finding


async def finding(subject: str, probe: Awaitable[str]) -> Finding:
    """A probe passes by returning its detail, and fails by raising an error that explains itself."""
    try:
        return Finding(subject, True, await probe)
    except CountersignError as error:
        return Finding(subject, False, str(error))
