"""A scored sentence, and SimulEval's `instances.log`, which holds one a line."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from earspan.errors import InputError
from earspan.evaluation.lines import finite, read_objects, string

_MS = 1000


class Wanted(NamedTuple):
    """One occurrence of a term."""

    forms: tuple[str, ...]  # any of which will do
    plural: bool = False


@dataclass(frozen=True)
class Instance:
    """Times count from the sentence's start, in source words or seconds, one for each word."""

    source: str
    reference: str
    prediction: str
    source_length: float
    delays: Sequence[float]
    elapsed: Sequence[float] = ()  # for speech, with compute time and backlog
    shown: Sequence[float] = ()  # when the word took its final form on screen, drafts included
    spans: Sequence[float] = ()  # how long after the source that it attends to
    erased: int = 0  # words taken off the screen
    repaired: Sequence[tuple[int, str]] = ()  # the text that was withdrawn before a word
    heard: str | None = None  # the recogniser's transcript
    terms: Sequence[Wanted] = ()


def write_log(instances: Sequence[Instance], path: Path, *, speech: bool) -> None:
    """Also writes the `config.yaml` that `simuleval --score-only` looks for."""
    scale = _MS if speech else 1

    def times(values: Sequence[float]) -> list[float]:
        return [round(value * scale, 3) for value in values]

    with path.open("w", encoding="utf-8") as file:
        for index, one in enumerate(instances):
            fields = {
                "index": index,
                "prediction": one.prediction,
                "delays": times(one.delays),
                "elapsed": times(one.elapsed) or [0] * len(one.delays),
                "prediction_length": len(one.delays),
                "reference": one.reference,
                "source": [one.source] if speech else one.source,
                "source_length": times([one.source_length])[0],
            }
            print(json.dumps(fields), file=file)
    kinds = f"source_type: {'speech' if speech else 'text'}\ntarget_type: text\n"
    path.with_name("config.yaml").write_text(kinds, encoding="utf-8")


def read_log(path: str | Path) -> tuple[list[Instance], bool]:
    """The instances in the order of their indexes, and whether their source is speech."""

    def parse(fields: dict[str, Any]) -> tuple[int, bool, Instance]:
        # SimulEval describes a recording in a list of lines.
        speech = isinstance(fields.get("source"), list) or any(fields.get("elapsed", ()))
        scale = _MS if speech else 1
        delays, elapsed = (
            [finite(value) / scale for value in values]
            for values in (fields["delays"], fields.get("elapsed", ()))
        )
        length = finite(fields["source_length"]) / scale
        if delays and length <= 0:
            raise InputError("its source_length is not above 0; give the source's words or ms")
        instance = Instance(
            str(fields.get("source", "")),
            string(fields["reference"]),
            string(fields["prediction"]),
            length,
            delays,
            elapsed if any(elapsed) else (),
        )
        return int(fields["index"]), speech, instance

    entries = sorted(read_objects(Path(path), parse), key=lambda entry: entry[0])
    return [instance for _, _, instance in entries], any(speech for _, speech, _ in entries)
