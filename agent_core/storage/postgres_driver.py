"""psycopg's connection, changed to suit bad networks, replicas that freeze, and short transactions."""

import select
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from typing import Any, Self

import psycopg
from psycopg import abc, generators
from psycopg.adapt import Transformer
from psycopg.errors import DivisionByZero, _WaitTimeout, error_from_result
from psycopg.pq import ExecStatus, TransactionStatus
from psycopg.pq.abc import PGresult

from agent_core.errors import OvertakenError

# A replica that freezes inside a transaction holds up the others for no longer than this.
_BEGIN = b"BEGIN; SET LOCAL idle_in_transaction_session_timeout = '5s'"


class PostgresCursor(psycopg.Cursor[Any]):
    """What libraries get. Their statements keep their place behind those that the connection has held back."""

    connection: "PostgresConnection"

    def execute(self, query: Any, params: Any = None, **options: Any) -> Self:
        if self.connection.is_only_telling:
            self.connection.tell(query, params)
            return self
        self.connection.catch_up()
        return super().execute(query, params, **options)

    def executemany(self, query: Any, params_seq: Iterable[Any], *, returning: bool = False) -> None:  # noqa: ARG002
        for params in params_seq:
            self.execute(query, params)


class PostgresConnection(psycopg.Connection[Any]):
    """Waits only so long for an answer, and saves round trips without pipelines.

    To the server a session inside a pipeline is never idle, so `idle_in_transaction_session_timeout` would not take
    the locks from a replica that froze there. Instead, a transaction's statements whose results nobody needs are held
    back, and go out in one message with the next query. That takes psycopg's client-side binding.
    """

    patience: float | None = None
    is_only_telling = False
    _held: list[bytes] | None = None  # None outside a transaction

    def begin(self) -> None:
        self._held = [_BEGIN]

    def commit(self) -> None:
        if self._held is None:
            super().commit()
        else:
            script, self._held = [*self._held, b"COMMIT"], None
            self._send(script)

    def rollback(self) -> None:
        self._held = None
        super().rollback()

    def tell(self, query: str, params: abc.Params = ()) -> None:
        """Run a statement whose result nobody needs."""
        statement = self._bound(query, params)
        if self._held is None:
            self._send([statement])
        else:
            self._held.append(statement)

    def ask(self, query: str, params: abc.Params = ()) -> list[Any]:
        """The rows of the last statement in `query`."""
        statement = self._bound(query, params)
        result = self._send([*self._take_held(), statement])
        self._transformer.set_pgresult(result)
        return self._transformer.load_rows(0, result.ntuples, tuple)

    def catch_up(self) -> None:
        if self._held:
            self._send(self._take_held())

    @contextmanager
    def only_telling(self) -> Iterator[None]:
        """Hold back a library's statements too, where it is known to read none of their results."""
        self.is_only_telling = True
        try:
            yield
        finally:
            self.is_only_telling = False

    @contextmanager
    def unhurried(self) -> Iterator[None]:
        """Let statements take as long as they need, as building an index may."""
        patience, self.patience = self.patience, None
        try:
            yield
        finally:
            self.patience = patience

    def is_spent(self) -> bool:
        """An idle connection is sent nothing but its own end. Looking for that costs no round trip, as a ping would."""
        if self.pgconn.transaction_status != TransactionStatus.IDLE:
            return True
        ended = select.poll()
        ended.register(self.fileno(), select.POLLIN)
        return bool(ended.poll(0))

    def pipeline(self) -> AbstractContextManager[Any]:  # type: ignore[override]
        return self.transaction() if self._held is None else nullcontext()

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        try:
            return super().wait(gen, interval, timeout or self.patience)
        except _WaitTimeout:
            self.pgconn.finish()
            raise psycopg.OperationalError(f"no answer within {self.patience} seconds") from None

    @cached_property
    def _transformer(self) -> abc.Transformer:
        return Transformer(self)

    def _bound(self, query: str, params: abc.Params) -> bytes:
        if isinstance(params, Mapping):
            return query.encode() % {name.encode(): self._literal(value) for name, value in params.items()}
        return query.encode() % tuple(map(self._literal, params))

    def _literal(self, value: object) -> bytes:
        return b"NULL" if value is None else self._transformer.as_literal(value)

    def _take_held(self) -> list[bytes]:
        if not self._held:
            return []
        held, self._held = self._held, []
        return held

    def _send(self, script: list[bytes]) -> PGresult:
        self.pgconn.send_query(b";".join(script))
        results: list[PGresult] = self.wait(generators.execute(self.pgconn))
        for result in results:
            if result.status == ExecStatus.FATAL_ERROR:
                error = error_from_result(result)
                raise OvertakenError if isinstance(error, DivisionByZero) else error  # see `sql.Claim`
        return results[-1]
