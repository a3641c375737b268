"""Shares the cores: rooms and short texts share their steps, and texts give way to rooms."""

import asyncio
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Protocol

from earspan.events import Event
from earspan.models.cores import Cores
from earspan.server import limits
from earspan.server.desk import Desk, Piece
from earspan.server.limits import Refusal

_WINDOW_SECONDS = 10.0
_FULL = 0.8  # of the workers' time
_FULL_MESSAGE = "the server is full; try again when another room has stopped"
_TALKS_A_WORKER = 6
_NICENESS = 5  # a thread that is starved while it holds the GIL would stall all others
_TEXT_WORKERS = 2  # for all but short texts, so that one long job does not hold up the others
_SHORT_TEXT = 2_000  # characters, times the beam; a longer one fills a batch alone
_SHORT_TEXTS_AT_ONCE = 32


def _give_way() -> None:
    if sys.platform == "linux":  # elsewhere, this would lower the whole process
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), _NICENESS)


class Seat(Protocol):
    """Where a desk's work is done."""

    def take(self, pieces: Sequence[Piece]) -> list[Event]: ...

    def finish(self) -> list[Event]: ...


class Turns:
    """For the event loop's thread. Each talk asks for one turn at a time, so the queue is fair."""

    def __init__(self, workers: int, most_talks: int | None) -> None:
        self.talks, self.busy_seconds = 0, 0.0
        self._workers, self._most_talks = workers, most_talks
        self._cores = Cores(workers)
        self._talking = ThreadPoolExecutor(limits.CONNECTIONS, "talk")  # a thread for each turn
        self._speaking = ThreadPoolExecutor(1, "voice")
        self._writing = ThreadPoolExecutor(_TEXT_WORKERS, "text", _give_way)
        self._sharing = ThreadPoolExecutor(_SHORT_TEXTS_AT_ONCE, "short-text", _give_way)
        self._recent: deque[tuple[float, float]] = deque()  # when a turn ended, and its length
        self._requests = 0

    @property
    def workers(self) -> int:
        return self._workers

    def _forget_old_turns(self) -> None:
        while self._recent and self._recent[0][0] < time.monotonic() - _WINDOW_SECONDS:
            self._recent.popleft()

    @property
    def load(self) -> float:
        self._forget_old_turns()
        return sum(seconds for _, seconds in self._recent) / _WINDOW_SECONDS / max(self.workers, 1)

    def check_room(self) -> None:
        """Refuse if the maximum number of talks are live."""
        if self.talks >= (self._most_talks or _TALKS_A_WORKER * self.workers):
            raise Refusal(503, _FULL_MESSAGE)

    def _check_load(self) -> None:
        """Refuse if there is no time for one more talk that costs as much as the live ones.

        With fewer talks than workers, the new talk gets a worker of its own at any load.
        """
        load = self.load
        if self.talks >= max(self.workers, 1) and load + load / self.talks > _FULL:
            raise Refusal(503, _FULL_MESSAGE)

    def _remove_talk(self) -> None:
        """Remove an average talk's share from the load too, or the others would be charged it."""
        remaining_share = (self.talks - 1) / self.talks
        self._recent = deque((end, seconds * remaining_share) for end, seconds in self._recent)
        self.talks -= 1

    @contextmanager
    def admitted(self) -> Iterator[None]:
        self.check_room()
        self._check_load()
        self.talks += 1
        try:
            yield
        finally:
            self._remove_talk()

    def seated(self, desk: Desk) -> AbstractContextManager[Seat]:
        return nullcontext(desk)

    async def talk[Result](self, work: Callable[[], Result]) -> Result:
        result = await asyncio.wrap_future(self._talking.submit(self._cores.run, work, urgent=True))
        self._count(self._cores.urgent_seconds - self.busy_seconds)
        return result

    def _count(self, seconds: float) -> None:
        self.busy_seconds += seconds
        self._recent.append((time.monotonic(), seconds))
        self._forget_old_turns()

    async def speak[Result](self, work: Callable[[], Result]) -> Result:
        return await asyncio.wrap_future(self._speaking.submit(work))

    async def translate[Result](self, work: Callable[[], Result], size: int) -> Result:
        if size > _SHORT_TEXT:
            return await self.write(work)
        return await self._request(self._sharing, partial(self._cores.run, work))

    async def write[Result](self, work: Callable[[], Result]) -> Result:
        return await self._request(self._writing, work)

    async def _request[Result](
        self, threads: ThreadPoolExecutor, work: Callable[[], Result]
    ) -> Result:
        if self._requests >= limits.WAITING_REQUESTS:
            raise Refusal(429, "too many requests are waiting; send fewer at a time")
        self._requests += 1
        try:
            return await asyncio.wrap_future(threads.submit(work))
        finally:
            self._requests -= 1

    def close(self) -> None:
        for workers in (self._talking, self._speaking, self._writing, self._sharing):
            workers.shutdown(cancel_futures=True)
