"""Rebuilds the tables of docs/parallel-decoding.md. Times need a machine that is otherwise idle.

python experiments/parallel_tables.py DATA OUT [parsers main baselines analyses drafting]
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean

from lab import Direction, gain, milliseconds, run_parts, table

from earspan import Translator
from earspan.decoding.words import spell
from earspan.evaluation import Result
from earspan.training.corpus import read_split
from earspan.training.distillation import distilled
from earspan.training.settings import TEACHER_BEAM
from earspan.training.syntax.chunks import UNLABELLED, Chunk, agreement, sized
from earspan.training.syntax.parses import parse_lines, parser_for
from earspan.training.syntax.treebank import read_treebank

PAIRS = ("de-en", "fr-en", "en-de")
TREEBANKS = {"en": "gum", "de": "ud-de-gsd"}
K = 6
T5_SMALL, T5_BASE = "google-t5/t5-small", "google-t5/t5-base"
TIMED_LINES = 250


class Parallel(Direction):
    warm_steps = 600

    def __init__(self, data: Path, out: Path, pair: str) -> None:
        super().__init__(data, out, pair)
        self.treebank = data / "syntax" / TREEBANKS[self.lab.target]
        self.test = read_split(self.lab.data, "test", *self.lab.languages)
        self.sources = [source for source, _ in self.test]

    @cached_property
    def parser(self):
        return parser_for(self.treebank)[0]

    def corpus(self, teacher: Path | None) -> Path:
        """What `--teacher` and `--treebank` would make, kept so that all models share it."""
        lab = self.lab
        folder = lab.out / "corpora" / (Path(teacher).name if teacher else "references")
        if not (folder / "trees.ptb").exists():
            folder.mkdir(parents=True, exist_ok=True)
            train, dev = (read_split(lab.data, split, *lab.languages) for split in ("train", "dev"))
            if teacher:
                train = distilled(train, self.translator(teacher), TEACHER_BEAM)
            for split, pairs in (("train", train), ("dev", dev)):
                for code, side in zip(
                    (lab.source, lab.target), zip(*pairs, strict=True), strict=True
                ):
                    (folder / f"{split}.{code}").write_text("\n".join(side), encoding="utf-8")
            trees = parse_lines(self.parser, [target for _, target in train + dev])
            (folder / "trees.ptb").write_text("\n".join(map(str, trees)), encoding="utf-8")
        return folder

    def student(self, recipe: str, *, teacher: Path | None = None, **options: object) -> Path:
        words = [recipe, *(f"{key}={value}" for key, value in options.items())]
        name = ",".join([*words, Path(teacher).name] if teacher else words)
        corpus = self.corpus(teacher)
        trees = {"trees": corpus / "trees.ptb"} if recipe == "synst" else {}
        return self.warm(name, recipe, data=corpus, **trees, **options)

    def translator(self, model: Path | str, drafter: Path | str | None = None) -> Translator:
        return Translator(self.lab.source, self.lab.target, model, threads=1, drafter=drafter)

    def gold(
        self, model: Path, lines: Sequence[str], *, unlabelled: bool = False
    ) -> list[list[Chunk]]:
        """The chunks of the parser's trees."""
        tokenizer = self.translator(model).directions[0].model.tokenizer
        return [
            [
                chunk._replace(label=UNLABELLED) if unlabelled else chunk
                for chunk in sized(tree, spell(tokenizer, tokenizer.encode_target(line))).chunks(K)
            ]
            for line, tree in zip(lines, parse_lines(self.parser, lines), strict=True)
        ]

    def predicted(self, model: Path) -> list[list[Chunk]]:
        plans = map(self.translator(model).chunks, self.sources)
        named = ([re.fullmatch(r"(.+?)(\d)", one.name) for one in plan.chunks] for plan in plans)
        return [[Chunk(one[1], int(one[2])) for one in plan] for plan in named]

    def filled(self, model: Path, plans: Sequence[Sequence[Chunk]]) -> Result:
        translator = self.translator(model)
        known = translator.models[0].chunks
        return self.lab.scored([
            translator.chunks(source, [one for one in map(str, plan) if one in known]).text
            for source, plan in zip(self.sources, plans, strict=True)
        ])  # fmt: skip

    def compared(self, models: dict[str, Path], against: str = "") -> list[list[str]]:
        """BLEU and time, for the Transformer with beam 4 and greedy, and then for each model."""
        systems = {"Beam 4": (self.whole(), 4), "Greedy": (self.whole(), 1)}
        systems |= {name: (model, 1) for name, model in models.items()}
        loaded = {name: (self.translator(model), beam) for name, (model, beam) in systems.items()}
        results = {
            name: self.lab.scored(one.translate_all(self.sources, beam=beam))
            for name, (one, beam) in loaded.items()
        }
        calls = {name: partial(one.translate, beam=beam) for name, (one, beam) in loaded.items()}
        times = milliseconds(calls, self.sources[:: len(self.sources) // TIMED_LINES])
        best = results["Beam 4"].scores["BLEU"]
        return [
            [
                name,
                f"{result.scores['BLEU']:.1f}",
                f"{result.scores['BLEU'] / best:.0%}",
                f"{times[name]:.2f}",
                *(f"{times[slow] / times[name]:.2f}" for slow in ("Greedy", "Beam 4")),
                *([gain(result, results[against])] if against else []),
            ]
            for name, result in results.items()
        ]


COLUMNS = ["System", "BLEU", "Of beam 4", "ms", "x greedy", "x beam 4"]


def parsers(data: Path, *_: object) -> Iterator[str]:
    rows = []
    for name in TREEBANKS.values():
        folder = data / "syntax" / name
        sizes = (f"{len(part):,}" for part in read_treebank(folder))
        rows.append([name, *sizes, f"{parser_for(folder)[1]:.1f}"])
    yield table("Parsers", ["Treebank", "Trained on", "Tested on", "F1"], rows)


def main(data: Path, out: Path, pairs: list[str]) -> Iterator[str]:
    for pair in pairs:
        one = Parallel(data, out, pair)
        models = {"SynST": one.student("synst")}
        if pair == PAIRS[0]:
            models["SynST, distilled"] = one.student("synst", teacher=one.baseline)
        yield table(pair, COLUMNS, one.compared(models))
        yield one.lab.budget(one.baseline, one.whole(), *models.values())


def baselines(data: Path, out: Path, _: list[str]) -> Iterator[str]:
    one = Parallel(data, out, "de-en")
    models = {f"SAT, k = {k}": one.student("sat", k=k) for k in (2, 4, 6)}
    models |= {"Latent": one.student("latent"), "SynST": one.student("synst")}
    yield table("Baselines", [*COLUMNS, "Over SynST"], one.compared(models, "SynST"))
    plans = map(one.translator(models["Latent"]).chunks, one.sources)
    codes = {code.name for plan in plans for code in plan.chunks}
    yield f"The latent model plans with {len(codes)} different codes."
    yield one.lab.budget(*models.values())


def analyses(data: Path, out: Path, _: list[str]) -> Iterator[str]:
    one = Parallel(data, out, "de-en")
    joint = one.student("synst")
    models = {
        "SynST": joint,
        "No labels": one.student("synst", unlabelled=True),
        "Five chunk layers": one.student("synst", chunk_layers=5),
        "Random k": one.student("synst", random_k=True),
    }
    yield table("Variants", [*COLUMNS, "Over SynST"], one.compared(models, "SynST"))
    references = [target for _, target in one.test]
    gold, predicted = one.gold(joint, references), one.predicted(joint)
    apart = one.predicted(one.student("synst", only="chunks"))
    results = {
        "Predicted": (own := one.filled(joint, predicted)),
        "Gold": one.filled(joint, gold),
        "Gold, no labels": one.filled(
            models["No labels"], one.gold(joint, references, unlabelled=True)
        ),
        "Trained separately": one.filled(one.student("synst", only="tokens"), apart),
    }
    rows = [[name, f"{it.scores['BLEU']:.1f}", gain(it, own)] for name, it in results.items()]
    yield table("Given chunks", ["Chunks", "BLEU", "Over predicted"], rows)
    parsed = one.gold(joint, [each.prediction for each in own.instances])
    comparisons = {
        "Predicted and gold, trained separately": (apart, gold),
        "Predicted and gold": (predicted, gold),
        "Parsed output and gold": (parsed, gold),
        "Parsed output and predicted": (parsed, predicted),
    }
    rows = [
        [
            name,
            *(
                f"{100 * fmean(part):.1f}"
                for part in zip(*map(agreement, *sides, strict=True), strict=True)
            ),
        ]
        for name, sides in comparisons.items()
    ]
    yield table("Agreement of chunks", ["Compared", "F1", "Exact match, %"], rows)


def drafting(data: Path, out: Path, _: list[str]) -> Iterator[str]:
    into, outof = (Parallel(data, out, pair) for pair in ("de-en", "en-de"))
    news = (data / "text" / "newstest2014.en-de.en").read_text(encoding="utf-8").splitlines()
    cases = [
        (into, into.baseline, into.student("synst", teacher=into.baseline), into.sources[::4]),
        (outof, T5_SMALL, outof.student("synst"), outof.sources[::10]),
        (outof, T5_BASE, outof.student("synst"), outof.sources[::25]),
        (outof, T5_BASE, T5_SMALL, news[::100]),
    ]
    rows = []
    for one, slow, fast, lines in cases:
        calls = {name: one.translator(slow, name).translate for name in (None, fast)}
        same = sum(calls[None](line) == calls[fast](line) for line in lines)
        alone, helped = milliseconds(calls, lines).values()
        names = Path(slow).name, Path(fast).name, f"{same} of {len(lines)}"
        rows.append([*names, f"{alone:.2f}", f"{helped:.2f}", f"{alone / helped:.2f}"])
    yield table(
        "Drafting", ["Model", "Drafter", "Same", "ms alone", "ms drafted", "Speed-up"], rows
    )


if __name__ == "__main__":
    run_parts(__doc__, [parsers, main, baselines, analyses, drafting], PAIRS)
