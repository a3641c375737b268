"""Takes the loudspeaker's sound out of the microphone's.

A Kalman filter for each frequency learns the room (Enzner and Vary 2006; Kuech et al. 2014).
Cancellers made for calls mangle a speaker who talks over the loudspeaker, as ours always does.
"""

import threading

import numpy as np
from numpy.typing import NDArray

from earspan.models.audio import SAMPLE_RATE_HZ
from earspan.models.protocol import Floats

_BLOCK, _BLOCKS = 512, 20  # so an echo may take 0.64 s
_MAX_WAITING = 5 * SAMPLE_RATE_HZ  # played samples, should the microphone stall
_STEP_CHECKS = 60
# Variances of the room's response: before anything is known, and the least that a block adds.
_FIRST_DOUBT, _LEAST_DOUBT = 0.3, 1e-6
_DRIFT = 0.005  # the share of it that may change in a block
_ONLY_ECHO, _HOLD_BLOCKS = 0.08, 8  # of the echo's power is left, for this long
_PROBE_SECONDS, _PROBE_LEVEL = 4.0, 0.03
_ANGLES = np.linspace(0, np.pi, _BLOCK + 1)
_SLIP_RATE, _MAX_SLIP = 0.03, 0.2
_RELEASE = 0.85  # of the echo's level, from block to block


def probe(rate_hz: int) -> Floats:
    """A soft rush of noise, from which the room is learned before any word is spoken."""
    size = int(_PROBE_SECONDS * rate_hz)
    noise = np.random.default_rng(0).normal(0, _PROBE_LEVEL, size) * np.hanning(size) ** 0.5
    return noise.astype(np.float32)


class EchoCanceller:
    """Both sides are mono at 16 kHz, and are given as they happen, each from its own thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._played = self._heard = np.zeros(0, np.float32)
        self._waiting: list[int] = []
        self._started = False
        self._last = np.zeros(_BLOCK, np.float32)
        self._history = np.zeros((_BLOCKS, _BLOCK + 1), np.complex128)  # the newest first
        self._room = np.zeros_like(self._history)
        self._doubt = np.full(self._room.shape, _FIRST_DOUBT)
        self._near = np.zeros(_BLOCK + 1)  # the power of all that is not echo
        self._level, self._quiet = 0.0, 0
        self._slip = 0.0  # samples a block, by which the two devices' clocks differ

    def played(self, samples: Floats) -> None:
        """All that goes to the loudspeaker, its silences too."""
        with self._lock:
            self._played = np.concatenate([self._played[-_MAX_WAITING:], samples])

    def cleaned(self, heard: Floats) -> Floats:
        """Up to 32 ms are kept for the next call."""
        heard = np.concatenate([self._heard, heard])
        size = len(heard) // _BLOCK * _BLOCK
        heard, self._heard = np.split(heard, [size])
        with self._lock:
            played, self._played = np.split(self._played, [size])
            if size:
                self._keep_in_step()
        played = np.pad(played, (size - len(played), 0))
        blocks = map(self._step, played.reshape(-1, _BLOCK), heard.reshape(-1, _BLOCK), strict=True)
        return np.concatenate([heard[:0], *blocks], dtype=np.float32)

    def _keep_in_step(self) -> None:
        """Played sound that always waits would come later than its own echo."""
        self._waiting.append(len(self._played))
        if len(self._waiting) == _STEP_CHECKS or not self._started:
            self._played = self._played[min(self._waiting) // _BLOCK * _BLOCK :]
            self._waiting, self._started = [], True

    def _step(self, played: Floats, heard: Floats) -> Floats:
        self._history = history = np.roll(self._history, 1, axis=0)
        history[0], self._last = np.fft.rfft(np.concatenate([self._last, played])), played
        self._room *= np.exp(1j * self._slip * _ANGLES)
        if not history.any():
            return heard
        echo = np.fft.irfft((self._room * history).sum(axis=0))[_BLOCK:]
        error = np.fft.rfft(np.pad(heard - echo, (_BLOCK, 0)))
        self._near += 0.5 * (np.abs(error) ** 2 - self._near)
        unexplained = self._doubt * np.abs(history) ** 2
        total = unexplained.sum(axis=0) + 2 * self._near + 1e-10
        change = np.fft.irfft(self._doubt * history.conj() * (error / total))
        self._learn(np.fft.rfft(change[:, :_BLOCK], 2 * _BLOCK))
        self._doubt *= 1 - 0.5 * unexplained / total
        self._doubt += _DRIFT * (np.abs(self._room) ** 2 - self._doubt) + _LEAST_DOUBT
        rest = heard - echo.astype(np.float32)
        self._level = max(float(np.square(echo).mean()), _RELEASE * self._level)
        self._quiet = 0 if np.square(rest).mean() >= _ONLY_ECHO * self._level else self._quiet + 1
        # The recogniser would make words even of the faint trace that is left.
        return rest * (self._quiet < _HOLD_BLOCKS)

    def _learn(self, change: NDArray[np.complex128]) -> None:
        """The part of a change that only moves the echo in time goes on by itself."""
        moved = 1j * _ANGLES * self._room
        shift = (moved.conj() * change).real.sum() / ((np.abs(moved) ** 2).sum() + 1e-3)
        self._slip = float(np.clip(self._slip + _SLIP_RATE * shift, -_MAX_SLIP, _MAX_SLIP))
        self._room += change
