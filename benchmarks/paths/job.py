"""Which interfaces offer each feature, its usual size, and the table."""

import re
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from contenders.sample import BIG_PIECE_SECONDS
from launch import Launcher
from paths import clients
from paths.interfaces import Interface, Timing, cli, python, server
from paths.samples import TIMES, Samples, talks, texts
from report import PEAK, Row, Table

ABOUT = (
    "Wall time after a warm-up, with one thread for each model. Growth is the time at "
    f"{TIMES}x over {TIMES} times the usual. The CLI's times include its start-up, shown as its "
    "time on the warm-up's input. A server's peak includes all its models"
)


@dataclass(frozen=True)
class Feature:
    title: str
    size: int  # the usual one
    interfaces: dict[str, Interface]  # Python comes first
    heard: bool = False  # so its size is in seconds, not sentences
    needs: str | None = None  # a module of an extra


FEATURES = {
    "text": Feature(
        "A text",
        20,
        {
            "Python": python("text"),
            "CLI": cli(lambda it: ["translate", it.text]),
            "HTTP": server(clients.http),
            "HTTP, as DeepL": server(clients.deepl),
        },
    ),
    "glossary": Feature(
        "A text with a glossary",
        20,
        {
            "Python": python("text", glossary=True),
            "CLI": cli(lambda it: ["translate", it.text, "--glossary", it.glossary]),
            "HTTP": server(partial(clients.http, glossary=True)),
            "HTTP, as DeepL": server(partial(clients.deepl, glossary=True)),
        },
    ),
    "phrases": Feature(
        "Required phrases",
        10,
        {
            "Python": python("text", require=True),
            "CLI": cli(lambda it: ["translate", it.text, "--require-file", it.phrases]),
            "HTTP, a request a line": server(clients.http_required),
        },
    ),
    "beam": Feature(
        "Beam 4",
        10,
        {
            "Python": python("text", beam=4),
            "CLI": cli(lambda it: ["translate", it.text, "--beam", "4"]),
            "HTTP": server(partial(clients.http, beam=4)),
            "HTTP, as DeepL": server(partial(clients.deepl, model_type="quality_optimized")),
        },
    ),
    "subtitles": Feature(
        "A subtitle file",
        20,
        {
            "Python, its sentences alone": python("text"),
            "CLI": cli(lambda it: ["translate", it.subtitles]),
        },
    ),
    # Input that comes faster than a stream works is taken in bigger steps, which cost less. So the
    # live features have two forms, each with the interfaces that can be driven that way unpaced.
    "typed": Feature(
        "Live text, word by word",
        2,
        {"Python": python("live_text", by_word=True), "WebSocket": server(clients.typing)},
    ),
    "pasted": Feature(
        "Live text, all at once",
        4,
        {
            "Python": python("live_text"),
            "CLI": cli(lambda _: ["live", "-"]),
            "WebSocket": server(clients.pasting),
        },
    ),
    "speech": Feature(
        "Live speech",
        10,
        {"Python": python("speech"), "CLI": cli(lambda it: ["live", it.recording(), "--fast"])},
        heard=True,
    ),
    "speech-pieces": Feature(
        f"Live speech, in pieces of {BIG_PIECE_SECONDS:g} s",
        10,
        {
            "Python": python("speech", piece=BIG_PIECE_SECONDS),
            "WebSocket": server(clients.speaking),
            "WebSocket, as OpenAI": server(clients.openai),
        },
        heard=True,
    ),
    "recording": Feature(
        "A recording to subtitles",
        15,
        {
            "Python, to timed events": python("speech", piece=BIG_PIECE_SECONDS, offline=True),
            "CLI": cli(lambda it: ["translate", it.recording()]),
        },
        heard=True,
    ),
    # In English, the language whose voices we have run. A room's speech comes at its real speed, so
    # it cannot be timed this way.
    "voice": Feature(
        "Speech out, English to English",
        5,
        {
            "Python": python("speech_out"),
            "CLI": cli(
                lambda it: ["live", it.recording(), "--fast", "-o", it.folder / "spoken.wav"], "en"
            ),
        },
        heard=True,
        needs="piper_tts",
    ),
    "voice-pieces": Feature(
        f"Speech out, in pieces of {BIG_PIECE_SECONDS:g} s",
        5,
        {
            "Python": python("speech_out", piece=BIG_PIECE_SECONDS),
            "WebSocket, as OpenAI": server(
                partial(clients.openai, spoken=True), "--speak", target="en"
            ),
        },
        heard=True,
        needs="piper_tts",
    ),
}


def paths(launcher: Launcher, arguments: Namespace) -> Iterator[Table]:
    if not launcher.includes("earspan"):
        return
    rows: list[Row] = []
    try:
        for name in arguments.features:
            rows += _feature_rows(launcher, FEATURES[name], arguments)
    finally:  # so that a path that fails loses none before it
        yield Table("Every path", ABOUT, rows)


def _feature_rows(launcher: Launcher, feature: Feature, arguments: Namespace) -> Iterator[Row]:
    if feature.needs and not find_spec(feature.needs):
        print(f"Skipping {feature.title}: {feature.needs} is not installed", file=sys.stderr)
        return
    size = max(round(feature.size * arguments.scale), 1)
    with tempfile.TemporaryDirectory() as folder:
        samples = (talks if feature.heard else texts)(Path(folder), arguments, size)
        yield from _rows(launcher, feature, size, samples)


def _rows(launcher: Launcher, feature: Feature, size: int, samples: Samples) -> Iterator[Row]:
    first: Timing | None = None
    for name, measure in feature.interfaces.items():
        print(f"{feature.title}: {name}", file=sys.stderr)
        timing = measure(launcher, samples)
        first, usual, large = first or timing, timing.usual, timing.large
        yield {
            "Path": f"{feature.title}: {name}",
            "Usual size": f"{size} {'s' if feature.heard else 'lines'}",
            "Usual s": usual.seconds,
            f"{TIMES}x s": large.seconds,
            "Growth": large.seconds / (TIMES * usual.seconds),
            "÷ Python's, usual": usual.seconds / first.usual.seconds,
            f"÷ Python's, {TIMES}x": large.seconds / first.large.seconds,
            "Start-up s": timing.start_up,
            f"{PEAK}, usual": usual.peak_megabytes,
            f"{PEAK}, {TIMES}x": large.peak_megabytes,
            # It shows that the interfaces did the same work.
            f"Words out, {TIMES}x": str(len(re.findall(r"[^\W\d_]+", large.output))),
        }
