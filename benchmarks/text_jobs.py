"""The jobs on text, all English to German with greedy search."""

from argparse import Namespace
from collections.abc import Iterator
from statistics import fmean

import limits
import lineup
import work
from corpora import Bitext, load_bitext
from launch import Launcher
from report import Row, Table, comparison
from scoring import bleu, joined, laal

# In no test set, so that the warm-up cannot fill a cache with an answer.
WARM_UP = "The meeting starts at nine, and everyone is welcome to join us."
# Enough lines to reach the code for batches, which may be compiled or loaded on first use.
BATCH_WARM_UP = [WARM_UP.replace("nine", f"{hour} o'clock") for hour in range(1, 25)]
# The default samples, one line in so many, keep the slowest peer to a few minutes.
TIMING_EVERY = 15
LIVE_EVERY = 60


def sentences(launcher: Launcher, arguments: Namespace) -> Iterator[Table]:
    text = _load(arguments, TIMING_EVERY)
    measurements = launcher.measure(lineup.SENTENCES, text.sources, WARM_UP)
    shares = limits.bandwidth_shares(measurements, text.sources)
    scores: list[Row] = [
        {"BLEU": bleu(m.outputs, text.references)} | share
        for m, share in zip(measurements, shares, strict=True)
    ]
    about = f"{text}. {limits.BANDWIDTH}. {work.COUNTED}"
    yield comparison("One sentence at a time", about, measurements, _a_sentence(text), scores)


def quality(launcher: Launcher, arguments: Namespace) -> Iterator[Table]:
    text = _load(arguments, 1)
    measurements = launcher.measure(lineup.QUALITY, [text.sources], BATCH_WARM_UP)
    scores: list[Row] = [{"BLEU": bleu(m.outputs[0], text.references)} for m in measurements]
    yield comparison("int8 against float32", str(text), measurements, _a_sentence(text), scores)


def live_text(launcher: Launcher, arguments: Namespace) -> Iterator[Table]:
    text = _load(arguments, LIVE_EVERY)
    measurements = launcher.measure(lineup.LIVE_TEXT, text.sources, WARM_UP)
    scores: list[Row] = [
        {
            "BLEU": bleu(list(map(joined, m.outputs)), text.references),
            "LAAL": fmean(map(laal, m.outputs, text.sources, text.references, strict=True)),
        }
        for m in measurements
    ]
    cost = ("CPU ms a source word", text.words / 1000)
    yield comparison(
        "Live text, by local agreement unless stated", str(text), measurements, cost, scores
    )


def _load(arguments: Namespace, default_every: int) -> Bitext:
    return load_bitext(arguments.data, arguments.text_set, arguments.every or default_every)


def _a_sentence(text: Bitext) -> tuple[str, float]:
    return "CPU ms a sentence", len(text.sources) / 1000
