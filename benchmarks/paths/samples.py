"""Writes a feature's three inputs, which share no sentence and no sound."""

import csv
import json
import textwrap
import time
import wave
from argparse import Namespace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from contenders import SAMPLE_RATE
from contenders.sample import OPENAI_RATE, Sample
from corpora import load_tape, pcm16

TIMES = 10
SENTENCES = "wikt.727.en-de"  # news with terms, so that all features on text get like sentences
WARM_UP_SENTENCES, WARM_UP_SECONDS = 2, 4
CUE_CHARACTERS, CUE_SECONDS = 70, 4


class Samples(NamedTuple):
    warm_up: Sample
    usual: Sample
    large: Sample


def _empty(folder: Path) -> Samples:
    for name in Samples._fields:
        (folder / name).mkdir()
    return Samples(*(Sample(folder / name) for name in Samples._fields))


def texts(folder: Path, arguments: Namespace, sentences: int) -> Samples:
    with (arguments.data / "terms" / f"{SENTENCES}.jsonl").open(encoding="utf-8") as file:
        entries = list({one["source"]: one for one in map(json.loads, file)}.values())
    count = (TIMES + 1) * sentences
    if count + WARM_UP_SENTENCES > len(entries):
        raise SystemExit(f"{SENTENCES} has only {len(entries)} sentences; give a smaller --scale")
    # The middle one of every eleven by length, so that the large text has ten times the words too.
    chosen, spare = entries[:count], entries[count:]
    usual = sorted(chosen, key=lambda one: len(one["source"]))[TIMES // 2 :: TIMES + 1]
    parts = [
        spare[-WARM_UP_SENTENCES:],
        [one for one in chosen if one in usual],
        [one for one in chosen if one not in usual],
    ]
    for sample, part in zip(samples := _empty(folder), parts, strict=True):
        _write_text(sample, part)
    return samples


def _write_text(sample: Sample, entries: list[Any]) -> None:
    lines = [" ".join(one["source"].split()) for one in entries]
    _write(sample.text, lines)
    _write(sample.phrases, ["\t".join(term["target"] for term in one["terms"]) for one in entries])
    terms = {term["source"].lower(): term["target"] for one in entries for term in one["terms"]}
    with sample.glossary.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("en", "de"), *terms.items()])
    cues = [cue for line in lines for cue in textwrap.wrap(line, CUE_CHARACTERS)]
    _write(
        sample.subtitles,
        [f"{at + 1}\n{_clock(at)} --> {_clock(at + 1)}\n{cue}\n" for at, cue in enumerate(cues)],
    )


def _clock(cues: int) -> str:
    return time.strftime("%H:%M:%S,000", time.gmtime(cues * CUE_SECONDS))


def _write(file: Path, lines: list[str]) -> None:
    file.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def talks(folder: Path, arguments: Namespace, seconds: int) -> Samples:
    edges = list(accumulate([0, WARM_UP_SECONDS, seconds, TIMES * seconds]))
    samples = _empty(folder)
    for rate in (SAMPLE_RATE, OPENAI_RATE):
        tape = load_tape(arguments.data, arguments.speech_sets, edges[-1], rate)
        for sample, (start, end) in zip(samples, pairwise(edges), strict=True):
            with wave.open(str(sample.recording(rate)), "wb") as file:
                file.setparams((1, 2, rate, 0, "NONE", ""))
                file.writeframes(pcm16(tape[start * rate : end * rate]))
    return samples
