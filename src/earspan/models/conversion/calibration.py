"""Measurements that conversion takes by running the model. None needs outside data."""

import wave
from pathlib import Path

import numpy as np

from earspan.models import audio
from earspan.models.conversion.packing import Arrays
from earspan.models.encoders import SILENCES, SpeechEncoder
from earspan.models.parts import Parts
from earspan.models.protocol import Floats
from earspan.models.runtime import CpuModel

_BATCHES, _ROWS, _SOURCE_TOKENS, _STEPS = 8, 32, 12, 16


def sample_states(folder: Path) -> Floats:
    """Decoder states from sampled translations of random sources, in all the model's languages."""
    model = CpuModel(folder, threads=1)
    description = model.description
    random = np.random.default_rng(0)
    # Vocabularies are sorted by frequency, so Zipf's law over the ids gives text-like sources.
    frequency = 1 / (np.arange(len(model.parts.tables["encoder"].values)) + 50)
    shape = (_BATCHES, _ROWS, _SOURCE_TOKENS)
    prompts = list(description.tags.values()) or [[]]
    states = []
    for batch in random.choice(len(frequency), shape, p=frequency / frequency.sum()):
        rows = model.encode(
            [
                [*prompts[random.integers(len(prompts))], *ids, description.end_token]
                for ids in batch
            ]
        )
        tokens = np.full((_ROWS, 1), description.start_token)
        for _ in range(_STEPS):
            predictions = rows.step(tokens.tolist(), top=50)
            states.append(predictions.states)
            noisy = predictions.scores + random.gumbel(size=predictions.scores.shape)
            noisy[predictions.tokens == description.end_token] = -np.inf
            tokens = np.take_along_axis(predictions.tokens, noisy.argmax(axis=1)[:, None], axis=1)
    return np.concatenate(states)


def stored_silence(folder: Path) -> Arrays:
    """Keys and values of the silence after two seconds of speech: see `models.audio`.

    Silence that follows no speech is a worse stand-in: Whisper then misjudges where words end.
    """
    with wave.open(str(Path(__file__).with_name("speech.wav"))) as file:
        speech = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 2**15
    window = np.zeros(audio.WINDOW_POSITIONS * audio.POSITION_SAMPLES, np.float32)
    window[: len(speech)] = speech
    encoder = SpeechEncoder(Parts(folder, threads=1))
    slots = len(audio.STORED_SILENCE) + audio.STORED_SILENCE
    caches = zip(SILENCES, encoder.encode_window(window), strict=True)
    return {name: encoder.stack.layout.read(cache, slots) for name, cache in caches}
