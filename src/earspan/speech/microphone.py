"""Audio from the default microphone."""

import queue
from collections.abc import Iterator
from typing import Any

import av

from earspan.errors import InputError, first_line
from earspan.models.protocol import Floats
from earspan.speech.media import mono_frame, resampled

_STALL_SECONDS = 5.0


def sound_library(device: str) -> Any:
    try:
        import sounddevice  # on Linux, this fails without PortAudio
    except OSError as error:
        raise InputError(
            f"{device} needs PortAudio; install it (Debian: apt install libportaudio2)"
        ) from error
    return sounddevice


class Microphone:
    """Finds the device at once, and records only while it is iterated."""

    def __init__(self) -> None:
        sounddevice = sound_library("the microphone")
        self._blocks: queue.SimpleQueue[Floats] = queue.SimpleQueue()
        try:
            # At the device's own rate, since many refuse 16 kHz.
            self._stream = sounddevice.InputStream(
                channels=1,
                dtype="float32",
                callback=lambda block, *_: self._blocks.put(block.T.copy()),
            )
        except sounddevice.PortAudioError as error:
            raise InputError(
                f"no microphone can be opened ({first_line(error)}); "
                "connect one and make it the system's default input"
            ) from error

    def __iter__(self) -> Iterator[Floats]:
        """Mono samples at 16 kHz."""
        return resampled(self._frames())

    def _frames(self) -> Iterator[av.AudioFrame]:
        with self._stream:
            while True:
                try:
                    block = self._blocks.get(timeout=_STALL_SECONDS)
                except queue.Empty:
                    raise InputError("the microphone stopped sending sound; reconnect it") from None
                yield mono_frame(block, int(self._stream.samplerate))
