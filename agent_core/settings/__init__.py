"""The config file, as validated and immutable values."""

from agent_core.settings.loader import load_settings, parse_settings
from agent_core.settings.root import Settings

__all__ = ["Settings", "load_settings", "parse_settings"]
