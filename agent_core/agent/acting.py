"""The `gate` and `act` nodes. Either may run twice after a crash, so each call has a key that makes that harmless."""

import json
from dataclasses import dataclass

from agent_core.agent import guards, outcomes
from agent_core.agent.messages import tool_message
from agent_core.agent.state import Context, Deed, Turn
from agent_core.approvals.books import Books, Transaction
from agent_core.approvals.gate import Gate
from agent_core.approvals.ledger import Ledger
from agent_core.approvals.people import Standing
from agent_core.approvals.request import Request, Revision, ToolRef, call_digest, new_id
from agent_core.approvals.twins import repeats_a_costly_call
from agent_core.runtime.stops import Stops
from agent_core.text import Json, shorten
from agent_core.tools.registry import Registry
from agent_core.tools.schemas import problems
from agent_core.tools.tool import Tool

DID_NOT_FINISH = "The call did not finish, and its outcome is unknown."
_STANDARD_KEYS = {"role", "content", "tool_calls", "id", "type", "function"}


def key_prefix(event: int) -> str:
    """What the keys of one turn's requests start with."""
    return f"{event}/"


@dataclass(frozen=True)
class Acting:
    registry: Registry
    gate: Gate
    ledger: Ledger
    books: Books
    stops: Stops
    argument_chars: int

    async def sort(self, turn: Turn, context: Context) -> None:
        """Give each call of the last reply a result at once, so that the history is valid whatever happens next."""
        message = turn["messages"][-1]
        for position, call in enumerate(message["tool_calls"]):
            key = f"{key_prefix(context.event)}{turn['step']}/{position}"
            deed = Deed(tool=call["function"]["name"], state="invalid", step=turn["step"], digest="")
            result = await self._sort_one(turn, context, message, call, key, deed)
            turn["deeds"].append(deed)
            turn["messages"].append(tool_message(call["id"], result))

    async def act(self, turn: Turn, context: Context) -> None:
        """Run the allowed calls, in the order given."""
        last_reply = next(message for message in reversed(turn["messages"]) if message["role"] == "assistant")
        for deed in turn["deeds"]:
            if "position" not in deed:
                continue
            context.display.show(last_reply["content"] or "", deed["tool"])
            if await self.stops.is_asked(context.event):
                await self.books.change(_withdraw, deed["request"])
            request = await self.ledger.run(await self.books.load(deed["request"]))
            deed["state"] = request.state
            turn["messages"][deed.pop("position")]["content"] = outcomes.tool_result(request)

    async def _sort_one(self, turn: Turn, context: Context, message: Json, call: Json, key: str, deed: Deed) -> str:
        tool = self.registry.by_alias(deed["tool"])
        if problem := turn["problems"].get(call["id"]) or self._problem(tool, call["function"]["arguments"]):
            return f"Error, not executed. {problem}"
        assert tool
        if turn["prompted_by"] and ToolRef.of(tool).is_personal:
            return f"Not executed. {tool.alias} acts for {turn['name']}, and those were someone else's words."
        args = json.loads(call["function"]["arguments"])
        deed["digest"] = call_digest(tool.key, args)
        decided = turn["decided"].get(deed["digest"])
        if decided == "refuse" or guards.is_repeat(turn, deed["digest"]):
            deed["state"] = "repeated"
            return (
                "Not executed. You have already made this exact call; see what came of it above, and do not repeat it."
            )
        draft = Request(
            id=new_id("req"),
            key=key,
            origin=context.origin,
            requester=Standing(turn["user"], turn["name"]),
            tool=ToolRef.of(tool),
            prompted_by=[Standing(*replier) for replier in turn["prompted_by"].items()],
            task=shorten(turn["task"], 300),
            reason=shorten(message["content"] or "", 1000),
            echoes=(_echo(message), _echo(call)),
            revisions=[Revision(args=args)],
            created_at=self.books.clock(),
        )
        must_ask = decided == "ask"
        if context.decided and not must_ask:  # this turn knows nothing of the message's earlier ones
            must_ask = await self.books.database.read(repeats_a_costly_call, draft, context.decided)
        request = await self.gate.submit(draft, must_ask=must_ask)
        if request.key != key:
            deed["state"] = "repeated"
            return outcomes.pointer(request)
        deed["request"] = request.id
        if request.is_charged or request.grant:  # it costs something, and even a call that fails may have acted
            turn["decided"][deed["digest"]] = "ask"
        if request.was_put_to_people:
            # After a crash it may be decided already. That news is in the inbox, and gets a turn of its own.
            request.state = "waiting"
        deed["state"] = request.state
        if request.state in {"waiting", "denied"}:
            return outcomes.tool_result(request)
        deed["position"] = len(turn["messages"])
        return DID_NOT_FINISH

    def _problem(self, tool: Tool | None, arguments: str) -> str | None:
        if tool is None:
            away = "".join(
                f" The server {server} is down, so its tools are missing." for server in self.registry.outages
            )
            return (
                f"There is no such tool. The tools are: {', '.join(each.alias for each in self.registry.tools)}.{away}"
            )
        if len(arguments) > self.argument_chars:
            return f"The arguments are longer than the limit of {self.argument_chars:,} characters."
        if found := problems(tool.schema, json.loads(arguments))[:10]:
            mistakes = "; ".join(map(str, found))
            names = ", ".join(tool.schema.get("properties", ())) or "none"
            return f"{mistakes}. The arguments of {tool.alias} are: {names}."
        return None


def _echo(stored: Json) -> Json:
    return {key: value for key, value in stored.items() if key not in _STANDARD_KEYS}


def _withdraw(tx: Transaction, request_id: str) -> None:
    request = tx.load(request_id)
    if request.state == "approved":
        tx.settle(request, "withdrawn", by=request.requester)
