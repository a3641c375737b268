"""Whisper's view of audio: spectra for the new sound, and stored keys for all the rest.

Whisper was trained on 30 s windows and loops when the silence is cut off. That silence looks much
the same after any speech, so conversion keeps the attention keys and values of every 16th silent
position, and attention counts each of them 16 times. Likewise, sound that was encoded with enough
of what follows it hardly changes when more arrives, so a growing recording keeps its keys and
values too.
"""

from collections.abc import Sequence

import numpy as np

from earspan.models.protocol import Floats

SAMPLE_RATE_HZ = 16_000
POSITION_SAMPLES = 320
WINDOW_POSITIONS = 1500
FFT_SAMPLES = 400
MASKED = -1e9  # added to a score that must not count

_HOP_SAMPLES = 160
_FRESH_SILENCE = 16  # positions right after the sound, which tell the decoder where it ends
_MIN_POSITIONS = 128  # always encoded: what is stored starts after the speech it was taken from
_LOOKAHEAD = 110  # positions that must follow a position before its keys are kept
_SILENCE_STRIDE = 16
STORED_SILENCE = np.arange(_MIN_POSITIONS + _SILENCE_STRIDE // 2, WINDOW_POSITIONS, _SILENCE_STRIDE)
_HANN = np.hanning(FFT_SAMPLES + 1)[:-1].astype(np.float32)


def settled_positions(samples: int) -> int:
    """How much of a recording need not be encoded again when the recording grows."""
    return max(samples // POSITION_SAMPLES - _LOOKAHEAD, 0)


def encoder_input(recordings: Sequence[Floats], first: int) -> tuple[Floats, Floats]:
    """Power spectra [rows, frames, bins] from position `first` on, and key biases [rows, slots].

    The slots are the stored silence, then the recording's positions.
    """
    lengths = [
        min(
            max(len(samples) // POSITION_SAMPLES + _FRESH_SILENCE, _MIN_POSITIONS), WINDOW_POSITIONS
        )
        for samples in recordings
    ]
    positions, stored = max(lengths), len(STORED_SILENCE)
    bias = np.full((len(recordings), stored + positions), MASKED, np.float32)
    for row, length in zip(bias, lengths, strict=True):
        row[:stored][length <= STORED_SILENCE] = np.log(_SILENCE_STRIDE)
        row[stored : stored + length] = 0
    start = first * POSITION_SAMPLES
    spectra = [_power_spectra(samples[start:], positions - first) for samples in recordings]
    return np.stack(spectra), bias


def _power_spectra(samples: Floats, positions: int) -> Floats:
    padded = np.pad(samples, (0, positions * POSITION_SAMPLES - len(samples)))
    centred = np.pad(padded, FFT_SAMPLES // 2, mode="reflect")
    frames = np.lib.stride_tricks.sliding_window_view(centred, FFT_SAMPLES)[:-1:_HOP_SAMPLES]
    spectra = np.fft.rfft(frames * _HANN)
    return (spectra.real**2 + spectra.imag**2).astype(np.float32, copy=False)
