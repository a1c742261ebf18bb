"""Searching the `[knowledge]` folder, through indexes that are kept in step with its files."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, asynccontextmanager
from pathlib import Path

from agent_core.errors import ConfigError, RefusedError
from agent_core.memory.documents import Passage
from agent_core.memory.knowledge_folder import Files, Folder, Position
from agent_core.memory.knowledge_meanings import MeaningIndex
from agent_core.memory.knowledge_words import WordIndex
from agent_core.memory.ranking import best_first
from agent_core.memory.vectors import Vectors
from agent_core.platform import Finding
from agent_core.storage.database import DatabaseUnavailableError
from agent_core.text import storable

logger = logging.getLogger(__name__)

PASSAGES_FOUND = 5
INDEXING_SECONDS = 20  # that a search waits for a large folder, after a start or a change


class Knowledge:
    def __init__(self, path: Path, vectors: Vectors | None) -> None:
        self._closing = threading.Event()
        # The folder and the index of words are used on this thread alone, so a cancelled search cannot leave a race.
        self._thread = ThreadPoolExecutor(1, "knowledge")
        self.folder, self._words = Folder(path, self._closing), WordIndex(self._closing)
        self._meanings = MeaningIndex(vectors) if vectors else None
        self._files: Files = {}
        self._changed = asyncio.Event()

    async def search(self, query: str) -> list[Passage]:
        try:
            async with asyncio.timeout(INDEXING_SECONDS):
                files, by_words = await self._refresh(query)
        except TimeoutError:
            raise RefusedError("The documents are still being indexed. Try again in a minute.") from None
        except ConfigError as error:
            logger.warning("%s", error)
            raise RefusedError("The documents cannot be read just now. `countersign doctor` says why.") from None
        by_meaning = await self._meanings.search(query, files, PASSAGES_FOUND, by_words) if self._meanings else {}
        return [files[name].passages[place] for name, place in best_first(by_words, by_meaning)[:PASSAGES_FOUND]]

    async def check(self) -> list[Finding]:
        try:
            files, _ = await self._refresh()
        except ConfigError as error:
            return [Finding("Knowledge", False, str(error))]
        problems = [f"{storable(name)} {file.problem}" for name, file in files.items() if file.problem]
        passages = sum(len(file.passages) for file in files.values())
        summary = f"Read {self.folder.path}. Files: {len(files) - len(problems)}. Passages: {passages}."
        if not passages:
            summary = f"Nothing in {self.folder.path} can be searched. Put Markdown, text or PDF files there."
        return [Finding("Knowledge", bool(passages), summary), *(Finding("Knowledge", False, p) for p in problems)]

    async def keep_indexed(self) -> None:
        """Read the folder at once, and embed it after each change, so that no question has to wait for either."""
        while True:
            try:
                files, _ = await self._refresh()
                self._changed.clear()
                if self._meanings:
                    await self._meanings.update(files)
            except (ConfigError, DatabaseUnavailableError) as error:
                logger.warning("The knowledge folder was not indexed: %s", error)
                self._changed.clear()
            await self._changed.wait()

    async def aclose(self) -> None:
        self._closing.set()
        await asyncio.to_thread(self._thread.shutdown, cancel_futures=True)

    async def _refresh(self, query: str = "") -> tuple[Files, dict[Position, float]]:
        """The files as they now are, and those of their passages that have a query's words."""

        def scan() -> tuple[Files, dict[Position, float]]:
            self._words.update(files := self.folder.scan())
            return files, self._words.search(query)

        files, by_words = await asyncio.get_running_loop().run_in_executor(self._thread, scan)
        if files != self._files:
            self._files = files
            self._changed.set()
        return files, by_words


@asynccontextmanager
async def open_knowledge(path: Path, vectors: Vectors | None) -> AsyncIterator[Knowledge]:
    async with aclosing(Knowledge(path, vectors)) as knowledge:
        await asyncio.to_thread(knowledge.folder.require)
        indexing = asyncio.create_task(knowledge.keep_indexed())
        try:
            yield knowledge
        finally:
            indexing.cancel()
            await asyncio.wait([indexing])
