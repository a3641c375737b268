"""`Voice`, the public face of speech out."""

import logging
from importlib.util import find_spec
from pathlib import Path

from earspan.errors import EarspanError, ModelError
from earspan.languages import Language, find_language
from earspan.models.store import thread_count
from earspan.speech.voices.catalogue import DEFAULT_VOICES, voice_files
from earspan.speech.voices.espeak import Espeak
from earspan.speech.voices.stream import Synthesiser, VoiceStream

log = logging.getLogger("earspan")
_MOST_THREADS = 4  # by default, which leaves cores to recognition


class Voice:
    """Speaks one language's commits as they come. Threads can share one.

    `name` is a Piper voice such as "en_US-john-medium", the path of its .onnx file, or "espeak".
    """

    def __init__(
        self, language: str, name: str | Path | None = None, threads: int | None = None
    ) -> None:
        self.language, threads = find_language(language), thread_count(threads, _MOST_THREADS)
        self._synthesiser: Synthesiser
        if name is None:
            self._synthesiser = _best(self.language, threads)
        elif str(name).lower() in ("espeak", "espeak-ng"):
            self._synthesiser = Espeak(self.language)
        else:
            self._synthesiser = _piper(name, self.language, threads)
        self.name, self.rate_hz = self._synthesiser.name, self._synthesiser.rate_hz

    def stream(self) -> VoiceStream:
        return VoiceStream(self._synthesiser, self.language)


def _best(language: Language, threads: int) -> Synthesiser:
    if language.code not in DEFAULT_VOICES:
        return Espeak(language)
    try:
        return _piper(DEFAULT_VOICES[language.code], language, threads)
    except ModelError as error:
        try:
            voice = Espeak(language)
        except EarspanError:
            raise error from None
        log.warning(f"espeak-ng speaks {language.name} in place of Piper: {error}")
        return voice


def _piper(name: str | Path, language: Language, threads: int) -> Synthesiser:
    if not find_spec("piper_tts"):
        raise ModelError(
            "Piper is not installed; in a clone of Earspan, run pip install '.[speak]'"
        )
    from earspan.speech.voices.piper import Piper

    return Piper(*voice_files(name), language, threads)
