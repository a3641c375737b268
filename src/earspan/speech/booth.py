"""The recognisers and translators that serve one spoken language."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Protocol

from earspan.events import Commit, Event, SentenceEnd
from earspan.languages import Language
from earspan.models.cores import abreast
from earspan.models.protocol import Model
from earspan.speech.activity import Frame
from earspan.speech.echoes import Echoes
from earspan.speech.routes import Route, Routes
from earspan.speech.terms import SpokenTerms
from earspan.speech.utterance import Recognition
from earspan.terms.glossary import Glossary
from earspan.text.translator import Translator


class SpeechFollower(Protocol):
    """Translates what a recogniser writes."""

    def use(self, glossary: Glossary | None, *, repair: bool) -> None: ...

    def keep_up(self, transcript: Sequence[Event], now: float, lag: float) -> list[Event]: ...

    def drain(self, now: float) -> list[Event]:
        """The closed sentences that it still holds."""


@dataclass(frozen=True)
class Parts:
    """What an interpreter's streams are made of."""

    whisper: Model
    routes: Routes
    named: Sequence[Language]  # that may be spoken; none if any may
    recognition: type[Recognition]
    follower: Callable[[Translator], SpeechFollower]

    def route(self, spoken: Language, targets: list[Language]) -> Route:
        return (self.routes.named if self.named else self.routes.detected)(spoken, targets)


class Booth:
    def __init__(
        self, parts: Parts, spoken: Language, echoes: Echoes, failures: dict[str, Exception]
    ) -> None:
        self.spoken = spoken
        self._parts, self._echoes, self._failures = parts, echoes, failures
        self._recognitions: dict[bool, Recognition] = {}  # by whether it is direct
        self._followers: dict[Translator, SpeechFollower] = {}

    def serve(self, targets: list[Language], terms: SpokenTerms, *, repair: bool) -> None:
        """What is running already goes on."""
        parts, route = self._parts, self._parts.route(self.spoken, targets)
        for direct, wanted in ((False, route.transcribed), (True, route.direct)):
            if wanted and direct not in self._recognitions:
                self._recognitions[direct] = parts.recognition(
                    parts.whisper, self.spoken, self._echoes, direct=direct
                )
        for recognition in self._recognitions.values():
            recognition.hints = terms.hints_for(recognition.language)
        self._followers = {
            one: self._followers.get(one) or parts.follower(one) for one in route.translators
        }
        for translator, follower in self._followers.items():
            follower.use(terms.glossary_for(translator), repair=repair)

    def feed(self, frames: list[Frame], now: float, lag: float) -> list[Event]:
        events: list[Event] = []
        for recognition in self._recognitions.values():
            updates, recognition.lag = recognition.updates, lag
            written = recognition.feed(frames)
            if recognition.updates > updates or written:
                events += self._translated(recognition, written, now, lag, drain=False)
        return events

    def flush(self, now: float, lag: float) -> list[Event]:
        return [
            event
            for recognition in self._recognitions.values()
            for event in self._translated(recognition, recognition.flush(), now, lag, drain=True)
        ]

    def _translated(
        self, recognition: Recognition, written: list[Event], now: float, lag: float, *, drain: bool
    ) -> list[Event]:
        # The recogniser does not know of audio that was held back to tell its language.
        events = [replace(one, read=now) if isinstance(one, Commit) else one for one in written]
        protected = len(self._followers) > 1  # else there is no other language to protect

        def follow(translator: Translator) -> list[Event]:
            follower, own = self._followers[translator], list[Event]()
            try:
                own += follower.keep_up(written, now, lag)
                own += follower.drain(now) if drain else []
            except Exception as error:
                if not protected:
                    raise
                del self._followers[translator]
                self._failures[translator.target.code] = error
                own.append(SentenceEnd(language=translator.target.code))
            return own

        readers = [one for one in self._followers if one.source == recognition.language]
        return [*events, *chain(*abreast([partial(follow, one) for one in readers]))]
