"""Each score as sums over sentences, so that a bootstrap can resample them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import jiwer
import numpy as np
import regex
from numpy.typing import NDArray
from sacrebleu import BLEU, CHRF

from earspan.decoding import latency
from earspan.evaluation.instances import Instance
from earspan.evaluation.timeline import word_pattern
from earspan.languages import UNSPACED, Language

_SPOKEN_WORD = regex.compile(rf"[{UNSPACED}]|(?:(?![{UNSPACED}])[\p{{L}}\p{{M}}\p{{N}}])+")


@dataclass(frozen=True)
class Measure:
    statistics: NDArray[np.float64]  # [sentences, sums]
    score: Callable[[Any], float]  # of the totals
    signature: str = ""

    @property
    def value(self) -> float:
        return self.score(self.statistics.sum(axis=0))


def ratio(pairs: Sequence[tuple[float, float]], scale: float = 1) -> Measure:
    return Measure(np.array(pairs, float), lambda sums: scale * sums[0] / (sums[1] or 1))


def bleu_for(language: Language, *, one_sentence: bool = False) -> BLEU:
    unspaced = "zh" if language.code.startswith(("zh", "yue")) else "char"
    tokenize = unspaced if language.word_characters else "13a"
    return BLEU(tokenize=tokenize, force=True, effective_order=one_sentence)


def quality(name: str, outputs: list[str], references: list[str], language: Language) -> Measure:
    """sacreBLEU's `BLEU` or `chrF`, from the statistics that its own bootstrap uses."""
    metric = bleu_for(language) if name == "BLEU" else CHRF()
    statistics = metric._extract_corpus_statistics(outputs, [references])
    return Measure(
        np.array(statistics, float),
        lambda sums: float(metric._compute_score_from_stats(list(map(int, sums))).score),
        f"{name}({metric.get_signature()})",
    )


def spoken_words(text: str) -> list[str]:
    """Without case and punctuation; characters in a script without spaces."""
    return _SPOKEN_WORD.findall(regex.sub("['’]", "", text).casefold())


def word_error_rate(instances: Sequence[Instance]) -> Measure:
    def errors(instance: Instance) -> tuple[float, float]:
        said, heard = spoken_words(instance.source), spoken_words(instance.heard or "")
        if instance.heard is None or not said:
            return 0, 0
        counts = jiwer.process_words(" ".join(said), " ".join(heard))
        return counts.substitutions + counts.deletions + counts.insertions, len(said)

    return ratio(list(map(errors, instances)), 100)


def mean_latency(
    name: str, instances: Sequence[Instance], language: Language, clock: str = "delays"
) -> Measure:
    """The plain mean over the sentences that have output."""

    def one(instance: Instance) -> tuple[float, float]:
        reference = instance.reference
        length = len(reference) if language.word_characters else len(reference.split(" "))
        if not (delays := getattr(instance, clock)):
            return 0, 0
        return latency.METRICS[name](delays, instance.source_length, max(length, 1)), 1

    return ratio(list(map(one, instances)))


def repair_measures(
    instances: Sequence[Instance], language: Language
) -> Iterator[tuple[str, Measure]]:
    """A word counts as an error if the reference does not have it."""
    hits, errors, spoken = [], [], []
    for one in instances:
        right, words = set(spoken_words(one.reference)), spoken_words(one.prediction)
        rejected = [spoken_words(wrong)[:1] for _, wrong in one.repaired]
        hits.append((sum(not right.issuperset(word) for word in rejected), len(rejected)))
        errors.append((sum(word not in right for word in words), len(words)))
        pieces = word_pattern(language).findall(one.prediction)
        for at, wrong in reversed(one.repaired):
            pieces.insert(at, wrong.strip())
        spoken.append(language.space.join(pieces))
    yield "repairs", Measure(np.array(hits, float), lambda sums: float(sums[1]))
    yield "% on errors", ratio(hits, 100)
    yield "% of all words errors", ratio(errors, 100)
    yield "BLEU as spoken", quality("BLEU", spoken, [one.reference for one in instances], language)
