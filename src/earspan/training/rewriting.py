"""Pseudo-references (Chen et al. 2021): live translations, which follow the source's order, are
added to a corpus where they come close to its own."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from earspan.errors import InputError
from earspan.evaluation import Engine, System, evaluate
from earspan.evaluation.measures import bleu_for
from earspan.evaluation.sets import Corpus, line_item
from earspan.languages import Language, find_language
from earspan.models.store import thread_count
from earspan.saving import replacing
from earspan.training.alignment import Rates, align
from earspan.training.corpus import Pair, find_file, read_split

_MAX_LINE = 2000  # characters; longer ones are kept as they are
_BLOCK = 50_000  # sentences whose timelines are held at once
_ALIGNED_CELLS = 20_000_000  # source words times target words; beyond this, the rates use a sample


def rewrite(
    data: Path,
    source: str,
    target: str,
    out: Path,
    *,
    model: str | Path | None = None,
    policy: str = "wait-3",
    keep: float = 0.4,
    threads: int | None = None,
    progress: Callable[[float], None] = lambda _: None,
) -> dict[str, Rates]:
    """Writes the corpus, with the best `keep` of the new translations after its own, into `out`."""
    if not 0 < keep <= 1:
        raise InputError(f"--keep is {keep}; give a share above 0, up to 1")
    if out.is_file() or any(out.glob("*")):
        raise InputError(f"{out} is not empty; give a new folder with --out")
    languages = find_language(source), find_language(target)
    pairs = read_split(data, "train", *languages)
    if not (short := [pair for pair in pairs if max(map(len, pair)) <= _MAX_LINE]):
        raise InputError(f"no line has under {_MAX_LINE:,} characters; give a sentence a line")
    live: list[str] = []
    done = iter(range(1, len(short) + 1))
    out.mkdir(parents=True, exist_ok=True)
    for start in range(0, len(short), _BLOCK):
        items = [line_item(*pair, languages[0]) for pair in short[start : start + _BLOCK]]
        report = evaluate(
            Corpus(data.name, *languages, items),
            [System(policy)],
            Engine(model, threads=threads),
            workers=thread_count(threads),
            offline=False,
            progress=lambda _: progress(next(done) / len(short)),
        )
        live += [one.prediction for one in report.results[0].instances]
    bleu = bleu_for(languages[1], one_sentence=True)
    scores = [
        bleu.sentence_score(new, [old]).score for new, (_, old) in zip(live, short, strict=True)
    ]
    best = np.argsort(np.negative(scores), kind="stable")[: max(round(keep * len(short)), 1)]
    kept = [at for at in sorted(best) if live[at]]
    added = [(short[at][0], live[at]) for at in kept]
    _write(data, out, languages, pairs + added)
    return _rates(short, kept, added, languages)


def _write(data: Path, out: Path, languages: Sequence[Language], pairs: Sequence[Pair]) -> None:
    for side, language in enumerate(languages):
        with replacing(out / f"train.{language.code}") as file:
            file.writelines(pair[side] + "\n" for pair in pairs)
        for split in ("dev", "test"):
            if original := find_file(data, split, language):
                shutil.copyfile(original, out / original.name)


def _rates(
    pairs: Sequence[Pair],
    kept: Sequence[int],
    added: list[Pair],
    languages: tuple[Language, Language],
) -> dict[str, Rates]:
    cells = sum(len(source) * len(target) for source, target in [*pairs, *added]) // 25
    every = cells // _ALIGNED_CELLS + 1
    sample = range(0, len(pairs), every)
    twins = [(at // every, pair) for at, pair in zip(kept, added, strict=True) if at in sample]
    found = align([pairs[at] for at in sample] + [pair for _, pair in twins], *languages)
    old, new = found[: len(sample)], found[len(sample) :]
    groups = {
        "All references": old,
        "Those that were rewritten": [old[at] for at, _ in twins],
        "Their pseudo-references": new,
        "The new corpus": found,
    }
    return {name: Rates.of(alignments) for name, alignments in groups.items() if alignments}
