"""Compares the systems of docs/restricted-translation.md. Times need an otherwise idle machine.

python experiments/restricted_table.py DATA OUT [--pairs ja-en,en-ja]
"""

import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from lab import Direction, gain, milliseconds, run_parts, table

from earspan import Translator
from earspan.decoding.greedy import greedy_search
from earspan.decoding.words import spell
from earspan.evaluation.instances import Wanted
from earspan.evaluation.lines import read_lines
from earspan.models.phrases import with_phrases
from earspan.terms.usage import find_phrase
from earspan.terms.vectors import WordVectors
from earspan.text.editing import bare, distinct_phrases, phrase_tokens, rewritten, rounds_of
from earspan.text.likeness import Placed, placed_phrases
from earspan.training.corpus import load_corpus, read_split
from earspan.training.phrases import common_words, drawn

GRID_BEAM = 5
TIMED_LINES = 100


class Restricted(Direction):
    warm_steps = 800

    def __init__(self, data: Path, out: Path, pair: str) -> None:
        super().__init__(data, out, pair)
        lab = self.lab
        self.pairs = read_split(lab.data, "test", *lab.languages)
        self.phrases = dict(zip((source for source, _ in self.pairs), self._drawn(), strict=True))
        self.folder = lab.out / "restricted"
        if not (self.folder / "vectors.vec").exists():
            lab.train(self.folder, "restricted", init=self.baseline, steps=self.warm_steps)
        self.plain, self.full, self.leca, self.editor = (
            Translator(lab.source, lab.target, model, threads=1)
            for model in (self.whole(), self.folder, self.folder, self.folder / "editor")
        )
        self.leca.directions = [replace(self.leca.directions[0], editor=None)]
        self.vectors = WordVectors(self.folder / "vectors.vec")

    def _drawn(self) -> Iterator[list[str]]:
        """From 1 to 4 of each reference's words, with neighbours joined, in random order."""
        lab, chance = self.lab, np.random.default_rng(0)
        corpus = load_corpus(lab.data, *lab.languages)
        common = common_words(corpus.words(line) for _, line in corpus.train)
        lines = read_lines(lab.data / f"test.{lab.target}.gz")
        for line in lines:
            words = line.split()
            spans = [(at, at + 1) for at, word in enumerate(words) if word.isalnum()]
            rare = [span for span in spans if words[span[0]] not in common]
            chosen = chance.permutation(drawn(rare or spans, chance, int(chance.integers(4)) + 1))
            yield [lab.languages[1].space.join(words[start:end]) for start, end in chosen]

    def unguarded(self, translator: Translator, source: str) -> str:
        """Greedy search, with the phrases only if the model takes them."""
        (direction,) = translator.directions
        model, tokens = direction.model, direction.tokens(source)
        if model.description.points:
            phrases = phrase_tokens(direction, self.phrases[source])
            tokens = with_phrases(model.description, tokens, phrases)
        (found,) = greedy_search(model, [direction.request(tokens)])
        return "".join(spell(model.tokenizer, found.tokens)).strip()

    def _placed(self, source: str, *, sort: bool) -> tuple[str, list[Placed]]:
        """LeCA's draft and the phrases' places. Unsorted, the phrases swap those at random."""
        (direction,) = self.full.directions
        draft = self.unguarded(self.full, source)
        phrases = distinct_phrases(self.phrases[source], direction)
        places = placed_phrases(phrases, draft, direction, self.vectors)
        if not sort:
            shuffled = random.Random(source).sample(phrases, len(phrases))
            places = [one._replace(phrase=new) for one, new in zip(places, shuffled, strict=True)]
        return draft, places

    def unsorted(self, source: str) -> str:
        (direction,), (draft, places) = self.full.directions, self._placed(source, sort=False)
        if all(find_phrase(one.phrase, draft, direction.target) for one in places):
            return draft
        *_, tokens = rewritten(direction, direction.tokens(source), draft, places)
        return "".join(spell(direction.model.tokenizer, tokens)).strip()

    def from_phrases(self, source: str, *, sort: bool) -> str:
        """The editor starts from the bare phrases, and its last round stands."""
        (direction,), (draft, places) = self.full.directions, self._placed(source, sort=sort)
        start = bare(direction, [one.phrase for one in places])
        *_, tokens = rounds_of(direction, direction.tokens(source), draft, start)
        return "".join(spell(direction.model.tokenizer, tokens)).strip()

    def result(self, translate):
        result = self.lab.scored([translate(source) for source, _ in self.pairs])
        instances = [
            replace(one, reference=reference, terms=[Wanted((it,)) for it in self.phrases[source]])
            for one, (source, reference) in zip(result.instances, self.pairs, strict=True)
        ]
        return replace(result, instances=instances)


def restricted(data: Path, out: Path, pairs: list[str]) -> Iterator[str]:
    for pair in pairs:
        yield from compared(Restricted(data, out, pair), pair)


def compared(one: Restricted, title: str) -> Iterator[str]:
    def requiring(translator: Translator, **options: object):
        return lambda line: translator.translate(line, require=one.phrases[line], **options)

    systems = {
        "Transformer": lambda line: one.unguarded(one.plain, line),
        "Transformer, with Earspan's repair": requiring(one.plain),
        "LeCA": lambda line: one.unguarded(one.full, line),
        "LeCA, grid beam search": requiring(one.full, beam=GRID_BEAM, method="grid"),
        "LeCA, with Earspan's repair": requiring(one.leca),
        "Editor alone": requiring(one.editor),
        "Full system": requiring(one.full),
        "Full system, random order": one.unsorted,
        "Bare phrases edited, sorted": lambda line: one.from_phrases(line, sort=True),
        "Bare phrases edited, random order": lambda line: one.from_phrases(line, sort=False),
    }
    results = {name: one.result(translate) for name, translate in systems.items()}
    times = milliseconds(systems, list(one.phrases)[:: len(one.phrases) // TIMED_LINES])
    columns = ["BLEU", "consistency", "final score"]
    rows = [
        [
            name,
            *(f"{result.scores[key]:.1f}" for key in columns),
            f"{times[name]:.1f}",
            gain(result, results["LeCA"]),
        ]
        for name, result in results.items()
    ]
    yield table(title, ["System", "BLEU", "Consistency", "Final", "ms", "BLEU over LeCA"], rows)
    yield one.lab.budget(one.baseline, one.whole(), one.folder, one.folder / "editor")


if __name__ == "__main__":
    run_parts(__doc__, [restricted], ("ja-en", "en-ja"))
