"""Fields that a provider wants back on its own messages, and that other providers may refuse."""

from collections.abc import Sequence
from typing import Any

from agent_core.settings.agent import ModelSettings
from agent_core.text import Json, fingerprint

_PROVIDER = "echo_for"  # stored beside the fields, and never sent
_FIELDS = ("reasoning_content", "extra_content")
_UNSIGNED = {"thought_signature": "skip_thought_signature_validator"}  # Gemini's value for calls it did not sign


def provider_of(settings: ModelSettings) -> str:
    """A short mark for this model at this address. The address itself may hold a key, and is not stored."""
    return fingerprint([settings.url, settings.name])[:8]


def stamped(provider: str, **fields: Any) -> Json:
    """An `echo` that remembers which provider it came from."""
    echo = {key: value for key, value in fields.items() if value is not None}
    return {**echo, _PROVIDER: provider} if echo else {}


def for_provider(provider: str, messages: Sequence[Json]) -> list[Json]:
    """Give a provider its own fields back, and nobody else's."""
    ready = [_own(provider, message) if message["role"] == "assistant" else message for message in messages]
    _fill_gaps([message for message in ready if message["role"] == "assistant"])
    return ready


def _own(provider: str, stored: Json) -> Json:
    part = dict(stored)
    if part.pop(_PROVIDER, provider) != provider:
        part = {key: value for key, value in part.items() if key not in _FIELDS}
    if "tool_calls" in part:
        part["tool_calls"] = [_own(provider, call) for call in part["tool_calls"]]
    return part


def _fill_gaps(replies: Sequence[Json]) -> None:
    """A provider that uses these fields also demands them on the messages that we or a fallback wrote."""
    if any("reasoning_content" in reply for reply in replies):
        for reply in replies:
            reply.setdefault("reasoning_content", "")
    first_calls = [reply["tool_calls"][0] for reply in replies if reply.get("tool_calls")]
    for vendor in ("google", "vertex"):
        if any(vendor in call.get("extra_content", ()) for call in first_calls):
            for call in first_calls:
                call.setdefault("extra_content", {vendor: _UNSIGNED})
