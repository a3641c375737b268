"""How work is spread over cores: one big pass over several, or several streams over a few."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence, Sized
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, as_completed, wait
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any, cast

_LEAST_SHARE = 12  # rows; with fewer, a thread would mostly wait for the weights
_MOST_MERGED = 64  # tokens; more gain little, and would hold a live stream up
_thread = threading.local()


class ForkSafeThreadPool:
    """Creates a new executor after a fork. The inherited one counts the parent's idle threads,
    which do not exist in the child, so it would never run a job."""

    def __init__(self, thread_count: int, name: str) -> None:
        self._create_executor = partial(ThreadPoolExecutor, thread_count, name)
        self._executor, self._pid = self._create_executor(), os.getpid()

    def submit[**Parameters, Result](
        self,
        function: Callable[Parameters, Result],
        *args: Parameters.args,
        **kwargs: Parameters.kwargs,
    ) -> Future[Result]:
        if self._pid != os.getpid():
            self._executor, self._pid = self._create_executor(), os.getpid()
        return self._executor.submit(function, *args, **kwargs)


_languages = ForkSafeThreadPool(256, "language")  # threads start only as they are needed


class Helpers:
    """A model's threads beside the caller's."""

    def __init__(self, threads: int) -> None:
        self._threads, self._pool = threads, ForkSafeThreadPool(max(threads - 1, 1), "helper")

    def count_for(self, rows: int) -> int:
        alone = getattr(_thread, "seat", None)
        return 1 if alone else max(min(self._threads, rows // _LEAST_SHARE), 1)

    def share(self, work: Callable[[int, int], None], rows: int) -> None:
        """`work` gets the start and end of its rows."""
        if (count := self.count_for(rows)) == 1:
            work(0, rows)
            return
        own, *others = pairwise(rows * at // count for at in range(count + 1))
        jobs = [self._pool.submit(work, *part) for part in others]
        try:
            work(*own)
        finally:
            _outwait(jobs)


def _outwait(jobs: list[Future[None]]) -> None:
    """Even after Ctrl-C, since they write into the caller's arrays."""
    try:
        for job in jobs:
            job.result()
    finally:
        wait(jobs)


@dataclass(eq=False)
class _Seat:
    """A thread's claim to a core, and the step that it waits with, if any."""

    cores: Cores
    urgent: bool
    called: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(0))
    run: Callable[[Sequence[Any]], list[Any]] | None = None
    item: Any = None
    result: Any = None
    since: float = 0.0  # when it last got a core


class Cores:
    """Lets any number of threads take turns on a few cores.

    While others wait for a core, a thread gives its own up at each decoder step. The one whose turn
    comes takes the waiting steps of the same model along, so the weights are read once for all.
    """

    def __init__(self, count: int) -> None:
        self._count, self._lock = count, threading.Lock()
        self._queues: dict[bool, deque[_Seat]] = {True: deque(), False: deque()}  # by urgency
        self._running = {True: 0, False: 0}
        self.urgent_seconds = 0.0  # for which urgent work has held cores
        self.closed = False  # once it is, work ends at its next step

    @property
    def waiting(self) -> int:
        return sum(map(len, self._queues.values()))

    def run[Result](self, work: Callable[[], Result], *, urgent: bool = False) -> Result:
        """Urgent work waits only for other urgent work. The rest waits for a core that is free."""
        seat = _thread.seat = _Seat(self, urgent)
        self.wait(seat)
        try:
            return work()
        finally:
            _thread.seat = None
            self.leave(seat)

    def wait(self, seat: _Seat, *, again: bool = False) -> None:
        """`again` gives up the core that it has."""
        with self._lock:
            if again:
                self._free(seat)
            self._queues[seat.urgent].append(seat)
            self._call_next()
        seat.called.acquire()

    def leave(self, seat: _Seat) -> None:
        with self._lock:
            self._free(seat)
            self._call_next()

    def _free(self, seat: _Seat) -> None:
        self._running[seat.urgent] -= 1
        self.urgent_seconds += (time.monotonic() - seat.since) * seat.urgent

    def _call_next(self) -> None:
        for urgent, queue in self._queues.items():
            while queue and self._running[True] + self._running[False] * (not urgent) < self._count:
                self._running[urgent] += 1
                queue[0].since = time.monotonic()
                queue.popleft().called.release()

    def step[Item: Sized, Result](
        self, seat: _Seat, run: Callable[[Sequence[Item]], list[Result]], item: Item
    ) -> Result:
        seat.run, seat.item, seat.result = run, item, None
        self.wait(seat, again=True)
        seat.run = None
        if self.closed:
            raise CancelledError
        if seat.result is not None:
            return cast("Result", seat.result)
        fellows = self._fellows(run, len(item))
        try:
            own, *others = run([item, *(fellow.item for fellow in fellows)])
            for fellow, result in zip(fellows, others, strict=True):
                fellow.run, fellow.result = None, result
        except Exception:
            if not fellows:
                raise
            own = None
        finally:
            with self._lock:
                for fellow in reversed(fellows):
                    self._queues[fellow.urgent].appendleft(fellow)
                self._call_next()
        return run([item])[0] if own is None else own

    def _fellows(self, run: object, taken: int) -> list[_Seat]:
        """Takes them out of the queues."""
        fellows, room = [], _MOST_MERGED - taken
        with self._lock:
            for queue in self._queues.values():
                for other in [one for one in queue if one.run == run]:
                    if len(other.item) <= room:
                        room -= len(other.item)
                        queue.remove(other)
                        fellows.append(other)
        return fellows


def together[Item: Sized, Result](
    run: Callable[[Sequence[Item]], list[Result]], item: Item
) -> Result:
    """`run([item])[0]`. On a thread that `Cores` runs, with others' items."""
    seat: _Seat | None = getattr(_thread, "seat", None)
    return seat.cores.step(seat, run, item) if seat else run([item])[0]


def abreast[Result](works: Sequence[Callable[[], Result]]) -> list[Result]:
    """One after another, or, on a thread that `Cores` runs, all at once, to share steps."""
    seat: _Seat | None = getattr(_thread, "seat", None)
    if not seat or len(works) < 2:
        return [work() for work in works]
    jobs = [_languages.submit(seat.cores.run, work, urgent=seat.urgent) for work in works]
    seat.cores.leave(seat)
    wait(jobs)
    seat.cores.wait(seat)
    return [job.result() for job in jobs]


def side_by_side[Item: Sized, Result](
    work: Callable[[Item], Result], items: Sequence[Item], threads: int
) -> list[Result]:
    """Each on one core. An error or Ctrl-C stops them all."""
    if min(threads, len(items)) < 2:
        return list(map(work, items))
    cores, pool = Cores(threads), ThreadPoolExecutor(threads, "batch")

    try:
        jobs = [pool.submit(cores.run, partial(work, item)) for item in items]
        for job in as_completed(jobs):
            job.result()
        return [job.result() for job in jobs]
    finally:
        cores.closed = True
        pool.shutdown(cancel_futures=True)
