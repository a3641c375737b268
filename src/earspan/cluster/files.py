"""Hands the tasks of files to whichever worker is free, and again if that one is lost."""

import queue
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, wait
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from threading import Semaphore
from typing import Any

from earspan.cluster.crew import POLL_SECONDS, Crew, Lost, Worker, portable
from earspan.errors import InputError
from earspan.files.tasks import Engine, Progress, Recipe, Result, Task
from earspan.models.store import thread_count

_ATTEMPTS = 3  # at a task, which may itself be what kills its workers
_READY_TASKS = 2  # that wait for a worker, over all files
_AHEAD = 4  # tasks for each worker that may be done behind a slow one


@dataclass(order=True)
class _Call:
    number: int  # the oldest goes first, also after a loss
    method: str = field(compare=False)
    task: Task = field(compare=False)
    answer: Future[Any] = field(compare=False, default_factory=Future)
    losses: int = field(compare=False, default=0)


class ClusterWorkers:
    """Several threads may use it, each for a file of its own."""

    def __init__(self, address: str, recipe: Recipe) -> None:
        threads = thread_count(1 if recipe.threads is None else recipe.threads)
        theirs = replace(
            recipe,
            threads=threads,
            model=portable(recipe.model),
            recognizer=portable(recipe.recognizer),
            drafter=portable(recipe.drafter),
            vectors=recipe.vectors and recipe.vectors.absolute(),
        )
        self._calls: queue.PriorityQueue[_Call] = queue.PriorityQueue()
        self._room, self._numbers = Semaphore(_READY_TASKS), count()
        make = partial(Engine, theirs)
        self._crew = Crew(address, make, self._serve, threads=threads, device=recipe.device)

    @property
    def count(self) -> int:
        return max(len(self._crew.workers), 1)

    def stamp(self, task: Task) -> str:
        while not self._room.acquire(timeout=POLL_SECONDS):
            self._crew.check()
        return str(self._awaited(self._asked("stamp", task)))

    def map[Kind: Task](
        self, tasks: Iterable[Kind | None], progress: Progress
    ) -> Iterator[tuple[Kind, Result]]:
        asked: deque[tuple[Kind, Future[Result]]] = deque()

        def answered(*, leaving: int) -> Iterator[tuple[Kind, Result]]:
            """Those that are done, and as many more as it takes."""
            while asked and (len(asked) > leaving or asked[0][1].done()):
                task, answer = asked.popleft()
                yield task, self._awaited(answer)

        for task in tasks:
            self._crew.check()
            while task and not self._room.acquire(timeout=POLL_SECONDS):
                self._crew.check()
                yield from answered(leaving=len(asked))
            if task:
                asked.append((task, self._asked("run", task)))
            yield from answered(leaving=_AHEAD * self.count)
        yield from answered(leaving=0)

    def _asked(self, method: str, task: Task) -> Future[Any]:
        self._calls.put(call := _Call(next(self._numbers), method, task))
        return call.answer

    def _awaited(self, answer: Future[Any]) -> Any:
        while not wait([answer], POLL_SECONDS).done:
            self._crew.check()
        return answer.result()

    def _serve(self, worker: Worker) -> None:
        while True:
            try:
                call = self._calls.get(timeout=POLL_SECONDS)
            except queue.Empty:
                worker.check()
                continue
            if not call.losses:
                self._room.release()
            try:
                call.answer.set_result(worker.call(call.method, call.task))
            except Lost:
                self._again(call)
                raise
            except Exception as error:
                call.answer.set_exception(error)

    def _again(self, call: _Call) -> None:
        call.losses += 1
        if call.losses < _ATTEMPTS:
            self._calls.put(call)
        else:
            cause = f"{_ATTEMPTS} workers died on the same part of a file; check their free memory"
            call.answer.set_exception(InputError(cause))

    def close(self) -> None:
        self._crew.close()
