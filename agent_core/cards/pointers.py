"""Short messages that point to a card: a call to sign, and what is left of a card that was replaced."""

from agent_core.cards.signers import Signers
from agent_core.content import Code, Link, Notice, Span, Strong, line
from agent_core.queue.outbox import Reminder
from agent_core.text import visible


def reminder(signers: Signers, link: str | None, item: Reminder, subject: str = "", details: str = "") -> Notice:
    """A call to sign. It is a new message, since changing the card would notify nobody."""
    request = signers.request
    kind = "Your turn" if item.is_new_turn else "Escalated" if item.is_escalation else "Reminder"
    pending = signers.awaited(is_escalation=item.is_escalation)
    is_waiting = "is waiting for approval" if item.is_new_turn else "is still waiting for approval"
    words = line(
        Strong(f"{kind}: "),
        subject or Code(visible(request.tool.name)),
        " for ",
        signers.mentions.person(request.requester),
        f" {is_waiting}",
        *([" by ", *pending] if pending else []),
        ". ",
        Link("Open the card", link) if link else request.id,
    )
    below = [line(details, small=True)] if details else []
    return Notice(f"{kind}: {subject or visible(request.tool.name)} {is_waiting}", (words, *below))


def replaced(subject: str, request_id: str, link: str | None) -> Notice:
    text = f"This card for {subject} has been replaced by a newer one."
    onward: list[Span] = [" ", Link("Open the new card", link)] if link else []
    return Notice(text, (line(text, *onward), line(request_id, small=True)))
