"""A room's events, for any number of listeners. Each has a place in them, and no queue."""

import asyncio
import json
from collections import deque
from collections.abc import AsyncGenerator, Sequence
from itertools import islice

from earspan.events import Draft, Event
from earspan.server.store import Choice, Row, Store

_RECENT_ROWS = 500  # a listener who is further behind reads from the store
_PAGE_ROWS = 1500


class Feed:
    def __init__(self, store: Store, room: str, seq: int) -> None:
        self.seq, self.listeners, self.closed = seq, 0, False
        self._store, self._room, self._about, self._made = store, room, "", 0.0
        self._recent: deque[Row] = deque(maxlen=_RECENT_ROWS)
        self._drafts: dict[str, Draft] = {}
        self._messages: dict[tuple[int, Choice], tuple[str, str, bool]] = {}
        self._changed = asyncio.Event()

    def publish(self, rows: Sequence[Row], events: Sequence[Event], made: float = 0) -> None:
        """The `rows` have been stored. The events were `made` at that Unix time."""
        self._made = made
        self._recent += rows
        self.seq += len(rows)
        for event in events:
            self._drafts.pop(event.language, None)
            if isinstance(event, Draft) and event.text:
                self._drafts[event.language] = event
        self._wake()

    def describe(self, about: str) -> None:
        self._about = f'{{"type":"room","room":{about}}}'
        self._wake()

    def close(self) -> None:
        self.closed = True
        self._wake()

    def _wake(self) -> None:
        self._messages.clear()
        self._changed.set()
        self._changed = asyncio.Event()

    async def messages(self, choice: Choice, after: int) -> AsyncGenerator[str]:
        after, about, shown = min(after, self.seq), "", ""
        while not self.closed:
            changed, seq = self._changed, self.seq
            if about != self._about:
                yield (about := self._about)
            elif after < seq - len(self._recent):
                until = min(after + _PAGE_ROWS, seq)
                rows = await asyncio.to_thread(self._store.events, self._room, choice, after, until)
                yield _message(rows, "{}", after := until, made=0)
            else:
                message, drafts, news = self._since(after, choice, live=bool(shown))
                if news or drafts != shown:
                    yield message
                after, shown = seq, drafts
                await changed.wait()

    def _since(self, after: int, choice: Choice, *, live: bool) -> tuple[str, str, bool]:
        """Listeners who keep up share one message."""
        if live and (after, choice) in self._messages:
            return self._messages[after, choice]
        rows = list(islice(reversed(self._recent), self.seq - after))[::-1]
        rows = [row for row in rows if choice.takes(row.language, row.transcript)]
        own = (one for one in self._drafts.values() if choice.takes(one.language, one.transcript))
        drafts = json.dumps({one.language: one.text for one in own})
        found = _message(rows, drafts, self.seq, made=self._made * live), drafts, bool(rows)
        if live:
            self._messages[after, choice] = found
        return found


def _message(rows: Sequence[Row], drafts: str, seq: int, *, made: float) -> str:
    events = ",".join(row.json for row in rows)
    head = f'"type":"events","seq":{seq},"time":{round(made, 3) or "null"}'
    return f'{{{head},"events":[{events}],"drafts":{drafts}}}'
