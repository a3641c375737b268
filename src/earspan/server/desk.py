"""Turns a speaker's sound or typing into events on the room's clock. It runs on a worker."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby

import numpy as np

from earspan.events import Commit, Event, Repair, SentenceEnd
from earspan.languages import LANGUAGES, Language
from earspan.models.cores import abreast
from earspan.server.engines import Engines
from earspan.server.guard import report
from earspan.speech.media import Resampler, from_pcm16, mono_frame
from earspan.speech.stream import SpeechStream
from earspan.terms.glossary import Glossary
from earspan.text.relay import Follower
from earspan.text.segmenter import Segmenter, SourceWord

Piece = bytes | str | None  # 16-bit samples, typed text, or a pause
_WORDS_A_SECOND = 1.6  # so that the default lag for speech is that for text
_CHARACTERS_A_SECOND = 60
_LEAST_SECONDS = 0.005  # that a piece counts for, which bounds the number that are held


def units_a_second(piece: Piece, rate_hz: int) -> int:
    return 2 * rate_hz if isinstance(piece, bytes) else _CHARACTERS_A_SECOND


def seconds_of(piece: Piece, rate_hz: int) -> float:
    """Of sound, or of text at a speaker's pace."""
    return max(len(piece or "") / units_a_second(piece, rate_hz), _LEAST_SECONDS)


@dataclass(frozen=True)
class Setup:
    source: str
    targets: Sequence[Language]
    lag: float = 2.5
    repair: bool = False
    glossary: Glossary | None = None


class Desk:
    def __init__(self, engines: Engines, setup: Setup, rate_hz: int, clock: float = 0.0) -> None:
        self.setup, self.clock = setup, clock  # a new setup holds from the next turn on
        self.rate_hz = rate_hz
        self.stopped: list[str] = []  # languages whose translation has failed
        self._engines, self._applied = engines, setup
        self._stream: _Speech | _Typing | None = None
        self._offset = clock

    @property
    def now(self) -> float:
        """The end of the input so far. The `clock` only moves with commits."""
        return self._offset + self._stream.now if self._stream else self.clock

    def take(self, pieces: Sequence[Piece]) -> list[Event]:
        setup, events = self.setup, list[Event]()
        if setup.source != self._applied.source:
            events += self.finish()
        elif self._stream and setup is not self._applied:
            self._stream.apply(setup)
        self._applied = setup
        for kind, run in groupby(pieces, key=type):
            if kind is type(None):
                events += self._timed(self._stream.flush()) if self._stream else []
                continue
            wanted = _Speech if kind is bytes else _Typing
            if not isinstance(self._stream, wanted):
                events += self.finish()
                self._stream, self._offset = wanted(self._engines, setup, self.rate_hz), self.clock
            events += self._timed(self._stream.feed(list(run)))
        self.stopped = sorted(self._stream.failures) if isinstance(self._stream, _Speech) else []
        return events

    def finish(self) -> list[Event]:
        stream, self._stream = self._stream, None
        return self._timed(stream.flush()) if stream else []

    def _timed(self, events: list[Event]) -> list[Event]:
        def moved(seconds: float) -> float:
            return round(self._offset + seconds, 3)

        for at, event in enumerate(events):
            if isinstance(event, Commit | Repair):
                self.clock = max(self.clock, moved(event.read))
                events[at] = event = replace(event, read=moved(event.read))
            if isinstance(event, Commit):
                events[at] = replace(event, span=(moved(event.span[0]), moved(event.span[1])))
        return events


class _Speech:
    def __init__(self, engines: Engines, setup: Setup, rate_hz: int) -> None:
        self._stream: SpeechStream = engines.interpreters[setup.source].stream(repair=setup.repair)
        self._resampler, self._rate_hz = Resampler(), rate_hz
        self.flush, self.failures, self.now = self._stream.flush, self._stream.failures, 0.0
        self.apply(setup)

    def apply(self, setup: Setup) -> None:
        self._stream.lag, self._stream.repair = setup.lag, setup.repair
        self._stream.targets = [one.code for one in setup.targets]
        if setup.glossary is not self._stream.glossary:
            self._stream.glossary = setup.glossary

    def feed(self, pieces: list[Piece]) -> list[Event]:
        sound = b"".join(piece for piece in pieces if isinstance(piece, bytes))
        self.now += len(sound) / 2 / self._rate_hz
        resampled = list(self._resampler.feed(mono_frame(from_pcm16(sound), self._rate_hz)))
        known = set(self._stream.failures)
        events = self._stream.feed(np.concatenate(resampled)) if resampled else []
        for code in self._stream.failures.keys() - known:
            report(self._stream.failures[code], f"a room's translation into {code}")
        return events


class _Typing:
    """Its words make a transcript, timed as they arrive."""

    def __init__(self, engines: Engines, setup: Setup, rate_hz: int) -> None:
        self._engines, self._began = engines, time.monotonic()
        self._language = LANGUAGES.get(setup.source, engines.sources[0])
        self._segmenter, self._open = Segmenter(self._language), False
        self._followers: dict[Language, Follower] = {}
        self._last_words: list[Event] = []  # of languages that have just been dropped
        self.apply(setup)

    def apply(self, setup: Setup) -> None:
        def new(target: Language) -> Follower:
            translator = self._engines.translator(self._language.code, target.code)
            return Follower(translator.stream(repair=setup.repair))

        others = [one for one in setup.targets if one != self._language]
        for dropped in self._followers.keys() - set(others):
            self._last_words += self._followers[dropped].follow([SentenceEnd()], self.now)
        self._followers = {one: self._followers.get(one) or new(one) for one in others}
        for follower in self._followers.values():
            follower.stream.lag, follower.stream.repair = _WORDS_A_SECOND * setup.lag, setup.repair
            if follower.stream.glossary is not setup.glossary:
                follower.stream.glossary = setup.glossary

    def feed(self, pieces: list[Piece]) -> list[Event]:
        return self._written(self._segmenter.feed("".join(map(str, pieces))))

    def flush(self) -> list[Event]:
        return self._written(self._segmenter.flush())

    @property
    def now(self) -> float:
        return time.monotonic() - self._began

    def _written(self, items: Sequence[object]) -> list[Event]:
        code, now, own = self._language.code, self.now, list[Event]()
        for item in items:
            if isinstance(item, SourceWord):
                text = (item.space if self._open else self._language.space) + item.text
                own.append(Commit(text, language=code, transcript=True, read=now, span=(now, now)))
            elif self._open:
                own.append(SentenceEnd(language=code, transcript=True))
            self._open = isinstance(item, SourceWord)
        followers = self._followers.values() if own else ()
        last, self._last_words = self._last_words, []
        translated = abreast([partial(one.follow, own, now) for one in followers])
        return [*last, *own, *chain(*translated)]
