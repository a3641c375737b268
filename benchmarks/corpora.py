"""Load the test sets from a data folder with `text/` and `speech/` in it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import numpy as np

from contenders import SAMPLE_RATE


@dataclass(frozen=True)
class Bitext:
    description: str
    sources: list[str]
    references: list[str]

    @property
    def words(self) -> int:
        return sum(len(line.split()) for line in self.sources)

    def __str__(self) -> str:
        return f"{self.description}: {len(self.sources):,} sentences, {self.words:,} words"


@dataclass(frozen=True)
class Recording:
    audio: Path
    seconds: float
    transcript: str
    reference: str  # German; empty where the set has none
    word_ends: list[tuple[str, float]]


def load_bitext(data: Path, name: str, every: int) -> Bitext:
    def lines(language: str) -> list[str]:
        text = (data / "text" / f"{name}.en-de.{language}").read_text(encoding="utf-8")
        # Not splitlines(), which also breaks at Unicode separators inside a sentence.
        return text.removesuffix("\n").split("\n")[::every]

    sample = "all lines" if every == 1 else f"one line in {every}"
    return Bitext(f"{name} en-de, {sample}", lines("en"), lines("de"))


def load_recordings(data: Path, name: str, limit: float | None) -> list[Recording]:
    """A set's English recordings, each cut at the last segment end within `limit` seconds."""
    folder = data / "speech" / name.removeprefix("speech/")
    with (folder / "manifest.jsonl").open(encoding="utf-8") as manifest:
        entries = [json.loads(line) for line in manifest]
    recordings = [_recording(folder, e, limit) for e in entries if e["language"] == "en"]
    return [recording for recording in recordings if recording]


def _recording(folder: Path, entry: dict[str, Any], limit: float | None) -> Recording | None:
    seconds = entry["duration"]
    segments = entry.get("segments") or [entry | {"end": seconds}]
    if limit is not None and seconds > limit:
        segments = [segment for segment in segments if segment["end"] <= limit]
        if not segments:
            return None
        seconds = segments[-1]["end"]
    return Recording(
        audio=folder / entry["audio"],
        seconds=seconds,
        transcript=" ".join(s["transcript"] for s in segments),
        reference=" ".join(s.get("references", {}).get("de", "") for s in segments).strip(),
        word_ends=[(w["word"], w["end"]) for s in segments for w in s.get("words") or []],
    )


def _decoded(audio: Path, rate: int) -> np.ndarray:
    resampler = av.AudioResampler(format="flt", layout="mono", rate=rate)
    with av.open(str(audio)) as container:
        frames = [*container.decode(audio=0), None]  # None drains the resampler
    parts = [part.to_ndarray()[0] for frame in frames for part in resampler.resample(frame)]
    return np.concatenate(parts)


def write_samples(audio: Path, seconds: float, target: Path) -> str:
    """Decode to raw float32 once, so that all contenders hear the same and none pays for it."""
    _decoded(audio, SAMPLE_RATE)[: round(seconds * SAMPLE_RATE)].tofile(target)
    return str(target)


def load_tape(
    data: Path, names: list[str], seconds: float | None = None, rate: int = SAMPLE_RATE
) -> np.ndarray:
    """The sets' recordings end to end: all of them, or their first `seconds`."""
    tape = np.zeros(0, np.float32)
    for recording in (one for name in names for one in load_recordings(data, name, None)):
        tape = np.concatenate([tape, _decoded(recording.audio, rate)])
        if seconds and len(tape) >= seconds * rate:
            return tape[: round(seconds * rate)]
    if seconds or not len(tape):
        raise SystemExit(f"{', '.join(names)}: too little English speech; add to --speech-sets")
    return tape


def pcm16(samples: np.ndarray) -> bytes:
    return (samples.clip(-1, 1) * 32767).astype("<i2").tobytes()
