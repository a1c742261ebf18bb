"""The Python tools of an example company."""

import asyncio
import functools
import sys
import threading
from datetime import date
from decimal import Decimal

from langchain_core.tools import Tool, ToolException, tool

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
