"""Countersign's core. These two names are its whole public Python API."""

from agent_core.errors import CountersignError
from agent_core.tools.current import current_call

__all__ = ["CountersignError", "current_call"]
