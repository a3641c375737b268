"""`synst` (Akoury et al. 2019): the chunks are phrases of the target's constituency tree."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from torch import Tensor, nn

from earspan.decoding.words import spell
from earspan.errors import InputError
from earspan.training.corpus import Pair, held_out, log
from earspan.training.examples import Example
from earspan.training.padding import padded
from earspan.training.recipes.parallel import Planning
from earspan.training.recipes.recipe import Job, Outcome
from earspan.training.syntax.chunks import CONTINUED, UNLABELLED, Chunk, sized
from earspan.training.syntax.parses import Parses, parse_lines, parser_for
from earspan.training.syntax.trees import parse_trees

_MAX_LABELS = 500


class Synst(Planning):
    def __init__(self, job: Job) -> None:
        settings, (job, self._parses) = job.settings, _with_trees(job)
        super().__init__(job)
        labels = {CONTINUED}.union(
            *(one.tree.labels() for one in self.examples + self.dev if one.tree)
        )
        if len(labels) > _MAX_LABELS:
            raise InputError(f"the trees have {len(labels):,} labels; give up to {_MAX_LABELS}")
        names = [UNLABELLED] if settings.unlabelled else sorted(labels)
        sizes = range(1, settings.size + 1)
        chunks = [Chunk(name, size) for name in names for size in sizes]
        self._ids = {chunk: at for at, chunk in enumerate(chunks, 1)}
        self.add_planner({str(chunk): chunk.size for chunk in chunks})
        self.labels, self.places = self.vectors(len(names), 1, 1), self.vectors(*[len(sizes)] * 2)
        self.own = nn.Parameter(self.vectors(len(chunks) + 1, len(sizes)) * 0)

    def read(self, pairs: Sequence[Pair]) -> list[Example]:
        examples = super().read(pairs)
        for one in examples:
            tree = self._parses.of(one.reference)
            assert tree
            one.tree = sized(tree, spell(self.reader.tokenizer, one.target[:-1]))
        return examples

    def slots(self) -> Tensor:
        """Rare chunks learn from those with their label, and those with their size."""
        shared = (self.labels + self.places).flatten(0, 1)
        return self.own + nn.functional.pad(shared, (0, 0, 0, 0, 1, 0))

    def _chunks(self, example: Example, random: np.random.Generator) -> list[Chunk]:
        assert example.tree
        settings, k = self.job.settings, self.job.settings.size
        if settings.random_k:
            k = int(random.integers(min(k, math.ceil(math.sqrt(example.tree.size))))) + 1
        chunks = example.tree.chunks(k)
        return [Chunk(UNLABELLED, one.size) if settings.unlabelled else one for one in chunks]

    def learn(self, batch: Sequence[Example], random: np.random.Generator) -> Outcome:
        settings, source = self.job.settings, self.encoded(batch)
        chunks = [self._chunks(one, random) for one in batch]
        outcomes = []
        if settings.only != "tokens":
            plans = [[self._ids[chunk] for chunk in row] for row in chunks]
            outcomes.append(self.planned(batch, plans, source))
        if settings.only != "chunks":
            k = settings.size
            places = [
                [self._ids[chunk] * k + at for chunk in row for at in range(chunk.size)]
                for row in chunks
            ]
            inputs = nn.functional.embedding(
                self.tensor(padded(places)), self.slots().flatten(0, 1)
            )
            unended = [replace(one, target=one.target[:-1]) for one in batch]
            outcomes.append(self.filled(unended, inputs, source))
        return Outcome.summed(outcomes)


def _with_trees(job: Job) -> tuple[Job, Parses]:
    """The job, with only those lines that have a tree."""
    settings, corpus = job.settings, job.corpus
    if settings.treebank:
        lines = [line for _, line in corpus.train + corpus.dev]
        treebank = Path(settings.treebank).expanduser()
        found = job.once(
            "trees", lambda: list(map(str, parse_lines(parser_for(treebank)[0], lines)))
        )
        parses = Parses(parse_trees(found))
    else:
        assert settings.trees
        parses = Parses.read(Path(settings.trees).expanduser())
    train, dev = (
        [pair for pair in part if parses.of(pair[1])] for part in (corpus.train, corpus.dev)
    )
    if missing := len(corpus.train) - len(train):
        first = next(line for _, line in corpus.train if not parses.of(line))
        lack = f"{missing:,} of the target lines have no tree, such as {first!r:.80}"
        if missing > len(train):
            raise InputError(f"{lack}; give trees of the training text in {settings.target}")
        log.warning(f"{lack}; they are left out")
    if 2 * len(dev) < len(corpus.dev):
        log.warning("the dev lines have no trees, so training lines are held out in their place")
        return replace(job, corpus=held_out(train)), parses
    return replace(job, corpus=replace(corpus, train=train, dev=dev)), parses
