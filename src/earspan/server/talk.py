"""One speaker's connection: what has arrived waits here for its turn."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable

from earspan.errors import InputError
from earspan.events import STALL_SECONDS, Event
from earspan.server.desk import Desk, Piece, seconds_of, units_a_second
from earspan.server.limits import Refusal
from earspan.server.turns import Turns

# Of sound, or of text at a speaker's pace.
_TURN_SECONDS, _WAITING_SECONDS = 4.0, 30.0


def displaced() -> Refusal:
    return Refusal(409, "another speaker has taken over, or the room was deleted")


class Talk:
    def __init__(
        self, desk: Desk, turns: Turns, emit: Callable[[list[Event], float], Awaitable[None]]
    ) -> None:
        """`emit` gets each turn's events, and the seconds since their last input arrived."""
        self.desk, self._turns, self._emit = desk, turns, emit
        self._waiting: deque[tuple[Piece, float, float]] = deque()  # with its length and arrival
        self._seconds, self._ended = 0.0, False
        self._changed = asyncio.Condition()
        self._added_count = self._emitted_count = 0  # of pieces

    async def add(self, piece: Piece) -> None:
        """A sender that is far ahead is made to wait. Nothing is dropped."""
        if isinstance(piece, bytes) and len(piece) % 2:
            raise InputError("a message holds half a sample; send whole 16-bit samples")
        size = int(_TURN_SECONDS) * units_a_second(piece, self.desk.rate_hz)
        parts = (
            [None]
            if piece is None
            else [piece[at : at + size] for at in range(0, len(piece), size)]
        )
        for part in parts:
            async with self._changed:
                await self._changed.wait_for(lambda: self._seconds < _WAITING_SECONDS)
                if self._ended:
                    raise displaced()
                seconds = seconds_of(part, self.desk.rate_hz)
                self._waiting.append((part, seconds, time.monotonic()))
                self._seconds += seconds
                self._added_count += 1
                self._changed.notify_all()

    async def flush_input(self) -> None:
        """Close the open sentence, and wait until all input so far has been emitted."""
        await self.add(None)
        added_count = self._added_count
        async with self._changed:
            await self._changed.wait_for(lambda: self._emitted_count >= added_count)

    async def end(self) -> None:
        async with self._changed:
            self._ended = True
            self._changed.notify_all()

    async def run(self) -> None:
        """Until `end` has been called, and all is translated."""
        hearing = False
        with self._turns.seated(self.desk) as seat:
            while self._waiting or not self._ended:
                pieces, arrived = await self._next(STALL_SECONDS if hearing else None)
                taken_count = self._added_count - len(self._waiting)
                hearing = bool(pieces) and isinstance(pieces[-1], bytes)
                events = await self._turns.talk(lambda: seat.take(pieces))  # noqa: B023
                await self._emit(events, time.monotonic() - arrived)
                async with self._changed:
                    self._emitted_count = taken_count
                    self._changed.notify_all()
            await self._emit(await self._turns.talk(seat.finish), 0.0)

    async def _next(self, patience: float | None) -> tuple[list[Piece], float]:
        pieces, arrived, seconds = list[Piece](), time.monotonic(), 0.0
        async with self._changed:
            try:
                async with asyncio.timeout(patience):
                    await self._changed.wait_for(lambda: self._waiting or self._ended)
            except TimeoutError:
                return [None], time.monotonic()
            while self._waiting and seconds < _TURN_SECONDS:
                piece, length, arrived = self._waiting.popleft()
                pieces.append(piece)
                seconds += length
            self._seconds -= seconds
            self._changed.notify_all()
        return pieces, arrived
