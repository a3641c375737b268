"""A folder of line-aligned text: `train.de`, `train.en`, `dev.de` and so on, plain or gzipped."""

import hashlib
import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import regex

from earspan.errors import InputError
from earspan.evaluation.lines import pair_lines, read_lines
from earspan.languages import UNSPACED, Language, match_language
from earspan.training.phrases import split_words

MAX_FILE_BYTES = 2_000_000_000
DEV_PAIRS = 1000
_MIN_PAIRS = 20
_SPLITS = {"val": "dev", "valid": "dev", "validation": "dev", "training": "train"}
_WINDOW = 200  # lines whose lengths are compared at a time
_SHIFTS = (-3, -2, -1, 1, 2, 3)
_JAPANESE = rf"[{UNSPACED}\u3001-\u303f\uff01-\uff65]"
_WORD_GAP = regex.compile(rf"(?<={_JAPANESE}) | (?={_JAPANESE})")
Pair = tuple[str, str]
log = logging.getLogger("earspan.training")


@dataclass(frozen=True)
class Corpus:
    """Where there is source text alone, each target is empty."""

    train: list[Pair]
    dev: list[Pair]
    dev_origin: str
    segmented: dict[str, str] = field(
        default_factory=dict
    )  # Japanese targets, as the files had them

    def words(self, target: str) -> list[str]:
        return split_words(self.segmented.get(target, target))

    @property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for pair in self.train + self.dev:
            digest.update("\n".join([*pair, ""]).encode())
        return digest.hexdigest()


def find_file(folder: Path, split: str, language: Language) -> Path | None:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; give the one that holds train.{language.code}")
    found = []
    for file in sorted(folder.iterdir()):
        name, *rest = file.name.lower().removesuffix(".gz").removesuffix(".txt").split(".")
        if (
            _SPLITS.get(name, name) == split
            and len(rest) == 1
            and match_language(rest[0]) == language
        ):
            found.append(file)
    if len(found) > 1:
        raise InputError(f"{folder} has both {found[0].name} and {found[1].name}; keep one")
    return found[0] if found else None


def read_split(folder: Path, split: str, source: Language, target: Language | None) -> list[Pair]:
    return [
        _as_written(pair, source, target) for pair in _read_pairs(folder, split, source, target)
    ]


def _as_written(pair: Pair, *languages: Language | None) -> Pair:
    """Japanese corpora often come cut into words, which is not how people write it."""
    source, target = (
        _WORD_GAP.sub("", line) if language and language.code == "ja" else line
        for line, language in zip(pair, languages, strict=True)
    )
    return source, target


def _read_pairs(folder: Path, split: str, source: Language, target: Language | None) -> list[Pair]:
    files = []
    for language in filter(None, (source, target)):
        if not (file := find_file(folder, split, language)):
            name = f"{split}.{language.code}"
            fix = "check --from and --to" if split == "train" else "add it, or remove the other"
            raise InputError(f"{folder} has no {name} or {name}.gz; {fix}")
        files.append(file)
    sides = [
        [" ".join(line.split()) for line in read_lines(file, MAX_FILE_BYTES)] for file in files
    ]
    for file, lines in zip(files, sides, strict=True):
        if not any(lines):
            raise InputError(f"{file} is empty; give a sentence a line")
    if not target:
        return [(line, "") for line in sides[0] if line]
    pairs = pair_lines(files[0], sides[0], files[1], sides[1])
    if (line := _first_misaligned(pairs)) is not None:
        raise InputError(
            f"{files[0]} and {files[1]} are misaligned from about line {line + 1:,}, to judge by "
            "their lines' lengths; line n of one must translate line n of the other"
        )
    if lonely := [number for number, pair in enumerate(pairs, 1) if any(pair) and not all(pair)]:
        log.warning(
            f"left out {len(lonely):,} of the {split} pairs, which are empty on one side; "
            f"the first is line {lonely[0]:,}"
        )
    return [pair for pair in pairs if all(pair)]


def load_corpus(folder: Path, source: Language, target: Language | None) -> Corpus:
    """With no dev files, a twentieth of the training text is held out."""
    segmented = {}

    def read(split: str) -> Iterator[Pair]:
        for stored in _read_pairs(folder, split, source, target):
            yield (pair := _as_written(stored, source, target))
            if pair[1] != stored[1]:
                segmented[pair[1]] = stored[1]

    train = list(read("train"))
    if len(train) < _MIN_PAIRS:
        raise InputError(f"{folder} has {len(train)} lines to train on; give {_MIN_PAIRS} or more")
    if not find_file(folder, "dev", source):
        return replace(held_out(train), segmented=segmented)
    dev = list(read("dev"))
    dev = random.Random(0).sample(dev, min(len(dev), DEV_PAIRS))
    return Corpus(train, dev, "dev lines", segmented)


def held_out(train: list[Pair]) -> Corpus:
    random.Random(0).shuffle(train)
    held = min(max(len(train) // 20, 1), DEV_PAIRS)
    return Corpus(train[held:], train[:held], "that are held out, for want of dev files")


def _first_misaligned(pairs: Sequence[Pair]) -> int | None:
    """A translation's length follows its source's, and not that of the lines beside it."""
    lengths = np.log([(len(source), len(target)) for source, target in pairs if source and target])
    if len(lengths) < _WINDOW:
        return None
    for start in range(0, len(lengths) - _WINDOW + 1, _WINDOW // 2):
        source, target = lengths[start : start + _WINDOW].T
        shifted = max(_correlation(source, np.roll(target, shift)) for shift in _SHIFTS)
        if shifted > max(_correlation(source, target) + 0.3, 0.5):
            return start
    varied = lengths.std(axis=0).min() > 0.2
    return 0 if varied and _correlation(*lengths.T) < 0.2 else None


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    product = np.mean((first - first.mean()) * (second - second.mean()))
    return float(product / (first.std() * second.std() + 1e-9))
