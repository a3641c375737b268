"""Where a voice's sounds go: the loudspeaker, or a file."""

import threading
import time
import wave
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

import numpy as np

from earspan.errors import InputError, first_line
from earspan.models.protocol import Floats
from earspan.speech.media import Resampler, mono_frame, pcm16, resampled
from earspan.speech.microphone import sound_library
from earspan.speech.voices.cancelling import EchoCanceller, probe
from earspan.speech.voices.stream import Sound

_SPARE_SECONDS = 2.0


def at_rate(sounds: Iterable[Sound], rate_hz: int) -> Floats:
    frames = (mono_frame(one.samples, one.rate_hz) for one in sounds if one.seconds)
    return np.concatenate([np.zeros(0, np.float32), *resampled(frames, rate_hz)])


class Outlet(Protocol):
    """`now` is the speaker's time in seconds, if there is one."""

    def queued_seconds(self, now: float | None) -> float: ...

    def play(self, sound: Sound, now: float | None) -> None: ...

    def close(self, *, wait: bool) -> None: ...


class WavFile:
    """Each sound lies where a listener would have heard it. The file is valid after each."""

    def __init__(self, path: Path, rate_hz: int) -> None:
        self._raw, self._rate_hz = path.open("wb", buffering=0), rate_hz
        self._file = wave.Wave_write(self._raw)
        self._file.setparams((1, 2, rate_hz, 0, "NONE", ""))
        self._file.writeframes(b"")

    def queued_seconds(self, now: float | None) -> float:
        return 0.0 if now is None else max(self._file.tell() / self._rate_hz - now, 0.0)

    def play(self, sound: Sound, now: float | None) -> None:
        gap = max(round((now or 0) * self._rate_hz) - self._file.tell(), 0)
        self._file.writeframes(bytes(2 * gap) + pcm16(sound.samples))

    def close(self, *, wait: bool) -> None:
        self._file.close()
        self._raw.close()


class Loudspeaker:
    """The system's default output. It tells the `canceller` of all that it plays."""

    def __init__(self, canceller: EchoCanceller | None) -> None:
        sounddevice = sound_library("the loudspeaker")
        self._canceller, self._resampler = canceller, Resampler()
        self._lock, self._waiting = threading.Lock(), np.zeros(0, np.float32)
        try:
            self._stream = sounddevice.OutputStream(
                channels=1, dtype="float32", callback=lambda block, *_: self._fill(block[:, 0])
            )
        except sounddevice.PortAudioError as error:
            raise InputError(
                f"no loudspeaker can be opened ({first_line(error)}); connect one, or speak into "
                "a file with -o speech.wav"
            ) from error
        self._rate_hz = int(self._stream.samplerate)

    def start(self) -> None:
        if self._canceller:
            self._waiting = probe(self._rate_hz)
        self._stream.start()

    def _fill(self, block: Floats) -> None:
        with self._lock:
            samples, self._waiting = np.split(self._waiting, [len(block)])
        block[:] = played = np.pad(samples, (0, len(block) - len(samples)))
        if self._canceller:
            for piece in self._resampler.feed(mono_frame(played, self._rate_hz)):
                self._canceller.played(piece)

    def queued_seconds(self, now: float | None) -> float:
        return len(self._waiting) / self._rate_hz

    def play(self, sound: Sound, now: float | None) -> None:
        samples = at_rate([sound], self._rate_hz)
        with self._lock:
            self._waiting = np.concatenate([self._waiting, samples])

    def close(self, *, wait: bool) -> None:
        deadline = time.monotonic() + self.queued_seconds(None) + _SPARE_SECONDS
        while wait and len(self._waiting) and time.monotonic() < deadline:
            time.sleep(0.05)
        (self._stream.stop if wait else self._stream.abort)()
        self._stream.close()
