"""The models that a server has loaded. No client can make it load another."""

from dataclasses import dataclass, field
from importlib.resources import files

import numpy as np

from earspan.errors import LanguageError
from earspan.languages import LANGUAGES, Language, find_language, find_languages, find_spoken
from earspan.speech.interpreter import Interpreter
from earspan.speech.media import Media
from earspan.speech.voices.voice import Voice
from earspan.text.translator import Translator

AUTO = "auto"
_SPEECH = files("earspan.models.conversion") / "speech.wav"


@dataclass(frozen=True)
class Models:
    sources: str
    targets: str
    model: str | None = None
    recognizer: str | None = None
    direct: bool = field(default=False, kw_only=True)
    speak: bool = field(default=False, kw_only=True)
    device: str = field(default="cpu", kw_only=True)


class Engines:
    """Each model gets one thread, since the rooms share the cores out among them."""

    def __init__(self, models: Models) -> None:
        self.sources, self.targets = find_spoken(models.sources), find_languages(models.targets)
        if not self.sources:
            raise LanguageError("a server loads its models first; list the languages: --from en,de")
        self._direct, codes = models.direct, [one.code for one in self.sources]
        choices = {code: [code] for code in codes} | ({AUTO: codes} if codes[1:] else {})
        self.interpreters = {
            name: Interpreter(
                own,
                models.targets,
                models.model,
                models.recognizer,
                1,
                direct=models.direct,
                device=models.device,
            )
            for name, own in choices.items()
        }
        self.translators = {
            (source, target): Translator(
                source.code, target.code, models.model, 1, device=models.device
            )
            for source in dict.fromkeys(map(self.written, codes))
            for target in self.targets
            if source != target
        }
        self.voices = {one: Voice(one.code, threads=1) for one in self.targets if models.speak}
        # A model that cannot run fails now, and not before an audience.
        for translator in self.translators.values():
            translator.translate("Hello.")
        stream = self.interpreters[codes[0]].stream()
        stream.feed(np.concatenate(list(Media(str(_SPEECH)))))  # silence would not reach Whisper

    def source(self, label: str | None) -> str:
        """A key of `interpreters`; by default the only language, or detection."""
        if label is None:
            return AUTO if AUTO in self.interpreters else self.sources[0].code
        code = AUTO if label == AUTO else find_language(label).code
        if code not in self.interpreters:
            raise LanguageError(f"this server does not hear {code}; give {_listed(self.sources)}")
        return code

    def target(self, label: str) -> Language:
        if (language := find_language(label)) not in self.targets:
            raise LanguageError(
                f"this server does not write {language.name}; give {_listed(self.targets)}"
            )
        return language

    def written(self, source: str) -> Language:
        """The language that text models read, and glossaries are from, when that is spoken."""
        return LANGUAGES["en"] if self._direct else LANGUAGES.get(source, self.sources[0])

    def transcribes(self, source: str, targets: list[str]) -> bool:
        """Whether there is always a transcript when that is spoken."""
        spoken = [one.code for one in self.sources] if source == AUTO else [source]
        return not self._direct or all(code in ("en", *targets) for code in spoken)

    def translator(self, source: str | None, target: str) -> Translator:
        sources = list(dict.fromkeys(read for read, _ in self.translators))
        if source is None and len(sources) != 1:
            raise LanguageError(f"name the text's language: {_listed(sources) or 'none is served'}")
        pair = find_language(source) if source is not None else sources[0], self.target(target)
        if pair not in self.translators:
            raise LanguageError(
                f"this server has no text model for {pair[0].name} to {pair[1].name}"
            )
        return self.translators[pair]


def _listed(languages: list[Language]) -> str:
    return " or ".join(one.code for one in languages)
