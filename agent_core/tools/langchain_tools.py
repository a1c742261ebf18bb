"""Calling a LangChain tool, and refusing one that would not receive the arguments that were signed."""

import inspect
from collections.abc import Callable

from langchain_core.messages import ToolCall
from langchain_core.tools import BaseTool, InjectedToolCallId, ToolException
from langchain_core.tools import Tool as SingleInputTool
from pydantic import BaseModel, TypeAdapter

from agent_core.errors import ConfigError
from agent_core.text import Json
from agent_core.tools.current import CALL
from agent_core.tools.dialects import respelled
from agent_core.tools.doubt import may_have_acted
from agent_core.tools.invoking import Invoke, in_thread, refuse_generators

_KEPT_BY_LANGCHAIN = {"config", "callbacks", "run_manager", "v__args", "v__kwargs"}


def from_langchain(tool: BaseTool) -> tuple[Json, Invoke]:
    model = tool.tool_call_schema
    if isinstance(tool, SingleInputTool) and not tool.args_schema:  # its own schema describes LangChain's internals
        model = {"type": "object", "properties": tool.args, "required": list(tool.args)}
    schema = respelled(model) if isinstance(model, dict) else TypeAdapter(model).json_schema()
    if clashes := sorted(_KEPT_BY_LANGCHAIN & schema.get("properties", {}).keys()):
        name = clashes[0].removeprefix("v__")
        raise ConfigError(f"LangChain would drop its argument `{name}`. Rename that, or list the plain function")
    bodies = [body for name in ("func", "coroutine", "_run", "_arun") if (body := getattr(tool, name, None))]
    refuse_generators(*bodies)
    _refuse_unreachable_arguments(tool, set(schema.get("properties", ())), bodies[0])
    tool = _letting_doubt_through(tool)

    async def invoke(args: Json) -> object:
        # Given bare arguments, LangChain drops the error flag, and takes `{"type": "tool_call"}` for an envelope.
        call = ToolCall(type="tool_call", name=tool.name, args=args, id=CALL.get().request_id)
        if getattr(tool, "func", None) and not getattr(tool, "coroutine", None):
            return await in_thread(lambda: tool.invoke(call))
        return await tool.ainvoke(call)

    return schema if schema.get("properties") else {"additionalProperties": False, **schema}, invoke


def _refuse_unreachable_arguments(tool: BaseTool, offered: set[str], body: Callable[..., object]) -> None:
    """LangChain offers the model one schema, and checks the call against another."""
    needed = {name for name, p in inspect.signature(body).parameters.items() if p.default is p.empty}
    needed &= tool._injected_args_keys - {"tool_call_id"}  # nothing public lists those outside the schema
    model = tool.args_schema and not isinstance(tool.args_schema, dict) and tool.get_input_schema()
    if isinstance(model, type) and issubclass(model, BaseModel):
        takes_names = model.model_config.get("validate_by_name") or model.model_config.get("populate_by_name")
        for name, field in model.model_fields.items():
            if name in offered and field.validation_alias not in (None, name) and not takes_names:
                raise ConfigError(
                    f"LangChain would not pass on its aliased argument `{name}`. "
                    "Remove the alias, or set `validate_by_name=True` on the model"
                )
            is_call_id = any(
                mark is InjectedToolCallId or isinstance(mark, InjectedToolCallId) for mark in field.metadata
            )
            if field.is_required() and not is_call_id:
                needed.add(name)
            else:
                needed.discard(name)
    if missing := sorted(needed - offered):
        raise ConfigError(f"nothing would supply its injected argument `{missing[0]}`. Use current_call() instead")


def _letting_doubt_through(tool: BaseTool) -> BaseTool:
    """`handle_tool_error` would turn a time-out into an ordinary failure."""
    if not (handler := tool.handle_tool_error):
        return tool

    def handle(error: ToolException) -> object:
        if may_have_acted(error):
            raise error
        return handler(error) if callable(handler) else str(error) if handler is True else handler

    return tool.model_copy(update={"handle_tool_error": handle})
