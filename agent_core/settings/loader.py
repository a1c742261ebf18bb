"""Reading `countersign.toml`."""

import tomllib
from pathlib import Path

from agent_core.settings.root import Settings
from agent_core.text import Json


def load_settings(path: Path) -> Settings:
    return parse_settings(tomllib.loads(path.read_text(encoding="utf-8-sig")), path.absolute().parent)


def parse_settings(document: Json, folder: Path) -> Settings:
    """Validate a parsed file whose relative paths start at `folder`."""
    return Settings.model_validate(document, context={"folder": folder})
