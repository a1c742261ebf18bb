"""Python functions and LangChain tools, named by import path in `[agent] tools`."""

import asyncio
import contextvars
import copy
import inspect
import pkgutil
import sys
import threading
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from langchain_core.messages import ToolCall, ToolMessage
from langchain_core.tools import BaseTool, InjectedToolCallId, ToolException
from langchain_core.tools import Tool as SingleInputTool
from pydantic import BaseModel, PydanticUserError, TypeAdapter
from pydantic_core import to_json

from agent_core.errors import ConfigError, CountersignError
from agent_core.text import Json
from agent_core.tools.current import CALL
from agent_core.tools.dialects import respelled
from agent_core.tools.doubt import may_have_acted
from agent_core.tools.schemas import flaw
from agent_core.tools.tool import PYTHON, CallContext, OutcomeUnknownError, Result, Tool
from agent_core.tools.waiting import ToolTasks

Invoke = Callable[[Json], Awaitable[object]]

_KEPT_BY_LANGCHAIN = {"config", "callbacks", "run_manager", "v__args", "v__kwargs"}


def load_functions(paths: Sequence[str], folder: Path, background: ToolTasks) -> list[Tool]:
    if paths:
        # Last, so that a stray `email.py` beside the config cannot stand in for a library.
        sys.path += [place for place in dict.fromkeys([str(folder), str(Path.cwd())]) if place not in sys.path]
    tools: dict[str, Tool] = {}
    for path in dict.fromkeys(paths):
        try:
            tool = _tool(_import(path), background)
            if tool.name in tools:
                raise ConfigError(f"another entry is also named {tool.name}. Rename one of them")
        except ConfigError as error:
            raise ConfigError(f'[agent] tools: cannot use "{path}": {error}.') from error
        tools[tool.name] = tool
    return list(tools.values())


def _import(path: str) -> object:
    try:
        return pkgutil.resolve_name(path.strip())
    except (Exception, SystemExit) as error:
        raise ConfigError(
            f'{type(error).__name__}: {error}. Write "package.module:function", '
            "for a module that is installed, beside the config file or in the working directory"
        ) from error


def _tool(target: object, background: ToolTasks) -> Tool:
    try:
        if isinstance(target, BaseTool):
            name, description = target.name, target.description
            schema, invoke = _from_langchain(target)
        elif inspect.isfunction(target) or inspect.ismethod(target):
            name, description = target.__name__, inspect.getdoc(target) or ""
            schema, invoke = _from_function(target)
        else:
            raise ConfigError('it is neither a function nor a LangChain tool. Write "package.module:function"')
    except (PydanticUserError, NameError) as error:
        cause = str(error).partition("\n")[0].partition(". ")[0]
        raise ConfigError(f"its parameters must have types that JSON can carry ({cause})") from error
    if reason := flaw(schema):
        raise ConfigError(f"{reason}. Every parameter must be one that can be passed by name")

    async def serve(args: Json, context: CallContext) -> Result:
        CALL.set(context)
        try:
            return _result(await invoke(copy.deepcopy(args)))  # a copy: the signed arguments are recorded afterwards
        except SystemExit as error:
            raise CountersignError(f"{name} tried to exit the program ({error.code}).") from error
        except Exception as error:
            if isinstance(error, OutcomeUnknownError) or not may_have_acted(error):
                raise
            cause = f"{type(error).__name__}: {error}".removesuffix(": ")
            raise OutcomeUnknownError(f"{name} timed out or lost its connection ({cause}).") from error

    async def run(args: Json, context: CallContext) -> Result:
        return await background.result(serve(args, context), name, background.timing.function)

    return Tool(PYTHON, name, description, schema, run)


def _from_function(function: Any) -> tuple[Json, Invoke]:
    _refuse_generators(function)
    # Validating against a function turns the JSON into the annotated types, and then calls it.
    adapter: TypeAdapter[Any] = TypeAdapter(function)

    async def invoke(args: Json) -> object:
        if inspect.iscoroutinefunction(function):
            return await adapter.validate_python(args)
        value = await _in_thread(lambda: adapter.validate_python(args))
        return await value if inspect.isawaitable(value) else value  # an async function under a plain decorator

    return adapter.json_schema(), invoke


def _from_langchain(tool: BaseTool) -> tuple[Json, Invoke]:
    model = tool.tool_call_schema
    if isinstance(tool, SingleInputTool) and not tool.args_schema:  # its own schema describes LangChain's internals
        model = {"type": "object", "properties": tool.args, "required": list(tool.args)}
    schema = respelled(model) if isinstance(model, dict) else TypeAdapter(model).json_schema()
    if clashes := sorted(_KEPT_BY_LANGCHAIN & schema.get("properties", {}).keys()):
        name = clashes[0].removeprefix("v__")
        raise ConfigError(f"LangChain would drop its argument `{name}`. Rename that, or list the plain function")
    bodies = [body for name in ("func", "coroutine", "_run", "_arun") if (body := getattr(tool, name, None))]
    _refuse_generators(*bodies)
    _refuse_unreachable_arguments(tool, set(schema.get("properties", ())), bodies[0])
    tool = _letting_doubt_through(tool)

    async def invoke(args: Json) -> object:
        # Given bare arguments, LangChain drops the error flag, and takes `{"type": "tool_call"}` for an envelope.
        call = ToolCall(type="tool_call", name=tool.name, args=args, id=CALL.get().request_id)
        if getattr(tool, "func", None) and not getattr(tool, "coroutine", None):
            return await _in_thread(lambda: tool.invoke(call))
        return await tool.ainvoke(call)

    return schema if schema.get("properties") else {"additionalProperties": False, **schema}, invoke


def _refuse_generators(*functions: Callable[..., object]) -> None:
    for function in (*functions, *map(inspect.unwrap, functions)):
        if inspect.isasyncgenfunction(function) or inspect.isgeneratorfunction(function):
            raise ConfigError("it is a generator, so calling it would not run it. Use `return` in place of `yield`")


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


async def _in_thread(work: Callable[[], object]) -> object:
    """Not the loop's small pool: stuck functions would starve DNS look-ups, and keep the process from exiting."""
    outcome: Future[object] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except StopIteration:  # asyncio cannot carry this one
            outcome.set_exception(RuntimeError("the function raised StopIteration"))
        except BaseException as error:  # noqa: BLE001 - raised again in the caller
            outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
    return await asyncio.wrap_future(outcome)


def _result(value: object) -> Result:
    if isinstance(value, ToolMessage):
        content = value.content
        texts = [_text_of(item) for item in content] if isinstance(content, list) else []
        text = "\n".join(filter(None, texts)) if texts and None not in texts else _result(content).text
        return Result(text, is_error=value.status == "error")
    if value is None or isinstance(value, str):
        return Result(value or "")
    try:
        return Result(to_json(value, fallback=str).decode())
    except ValueError:  # the tool has run, so a value that JSON cannot hold must not read as a failure
        return Result(repr(value))


def _text_of(item: object) -> str | None:
    """The words of a text block. LangChain takes any list of strings for content, though it is usually data."""
    match item:
        case {"type": "text", "text": str(text)}:
            return text
    return None
