"""A request: one tool call and all that happened to it.

These models are a stored format. Defaults are left out of the row, so a default may never change.
"""

import json
import secrets
from typing import Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from agent_core.approvals.cover import Cover
from agent_core.approvals.people import Identity, People
from agent_core.approvals.revisions import GrantedVote, Revision
from agent_core.approvals.runs.run import FILLING_SECONDS, Run, run_id
from agent_core.approvals.tally import Tally
from agent_core.approvals.terms import ONLY_STAGE, StageNames, Terms
from agent_core.approvals.tool_ref import QUESTION_TOOL, SCHEDULE_TOOL, ToolRef, call_digest
from agent_core.documents import FileRef
from agent_core.events import Origin, Place
from agent_core.text import Json
from agent_core.tools.tool import BUILT_IN

State = Literal[
    "checking", "waiting", "approved", "running", "ran", "failed", "unknown", "left",
    "denied", "rejected", "replied", "withdrawn", "expired",
]  # fmt: skip
UNDER_WAY = ("checking", "approved", "running")  # the states that end without a person
UNSETTLED = (*UNDER_WAY, "waiting")
OPEN_STATES = (*UNSETTLED, "unknown")
Deadline = Literal["expire", "escalate", "remind"]


def new_id(prefix: str) -> str:
    """An id that survives being read aloud: no capitals, and no i, l, o or u."""
    return f"{prefix}_" + "".join(secrets.choice("0123456789abcdefghjkmnpqrstvwxyz") for _ in range(12))


class Outcome(BaseModel):
    """How a request came to its present state."""

    at: float
    text: str = ""  # the tool's reply, a reviewer's words, or the cause of a refusal
    by: Identity | None = None
    seal: str = ""  # the hash of its audit record


class Request(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)  # an alias is the stored name

    id: str
    key: str
    origin: Origin | None  # the chat message that it came from; None for a call submitted directly
    requester: Identity
    owner: str | None = None  # of the agent that asked, at that time
    tool: ToolRef
    prompted_by: list[Identity] = []  # others whose Reply to an earlier card led to this one
    task: str = ""  # the start of what was asked for
    reason: str = ""  # the agent's own words
    files: list[FileRef] = []  # those that the call came from
    # What the model's provider wants back on the message and on the call.
    provider_fields: tuple[Json, Json] = Field(
        default=({}, {}), validation_alias="echoes", serialization_alias="echoes"
    )
    run: Run | None = None  # None for the only call of its step
    revisions: list[Revision]
    created_at: float
    run_at: AwareDatetime | None = None  # the date that it is for; see `dates`
    schedule: str = ""  # the one whose run led to it

    state: State = "waiting"
    rule: str = ""
    policy: str = ""  # the id of the one that last judged it
    basis: str = ""  # a fingerprint of all that the rule was chosen by
    target: str = ""  # where its server's calls went at that time; see `targets`
    account: str = ""  # on a server with OAuth, the account that they ran under; see `Account.stamp`
    must_ask: bool = False  # set while it waits for a look-up, if no `allow` rule or grant may take it afterwards
    terms: Terms | None = None  # None for a call that nobody was asked about
    grant: GrantedVote | None = None
    cache: tuple[str, float] | None = None  # key and lifetime
    is_charged: bool = False  # to a budget, for a call that has not gone out yet
    asked_at: float = 0
    sent_at: float | None = None
    sent_revision: int = 0
    reminded: bool = False
    escalated: StageNames = ()  # the stages that `escalate_to` may fill
    turn: tuple[str, ...] = (ONLY_STAGE,)  # the stages that are being asked
    turn_at: float = 0  # when their turn came, if that was after `asked_at`
    must_call: bool = False  # their people have yet to be told
    # Everyone who can fill each stage that has so few people that another stage could use them up.
    scarce: dict[str, tuple[str, ...]] = {}
    covers: list[Cover] = []  # of those being asked, for the card. A click is checked against the cover in force
    # An earlier revision was sent, and its outcome is unknown.
    may_have_run: bool = Field(default=False, validation_alias="in_doubt", serialization_alias="in_doubt")
    held: bool = False  # until calls are resumed
    queued: bool = False  # behind an earlier call of its run, or one that the same pause held
    followers: list[str] = []  # the requests that are queued behind this one, in order
    awaits_connection: str = ""  # a server with OAuth, until it is connected or `retry_at` comes
    deferred: bool = False  # its own job sends it, and whoever asked hears of the outcome by an event
    failed_tries: int = 0  # of its job, one after another
    retry_at: float = 0
    outcome: Outcome | None = None

    @classmethod
    def stored_as(cls, body: str) -> Self:
        return cls.model_validate(json.loads(body))

    @property
    def revision(self) -> int:
        return len(self.revisions)

    @property
    def current(self) -> Revision:
        return self.revisions[-1]

    @property
    def digest(self) -> str:
        return call_digest(self.tool.key, self.current.args)

    @property
    def first_digest(self) -> str:
        """Of the call as it was asked for, before any edit."""
        return call_digest(self.tool.key, self.revisions[0].args)

    @property
    def first_run_at(self) -> AwareDatetime | None:
        """The date that it was asked for, before any edit."""
        return next((revision.moved_from for revision in self.revisions if revision.moved_from), self.run_at)

    @property
    def row(self) -> int:
        return self.run.row if self.run else 1

    @property
    def run_id(self) -> str | None:
        """Of the rows that it shares a card with."""
        return (self.run and self.run.id) or None

    @property
    def group_id(self) -> str:
        """Equal for the waiting rows of a step that one signature can cover, and for all its others of one date."""
        assert self.run
        asked = (
            self.state == "waiting" and self.terms and [self.rule, self.terms.model_dump(mode="json"), self.revision]
        )
        return run_id(self.run.step, str(self.run_at), asked)

    @property
    def is_gathering(self) -> bool:
        """Whether it waits for the other calls of its step to be submitted and prepared."""
        return bool(self.run and self.run.phase != "ready" and self.deferred)

    @property
    def place(self) -> Place | None:
        """Where it was asked."""
        return self.origin.place if self.origin else None

    @property
    def contact(self) -> str:
        """The person to tell about it: the requester, or an agent's owner."""
        return self.owner or self.requester.user

    @property
    def origin_or_blank(self) -> Origin:
        """For rules and tools, to which a call that came from no chat is from no channel, and no DM."""
        return self.origin or Origin("", Place(""), is_dm=False)

    def is_own_dm(self, channel: str | None) -> bool:
        """Whether a channel is the DM that it came from."""
        return bool(self.origin and self.origin.is_dm and channel == self.origin.place.channel)

    @property
    def is_question(self) -> bool:
        return (self.tool.server, self.tool.name) == (BUILT_IN, QUESTION_TOOL)

    @property
    def adds_schedule(self) -> bool:
        return (self.tool.server, self.tool.name) == (BUILT_IN, SCHEDULE_TOOL)

    @property
    def is_scheduled(self) -> bool:
        """Whether it is signed or allowed, and has a date."""
        return self.state == "approved" and self.run_at is not None

    @property
    def is_withdrawable(self) -> bool:
        """Whether it is signed or allowed, and waits for its date or for an account, which may take days."""
        return self.is_scheduled or (self.state == "approved" and bool(self.awaits_connection))

    @property
    def not_before(self) -> float:
        """When a scheduled call may go out, and 0 for any other request."""
        return self.run_at.timestamp() if self.run_at and self.state == "approved" else 0

    @property
    def was_put_to_people(self) -> bool:
        """False for a call that a rule or a grant let through."""
        return self.terms is not None and self.grant is None

    @property
    def awaits_preview(self) -> bool:
        return bool(self.state == "waiting" and self.terms and self.terms.preview and not self.current.preview)

    @property
    def saving_signs(self) -> bool:
        """Whether an edit is also its editor's signature. With a look-up, they must first see what it now says."""
        return bool(self.terms and self.terms.authors_may_sign and not (self.terms.preview or self.current.lookup))

    @property
    def buttons(self) -> set[str]:
        """A waiting request's buttons. Edit goes once a call may have run, since a resend keeps its idempotency key."""
        return set(self.terms.buttons if self.terms else ()) - ({"edit"} if self.may_have_run else set())

    @property
    def editors(self) -> list[str]:
        return [revision.editor.user for revision in self.revisions if revision.editor]

    @property
    def authors(self) -> list[str]:
        """The requester and every editor, since an earlier edit may live on in the present arguments."""
        repliers = self.prompted_by if self.terms and self.terms.repliers_are_authors else []
        return [self.requester.user, *self.editors, *(replier.user for replier in repliers)]

    @property
    def approvers(self) -> tuple[str, ...] | None:
        """Of all its stages."""
        if self.terms is None or self.terms.approvers is None:
            return None
        return (*self.terms.approvers, *(self.terms.escalate_to if self.escalated else ()))

    @property
    def expires_at(self) -> float:
        assert self.terms
        return self.asked_at + self.terms.expires_after

    def deadlines(self) -> dict[Deadline, float]:
        """The deadlines that have not fired yet, the most important first."""
        if self.state != "waiting" or self.terms is None:
            return {}
        due: dict[Deadline, float] = {"expire": self.expires_at}
        since = max(self.asked_at, self.turn_at)
        if self.terms.escalate_after and not set(self.turn) <= set(self.escalated):
            due["escalate"] = since + self.terms.escalate_after
        if self.terms.remind_after and not self.reminded:
            due["remind"] = since + self.terms.remind_after
        return due

    def overdue(self, now: float) -> Deadline | None:
        return next((deadline for deadline, at in self.deadlines().items() if at <= now), None)

    @property
    def due_at(self) -> float | None:
        """When its job next has something to do."""
        if self.run and self.is_gathering:
            if self.run.phase == "filling":
                return self.created_at + FILLING_SECONDS
            return self.retry_at if self.run.prepares and not (self.held or self.queued) else None
        is_ready = self.awaits_preview or (self.deferred and self.state in UNDER_WAY and not (self.held or self.queued))
        is_ready |= self.must_call and self.state == "waiting"
        due = self.not_before if is_ready else min(self.deadlines().values(), default=None)
        return None if due is None else max(due, self.retry_at)

    def is_due(self, now: float) -> bool:
        return self.due_at is not None and self.due_at <= now

    def is_requester(self, user: str, people: People) -> bool:
        return people.person(user) == people.person(self.requester.user)

    def is_owner(self, user: str, people: People) -> bool:
        """Whether someone owns the agent that asked, or did at that time."""
        return people.person(user) in map(people.person, self._owners(people))

    def is_theirs(self, user: str, people: People) -> bool:
        return self.is_requester(user, people) or self.is_owner(user, people)

    def _owners(self, people: People) -> list[str]:
        return list(filter(None, (self.owner, people.owner_of(self.requester.user))))

    def tally(self, people: People) -> Tally:
        """How the signatures of its present arguments stand."""
        assert self.terms
        voters = [vote.by for vote in ([self.grant] if self.grant else self.current.votes)]
        return Tally(self.terms, people, [*self.authors, *self._owners(people)], self.escalated, self.scarce, voters)

    def is_approver(self, identity: Identity, people: People) -> bool:
        """Whether someone is an approver of any stage, or covers for one."""
        return bool(self.terms and self.tally(people).stages_of(identity))

    def signers(self, people: People) -> list[Identity]:
        """The distinct, eligible people who signed the present arguments."""
        return self.tally(people).signers if self.terms else []

    def signer_ids(self, people: People) -> tuple[str, ...]:
        return tuple(signer.user for signer in self.signers(people))

    def is_signed(self, people: People) -> bool:
        return self.terms is not None and self.tally(people).is_complete
