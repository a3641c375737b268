"""`Interpreter`, the public face of speech translation."""

from collections.abc import Callable, Iterable
from pathlib import Path

from earspan.errors import LanguageError
from earspan.languages import LANGUAGES, find_languages, find_spoken
from earspan.models import catalogue, store
from earspan.models.description import Description, Precision
from earspan.models.tags import recognition_tag, spoken_tag
from earspan.policies import Policy, find_policy
from earspan.speech.batching import BatchFollower
from earspan.speech.booth import Parts, SpeechFollower
from earspan.speech.identification import LanguageTracker
from earspan.speech.offline import OfflineRecognition
from earspan.speech.recognition import LiveRecognition
from earspan.speech.routes import ENGLISH, Routes
from earspan.speech.stream import SpeechStream
from earspan.speech.tempo import TimedFollower
from earspan.speech.utterance import Recognition
from earspan.terms.glossary import ByLanguage
from earspan.text.batches import Settings
from earspan.text.translator import Translator


class Interpreter:
    """Transcribes speech and translates it into each of `targets`. Threads can share one.

    `source` is a language, several that may be spoken in turn, or "auto". `model` translates and
    `recognizer` transcribes; each is a hub name or a folder. With `direct`, the recogniser itself
    translates into English, and other targets go on from there. `device` is "cpu", or "cuda"
    or "cuda:N" for a GPU.
    """

    def __init__(
        self,
        source: str | Iterable[str],
        targets: str | Iterable[str],
        model: str | Path | None = None,
        recognizer: str | Path | None = None,
        threads: int | None = None,
        *,
        direct: bool = False,
        precision: Precision = "int8",
        device: str = "cpu",
    ) -> None:
        self._spoken, self._wanted = find_spoken(source), find_languages(targets)
        self.source = self._spoken[0] if len(self._spoken) == 1 else None
        self.targets = [one.code for one in self._wanted if one != self.source]
        self._routes = Routes(model, threads, precision, device, direct=direct)
        for language in self._spoken or [ENGLISH]:  # which any other language can go through
            self._routes.named(language, self._wanted)
        name = catalogue.DEFAULT_RECOGNIZER if recognizer is None else recognizer
        self._recognizer = store.load(name, threads, precision, device=device)
        whisper = self._recognizer.description
        for language in self._spoken or [ENGLISH]:
            recognition_tag(whisper, language)
        if whisper.languages and not self.source:
            raise LanguageError(f"{whisper.name} knows English alone; choose another recognizer")

    @property
    def models(self) -> list[Description]:
        translating = (model for one in self._routes.loaded.values() for model in one.models)
        return [self._recognizer.description, *translating]

    def stream(
        self,
        lag: float = 2.5,
        policy: Policy | str | None = None,
        glossary: ByLanguage = None,
        *,
        repair: bool = False,
    ) -> SpeechStream:
        """Live translation `lag` seconds behind. `policy` and `repair` govern the text models."""
        chosen = None if policy is None else find_policy(policy)

        def follower(translator: Translator) -> TimedFollower:
            return TimedFollower(translator.stream(policy=chosen, repair=repair))

        return self._stream(LiveRecognition, follower, lag, glossary, repair=repair)

    def offline(self, glossary: ByLanguage = None, beam: int = 1) -> SpeechStream:
        """A stream for a recording: better and several times faster, but minutes behind."""
        checked = Settings(beam).beam
        return self._stream(OfflineRecognition, lambda it: BatchFollower(it, checked), 1, glossary)

    def _stream(
        self,
        recognition: type[Recognition],
        follower: Callable[[Translator], SpeechFollower],
        lag: float,
        glossary: ByLanguage,
        *,
        repair: bool = False,
    ) -> SpeechStream:
        source = self.source or self._tracker()
        parts = Parts(self._recognizer, self._routes, self._spoken, recognition, follower)
        stream = SpeechStream(parts, source, self._wanted, lag, repair=repair)
        stream.glossary = glossary
        return stream

    def _tracker(self) -> LanguageTracker:
        whisper = self._recognizer
        # Whisper has one token for both scripts of Chinese.
        known = [one for one in LANGUAGES.values() if spoken_tag(whisper.description, one)]
        candidates = self._spoken or [one for one in known if one.code != "zh-Hant"]
        return LanguageTracker(whisper, candidates, self._wanted)
