"""How often the fact that answers a question is among the first three recalled: by words, and with a real model."""

import asyncio
import json
import tempfile
import tomllib
from pathlib import Path

from benchmarks.recall.setup import CHANNEL, MINILM, USER, embed_facts, memory_at

GROUPS = tomllib.loads(Path(__file__).with_name("facts.toml").read_text(encoding="utf-8"))["groups"]
FACTS = [fact for group in GROUPS for fact in (group["answer"], *group["others"])]


async def measure(name: str, embeddings: dict[str, object] | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        async with memory_at(f"sqlite:///{folder}/recall.db", embeddings) as (memory, database):
            for fact in FACTS:
                await memory.add(USER, fact, private=False)
            if embeddings:
                await embed_facts(memory, database, len(FACTS))
            sections = [await memory.recall(USER, CHANNEL, group["question"]) for group in GROUPS]

    recalled = [[json.loads(line) for line in section.splitlines()[1:]] for section in sections]
    pairs = list(zip(GROUPS, recalled, strict=True))
    first, three, sent = (sum(group["answer"] in facts[:k] for group, facts in pairs) for k in (1, 3, None))
    print(
        f"{name}: of {len(GROUPS)} answers, {first} came first, {three} in the first three, {sent} were in the prompt"
    )
    if embeddings:
        for group, facts in pairs:
            if group["answer"] not in facts[:3]:
                place = facts.index(group["answer"]) + 1 if group["answer"] in facts else "not sent"
                print(f"  missed ({place}): {group['question']} -> {group['answer']}; first was: {facts[0]}")


if __name__ == "__main__":
    asyncio.run(measure("Lexical", None))
    asyncio.run(measure("Hybrid", MINILM))
