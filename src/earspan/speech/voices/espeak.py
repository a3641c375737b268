"""The system's espeak-ng: a plain voice, for a hundred languages."""

import io
import shutil
import subprocess
import wave

import numpy as np

from earspan.errors import LanguageError, ModelError
from earspan.languages import Language
from earspan.models.protocol import Floats
from earspan.speech.media import from_pcm16

_VOICES = {"zh": "cmn", "zh-Hant": "cmn", "no": "nb", "en": "en-us"}
_WORDS_A_MINUTE = 195
_SILENT = 0.002
_GAIN = 0.7  # about as loud as Piper


class Espeak:
    name, rate_hz = "espeak-ng", 22_050
    least_words = 4  # it cannot look ahead, so each piece has a tune of its own

    def __init__(self, language: Language) -> None:
        if not (program := shutil.which("espeak-ng")):
            raise ModelError(f"no voice speaks {language.name}; install the program espeak-ng")
        voice = _VOICES.get(language.code, language.code)
        self._command = [program, "-v", voice, "-b", "1", "-z", "--stdin", "--stdout"]
        if subprocess.run(self._command, input=b"1", capture_output=True).returncode:
            raise LanguageError(f"espeak-ng does not speak {language.name}; give a Piper voice")

    def say(self, before: str, text: str, after: str | None, speed: float) -> Floats:
        command = [*self._command, "-s", str(round(_WORDS_A_MINUTE * speed))]
        text = text.lstrip(" ,.;:") + "," * bool(after)  # the comma keeps the tone up
        sound = subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
        if not sound:
            return np.zeros(0, np.float32)
        with wave.open(io.BytesIO(sound)) as file:
            samples = from_pcm16(file.readframes(len(sound)))
        loud = np.flatnonzero(np.abs(samples) > _SILENT)
        return samples[loud[0] : loud[-1] + 1] * _GAIN if len(loud) else samples[:0]
