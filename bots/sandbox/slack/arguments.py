"""The arguments of a Web API call, however they were sent."""

import json
from typing import Any, Self

from aiohttp import web

from bots.sandbox.slack.errors import PayloadError


class Arguments(dict[str, Any]):
    """Query, form and JSON arguments, merged."""

    @classmethod
    async def of(cls, request: web.Request) -> Self:
        if request.content_type != "application/json" or not request.can_read_body:
            return cls({**request.query, **await request.post()})
        try:
            return cls({**request.query, **await request.json()})
        except (ValueError, TypeError):
            raise PayloadError("invalid_json") from None

    def required(self, name: str) -> str:
        value = self.get(name)
        if not value or not isinstance(value, str):
            raise PayloadError("invalid_arguments", f"missing required field: {name}")
        return value

    def flag(self, name: str, *, default: bool = False) -> bool:
        return self.get(name, default) in (True, "1", "true")

    def json(self, name: str) -> Any:
        """Return a structured argument, which a form carries as a JSON string."""
        value = self.get(name)
        try:
            return json.loads(value) if isinstance(value, str) else value
        except ValueError:
            raise PayloadError("invalid_arguments", f"{name} is not JSON") from None
