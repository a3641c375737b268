"""The turns that a new worker must hear again to go on with a talk."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from earspan.events import Event, SentenceEnd
from earspan.server.desk import Piece, Setup, seconds_of

# Of input. A sentence is closed only once the next has begun, which the lead makes up for.
_LEAD_SECONDS, _MOST_SECONDS = 3.0, 60.0


class Turn(NamedTuple):
    setup: Setup
    pieces: Sequence[Piece]
    events: list[Event]  # as they were published


class Recent:
    """Keeps the open sentence and the whole one before it, by which `Seam` finds its place."""

    def __init__(self, rate_hz: int, clock: float) -> None:
        self.turns = deque[Turn]()
        self._rate_hz, self._now = rate_hz, clock
        self._edges = deque([0.0])  # of the turns, in seconds of input
        self._ends = deque[float](maxlen=2)  # where the turns that closed sentences began
        self._transcribed = False

    def add(self, turn: Turn, now: float) -> None:
        """`now` is the room's clock at the end of the turn's input."""
        begun, self._now = self._edges[-1], now
        self._transcribed |= any(one.transcript for one in turn.events)
        ends = (one for one in turn.events if isinstance(one, SentenceEnd))
        if any(one.transcript or not self._transcribed for one in ends):
            self._ends.append(begun)
        self.turns.append(turn)
        self._edges.append(begun + sum(seconds_of(one, self._rate_hz) for one in turn.pieces))
        needed = self._edges[-1] - _MOST_SECONDS
        if None in turn.pieces[-1:]:  # a pause closes all sentences
            needed = self._edges[-1]
        elif len(self._ends) == 2:
            needed = max(needed, self._ends[0] - _LEAD_SECONDS)
        while self.turns and self._edges[1] <= needed:
            self.turns.popleft()
            self._edges.popleft()

    @property
    def start(self) -> float:
        """Of the turns, on the room's clock. Typing takes no time when it is replayed."""
        sounds = (one for turn in self.turns for one in turn.pieces if isinstance(one, bytes))
        return max(self._now - sum(map(len, sounds)) / 2 / self._rate_hz, 0)
