"""Recordings with an inverted channel, and truncated ones."""

import av
import numpy as np
import pytest

from earspan import InputError
from earspan.speech.media import Media

RATE_HZ = 16_000
CODECS = {"wav": "pcm_s16le", "mp3": "mp3", "mkv": "flac", "flac": "flac", "m4a": "aac"}


def write_stereo(path, left, right):
    options = {"movflags": "faststart"} if path.suffix == ".m4a" else {}
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream(CODECS[path.suffix[1:]], rate=RATE_HZ, layout="stereo")
        for start in range(0, len(left), 1600):
            samples = np.stack([left[start : start + 1600], right[start : start + 1600]])
            frame = av.AudioFrame.from_ndarray(samples, format="fltp", layout="stereo")
            frame.sample_rate, frame.pts = RATE_HZ, start
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def read_samples(path):
    return np.concatenate(list(Media(str(path))))


@pytest.mark.parametrize("suffix", ["wav", "m4a"])
def test_an_inverted_channel_does_not_cancel_the_speech(tmp_path, talk, suffix):
    speech = talk[: 4 * RATE_HZ]
    expected = read_samples(write_stereo(tmp_path / f"normal.{suffix}", speech, speech))
    actual = read_samples(write_stereo(tmp_path / f"inverted.{suffix}", speech, -speech))
    assert np.linalg.norm(actual - expected) < 0.1 * np.linalg.norm(expected)


def test_a_speaker_on_each_channel_is_kept(tmp_path, talk):
    left, right = talk[: 3 * RATE_HZ], talk[3 * RATE_HZ : 6 * RATE_HZ]
    samples = read_samples(write_stereo(tmp_path / "two.wav", left, right))
    assert np.corrcoef(samples, left + right)[0, 1] > 0.999


@pytest.mark.parametrize("suffix", CODECS)
def test_a_truncated_recording_is_an_error_after_its_audio(tmp_path, talk, suffix):
    speech = talk[: 6 * RATE_HZ]
    path = write_stereo(tmp_path / f"talk.{suffix}", speech, speech)
    assert len(read_samples(path)) == pytest.approx(len(speech), abs=RATE_HZ / 4)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    sample_count = 0
    with pytest.raises(InputError, match=r"truncated|damaged"):
        for samples in Media(str(path)):
            sample_count += len(samples)
    assert sample_count > 2 * RATE_HZ
