"""What glossaries and required phrases cost and gain. No peer has them, so these jobs compare
Earspan with itself, in this process."""

import csv
import random
import re
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from contenders import T5
from corpora import load_bitext
from earspan import Glossary, Translator
from earspan.evaluation import Result, load_terms, load_text
from earspan.evaluation.driving import offline_instance
from earspan.evaluation.instances import Wanted
from earspan.evaluation.sets import Corpus
from earspan.evaluation.systems import BASELINE_BEAM
from launch import Launcher
from report import Row, Table
from text_jobs import TIMING_EVERY, WARM_UP

TERM_SETS = {"iate.414.en-de": "de", "wikt.727.en-de": "de", "wmt21-dev.en-fr": "fr"}
GRID_EVERY = 10  # of the lines taken; grid search is too slow for them all
GLOSSARY_SIZE = 100_000
SCORES = ("BLEU", "term use", "term use, exact", "consistency")


def terms(_: Launcher, arguments: Namespace) -> Iterator[Table]:
    for name, target in TERM_SETS.items():
        file = arguments.data / "terms" / f"{name}.jsonl"
        corpus = load_terms(file, "en", target, every=arguments.every or 1)
        yield _compare(corpus, "Glossary", "Required phrases", *_chosen(arguments, "DBA"))


def phrases(_: Launcher, arguments: Namespace) -> Iterator[Table]:
    file = arguments.data / "text" / f"{arguments.text_set}.en-de.en"
    corpus = load_text(file, "en", "de", every=arguments.every or TIMING_EVERY)
    chance = random.Random(0)
    items = [
        replace(item, segments=[replace(one, terms=_draw(one.reference, chance))])
        for item in corpus.items
        for one in item.segments
    ]
    yield _compare(replace(corpus, items=items), "Required phrases", *_chosen(arguments, "DBA"))
    few = replace(corpus, name=f"1 in {GRID_EVERY} of these", items=items[::GRID_EVERY])
    if _chosen(arguments, "Grid"):
        yield _compare(few, "Required phrases", *_chosen(arguments, "DBA", "Grid"))


def _chosen(arguments: Namespace, *baselines: str) -> list[str]:
    return [one for one in baselines if one.lower() in map(str.lower, arguments.baselines)]


def _draw(reference: str, chance: random.Random) -> list[Wanted]:
    """From 1 to 5 phrases of 1 to 3 words, which do not overlap, in the order of the draw."""
    words, found = reference.split(), []
    free = set(range(len(words)))
    for _ in range(chance.randint(1, 5)):
        size = chance.randint(1, 3)
        if starts := [at for at in sorted(free) if free.issuperset(range(at, at + size))]:
            start = chance.choice(starts)
            free -= set(range(start, start + size))
            found.append(re.sub(r"^\W+|\W+$", "", " ".join(words[start : start + size])))
    return [Wanted((phrase,)) for phrase in dict.fromkeys(found) if phrase]


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def _compare(corpus: Corpus, *systems: str) -> Table:
    segments = [item.segments[0] for item in corpus.items]
    required = {"require": [[term.forms[0] for term in one.terms] for one in segments]}
    options: dict[str, dict[str, Any]] = {
        "Unconstrained": {},
        "Glossary": {"glossary": [item.glossary for item in corpus.items]},
        "Required phrases": required,
        "DBA": required | {"method": "dba", "beam": BASELINE_BEAM},
        "Grid": required | {"method": "grid", "beam": BASELINE_BEAM},
    }
    sources, order = [one.source for one in segments], ["Unconstrained", *systems]
    runs: dict[str, list[tuple[Any, float]]] = {system: [] for system in order}
    # The quick ones run again in the reverse order, so that the machine's drift cancels.
    for system in order + [one for one in reversed(order) if "method" not in options[one]]:
        translator = Translator("en", corpus.target.code, T5, threads=1)
        translator.translate(WARM_UP)
        runs[system].append(_timed(partial(translator.review, sources, **options[system])))
    times = {system: fmean(seconds for _, seconds in runs[system]) for system in order}
    rows: list[Row] = []
    for system, seconds in times.items():
        outputs = runs[system][0][0]
        pairs = zip(segments, outputs, strict=True)
        instances = [offline_instance(one, output.text, corpus.target) for one, output in pairs]
        scores = Result(system, instances, corpus.target).scores
        repaired = sum(bool(output.forced) for output in outputs) / len(outputs)
        rows.append(
            {"System": system, "CPU ms a sentence": 1000 * seconds / len(sources)}
            | {"÷ unconstrained": seconds / times["Unconstrained"]}
            | {"Share repaired": repaired if "method" not in options[system] else None}
            | {name: scores[name] for name in SCORES}
        )
    return Table("Terms, in batches", f"{corpus.name}: {len(sources):,} sentences", rows)


def large_glossary(_: Launcher, arguments: Namespace) -> Iterator[Table]:
    """The terms are made of the text's own words, so that many begin to match."""
    text = load_bitext(arguments.data, arguments.text_set, 1)
    words = [
        re.findall(r"[^\W\d_]{4,}", " ".join(side)) for side in (text.sources, text.references)
    ]
    sources, targets = (sorted({word.lower() for word in side}) for side in words)
    chance, entries = random.Random(0), dict[str, str]()
    while len(entries) < GLOSSARY_SIZE:
        term = " ".join(chance.choices(sources, k=chance.randint(2, 3)))
        entries[term] = " ".join(chance.choices(targets, k=2)).title()
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "terms.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("en", "de"), *entries.items()])
        glossary, loading = _timed(partial(Glossary.load, file.name, "en", "de"))
    translator = Translator("en", "de", T5, threads=1)
    translator.translate(WARM_UP)
    find = glossary.matcher(translator.source, translator.target).find
    lines = [
        one for one in text.sources[:: arguments.every or TIMING_EVERY] if not find(one).matches
    ]
    seconds = {False: 0.0, True: 0.0}
    for number, line in enumerate(lines):
        for used in (True, False) if number % 2 else (False, True):  # so that drift cancels
            seconds[used] += _timed(
                partial(translator.translate, line, glossary if used else None)
            )[1]
    rows: list[Row] = [
        {
            "Glossary": f"{len(glossary) * used:,} entries",
            "CPU s to load": loading if used else None,
        }
        | {"CPU ms a sentence": 1000 * seconds[used] / len(lines)}
        for used in seconds
    ]
    yield Table("A large glossary", f"{len(lines)} lines with no term, one at a time", rows)
