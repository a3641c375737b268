"""One output's tasks: taken from its journal as far as that is right, and else from workers."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain, repeat, starmap
from typing import Any, Protocol

from earspan.files.journal import Journal
from earspan.files.tasks import Engine, Progress, Recipe, Result, Task, Texts, parse_translation
from earspan.languages import Language
from earspan.text.translation import Translation

log = logging.getLogger("earspan")
BLOCK_BYTES = 150_000  # enough lines to sort into full, even batches
_LEAST_BLOCK_BYTES = 15_000


class Workers(Protocol):
    @property
    def count(self) -> int: ...

    def stamp(self, task: Task) -> str: ...

    def map[Kind: Task](
        self, tasks: Iterable[Kind | None], progress: Progress
    ) -> Iterator[tuple[Kind, Result]]:
        """In order. None says that the next task is late. `progress` is for the latest one."""


class OwnWorker:
    """The calling thread."""

    count = 1

    def __init__(self, recipe: Recipe) -> None:
        self._engine = Engine(recipe)

    def stamp(self, task: Task) -> str:
        return self._engine.stamp(task)

    def map[Kind: Task](
        self, tasks: Iterable[Kind | None], progress: Progress
    ) -> Iterator[tuple[Kind, Result]]:
        return ((task, self._engine.run(task, progress)) for task in tasks if task)


class Job:
    def __init__(self, workers: Workers, journal: Journal | None = None) -> None:
        self._workers, self._journal = workers, journal

    def results[Kind: Task](
        self, tasks: Iterable[Kind | None], progress: Progress = lambda _: None
    ) -> Iterator[tuple[Kind, Any]]:
        journal, rest, stamp = self._journal, iter(tasks), ""
        while journal and (old := journal.coming) and (task := next(filter(None, rest), None)):
            if old.key == task.key and old.stamp == (stamp or self._workers.stamp(task)):
                if not stamp:
                    log.info("going on where an earlier run stopped")
                stamp = old.stamp
                yield task, journal.take()
            else:
                journal.coming, rest = None, chain([task], rest)
        for task, result in self._workers.map(rest, progress):
            if journal:
                journal.add(task, result)
            yield task, result.content

    def translate(
        self,
        target: Language,
        texts: Iterable[str | None],
        phrases: Iterable[list[str]],
        size: int,
        progress: Progress,
    ) -> Iterator[list[tuple[str, Translation]]]:
        """Block by block. The texts have `size` bytes, if that is known, and None where they pause.

        `phrases` has a list for each text, as far as it goes.
        """
        done = 0
        for block, found in self.results(self._blocks(target, texts, phrases, size)):
            translations = starmap(parse_translation, found)
            yield list(zip(block.texts, translations, strict=True))
            done += block.size
            progress(size and min(done / size, 1))

    def _blocks(
        self, target: Language, texts: Iterable[str | None], phrases: Iterable[list[str]], left: int
    ) -> Iterator[Texts | None]:
        lists, rest, first = chain(phrases, repeat([])), iter(texts), True
        while True:
            old = self._journal and self._journal.coming
            block, size, paused = list[str](), 0, False
            wanted = old.size if old else self._block_size(left)
            for text in rest:
                if paused := text is None and not old:
                    break
                if text is not None:
                    block.append(text)
                    if (size := size + len(text.encode())) >= wanted:
                        break
            if block or (first and not paused):  # an empty text must still meet a bad model
                yield Texts(target, block, [next(lists) for _ in block], size)
                left, first = left - size, False
            elif paused:
                yield None
            else:
                return

    def _block_size(self, left: int) -> int:
        """They shrink towards the end, so that all workers finish together."""
        if left <= 0 or (count := self._workers.count) == 1:
            return BLOCK_BYTES
        return min(max(left // (2 * count - 1), _LEAST_BLOCK_BYTES), BLOCK_BYTES)
