"""A reply as the server sent it, put together from its chunks but not yet judged."""

import json
from dataclasses import dataclass, field
from typing import Any

from agent_core.text import Json

MAX_CHARS = 500_000

# The early endings are listed because the words for a proper one are countless: "stop", "eos", "end_turn"…
_STOPPED_EARLY = {
    *("length", "content_filter"),  # OpenAI
    *("model_length", "error"),  # Mistral
    *("insufficient_system_resource", "aborted"),  # DeepSeek
    *("abort", "repetition"),  # vLLM
}


@dataclass
class DraftCall:
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra_content: Any = None  # Gemini's thought signature
    maybe_repeat: bool = False  # so far only the heading of the call before it, again


@dataclass
class Draft:
    content: str = ""
    reasoning_content: str | None = None
    extra_content: Any = None
    finish_reason: str | None = None
    usage: tuple[int, int] | None = None  # tokens in and out
    has_choice: bool = False
    size: int = 0  # characters of text, reasoning and calls
    _calls: list[DraftCall] = field(default_factory=list)
    _open: dict[object, DraftCall] = field(default_factory=dict)  # the latest call at each index

    @property
    def calls(self) -> list[DraftCall]:
        return [call for call in self._calls if call.arguments or not call.maybe_repeat]

    @property
    def cut_off(self) -> bool:
        """Whether the server stopped the reply early, or its stream ended with no sign of having finished."""
        return not self.finish_reason or self.finish_reason in _STOPPED_EARLY

    def add(self, chunk: Json) -> None:
        """Take in a streamed chunk or a whole response."""
        if usage := chunk.get("usage"):
            self.usage = int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0)
        if not chunk.get("choices"):
            if usage:  # the closing chunk, which is all that some servers send to mark the end
                self.finish_reason = self.finish_reason or "stop"
            return
        self.has_choice = True
        choice = chunk["choices"][0]
        whole = "delta" not in choice and "message" in choice
        self.finish_reason = str(choice.get("finish_reason") or "") or ("stop" if whole else self.finish_reason)
        delta = choice.get("message" if whole else "delta") or {}
        text = _text_of(delta.get("content") or delta.get("refusal"))
        self.content += text
        self.size += len(text)
        if isinstance(reasoning := delta.get("reasoning_content"), str):
            self.reasoning_content = (self.reasoning_content or "") + reasoning
            self.size += len(reasoning)
        self.extra_content = delta.get("extra_content") or self.extra_content
        for position, piece in enumerate(delta.get("tool_calls") or ()):
            self._add_to_call(position if whole else piece.get("index"), piece)
        if self.size > MAX_CHARS:
            self.finish_reason = "length"

    def _add_to_call(self, index: object, piece: Json) -> None:
        function = piece.get("function") or {}
        call_id, name = str(piece.get("id") or ""), str(function.get("name") or "")
        call = self._open.get(index)
        # Some servers give every call the same index or none; others repeat the id and name in every chunk.
        if call is None or (name and call.name):
            same_heading = call is not None and name == call.name and call_id in {"", call.id}
            if call is None or not same_heading or _is_complete(call.arguments):
                call = self._open[index] = DraftCall(maybe_repeat=same_heading)
                self._calls.append(call)
        call.id, call.name = call.id or call_id, call.name or name
        call.extra_content = piece.get("extra_content") or call.extra_content
        if (arguments := function.get("arguments")) is not None:
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            call.arguments += text
            self.size += len(text)
        self.size += len(name)


def _text_of(content: str | list[Json] | None) -> str:
    """A message's text, whether it is a string or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(block["text"] for block in content if block.get("type") == "text")
    return content or ""


def _is_complete(arguments: str) -> bool:
    try:
        json.loads(arguments)
    except (ValueError, RecursionError):
        return False
    return True
