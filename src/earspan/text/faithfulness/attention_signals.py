"""Faults that show in the cross-attention. Each limit is a fraction of the calibrated value."""

import math
from collections.abc import Sequence

from earspan.text.faithfulness.assessment import (
    SUSPECT,
    AlignedTranslation,
    Assessment,
    Calibration,
    Fault,
    Run,
)

_SUSPECT_SUPPORT = 0.71  # grounding as a fraction of the typical, plus the weighted log-probability
_SUPPORT_STEP = 0.28  # for one unit of severity
_LOG_PROBABILITY_WEIGHT = 0.25
# By source words: the fraction of the typical grounding that a label such as "Settings" gets. It
# applies only to an output with no more words, since an invention is longer.
_LABEL_GROUNDING = {1: 0.4, 2: 0.7}
_MIN_WORD_GROUNDING = 0.4  # a target word below this fraction counts as added
_MIN_WORD_COVERAGE = 0.14  # a source word below this fraction counts as omitted
_MAX_WORD_DEFICIT = 2.5  # nats
_DEFICIT_STEP = 1.8  # summed deficit for one unit of severity
_DEFICIT_PER_WEIGHT = 0.25  # a short sentence's step is this fraction of its words' weights,
_MIN_DEFICIT_STEP = 0.9  # but at least this
_FULL_WORD_BYTES = 6  # a shorter word weighs less
_PUNCTUATION = " .,;:!?\"'()-–—“”’«»"


def assess_invention(
    aligned: AlignedTranslation, calibration: Calibration, is_complete: bool
) -> Assessment:
    expected = calibration.grounding
    confidence = aligned.mean_log_probability - calibration.log_probability
    word_count = len(aligned.source_words)
    if not is_complete:
        # Few words draw little attention, and the model is rightly unsure how a prefix goes on.
        expected *= 1 - 1 / word_count
        confidence = 0.0
    elif len("".join(aligned.target_pieces).split()) <= word_count:
        expected *= _LABEL_GROUNDING.get(word_count, 1.0)
    if not expected:
        return Assessment(0.0, Fault.INVENTION)
    support = aligned.grounding / expected + _LOG_PROBABILITY_WEIGHT * confidence
    return Assessment(SUSPECT + (_SUSPECT_SUPPORT - support) / _SUPPORT_STEP, Fault.INVENTION)


def assess_addition(
    aligned: AlignedTranslation, calibration: Calibration, is_complete: bool
) -> Assessment:
    """A word is as grounded as its best token, since the others mostly follow from that one."""
    words: list[str] = []
    groundings: list[float] = []
    is_unspaced = bool(aligned.target.word_characters)
    token_groundings = aligned.attention.sum(axis=1).tolist()
    for piece, grounding in zip(aligned.target_pieces, token_groundings, strict=True):
        if piece[:1] == " " or is_unspaced or not words:
            words.append(piece)
            groundings.append(grounding)
        else:
            words[-1] += piece
            groundings[-1] = max(groundings[-1], grounding)
    min_grounding = _MIN_WORD_GROUNDING * calibration.grounding
    run = _find_deficient_run(words, groundings, min_grounding, is_complete)
    return Assessment(run.deficit / _DEFICIT_STEP, Fault.ADDITION)


def assess_omission(
    aligned: AlignedTranslation, calibration: Calibration, is_complete: bool
) -> Assessment:
    deficit = find_omission(aligned, calibration, is_complete).deficit
    step = _DEFICIT_STEP
    if deficit >= _MIN_DEFICIT_STEP:
        total_weight = sum(map(_weigh_word, aligned.source_words))
        step = min(max(_DEFICIT_PER_WEIGHT * total_weight, _MIN_DEFICIT_STEP), step)
    return Assessment(deficit / step, Fault.OMISSION)


def find_omission(
    aligned: AlignedTranslation, calibration: Calibration, is_complete: bool = True
) -> Run:
    """Return the source words that most clearly have no translation."""
    min_coverage = _MIN_WORD_COVERAGE * calibration.coverage
    coverages = aligned.coverage.tolist()
    return _find_deficient_run(aligned.source_words, coverages, min_coverage, is_complete)


def _weigh_word(word: str) -> float:
    """Short words are often rendered by an ending, or not at all."""
    return min(len(word.strip(_PUNCTUATION).encode()) / _FULL_WORD_BYTES, 1.0)


def _find_deficient_run(
    words: Sequence[str], attentions: list[float], threshold: float, may_reach_end: bool
) -> Run:
    """Return the run of `words` with the largest sum of weight * log(threshold / attention).
    Unless it `may_reach_end`, a word above the threshold must follow it."""
    best = closed = Run(0.0, 0, 0)
    total = 0.0
    start = 0
    for index, attention in enumerate(attentions if threshold else ()):
        if attention >= threshold:
            closed = best
        if total <= 0:
            if attention >= threshold:
                continue
            total = 0.0
            start = index
        deficit = min(math.log(threshold / max(attention, 1e-9)), _MAX_WORD_DEFICIT)
        total += _weigh_word(words[index]) * deficit
        if total > best.deficit:
            best = Run(total, start, index + 1)
    return best if may_reach_end else closed
