"""Offline faster-whisper in int8, alone and with CTranslate2 to translate."""

import re
from collections.abc import Callable
from typing import Any

import ctranslate2
import numpy as np
from faster_whisper import BatchedInferencePipeline, WhisperModel

from contenders import Interpretation
from contenders.peer_models import WHISPER_CTRANSLATE2
from contenders.with_ctranslate2 import batch


def _model() -> WhisperModel:
    ctranslate2.set_random_seed(1)  # it falls back to sampling on a doubtful window
    return WhisperModel(str(WHISPER_CTRANSLATE2), "cpu", compute_type="int8", cpu_threads=1)


def _transcribed(model: Any, path: str, **options: Any) -> str:
    segments, _ = model.transcribe(np.fromfile(path, np.float32), language="en", **options)
    return "".join(segment.text for segment in segments)


def offline_speech(**options: Any) -> Callable[[str], Interpretation]:
    model = _model()
    return lambda path: Interpretation(
        transcript=[(_transcribed(model, path, **options), 0)], translation=[]
    )


def subtitles(batch_size: int) -> Callable[[str], Interpretation]:
    """Without the word times that cues need and Earspan finds, which would only slow it."""
    model = BatchedInferencePipeline(_model()) if batch_size else _model()
    options = {"batch_size": batch_size} if batch_size else {}
    translate_all = batch(32)

    def translate(path: str) -> Interpretation:
        text = _transcribed(model, path, beam_size=1, **options)
        translation = " ".join(translate_all(re.split(r"(?<=[.!?]) +", text.strip())))
        return Interpretation(transcript=[(text, 0)], translation=[(translation, 0)])

    return translate
