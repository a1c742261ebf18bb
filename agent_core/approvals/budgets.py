"""Budgets: what each requester has spent under each rule."""

from collections.abc import Sequence
from decimal import MAX_PREC, Decimal, localcontext

from sqlalchemy import insert, or_, select

from agent_core.approvals.books import Transaction
from agent_core.approvals.request import Request
from agent_core.approvals.rules import Verdict
from agent_core.storage.tables import charges


def covers(tx: Transaction, request: Request, verdict: Verdict, accounts: Sequence[str]) -> bool:
    """A call that still waits counts however old it is, and one that was sent counts from then."""
    if (charge := verdict.charge) is None:
        return True
    amounts = tx.connection.scalars(
        select(charges.c.amount).where(
            charges.c.rule == verdict.name,
            charges.c.requester.in_(accounts),
            charges.c.currency == charge.currency,
            or_(
                charges.c.sent_at > tx.now - charge.period,
                charges.c.sent_at.is_(None) & (charges.c.request_id != request.id),
            ),
        )
    )
    with localcontext(prec=MAX_PREC):
        return sum(map(Decimal, amounts), charge.amount) <= charge.limit


def reserve(tx: Transaction, request: Request, verdict: Verdict) -> None:
    tx.refund(request)
    if verdict.charge:
        request.is_charged = True
        tx.connection.execute(
            insert(charges).values(
                request_id=request.id,
                rule=verdict.name,
                requester=request.requester.user,
                currency=verdict.charge.currency,
                amount=str(verdict.charge.amount),
            )
        )
