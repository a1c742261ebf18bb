"""The rolling summary. It is written off the answer's path, and enters the graph as an event."""

from agent_core.agent.messages import Exchange
from agent_core.agent.state import State, Summary, with_turn
from agent_core.agent.window import window
from agent_core.approvals.books import Books
from agent_core.events import Origin
from agent_core.model.client import Model
from agent_core.runtime import inbox
from agent_core.runtime.background import Background
from agent_core.runtime.jobs import Wake
from agent_core.settings.agent import AgentSettings


class Summaries:
    def __init__(self, settings: AgentSettings, model: Model, books: Books, wake: Wake, background: Background) -> None:
        self._settings = settings
        self._model = model
        self._books = books
        self._wake = wake
        self._background = background
        self._begun: dict[str, int] = {}  # by conversation, the `through` of the summary that is being extended

    def consider(self, state: State, origin: Origin) -> None:
        """Once something unsummarised falls out of the window, summarise all that is new.

        The summary then overlaps the window, which leaves no gap and costs one model call for each windowful.
        """
        settings = self._settings
        if settings.history != "summary" or self._begun.get(origin.conversation) == state["summary"]["through"]:
            return
        self._begun.pop(origin.conversation, None)
        new = [exchange for exchange in with_turn(state) if exchange["event"] > state["summary"]["through"]]
        if len(window(new, messages=settings.history_messages, tokens=settings.history_tokens)) < len(new):
            self._begun[origin.conversation] = state["summary"]["through"]
            self._background.start(self._write(state["summary"], new, origin))

    async def _write(self, previous: Summary, new: list[Exchange], origin: Origin) -> None:
        try:
            messages = [message for exchange in new for message in exchange["messages"]]
            text = await self._model.summarise(previous["text"], messages)
            event = inbox.Summarised(text=text, after=previous["through"], through=new[-1]["event"], origin=origin)
            self._wake(*await self._books.database.write(inbox.add, event, sender=None, now=self._books.clock()))
        except Exception:
            self._begun.pop(origin.conversation, None)  # so that the next turn tries again
            raise
