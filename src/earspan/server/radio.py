"""One language's speech, made once for all who listen to it, and only while someone does."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncGenerator, Sequence

from earspan.events import Event
from earspan.server.guard import report
from earspan.server.turns import Turns
from earspan.speech.media import pcm16
from earspan.speech.voices.voice import Voice

_KEPT_SOUNDS = 8  # a listener who is further behind skips ahead
_MAX_BACKLOG_SECONDS = 20.0  # as when a long text is pasted; the rest is only shown


class Radio:
    def __init__(self, voice: Voice, turns: Turns) -> None:
        self.rate_hz, self.listeners = voice.rate_hz, 0
        self._voice, self._turns, self._stream = voice, turns, voice.stream()
        self._waiting: list[Event] = []
        self._working: asyncio.Task[None] | None = None
        self._sounds: deque[bytes] = deque(maxlen=_KEPT_SOUNDS)
        self._count, self._free_at = 0, 0.0
        self._changed = asyncio.Event()

    def add(self, events: Sequence[Event]) -> None:
        if self.listeners and events:
            self._waiting += events
            if not self._working or self._working.done():
                self._working = asyncio.create_task(self._speak())

    async def _speak(self) -> None:
        while self._waiting:
            events, self._waiting = self._waiting, []
            sounds = self._stream.sounds(events, max(self._free_at - time.monotonic(), 0))
            try:
                while sound := await self._turns.speak(lambda: next(sounds, None)):  # noqa: B023
                    self._free_at = max(self._free_at, time.monotonic()) + sound.seconds
                    self._sounds.append(pcm16(sound.samples))
                    self._count += 1
                    self._changed.set()
                    self._changed = asyncio.Event()
                    if self._free_at - time.monotonic() > _MAX_BACKLOG_SECONDS:
                        self._stream, self._waiting = self._voice.stream(), []
                        await asyncio.sleep(sound.seconds)
                        break
            except Exception as error:  # captions go on, and the next words may do better
                report(error, "a voice")
                self._stream = self._voice.stream()

    async def sounds(self) -> AsyncGenerator[bytes]:
        if not self.listeners:
            self._stream = self._voice.stream()
        heard = self._count
        self.listeners += 1
        try:
            while True:
                if heard == self._count:
                    await self._changed.wait()
                heard = max(heard, self._count - len(self._sounds)) + 1
                yield self._sounds[heard - 1 - self._count]
        finally:
            self.listeners -= 1
