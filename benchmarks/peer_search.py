"""Finds CTranslate2's best batch size and use of threads, on a sample of the dev set.

A random sample would have uneven batches, and so favour small ones. This one is a few runs of
neighbours from the whole set sorted by length, so its batches are as even as the whole file's.
"""

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from statistics import fmean

import lineup
from contenders.batch_size import BatchSize
from contenders.t5_tokens import T5Tokens
from launch import Contender, Launcher
from report import Row

RUN_LINES = 128
SIZES = [BatchSize(lines) for lines in (4, 8, 16, 32, 64, RUN_LINES)]
Batches = tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Setting:
    beam: int
    size: BatchSize
    inter_threads: int = 1
    intra_threads: int = 1

    @property
    def threads(self) -> int:
        return self.inter_threads * self.intra_threads

    def __str__(self) -> str:
        kind = "inter" if self.inter_threads > 1 else "intra"
        return f"batches of {self.size}" + f", {kind}_threads={self.threads}" * (self.threads > 1)

    def contender(self, *, cut: bool = False) -> Contender:
        """It takes lines, or batches that are already `cut`."""
        options = {name: value for name, value in vars(self).items() if name != "size"}
        if not cut:
            options |= {"size": self.size.count, "tokens": self.size.tokens}
        loader = f"with_ctranslate2:{'given_batches' if cut else 'batch'}"
        label = f"CTranslate2 int8, {self}"
        return lineup.ctranslate2(label, loader, options=options, threads=self.threads)


class Search:
    def __init__(
        self, launcher: Launcher, lines: list[str], tokens: T5Tokens, warm_up: list[str]
    ) -> None:
        self.trials: list[Row] = []
        self._launcher, self._warm_up = launcher, warm_up
        self._lengths = {line: len(tokens.encode(line)) for line in lines}
        self._sorted = sorted(lines, key=self._lengths.__getitem__, reverse=True)
        self._seconds: dict[tuple[Batches, int, int, int], float] = {}

    def best_size(self, beam: int) -> BatchSize:
        """On one thread: the best number of lines, or as many tokens as those have on average."""
        setting = self._climbed(Setting(beam, BatchSize(64 if beam == 1 else 16)))
        tokens = BatchSize(round(setting.size.count * fmean(self._lengths.values())), tokens=True)
        return min(setting, replace(setting, size=tokens), key=self._timed).size

    def best_setting(self, beam: int, size: BatchSize, threads: int) -> Setting:
        if threads == 1:
            return Setting(beam, size)
        setting = partial(Setting, beam, size)
        return min(setting(inter_threads=threads), setting(intra_threads=threads), key=self._timed)

    def _climbed(self, setting: Setting) -> Setting:
        while True:
            at = SIZES.index(setting.size)
            neighbours = (replace(setting, size=size) for size in SIZES[max(at - 1, 0) : at + 2])
            if (best := min(setting, *neighbours, key=self._timed)) == setting:
                return setting
            setting = best

    def _timed(self, setting: Setting) -> float:
        batches = self._sample(setting)
        key = (batches, setting.beam, setting.inter_threads, setting.intra_threads)
        if key not in self._seconds:
            contender = setting.contender(cut=True)
            (measured,) = self._launcher.measure([contender], [batches], [self._warm_up])
            self._seconds[key] = measured.wall_seconds
            self.trials.append(
                {
                    "Setting": str(setting),
                    "Beam": str(setting.beam),
                    "Wall ms a line": 1000 * measured.wall_seconds / sum(map(len, batches)),
                }
            )
        return self._seconds[key]

    def _sample(self, setting: Setting) -> Batches:
        # A whole file keeps all threads busy to its end. So does a sample that has each batch once
        # for each thread, and it takes one run only, to stay short.
        places = (0.25, 0.75) if setting.threads == 1 else (0.5,)
        batches = (batch for at in places for batch in self._cut(self._run(at), setting.size))
        return tuple(batch for batch in batches for _ in range(setting.threads))

    def _run(self, place: float) -> list[str]:
        count = min(RUN_LINES, max(len(self._sorted) // 2, 1))
        return self._sorted[max(int(place * len(self._sorted)) - count // 2, 0) :][:count]

    def _cut(self, run: list[str], size: BatchSize) -> list[tuple[str, ...]]:
        """Into equal batches, since a small one that is left over costs a whole file nothing."""
        count = max(round(len(run) / size.rows(self._lengths[run[0]])), 1)
        edges = (at * len(run) // count for at in range(count + 1))
        return [tuple(run[start:end]) for start, end in pairwise(edges)]
