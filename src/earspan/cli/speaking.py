"""Speaks events on a thread of its own, so that captions never wait for sound."""

import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from earspan.errors import InputError, first_line
from earspan.events import Commit, Event
from earspan.speech.voices.outlets import Outlet
from earspan.speech.voices.stream import VoiceStream

_MAX_QUEUED_SECONDS = 30.0  # a long text that comes at once is not all made into sound at once


class Speaker:
    def __init__(
        self,
        stream: VoiceStream,
        outlet: Outlet,
        notice: Callable[[str], None],
        *,
        timed: bool,
    ) -> None:
        """If they are `timed`, events count seconds."""
        self.on_spoken: Callable[[str], None] = lambda _: None  # called from within `add`
        self._stream, self._outlet, self._notice = stream, outlet, notice
        self._now = 0.0 if timed else None
        self._events: queue.SimpleQueue[Sequence[Event] | None] = queue.SimpleQueue()
        self._spoken: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._failed = self._abandoned = False

    def add(self, events: Sequence[Event]) -> None:
        if events and not self._failed:
            self._events.put(events)
        for _ in range(self._spoken.qsize()):
            self.on_spoken(self._spoken.get())

    def _speak(self) -> None:
        try:
            while (events := self._events.get()) is not None:
                if self._now is not None:
                    self._now = max([self._now, *(e.read for e in events if isinstance(e, Commit))])
                for sound in self._stream.sounds(events, self._outlet.queued_seconds(self._now)):
                    self._spoken.put(sound.text)
                    self._outlet.play(sound, self._now)
                    while (
                        not self._abandoned
                        and self._outlet.queued_seconds(None) > _MAX_QUEUED_SECONDS
                    ):
                        time.sleep(0.1)
                    if self._abandoned:
                        return
        except Exception as error:  # the captions go on
            self._failed = True
            self._notice(f"the voice has stopped: {first_line(error)}")

    @contextmanager
    def running(self) -> Iterator[None]:
        """On leaving, all is spoken, unless Ctrl-C says otherwise."""
        thread = threading.Thread(target=self._speak, daemon=True)
        thread.start()
        try:
            try:
                yield
            except KeyboardInterrupt:
                self._abandoned = True
                raise
            finally:
                self._events.put(None)
                thread.join()
        except KeyboardInterrupt:
            self._abandoned = True
            raise
        finally:
            self._outlet.close(wait=not self._abandoned)
        if self._failed:
            raise InputError("the speech is incomplete")
