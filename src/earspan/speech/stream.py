"""Speech into several languages, from one recognition."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from earspan.errors import InputError
from earspan.events import Event
from earspan.languages import LANGUAGES, Language, find_languages
from earspan.models.protocol import Floats
from earspan.speech.activity import FRAME_SECONDS, Frame, VoiceActivity
from earspan.speech.booth import Booth, Parts
from earspan.speech.echoes import Echoes
from earspan.speech.identification import LanguageTracker
from earspan.speech.terms import SpokenTerms
from earspan.terms.glossary import ByLanguage
from earspan.text.segmenter import check_text
from earspan.text.spacing import Spacing
from earspan.text.stream import check_lag

_MAX_AMPLITUDE = 16  # clipping overshoots 1 a little; unscaled 16-bit samples overshoot it by far


class SpeechStream:
    """Takes audio and returns events. It belongs to one thread at a time."""

    def __init__(
        self,
        parts: Parts,
        source: Language | LanguageTracker,
        targets: list[Language],
        lag: float,
        *,
        repair: bool,
    ) -> None:
        self.failures: dict[str, Exception] = {}  # why a language has stopped
        self.lag = lag
        self._parts, self._targets, self._repair = parts, targets, repair
        self._activity, self._echoes = VoiceActivity(), Echoes()
        self._tracker = source if isinstance(source, LanguageTracker) else None
        self._fixed = source if isinstance(source, Language) else None
        self._terms = SpokenTerms(None, self._fixed, targets, parts.routes)
        self._booth = self._fixed and self._booth_for(self._fixed)
        self._spacing = Spacing()
        self._ends: list[Event] = []  # of languages that have just been dropped
        self._finished = False

    def _booth_for(self, spoken: Language) -> Booth:
        booth = Booth(self._parts, spoken, self._echoes, self.failures)
        booth.serve(self._working, self._terms, repair=self._repair)
        return booth

    def _renew(self) -> None:
        if self._booth:
            self._booth.serve(self._working, self._terms, repair=self._repair)

    @property
    def source(self) -> str | None:
        """The language being spoken; None until it is detected."""
        return self._booth.spoken.code if self._booth else None

    @property
    def lag(self) -> float:
        """In seconds. It can be changed at any time."""
        return self._lag

    @lag.setter
    def lag(self, seconds: float) -> None:
        self._lag = check_lag(seconds)

    @property
    def _working(self) -> list[Language]:
        return [one for one in self._targets if one.code not in self.failures]

    @property
    def targets(self) -> list[str]:
        """The languages being translated into. A new one starts with the next words."""
        return [one.code for one in self._working if one != self._fixed]

    @targets.setter
    def targets(self, languages: Iterable[str]) -> None:
        targets = find_languages(languages)
        for spoken in self._parts.named or [LANGUAGES["en"]]:  # a bad pair changes nothing
            self._parts.routes.named(spoken, targets)
        dropped = {one.code for one in self._working if one not in targets} - {self.source or ""}
        self._ends += self._spacing.closing(sorted(dropped))
        self._targets = targets
        for target in targets:
            self.failures.pop(target.code, None)
        self._renew()

    @property
    def glossary(self) -> ByLanguage:
        """It can be changed at any time, and then holds for the words that are not yet heard."""
        return self._terms.given

    @glossary.setter
    def glossary(self, glossary: ByLanguage) -> None:
        self._terms = SpokenTerms(glossary, self._fixed, self._working, self._parts.routes)
        self._renew()

    @property
    def repair(self) -> bool:
        """A change holds from the next sentence on."""
        return self._repair

    @repair.setter
    def repair(self, wanted: bool) -> None:
        self._repair = wanted
        self._renew()

    def ignore(self, text: str) -> None:
        """Our own voice is about to say this. If it is heard soon, it is left out."""
        check_text(text)
        self._echoes.add(text, self._seconds_read)

    @property
    def _seconds_read(self) -> float:
        return round(self._activity.frames_read * FRAME_SECONDS, 3)

    def feed(self, samples: ArrayLike) -> list[Event]:
        """Reads float mono samples at 16 kHz, any number of them."""
        if self._finished:
            raise InputError("the stream is finished; start a new one, or use flush() for pauses")
        self._echoes.forget(self._seconds_read)
        frames = self._activity.feed(_checked(samples))
        if self._tracker:
            return self._finished_off(self._hear(self._tracker.feed(frames)))
        assert self._fixed
        return self._finished_off(self._hear([(self._fixed, frames)]))

    def flush(self) -> list[Event]:
        """Closes the open sentence, as a long pause does. The stream goes on."""
        events = self._hear(self._tracker.flush()) if self._tracker else []
        return self._finished_off(events + self._close())

    def finish(self) -> list[Event]:
        self._finished = True
        return self.flush()

    def _finished_off(self, events: list[Event]) -> list[Event]:
        ends, self._ends = self._ends, []
        return ends + self._spacing.mend(events)

    def _close(self) -> list[Event]:
        return self._booth.flush(self._seconds_read, self.lag) if self._booth else []

    def _hear(self, runs: list[tuple[Language, list[Frame]]]) -> list[Event]:
        events: list[Event] = []
        for spoken, frames in runs:
            if not self._booth or spoken != self._booth.spoken:
                events += self._close()
                self._booth = self._booth_for(spoken)
            events += self._booth.feed(frames, self._seconds_read, self.lag)
        return events


def _checked(samples: ArrayLike) -> Floats:
    array = np.asarray(samples)
    if array.dtype.kind != "f":
        raise InputError(f"the samples are {array.dtype}; give floats from -1 to 1 (int16 / 32768)")
    if array.ndim != 1:
        raise InputError(f"the samples have the shape {array.shape}; give one channel, as 1-D")
    if not (np.abs(array) <= _MAX_AMPLITUDE).all():
        raise InputError("some samples are NaN or far too large; give floats from -1 to 1")
    return array.astype(np.float32, copy=False)
