"""What the running task is working on, so that every line it logs can say so."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType

subjects: ContextVar[Mapping[str, str]] = ContextVar("subjects", default=MappingProxyType({}))


@contextmanager
def concerning(these: Mapping[str, str]) -> Iterator[None]:
    """Replaces the subjects and does not add to them: a job inherits those of the job that woke it."""
    token = subjects.set(these)
    try:
        yield
    finally:
        subjects.reset(token)
