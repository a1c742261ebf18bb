"""The limit on time and memory for work whose cost an outsider controls.

`limited` gives such work a moment on the event loop, which is all that ordinary input needs. Work that takes longer
is broken off and done afresh in a process of its own, since a thread can neither be stopped nor be kept small.
"""

import asyncio
import gc
import logging
import math
import os
import pickle
import resource
import signal
import sys
import threading
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ParamSpec, TypeVar, cast

from anyio.lowlevel import RunVar

from agent_core.errors import CountersignError, RefusedError

logger = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")
Item = TypeVar("Item")

MOMENT = 0.05  # seconds of the event loop's CPU time
PROCESSES_AT_ONCE = 2

_PLACES = RunVar[asyncio.Semaphore]("places")  # one for each event loop
_INHERITED = ("PATH", "HOME", "PYTHONPATH", "LD_LIBRARY_PATH", "TESSDATA_PREFIX")  # the rest may hold secrets
_OUT_OF_MEMORY = (b"MemoryError", b"memory allocation", b"bad_alloc")  # from Python, Rust and C++


@dataclass(frozen=True)
class Limits:
    seconds: float  # of CPU time
    megabytes: int
    waiting: float  # seconds on the clock, which a busy machine stretches


LIMITS = Limits(seconds=3, megabytes=1024, waiting=60)


class OverLimitError(CountersignError):
    """The message reads on from the name of the work, as in "… took longer than the limit of 3 seconds"."""


class CrashedError(OverLimitError):
    """The process ended without a result, and not at one of its limits."""


class _MomentOver(BaseException):
    """Not an `Exception`, which the work might catch."""


async def limited(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """The result of `work`, or the `CountersignError` that it raises. Raises `OverLimitError`.

    `work` may be broken off at any line, so it must change nothing. It, its arguments and its result must pickle.
    """
    call = partial(work, *args, **kwargs)
    with suppress(_MomentOver):
        return await _for_a_moment(call)
    return await _apart(call)


async def in_thread_if_slow(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Like `limited`, for work that has a bound of its own and so need not be stopped. It needs no pickling."""
    call = partial(work, *args, **kwargs)
    with suppress(_MomentOver):
        return await _for_a_moment(call)
    return await asyncio.to_thread(call)


async def limited_each(work: Callable[[Item], T], items: Sequence[Item]) -> list[T | OverLimitError]:
    """Like `limited` for each item, but the slow ones share a process unless together they are over the limit."""
    done: dict[int, T | OverLimitError] = {}
    for index, item in enumerate(items):
        began = time.thread_time()
        with suppress(_MomentOver):
            done[index] = await _for_a_moment(partial(work, item))
        if time.thread_time() - began > MOMENT / 2:  # other work needs many turns of the loop, not one between moments
            await asyncio.sleep(MOMENT)
    slow = [index for index in range(len(items)) if index not in done]
    groups = [slow] if slow else []
    while groups:
        group = groups.pop()
        try:
            results: list[T] = await _apart(partial(_each, work, [items[index] for index in group]))
            done |= zip(group, results, strict=True)
        except OverLimitError as error:
            if half := len(group) // 2:
                groups += [group[:half], group[half:]]
            else:
                done[group[0]] = error
    return [done[index] for index in range(len(items))]


@contextmanager
def refusing(work: str) -> Iterator[None]:
    """Tell a person which work was over the limit, as in "Checking this form took longer than…"."""
    try:
        yield
    except OverLimitError as error:
        raise RefusedError(f"{work} {error}.") from None


def _each(work: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
    return list(map(work, items))


async def _apart(call: Callable[[], T]) -> T:
    if (places := _PLACES.get(None)) is None:
        _PLACES.set(places := asyncio.Semaphore(PROCESSES_AT_ONCE))
    async with places:
        outcome = pickle.loads(await in_own_process(partial(_pickled, call), LIMITS))  # noqa: S301 - from `_pickled`
    if isinstance(outcome, CountersignError):
        raise outcome
    return cast(T, outcome)


def leave_the_event_loop() -> None:
    """For limited work to call before a step in C that may be costly, since no signal interrupts such a step."""
    if threading.current_thread() is threading.main_thread() and any(signal.getitimer(signal.ITIMER_VIRTUAL)):
        raise _MomentOver


async def in_own_process(work: Callable[[], bytes], limits: Limits) -> bytes:
    """Do `work` where a hang, a crash or a full memory harms nobody. Raises `OverLimitError`."""
    too_slow = OverLimitError(f"took longer than the limit of {limits.seconds:g} seconds")
    order, process = pickle.dumps((work, limits)), await _start()
    try:
        async with asyncio.timeout(limits.waiting):
            output, errors = await process.communicate(order)
    except TimeoutError:
        raise too_slow from None
    finally:
        await _end(process)
    if not process.returncode:
        return output
    if process.returncode == -signal.SIGXCPU:
        raise too_slow
    if any(sign in errors for sign in _OUT_OF_MEMORY):
        raise OverLimitError(f"needs more than the limit of {limits.megabytes:,} MB of memory")
    logger.warning("A limited process ended with %d: %s", process.returncode, errors[-300:].decode(errors="replace"))
    raise CrashedError("could not be finished")


async def _for_a_moment(work: Callable[[], T]) -> T:
    if threading.current_thread() is not threading.main_thread():  # no other thread can be interrupted
        raise _MomentOver
    await asyncio.sleep(0)  # so that many moments in a row hold up nobody either
    deadline, is_working, is_over = time.thread_time() + MOMENT, True, False

    def interrupt(*_: object) -> None:
        nonlocal is_over
        if is_working and time.thread_time() > deadline:  # the timer counts the other threads' time too
            is_over = True
            raise _MomentOver

    signal.signal(signal.SIGVTALRM, interrupt)  # left in place, since a late signal would otherwise end the process
    was_collecting = gc.isenabled()
    try:
        gc.disable()  # a collection would use up the moment, and the interruption would land in someone's finalizer
        signal.setitimer(signal.ITIMER_VIRTUAL, MOMENT, MOMENT / 5)
        return work()
    finally:
        is_working = False
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        if was_collecting:
            gc.enable()
        if is_over:  # a library may have turned the interruption into a result, or into an error of its own
            raise _MomentOver


def _pickled(work: Callable[[], object]) -> bytes:
    try:
        return pickle.dumps(work())
    except CountersignError as error:
        return pickle.dumps(error)


async def _start() -> Process:
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-c", f"from {__name__} import serve; serve()"),
        stdin=PIPE,
        stdout=PIPE,
        stderr=PIPE,
        cwd=Path(__file__).parents[1],  # finds this copy of the package, and no module of the operator's
        env=environment | {"OMP_THREAD_LIMIT": "1", "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,
    )


async def _end(process: Process) -> None:
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # its whole group, which may include tesseract
        await process.wait()


def serve() -> None:
    """The limited process: work and limits on standard input, the result on standard output."""
    os.nice(10)  # the bot's other work comes first
    work, limits = pickle.load(sys.stdin.buffer)  # noqa: S301 - from the bot
    seconds = math.ceil(time.process_time() + limits.seconds)  # the imports do not count
    for kind, most in {
        resource.RLIMIT_AS: (limits.megabytes * 2**20,) * 2,
        resource.RLIMIT_CPU: (seconds, seconds + 1),  # ends this process even if the bot has been killed
        resource.RLIMIT_CORE: (0, 0),
    }.items():
        with suppress(ValueError):  # the limit is lower already or, for memory on macOS, cannot be set
            resource.setrlimit(kind, most)
    sys.stdout.buffer.write(work())
