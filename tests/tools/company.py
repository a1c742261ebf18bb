"""The Python tools of an example company."""

import asyncio
import functools
import sys
import threading
from datetime import date
from decimal import Decimal
from typing import Annotated

from langchain_core.tools import InjectedToolArg, InjectedToolCallId, Tool, ToolException, tool
from langgraph.prebuilt import ToolRuntime
from pydantic import BaseModel, Field

from agent_core import CountersignError, current_call

released = threading.Event()


def pay(amount: Decimal, due: date, config: str = "none", tags: list | None = None):
    """Pay an invoice."""
    if tags:
        tags.clear()
    return repr((amount, due, config))


def whom():
    call = current_call()
    return {"request": call.request_id, "requester": call.requester, "signers": call.signers}


async def whom_async():
    return whom()


@tool
def whom_langchain():
    """Say who asked."""
    return whom()


@tool
async def whom_langchain_async():
    """Say who asked."""
    return whom()


@functools.wraps(whom_async)
def whom_decorated():
    return whom_async()


@tool
def label(type: str, name: str):  # noqa: A002
    """Its arguments can look like LangChain's own envelope."""
    return f"{type} {name}"


@tool
def declined():
    """Fails in LangChain's own way."""
    raise ToolException("Card declined.")


declined.handle_tool_error = True
shout = Tool("shout", str.upper, "The single-input kind.")


@tool
def configured(config: str):
    """Has an argument that LangChain keeps for itself."""


def broken(how: str):
    if how == "exit":
        sys.exit(3)
    raise {"plain": CountersignError("No such payee."), "bug": KeyError("iban"), "stop": StopIteration()}[how]


async def cancelled():
    raise asyncio.CancelledError


def slow():
    released.wait(30)
    return "Done at last."


def opaque(lock: threading.Thread): ...


def positional(amount: int, /): ...


errors = []


def wire():
    raise errors.pop()


@tool
async def wire_langchain():
    """Lets the error through."""
    wire()


@tool
def wire_handled():
    """Turns the error into LangChain's kind of failure."""
    try:
        wire()
    except Exception as error:
        raise ToolException("The bank failed.") from error


wire_handled.handle_tool_error = True


@tool
def echo(value: list):
    """Returns its list."""
    return value


def scan():
    return b"\x89PNG"


def yielding():
    yield "paid"


async def yielding_async():
    yield "paid"


yielding_langchain = tool(description="A generator.")(yielding_async)


@tool
def injected(user: Annotated[str, InjectedToolArg]):
    """Needs what no model may give."""


@tool
def in_a_graph(runtime: ToolRuntime):
    """Needs LangGraph's own tool node."""


@tool
def supplied(call_id: Annotated[str, InjectedToolCallId], user: Annotated[str, InjectedToolArg] = "nobody"):
    """Its injected arguments all get a value."""
    return f"{call_id} {user}"


class Transfer(BaseModel):
    source: str = Field("main", alias="from")


class NamedTransfer(Transfer, validate_by_name=True): ...


@tool(args_schema=Transfer)
def aliased(source: str):
    """Would run with its default, whatever was signed."""


@tool(args_schema=NamedTransfer)
def aliased_or_named(source: str):
    """Takes its argument by name too."""
    return source
