"""Faults that show in the texts alone."""

from collections import Counter
from itertools import groupby

import regex

from earspan.terms.lexicon import get_lemma
from earspan.text.faithfulness.assessment import (
    FAILED,
    SUSPECT,
    AlignedTranslation,
    Assessment,
    Fault,
)
from earspan.text.faithfulness.language_id import compute_confidence

WORD = regex.compile(r"[\p{L}\p{M}]{2,}")

_MIN_REPETITION_WORDS = 40  # in the output; a shorter one keeps track of what it has said
_REPEATED_TARGET_WORDS = 5  # a phrase this long recurs no more often than a pair of source words
_COPIED_WORDS_STEP = 3  # lower-case words in a row for one unit of severity
_MOSTLY_COPIED = 0.65  # of the source's words
_MIN_COPIED_LETTERS = 4  # "oh" and "etc" are the same in many languages
_MAX_NAME_WORDS = 2
_MAX_FUNCTION_WORD = 4  # letters
_MIN_IDENTIFIED_BYTES = 12  # the language of a shorter text is not identified
_MIN_FAILING_BYTES = 20  # and that of a text shorter than this is too uncertain to fail it
_SUSPECT_CONFIDENCE = 0.22  # in the target language
_FAILED_CONFIDENCE = 0.11
_SHORTFALL_STEP = 0.36  # each such fraction by which the output is shorter is one unit of severity
_GROWTH_STEP = 0.48
_SHORTFALL_SMOOTHING = 5  # characters that are added to the source's length
_GROWTH_SMOOTHING = 60
_MAX_COPY_CONFIDENCE = 0.3  # above it, copied words are taken for words of the target language
_LEADING_MARK = regex.compile(r"[-–.,;:•\"„“«]|\d+(?:\.\d+){2,}")
_DIGIT = regex.compile(r"\d")


def has_stray_characters(aligned: AlignedTranslation, target_text: str) -> bool:
    """Return whether `target_text` opens with a list mark or a quotation mark, or has digits,
    though its source has none. A number in words is an empty source word."""
    if aligned.source_text[:1].isalpha() and _LEADING_MARK.match(target_text):
        return True
    may_have_number = not all(aligned.source_words) or _DIGIT.search(aligned.source_text)
    return not may_have_number and bool(_DIGIT.search(target_text))


def assess_length(source_text: str, target_text: str) -> Assessment:
    """Attention misses two faults. In a short sentence every word gets some, even if most are
    omitted; and a clause that is translated twice is well grounded."""
    growth = len(target_text) - len(source_text)
    if growth > 0:
        excess = growth / (len(source_text) + _GROWTH_SMOOTHING)
        return Assessment(excess / _GROWTH_STEP, Fault.ADDITION)
    shortfall = -growth / (len(source_text) + _SHORTFALL_SMOOTHING)
    return Assessment(shortfall / _SHORTFALL_STEP, Fault.OMISSION)


def has_repetition(source_text: str, target_words: list[str]) -> bool:
    if len(target_words) < _MIN_REPETITION_WORDS:
        return False
    source_count = _count_top_ngram(WORD.findall(source_text.lower()), 2)
    return _count_top_ngram(target_words, _REPEATED_TARGET_WORDS) > source_count


def _count_top_ngram(words: list[str], size: int) -> int:
    """Return how often the most frequent run of `size` words occurs."""
    ngrams = (tuple(words[start : start + size]) for start in range(len(words) - size + 1))
    return max(Counter(ngrams).values(), default=1)


def assess_language(
    aligned: AlignedTranslation, source_words: list[str], target_words: list[str]
) -> Assessment:
    """Names and loanwords, which the source has too, say nothing about the language."""
    names = {word for word in source_words if not word.islower() or len(word) > _MAX_FUNCTION_WORD}
    text = " ".join(word for word in target_words if word not in names)
    severity = 0.0
    if len(text.encode()) >= _MIN_IDENTIFIED_BYTES:
        confidence = compute_confidence(text, aligned.target.code, aligned.source.code)
        step = _SUSPECT_CONFIDENCE - _FAILED_CONFIDENCE
        severity = SUSPECT + (_SUSPECT_CONFIDENCE - confidence) / step
    if len(text.encode()) < _MIN_FAILING_BYTES:
        severity = min(severity, (SUSPECT + FAILED) / 2)
    return Assessment(severity, Fault.WRONG_LANGUAGE)


def assess_copy(
    aligned: AlignedTranslation, source_words: list[str], target_words: list[str], is_complete: bool
) -> Assessment:
    """Capitalised words may be names, so they make a copy fail only by the dictionaries."""
    shared = set(target_words)
    groups = groupby(source_words, shared.__contains__)
    runs = [list(run) for is_copied, run in groups if is_copied]
    copied = [word for run in runs for word in run]
    if len("".join(copied)) < _MIN_COPIED_LETTERS:
        return Assessment(0.0, Fault.COPY)
    run = max(runs, key=_count_lower_case)
    severity = _count_lower_case(run) / _COPIED_WORDS_STEP
    if severity < FAILED and 2 * len(run) < len(source_words):  # a title, or a foreign phrase
        severity = 0.0
    is_mostly_copied = len(copied) >= _MOSTLY_COPIED * len(source_words)
    if is_mostly_copied and _count_lower_case(copied) >= _COPIED_WORDS_STEP:
        run = copied
        severity = max(severity, FAILED)
    elif is_complete and len(run) == len(source_words):
        severity = max(severity, FAILED if _count_lower_case(run) else SUSPECT)
    if not is_complete:
        return Assessment(severity, Fault.COPY)
    if is_mostly_copied and severity < FAILED and _has_source_only_words(copied, aligned):
        return Assessment(FAILED, Fault.COPY)
    if severity >= SUSPECT:
        confidence = compute_confidence(" ".join(run), aligned.target.code, aligned.source.code)
        if confidence > _MAX_COPY_CONFIDENCE:
            severity = 0.0
    return Assessment(severity, Fault.COPY)


def _has_source_only_words(copied: list[str], aligned: AlignedTranslation) -> bool:
    """One such word is enough if it is in lower case or stands alone. Capitalised ones must be too
    many for a name, as in a headline."""
    words = [word for word in copied if _is_source_only_word(word.lower(), aligned)]
    if len(aligned.source_words) == 1 or any(map(str.islower, words)):
        return bool(words)
    return len(words) > _MAX_NAME_WORDS


def _is_source_only_word(word: str, aligned: AlignedTranslation) -> bool:
    """Return whether `word` is in the source language's dictionary, but not as a name, and is not
    in the target language's."""
    try:
        lemma = get_lemma(word, aligned.source.code)
        return bool(lemma and lemma.islower()) and get_lemma(word, aligned.target.code) is None
    except ValueError:  # there is no dictionary of one of the languages
        return False


def _count_lower_case(words: list[str]) -> int:
    return sum(word.islower() for word in words)
