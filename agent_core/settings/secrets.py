"""Telling which settings are secrets."""

import re
from collections.abc import Iterator
from itertools import pairwise
from urllib.parse import unquote

from pydantic import BaseModel, SecretStr

from agent_core.settings.mcp import McpServerSettings

_SECRET_NAME = re.compile(r"key|token|secret|pass|auth(?!or(?!i))|credential|cookie|(\b|_)(pat|sig)$", re.IGNORECASE)
# One word with a long run of mixed letters and digits in it.
_RANDOM = re.compile(r"[\w=+.-]*?(?=[a-z]*[0-9])(?=[0-9]*[a-z])[a-z0-9]{20}[\w=+/.-]*", re.IGNORECASE)
_USERINFO = re.compile(r"://([^/\s]*)@")
_PARAMETER = re.compile(r"[?&]([^?&=\s]+)=([^&#\s]+)")
_OPTION = re.compile(r"([\w-]+)(?:=|: *)(?!//)(.+)")


def looks_secret(name: str, value: str) -> bool:
    """Plenty of values are paths or regions, which a tool's results should be free to mention."""
    return bool(_SECRET_NAME.search(name) or _RANDOM.fullmatch(value[:200]))


def secrets_in(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield from _with_bare_token(value.get_secret_value())
    elif isinstance(value, McpServerSettings):
        yield from _in_server(value)
    elif isinstance(value, BaseModel | dict):
        for name, inner in dict(value).items():
            yield from _in_address(inner) if isinstance(inner, str) and name.endswith("url") else secrets_in(inner)


def _in_server(server: McpServerSettings) -> Iterator[str]:
    named = [(name, secret.get_secret_value()) for name, secret in (*server.headers.items(), *server.env.items())]
    for before, argument in pairwise(["", *server.args]):
        if option := _OPTION.fullmatch(argument):
            named.append((option[1], option[2]))
        named.append((before if re.fullmatch(r"-[\w-]+", before) and argument[:1] != "-" else "", argument))
    for name, text in [*named, ("", server.url or "")]:
        yield from _in_address(text)
        if looks_secret(name, text):
            yield from _with_bare_token(text)


def _in_address(address: str) -> Iterator[str]:
    found = [value for name, value in _PARAMETER.findall(address) if looks_secret(name, value)]
    for userinfo in _USERINFO.findall(address):
        user, _, password = userinfo.partition(":")
        if password or address.startswith("http"):  # a web address's lone user name is a token
            found.append(password or user)
    yield from found
    yield from map(unquote, found)


def _with_bare_token(text: str) -> tuple[str, str]:
    return text, text.rpartition(" ")[2]  # the token of "Bearer <token>"
