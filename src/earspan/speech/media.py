"""Audio from any file or stream that PyAV opens."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from math import ceil
from pathlib import Path
from typing import cast

import av
import numpy as np

from earspan.errors import InputError, first_line
from earspan.languages import Language, match_language
from earspan.models.audio import SAMPLE_RATE_HZ
from earspan.models.protocol import Floats
from earspan.speech.polarity import correct_polarity

_TIMEOUT_SECONDS = 30.0
_TOLERANCE_SECONDS, _VIDEO_TOLERANCE_SECONDS = 0.5, 2.0  # a video frame may have no duration
_UNKNOWN_RIFF_BYTES = 0x7FFF_0000  # programs that write to a pipe declare this size or more
_LEAST_GAP_SECONDS, _MOST_GAP_SECONDS = 0.1, 1800  # a longer one is a clock that was set anew


class Media:
    """Opens at once, so that a bad source is refused before any model loads."""

    def __init__(self, source: str, languages: Sequence[Language] = ()) -> None:
        """Of several audio tracks, it takes the first in one of the `languages`."""
        self.source = source
        self._damaged = 0
        self._demuxed_seconds = 0.0  # the latest end time of a packet, in any track
        # FFmpeg would take the start of a file name such as "10:30.wav" for a protocol.
        address = source if "://" in source else f"file:{source}"
        try:
            self._container = av.open(address, timeout=_TIMEOUT_SECONDS)
        except (av.FFmpegError, OSError) as error:
            raise InputError(
                f"cannot open {source}: {first_line(error)}; give an audio or video file, or a URL"
            ) from error
        if not self._container.streams.audio:
            streams, kind = self._container.streams, self._container.format.name
            written = kind == "tty" or (streams.subtitles and not streams.video)
            self._container.close()
            if written:
                raise InputError(f"{source} holds text, not sound; use `earspan translate` for it")
            raise InputError(f"{source} has no audio track; give a recording with sound")
        tracks = self._container.streams.audio
        fitting = (one for one in tracks if match_language(one.language or "") in languages)
        self._track = next(fitting, tracks[0])
        self.seconds = (self._container.duration or 0) / av.time_base  # 0 if it is not known
        self._minimum_seconds = 0.0 if "://" in source else self._compute_minimum_seconds()

    def _compute_minimum_seconds(self) -> float:
        """Return the duration below which the file is truncated, or 0 if it declares none."""
        container = self._container
        tolerance = _VIDEO_TOLERANCE_SECONDS if container.streams.video else _TOLERANCE_SECONDS
        if container.duration_estimation_method == "stream":
            return self.seconds - tolerance
        if container.format.name == "wav" and container.size and Path(self.source).is_file():
            # FFmpeg ignores a RIFF size that exceeds the file's, and estimates from the bit rate.
            with Path(self.source).open("rb") as file:
                riff_bytes = int.from_bytes(file.read(8)[4:], "little")
            if riff_bytes < _UNKNOWN_RIFF_BYTES:
                return self.seconds * riff_bytes / container.size - tolerance
        return 0.0

    def __iter__(self) -> Iterator[Floats]:
        """Mono samples at 16 kHz."""
        seconds = 0.0
        try:
            with self._container:
                for samples in resampled(self._on_time(correct_polarity(self._decoded()))):
                    seconds += len(samples) / SAMPLE_RATE_HZ
                    yield samples
        except (av.FFmpegError, OSError) as error:
            raise InputError(
                f"cannot read {self.source} beyond {seconds:.1f} s: {first_line(error)}; "
                "check that it is complete"
            ) from error
        if not seconds:
            raise InputError(f"{self.source} holds no audio; check that it is complete")
        if self._damaged:
            raise InputError(
                f"{self.source} is damaged, so {self._damaged} of its packets were skipped; "
                "check it against the original"
            )
        if self._demuxed_seconds < self._minimum_seconds:
            raise InputError(
                f"{self.source} is truncated: it ends after {self._demuxed_seconds:.1f} s, "
                "before the end that it declares; check that it is complete"
            )

    def _on_time(self, frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
        """A file's sound may start after its picture, or drop out. Silence keeps the times true."""
        due = (self._container.start_time or 0) / av.time_base
        for frame in frames:
            gap = 0 if frame.time is None or "://" in self.source else frame.time - due
            if _LEAST_GAP_SECONDS < gap < _MOST_GAP_SECONDS:
                tenths = np.array_split(
                    np.zeros(int(gap * SAMPLE_RATE_HZ), np.float32), ceil(10 * gap)
                )
                yield from (mono_frame(tenth, SAMPLE_RATE_HZ) for tenth in tenths)
            due = (frame.time or 0) + frame.samples / frame.sample_rate
            yield frame

    def _decoded(self) -> Iterator[av.AudioFrame]:
        for packet in self._container.demux():
            timestamp = packet.dts if packet.pts is None else packet.pts
            if timestamp is not None and packet.time_base:
                end_seconds = float((timestamp + (packet.duration or 0)) * packet.time_base)
                self._demuxed_seconds = max(self._demuxed_seconds, end_seconds)
            if packet.stream_index != self._track.index:
                continue
            try:
                yield from cast("list[av.AudioFrame]", packet.decode())
            except av.FFmpegError:  # the rest is still worth hearing
                self._damaged += 1


class Resampler:
    """Turns frames into mono samples."""

    def __init__(self, rate_hz: int = SAMPLE_RATE_HZ) -> None:
        self._rate_hz = rate_hz
        self._kind: tuple[str, str, int] | None = None
        self._resampler = av.AudioResampler()

    def feed(self, frame: av.AudioFrame | None) -> Iterator[Floats]:
        """None drains it."""
        # Broadcasts change their rate or channels between programmes.
        if (
            frame
            and (kind := (frame.format.name, frame.layout.name, frame.sample_rate)) != self._kind
        ):
            yield from self.feed(None)
            self._kind, self._resampler = kind, av.AudioResampler("flt", "mono", self._rate_hz)
        for piece in self._resampler.resample(frame) if self._kind else ():
            yield np.asarray(piece.to_ndarray()[0], np.float32)


def resampled(frames: Iterable[av.AudioFrame], rate_hz: int = SAMPLE_RATE_HZ) -> Iterator[Floats]:
    resampler = Resampler(rate_hz)
    for frame in chain(frames, [None]):
        yield from resampler.feed(frame)


def from_pcm16(sound: bytes) -> Floats:
    return np.asarray(np.frombuffer(sound, "<i2") / 32768, np.float32)


def pcm16(samples: Floats) -> bytes:
    return np.asarray(samples.clip(-1, 1) * 32767, "<i2").tobytes()


def mono_frame(samples: Floats, rate_hz: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), format="flt", layout="mono")
    frame.sample_rate = rate_hz
    return frame
