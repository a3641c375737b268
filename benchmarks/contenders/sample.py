"""One input for the job `paths`, as the files that every interface reads."""

import csv
import wave
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from contenders import SAMPLE_RATE

OPENAI_RATE = 24_000
LIVE_PIECE_SECONDS = 0.1
BIG_PIECE_SECONDS = 4.0  # the most that a server takes in a turn


class Sample:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.text = self.folder / "text.txt"
        self.glossary = self.folder / "glossary.csv"
        self.phrases = self.folder / "phrases.txt"
        self.subtitles = self.folder / "film.srt"

    def recording(self, rate: int = SAMPLE_RATE) -> Path:
        return self.folder / f"talk-{rate}.wav"

    def lines(self) -> list[str]:
        return _lines(self.text)

    def words(self) -> list[str]:
        """As they are typed, each with the space or line break that completes it."""
        return [
            word for line in self.lines() for word in f"{line}\n".replace(" ", " \0").split("\0")
        ]

    def terms(self) -> dict[str, str]:
        return dict(csv.reader(_lines(self.glossary)[1:]))

    def required(self) -> list[list[str]]:
        return [line.split("\t") for line in _lines(self.phrases)]

    def sound(self, seconds: float, rate: int = SAMPLE_RATE) -> Iterator[bytes]:
        """Pieces of 16-bit samples."""
        with wave.open(str(self.recording(rate))) as file:
            yield from iter(lambda: file.readframes(round(seconds * rate)), b"")

    def samples(self, seconds: float) -> Iterator[np.ndarray]:
        return (np.frombuffer(piece, "<i2") / np.float32(32768) for piece in self.sound(seconds))


def _lines(file: Path) -> list[str]:
    return file.read_text(encoding="utf-8").splitlines()
