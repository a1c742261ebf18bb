"""The limit on work whose cost an outsider controls."""

import gc
import os
import re
import threading
import time
from contextlib import suppress

import pytest

from agent_core import limited as limits
from agent_core.errors import FormError
from agent_core.limited import Limits, OverLimitError, in_own_process, in_thread_if_slow, leave_the_event_loop, limited


def process_id():
    leave_the_event_loop()
    return os.getpid()


def refuse():
    leave_the_event_loop()
    raise FormError({"amount": "This is required."})


def fill_the_memory():
    return bytes(2**31)


async def test_small_work_needs_no_process_and_other_work_gets_one():
    assert await limited(os.getpid) == os.getpid()
    assert await limited(process_id) != os.getpid()


async def test_a_slow_garbage_collection_is_neither_broken_off_nor_counted_as_the_works_time():
    finalized = []

    class Garbage:
        def __del__(self):
            deadline = time.thread_time() + 3 * limits.MOMENT
            while time.thread_time() < deadline:
                pass
            finalized.append(True)

    def work():
        garbage = Garbage()
        garbage.itself = garbage
        del garbage
        gc.set_threshold(10)
        return [{threading.get_ident()} for _ in range(100)][0]  # noqa: RUF015 - enough to set off a collection

    usual = gc.get_threshold()
    try:
        assert await in_thread_if_slow(work) == {threading.get_ident()}
    finally:
        gc.set_threshold(*usual)
    gc.collect()
    assert (finalized, gc.isenabled()) == ([True], True)


async def test_a_refusal_comes_back_whole():
    with pytest.raises(FormError) as refusal:
        await limited(refuse)

    assert refusal.value.problems == {"amount": "This is required."}


async def test_endless_work_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "LIMITS", Limits(seconds=0.1, megabytes=256, waiting=60))

    with pytest.raises(OverLimitError, match=r"took longer than the limit of 0\.1 seconds"):
        await limited(re.search, "(a+)+$", "a" * 100 + "!")


async def test_work_cannot_fill_the_memory():
    with pytest.raises(OverLimitError, match="needs more than the limit of 1,024 MB of memory"):
        await in_own_process(fill_the_memory, limits.LIMITS)


async def test_slow_work_moves_to_a_thread_even_if_it_swallows_its_interruption():
    def work():
        with suppress(BaseException):
            while threading.current_thread() is threading.main_thread():
                pass
        return threading.get_ident()

    assert await in_thread_if_slow(threading.get_ident) == threading.get_ident()
    assert await in_thread_if_slow(work) != threading.get_ident()
