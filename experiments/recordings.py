"""The recordings of the speech tables, and what is measured on them."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import jiwer
import numpy as np
from sounds import RATE

from earspan import Commit, Event
from earspan.speech.media import Media, mono_frame, resampled


@dataclass(frozen=True)
class Clip:
    samples: np.ndarray
    entry: dict

    @property
    def seconds(self) -> float:
        return len(self.samples) / RATE


def clips(data: Path, name: str, language: str | None = None) -> list[Clip]:
    folder = data / "speech" / name
    entries = map(json.loads, (folder / "manifest.jsonl").read_text("utf-8").splitlines())
    return [
        Clip(np.concatenate(list(Media(str(folder / entry["audio"])))), entry)
        for entry in entries
        if language in (None, entry["language"])
    ]


def joined(some: Iterable[Clip]) -> tuple[np.ndarray, list[float]]:
    """With the time at which each starts, and the last ends."""
    some = list(some)
    edges = np.cumsum([0, *(one.seconds for one in some)]).tolist()
    return np.concatenate([one.samples for one in some]), edges


def steps(stream, samples: np.ndarray, seconds: float = 0.1) -> Iterator[tuple[list[Event], float]]:
    """Each call's events, and how much had been fed."""
    size = int(seconds * RATE)
    for start in range(0, len(samples), size):
        yield stream.feed(samples[start : start + size]), (start + size) / RATE
    yield stream.finish(), len(samples) / RATE


def commits(stream, samples: np.ndarray) -> list[Commit]:
    return [
        one for events, _ in steps(stream, samples) for one in events if isinstance(one, Commit)
    ]


def written(stream, samples: np.ndarray, language: str = "en") -> str:
    return "".join(one.text for one in commits(stream, samples) if one.language == language)


def plain(text: str) -> str:
    return " ".join(re.findall(r"[\w']+", text.lower()))


def error_rate(heard: Iterable[str], spoken: Iterable[str]) -> float:
    return 100 * jiwer.wer(list(map(plain, spoken)), list(map(plain, heard)))


def at_16_khz(samples: np.ndarray, rate_hz: int) -> np.ndarray:
    return np.concatenate(list(resampled([mono_frame(samples, rate_hz)])))


def faster(samples: np.ndarray, factor: float) -> np.ndarray:
    """At the same pitch."""
    graph = av.filter.Graph()
    source = graph.add_abuffer(sample_rate=RATE, format="flt", layout="mono")
    graph.link_nodes(source, graph.add("atempo", str(factor)), graph.add("abuffersink")).configure()
    graph.push(mono_frame(samples, RATE))
    graph.push(None)
    pieces = []
    try:
        while True:
            pieces.append(graph.pull().to_ndarray()[0])
    except av.EOFError:
        return np.concatenate(pieces)
