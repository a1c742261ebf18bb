"""The kinds of value that the sections of `countersign.toml` share."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, SecretStr, ValidationInfo
from yarl import URL

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


def _seconds(value: object) -> float:
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([dhms])", value.strip()) if isinstance(value, str) else None
    if not match or not float(match[1]):
        raise ValueError('write a duration above zero with its unit, such as "30s", "10m", "2h" or "3d"')
    return float(match[1]) * _UNITS[match[2]]


def _from_config_folder(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", ""), path.expanduser()).absolute()


def _web_address(value: str) -> str:
    url = URL(value.strip())
    if url.scheme not in {"http", "https", "ws", "wss"} or not url.host:
        raise ValueError('write a whole address, such as "https://example.com/v1"')
    return value.strip()


def _token(value: SecretStr) -> SecretStr:
    text = value.get_secret_value().strip()
    if not (text and text.isascii() and text.isprintable()):
        raise ValueError("is empty or holds characters that no token has; copy it again")
    return SecretStr(text)


Duration = Annotated[float, BeforeValidator(_seconds)]
LocalPath = Annotated[Path, AfterValidator(_from_config_folder)]
Address = Annotated[str, AfterValidator(_web_address)]
Token = Annotated[SecretStr, AfterValidator(_token)]
