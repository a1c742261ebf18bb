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
from langchain_core.tools import BaseTool
from langchain_core.tools import Tool as SingleInputTool
from pydantic import PydanticUserError, TypeAdapter
from pydantic_core import to_json

from agent_core.errors import ConfigError, CountersignError
from agent_core.text import Json
from agent_core.tools.current import CALL
from agent_core.tools.schemas import flaw
from agent_core.tools.tool import PYTHON, CallContext, Result, Tool
from agent_core.tools.waiting import Background

Invoke = Callable[[Json], Awaitable[object]]

_KEPT_BY_LANGCHAIN = {"config", "callbacks", "run_manager", "v__args", "v__kwargs"}


def load_functions(paths: Sequence[str], folder: Path, background: Background) -> list[Tool]:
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


def _tool(target: object, background: Background) -> Tool:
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

    async def run(args: Json, context: CallContext) -> Result:
        return await background.result(serve(args, context), name, background.timing.function)

    return Tool(PYTHON, name, description, schema, run)


def _from_function(function: Any) -> tuple[Json, Invoke]:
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
    schema = model if isinstance(model, dict) else TypeAdapter(model).json_schema()
    if clashes := sorted(_KEPT_BY_LANGCHAIN & schema.get("properties", {}).keys()):
        name = clashes[0].removeprefix("v__")
        raise ConfigError(f"LangChain would drop its argument `{name}`. Rename that, or list the plain function")

    async def invoke(args: Json) -> object:
        # Given bare arguments, LangChain drops the error flag, and takes `{"type": "tool_call"}` for an envelope.
        call = ToolCall(type="tool_call", name=tool.name, args=args, id=CALL.get().request_id)
        if getattr(tool, "func", None) and not getattr(tool, "coroutine", None):
            return await _in_thread(lambda: tool.invoke(call))
        return await tool.ainvoke(call)

    return schema if schema.get("properties") else {"additionalProperties": False, **schema}, invoke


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
        return Result(str(value.text), is_error=value.status == "error")
    if value is None or isinstance(value, str):
        return Result(value or "")
    try:
        return Result(to_json(value, fallback=str).decode())
    except ValueError:  # the tool has run, so a value that JSON cannot hold must not read as a failure
        return Result(repr(value))
