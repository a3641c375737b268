"""Drives streams from live input. Threads, the clock and Ctrl-C stay here, outside the streams."""

import queue
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from earspan.cli.display import Display
from earspan.cli.keyboard import Typist
from earspan.errors import InputError, first_line
from earspan.events import STALL_SECONDS
from earspan.languages import LANGUAGES
from earspan.models.audio import SAMPLE_RATE_HZ
from earspan.models.protocol import Floats
from earspan.text.stream import TextStream

if TYPE_CHECKING:
    from earspan.speech.stream import SpeechStream

_POLL_SECONDS = 0.1
_TYPING_PAUSE_SECONDS = 6.0  # after a whole word, which closes the open sentence
_BEHIND_SECONDS = 3.0


class _Inbox[Piece]:
    """Reads a source on its own thread, so that all that has arrived can be taken at once."""

    def __init__(self, source: Iterable[Piece], capacity: int) -> None:
        self._queue: queue.Queue[Piece | Exception | None] = queue.Queue(capacity)
        self._interrupted = False
        threading.Thread(target=self._read, args=(source,), daemon=True).start()

    def _read(self, source: Iterable[Piece]) -> None:
        try:
            for piece in source:
                self._queue.put(piece)
            self._queue.put(None)
        except Exception as error:
            self._queue.put(error)

    @contextmanager
    def _deferring_interrupt(self) -> Iterator[None]:
        """The first Ctrl-C lets the running step end, so that no stream is left half updated."""

        def note(*_: object) -> None:
            self._interrupted = True
            signal.signal(signal.SIGINT, signal.default_int_handler)

        previous = signal.signal(signal.SIGINT, note)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, previous)

    def drain(self, feed: Callable[[list[Piece]], None], finish: Callable[[], None]) -> None:
        """Feeds what has arrived, which may be nothing, until the end, an error or Ctrl-C."""
        ended, failure = False, None
        with self._deferring_interrupt():
            while not ended:
                ended = self._interrupted
                try:
                    items = [self._queue.get(timeout=_POLL_SECONDS)]
                except queue.Empty:
                    items = []
                items += [self._queue.get() for _ in range(self._queue.qsize())]
                pieces = []
                for item in items:
                    if item is None or isinstance(item, Exception):
                        ended, failure = True, item
                    else:
                        pieces.append(item)
                feed(pieces)
            finish()
        if failure:
            raise failure


def run_text(
    text: Iterable[str], typist: Typist | None, streams: Sequence[TextStream], display: Display
) -> None:
    last_piece, between_words = time.monotonic(), False

    def feed(pieces: list[str]) -> None:
        nonlocal last_piece, between_words
        piece = "".join(pieces)
        if piece:
            last_piece, between_words = time.monotonic(), piece.endswith(" ")
        elif between_words and time.monotonic() - last_piece > _TYPING_PAUSE_SECONDS:
            between_words = False
            for stream in streams:
                display.publish(stream.flush())
        if typist and piece:
            piece = typist.type(piece)
            display.echo(typist.echo)
        for stream in streams if piece else ():
            display.publish(stream.feed(piece))

    def finish() -> None:
        if typist and typist.echo:
            feed(["\n"])
        for stream in streams:
            display.publish(stream.finish())

    _Inbox(text, capacity=4).drain(feed, finish)


def run_speech(
    audio: Iterable[Floats], stream: SpeechStream, display: Display, *, fast: bool, paced: bool
) -> None:
    """`fast` feeds a recording in the pieces that it would come in live, without the waiting."""
    last_sound = time.monotonic()
    behind, spoken = False, stream.source
    reported: set[str] = set()

    def feed(pieces: list[Floats]) -> None:
        nonlocal last_sound, behind, spoken
        if not pieces:
            if time.monotonic() - last_sound > STALL_SECONDS:
                display.publish(stream.flush())
            return
        samples = np.concatenate(pieces)
        if not fast and not behind and len(samples) > _BEHIND_SECONDS * SAMPLE_RATE_HZ:
            behind = True
            display.notice("this computer is falling behind, so the steps get bigger")
        for piece in pieces if fast else [samples]:
            display.publish(stream.feed(piece))
        last_sound = time.monotonic()
        if stream.source and stream.source != spoken:
            spoken = stream.source
            display.notice(f"hearing {LANGUAGES[spoken].name}")
        for code in stream.failures.keys() - reported:
            reported.add(code)
            display.notice(f"{code} has stopped: {first_line(stream.failures[code])}")

    source = _at_real_speed(audio) if paced and not fast else audio
    inbox = _Inbox(source, capacity=32 if fast else 4096)
    inbox.drain(feed, lambda: display.publish(stream.finish()))
    if stream.failures:
        raise InputError(f"the translation into {', '.join(stream.failures)} is incomplete")


def _at_real_speed(audio: Iterable[Floats]) -> Iterator[Floats]:
    due = time.monotonic()
    for piece in audio:
        due += len(piece) / SAMPLE_RATE_HZ
        time.sleep(max(due - time.monotonic(), 0))
        yield piece
