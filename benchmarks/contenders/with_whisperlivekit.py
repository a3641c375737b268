"""WhisperLiveKit's attention policy, with CTranslate2 translating the words that it commits."""

import logging
import re
from collections.abc import Callable
from typing import Any

import torch
from whisperlivekit import TranscriptionEngine
from whisperlivekit.simul_whisper.backend import SimulStreamingOnlineProcessor
from whisperlivekit.whisper import _ALIGNMENT_HEADS

from contenders import WHISPER, Interpretation
from contenders.audio import each_second
from contenders.peer_models import WHISPER_CTRANSLATE2, checkpoint
from contenders.with_ctranslate2 import Agreement, Model

THROUGH_LAST_SENTENCE_END = re.compile(r".*[.?!](?=\s|$)", re.DOTALL)
# Whisper can go on without a full stop, and each update costs as much as the sentence is long.
MAX_SENTENCE_WORDS = 40


class RunningTranslation:
    """Local agreement over endless text, with at most one translation for each piece fed."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._agreement = Agreement(model)
        self._source = ""

    def feed(self, text: str, last: bool) -> str:
        self._source += text
        if not self._source.strip() or not (text or last):
            return ""
        if last or len(self._source.split()) >= MAX_SENTENCE_WORDS:
            return self._close(len(self._source))
        if sentence := THROUGH_LAST_SENTENCE_END.match(self._source):
            return self._close(sentence.end())
        return self._agreement.update(self._source, final=False)

    def _close(self, end: int) -> str:
        text = self._agreement.update(self._source[:end], final=True)
        self._agreement = Agreement(self._model)
        self._source = self._source[end:]
        return text


def live_speech(**options: Any) -> Callable[[str], Interpretation]:
    logging.disable(logging.INFO)
    torch.set_num_threads(1)
    engine = TranscriptionEngine(
        lan="en",
        backend_policy="simulstreaming",
        decoder_model_path=checkpoint(WHISPER),
        encoder_model_path=str(WHISPER_CTRANSLATE2),
        # It looks these up by model name, and would use far worse heads for a folder.
        custom_alignment_heads=_ALIGNMENT_HEADS["base"].decode(),
        warmup_file="",  # the default downloads a clip
        vac=False,
        **options,
    )
    model = Model()

    def interpret(path: str) -> Interpretation:
        recognizer = SimulStreamingOnlineProcessor(engine.asr)
        translation = RunningTranslation(model)
        result = Interpretation(transcript=[], translation=[])

        def update(fed: float, last: bool) -> None:
            words, _ = recognizer.process_iter(is_last=last)
            text = "".join(word.text for word in words)
            result["transcript"].append((text, fed))
            result["translation"].append((translation.feed(text, last), fed))

        fed = 0.0
        for samples, fed in each_second(path):
            recognizer.insert_audio_chunk(samples, fed)
            update(fed, last=False)
        update(fed, last=True)
        return result

    return interpret
