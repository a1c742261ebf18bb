"""Countersign's core. These three names are its whole public Python API."""

from agent_core.errors import CountersignError
from agent_core.tools.current import current_call
from agent_core.tools.tool import OutcomeUnknownError

__all__ = ["CountersignError", "OutcomeUnknownError", "current_call"]
