"""What the stand-in says once a call has ended.

A result is written for the model, so only parts that are recognised here are ever passed on to people.
"""

import json
import re

from agent_core.text import Json
from bots.sandbox.scene import subject
from bots.sandbox.stand_in.step import literal

_CONFIRMATION = re.compile(r"(Payment P-\d+ is sent|Booking H-\d+ is confirmed|The \w+ account holds).*", re.DOTALL)
_TALLY = re.compile(r"^(- \d+ of \d+) ([a-z ]+)[a-z, ]* (\(.*\)\.)$", re.MULTILINE)
# The first pattern that a result starts with gives the words. `\1` is the pattern's group.
_OUTCOMES = {
    r"Not executed\..*? It was \w+ by (.+?)\. (?:Their|Do not)": r"\1 stopped this, so it was not done",
    r"Not executed\..*? Instead of approving, (.+?) replied": r"\1 replied. I cannot follow a reply, so ask afresh",
    r"Not executed\..*? It expired": "Nobody decided in time, so this was not done",
    r"Not executed\. An identical call": "The same request is already open",
    r"Not executed yet|Waiting for approval|Scheduled": "This has not been done yet",
    r"Outcome unknown": "I cannot tell whether this went through",
    r".* checked, and confirmed that the call ran": "This went through",
    r"Error: .*?(The \w+ account holds only [\d,.]+ \w+)": r"\1, so this was not done",
    r"Error, not executed": "The tool does not take these values, so this was not done",
    r"Error": "This failed",
    r"Not executed": "This was refused",
}


def answer(tool: str, arguments: Json, result: str, news: str) -> str:
    """`news` is the message that tells of a decision, if the turn began with one."""
    if tally := _TALLY.findall(news) or _TALLY.findall(result):
        lines = (f"{count} {fate.replace('not executed', 'not sent')} {rows}" for count, fate, rows in tally)
        return "This is how the payments stand:\n\n" + "\n".join(lines)
    match tool:
        case "call_for_each_row":
            return _sheet_faults(result)
        case "search_knowledge":
            return _citation(result)
        case "remember" if result.startswith("Saved"):
            return "Ask me for a hotel, and I will keep that in mind."
        case "forget" if result.startswith("Forgotten"):
            return "I will not go by that any more."
        case "remember" | "forget":
            return "I have changed nothing. Type `/countersign memories` to see and change what I remember."
        case "ask_user" if "An identical call" in result:
            return "I have already asked you for the city. Answer that question, and I will go on."
        case "ask_user":
            return "I need the city before I can go on."
        case "price_query" if hotels := rates(result):
            return f"Hotels in {literal(arguments['city'])}:\n\n" + "\n".join(f"- {hotel}" for hotel in hotels)
    if _CONFIRMATION.fullmatch(result):
        return literal(result)
    known = (found.expand(words) for start, words in _OUTCOMES.items() if (found := re.match(start, result)))
    return literal(f"{subject(tool, arguments)}. {next(known, 'I cannot tell what came of this')}.")


def rates(result: str) -> list[str]:
    return re.findall(r"^[\w ]+: \d+ EUR a night$", result, re.MULTILINE)


def _sheet_faults(result: str) -> str:
    if rows := re.findall(r'^Row (\d+), (".*"): ', result, re.MULTILINE):
        lines = (f"- Row {number}: {literal(json.loads(cells))}" for number, cells in rows)
        return "I have paid nothing, since I cannot read these rows as payments:\n\n" + "\n".join(lines)
    if "identical to calls" in result:
        return "Those payments have been asked for already."
    return "I could not read that sheet as a list of payments, and have paid nothing."


def _citation(result: str) -> str:
    if not (passages := [json.loads(line) for line in result.splitlines() if line.startswith("{")]):
        return "I found nothing about that in the travel policy."
    quote = " ".join(line for line in passages[0]["text"].splitlines() if line and not line.startswith("#"))
    return f"The policy says:\n\n> {literal(quote)}\n\nSource: {literal(passages[0]['source'])}"
