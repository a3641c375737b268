"""Runs the desks of a server's talks on workers, and moves those whose worker is lost."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import count
from typing import NamedTuple

from earspan.cluster.crew import POLL_SECONDS, Crew, Lost, Worker, portable
from earspan.cluster.replay import Recent, Turn
from earspan.cluster.seam import Seam
from earspan.errors import ClusterError
from earspan.events import Event
from earspan.server.desk import Desk, Piece, Setup
from earspan.server.engines import Engines, Models
from earspan.server.limits import Refusal
from earspan.server.turns import Seat, Turns

_TURN_SECONDS = 20  # after which a worker counts as lost; a machine may vanish without a word
_ATTEMPTS = 3  # at a turn, which may itself be what kills its workers


class Answer(NamedTuple):
    events: list[Event]
    clock: float
    now: float
    stopped: list[str]
    seconds: float  # that the turn took


class Desks:
    """What a worker holds."""

    def __init__(self, models: Models) -> None:
        self._engines, self._desks = Engines(models), dict[int, Desk]()

    def open(self, number: int, setup: Setup, rate_hz: int, clock: float) -> None:
        self._desks[number] = Desk(self._engines, setup, rate_hz, clock)

    def take(self, number: int, setup: Setup | None, pieces: Sequence[Piece] | None) -> Answer:
        """`setup` comes only when it is new. Without `pieces`, the talk ends."""
        desk, began = self._desks[number], time.monotonic()
        desk.setup = setup or desk.setup
        events = desk.finish() if pieces is None else desk.take(pieces)
        return Answer(events, desk.clock, desk.now, desk.stopped, time.monotonic() - began)

    def close(self, number: int) -> None:
        self._desks.pop(number, None)


class ClusterTurns(Turns):
    def __init__(self, address: str, models: Models, most_talks: int | None) -> None:
        super().__init__(1, most_talks)
        self.spent = deque[float]()  # the lengths of turns that are not yet counted
        self._seats, self._placing = dict[int, Worker](), threading.Lock()
        self._numbers = count()
        theirs = replace(
            models,
            model=portable(models.model),
            recognizer=portable(models.recognizer),
            speak=False,
        )
        self._crew = Crew(address, partial(Desks, theirs), _keep, device=models.device)
        try:
            self._wait_for_a_worker()
        except BaseException:
            self.close()
            raise

    @property
    def workers(self) -> int:
        return sum(one.ready for one in self._crew.workers)

    def _wait_for_a_worker(self) -> None:
        while not self.workers:
            self._crew.check()
            time.sleep(POLL_SECONDS / 10)

    def check_room(self) -> None:
        if not self.workers:
            raise Refusal(503, "the cluster has no worker now; try again when one has started")
        super().check_room()

    @contextmanager
    def seated(self, desk: Desk) -> Iterator[Seat]:
        seat = _Remote(self, desk, number := next(self._numbers))
        try:
            yield seat
        finally:
            if worker := self._seats.pop(number, None):
                self._talking.submit(worker.call, "close", number)

    def place(self, number: int) -> Worker:
        """On the worker with the fewest talks."""
        while True:
            try:
                self._wait_for_a_worker()
            except ClusterError as error:
                raise Refusal(503, str(error)) from error
            with self._placing, suppress(ValueError):  # the last one may just have been lost
                ready, taken = self._crew.workers, list(self._seats.values())
                self._seats[number] = min((one for one in ready if one.ready), key=taken.count)
                return self._seats[number]

    async def talk[Result](self, work: Callable[[], Result]) -> Result:
        """Only the workers' own time is load, and not the wait for them."""
        result = await asyncio.wrap_future(self._talking.submit(work))
        while self.spent:
            self._count(self.spent.popleft())
        return result

    def close(self) -> None:
        self._crew.close()
        super().close()


def _keep(worker: Worker) -> None:
    while not worker.lost.wait(POLL_SECONDS):
        worker.check()
    raise Lost


class _Remote:
    """Does a desk's work on a worker. The desk here only holds its settings and its clock."""

    def __init__(self, turns: ClusterTurns, desk: Desk, number: int) -> None:
        self._turns, self._desk, self._number = turns, desk, number
        self._recent, self._seam = Recent(desk.rate_hz, desk.clock), Seam([], [])
        self._worker: Worker | None = None
        self._sent = desk.setup

    def take(self, pieces: Sequence[Piece]) -> list[Event]:
        return self._turn(pieces)

    def finish(self) -> list[Event]:
        return self._turn(None)

    def _turn(self, pieces: Sequence[Piece] | None) -> list[Event]:
        desk, setup = self._desk, self._desk.setup
        for _ in range(_ATTEMPTS):
            try:
                self._worker = self._worker or self._moved()
                answer = self._call(self._worker, setup, pieces)
            except Lost:
                self._worker = None
                continue
            events = self._seam.mend(answer.events, closed=pieces is None or None in pieces[-1:])
            self._recent.add(Turn(setup, pieces or [], events), answer.now)
            desk.clock, desk.stopped = max(desk.clock, answer.clock), answer.stopped
            return events
        raise Refusal(503, f"{_ATTEMPTS} workers in a row died on this talk; connect again")

    def _moved(self) -> Worker:
        """To a worker, which hears the last sentences again."""
        worker, turns = self._turns.place(self._number), list(self._recent.turns)
        self._sent = turns[0].setup if turns else self._desk.setup
        opening = self._number, self._sent, self._desk.rate_hz, self._recent.start
        worker.call("open", *opening, timeout=_TURN_SECONDS)
        again = [one for it in turns for one in self._call(worker, it.setup, it.pieces).events]
        self._seam = Seam([one for it in turns for one in it.events], again)
        return worker

    def _call(self, worker: Worker, setup: Setup, pieces: Sequence[Piece] | None) -> Answer:
        new = None if setup is self._sent else setup  # a glossary can be large
        answer: Answer = worker.call("take", self._number, new, pieces, timeout=_TURN_SECONDS)
        self._sent = setup
        self._turns.spent.append(answer.seconds)
        return answer
