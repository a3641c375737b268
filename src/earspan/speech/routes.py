"""Which models take each spoken language to the targets."""

from pathlib import Path
from typing import NamedTuple

from earspan.errors import LanguageError, ModelError
from earspan.languages import LANGUAGES, Language
from earspan.models import catalogue
from earspan.models.description import Precision
from earspan.text.translator import Translator

ENGLISH = LANGUAGES["en"]


class Route(NamedTuple):
    transcribed: bool
    direct: bool  # Whisper writes English, which the translators then read
    translators: list[Translator]


class Routes:
    def __init__(
        self,
        model: str | Path | None,
        threads: int | None,
        precision: Precision,
        device: str,
        *,
        direct: bool,
    ) -> None:
        self.direct = direct
        self.loaded: dict[tuple[Language, Language], Translator] = {}
        self._model, self._threads, self._precision = model, threads, precision
        self._device = device
        self._lacking: set[Language] = set()

    def named(self, spoken: Language, targets: list[Language]) -> Route:
        """For a language that the user has named."""
        if self.direct and spoken != ENGLISH:
            return self._through_english(spoken, targets, transcribed=spoken in targets)
        try:
            return Route(True, False, self.translators(spoken, targets))
        except (LanguageError, ModelError) as error:
            if spoken == ENGLISH:
                raise
            advice = "Or let Whisper translate into English, with --direct"
            raise type(error)(f"{error}. {advice}") from error

    def detected(self, spoken: Language, targets: list[Language]) -> Route:
        """A language that turns up must not stop the stream for want of a text model."""
        if spoken not in self._lacking:
            try:
                return self.named(spoken, targets)
            except LanguageError, ModelError:
                self._lacking.add(spoken)
        return self._through_english(spoken, targets, transcribed=True)

    def _through_english(
        self, spoken: Language, targets: list[Language], *, transcribed: bool
    ) -> Route:
        others = [one for one in targets if one != spoken]
        return Route(transcribed or not others, bool(others), self.translators(ENGLISH, others))

    def translators(self, source: Language, targets: list[Language]) -> list[Translator]:
        # What Whisper writes already serves the listeners of that language.
        others = [one for one in targets if one != source]
        for target in others:  # refuse a bad pair before any download
            catalogue.route(source, target, self._model)
        for target in others:
            if (source, target) not in self.loaded:
                self.loaded[source, target] = Translator(
                    source.code,
                    target.code,
                    self._model,
                    self._threads,
                    precision=self._precision,
                    device=self._device,
                )
        return [self.loaded[source, target] for target in others]
