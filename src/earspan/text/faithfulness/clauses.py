"""Splits a sentence into parts, and joins the translations of the parts."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from earspan.text.faithfulness.assessment import Run
from earspan.text.job import Task
from earspan.text.segmenter import SourceWord, text_of_words
from earspan.text.translation import Translation

_CLAUSE_END = regex.compile(r"(?:[,;:.!?…，；：、،]|^[-–—]+)[\"”’»)\]]*$")
_FINAL_MARKS = regex.compile(r"[,;:，；：、]*$")
_OPENING_QUOTE = regex.compile(r"[\"“„«](?=\S)")
_CLOSING_QUOTE = regex.compile(r"(?<=\S)[\"”“»]\p{P}*$")
_CAPITAL_PRONOUN = regex.compile(r"I(?:['’]\w+)?")  # the model takes it for a sentence's start
_FULL_STOPS = (".", "。")
_MIN_UNMARKED_WORDS = 4  # on either side of a split that no punctuation marks
_UNMARKED_DISTANCE = 6  # words by which a punctuation mark may be further from the omission


class Part(NamedTuple):
    task: Task
    prefix: str = ""  # quotation marks that the model does not see
    suffix: str = ""


def split_at_omission(task: Task, omission: Run) -> list[Part]:
    """Return two parts, split near an edge of the `omission`; or none if there is no boundary."""
    word_count = len(task.words)
    edges = [edge for edge in (omission.start, omission.end) if 0 < edge < word_count]
    costs = {}
    for index in range(1, word_count):
        distance = min(abs(index - edge) for edge in edges or [word_count // 2])
        if _CLAUSE_END.search(task.words[index - 1].text):
            costs[index] = distance
        elif min(index, word_count - index) >= _MIN_UNMARKED_WORDS:
            costs[index] = distance + _UNMARKED_DISTANCE
    for index in sorted(costs, key=costs.__getitem__):
        if not _is_inside_term(task, index):
            halves = (task.words[:index], task.words[index:])
            return [Part(task._replace(words=half)) for half in halves]
    return []


def split_at_quotes(task: Task) -> list[Part]:
    """Return the quotations, which a model tends to copy, without their marks, and what lies
    between them; or no parts if there is no quotation mark."""
    boundaries = set()
    for index, word in enumerate(task.words):
        if _OPENING_QUOTE.match(word.text):
            boundaries.add(index)
        if _CLOSING_QUOTE.search(word.text):
            boundaries.add(index + 1)
    if not boundaries or any(_is_inside_term(task, index) for index in boundaries):
        return []
    ranges = pairwise(sorted({0, len(task.words), *boundaries}))
    return [_strip_quotes(task, list(task.words[start:end])) for start, end in ranges]


def _strip_quotes(task: Task, words: list[SourceWord]) -> Part:
    prefix = suffix = ""
    if opening := _OPENING_QUOTE.match(words[0].text):
        prefix = opening[0]
        words[0] = SourceWord(words[0].text.removeprefix(prefix), words[0].space)
    if closing := _CLOSING_QUOTE.search(words[-1].text):
        suffix = closing[0]
        words[-1] = SourceWord(words[-1].text.removesuffix(suffix), words[-1].space)
    return Part(task._replace(words=tuple(words)), prefix, suffix)


def widen_to_clauses(words: Sequence[SourceWord], run: Run) -> tuple[int, int]:
    """Return the start and end of the whole clauses that overlap `run`."""
    ends = [index for index, word in enumerate(words, 1) if _CLAUSE_END.search(word.text)]
    start = max((end for end in ends if end <= run.start), default=0)
    return start, min((end for end in ends if end >= run.end), default=len(words))


def _is_inside_term(task: Task, index: int) -> bool:
    if not task.finder:
        return False
    offset = len(text_of_words(task.words[:index]))
    matches = task.finder.find(text_of_words(task.words)).matches
    return any(match.start < offset < match.end for match in matches)


def join_translations(
    parts: Sequence[Part], translations: Sequence[Translation], space: str
) -> Translation:
    """Join the `translations` with `space`. Each ends in the punctuation of its source, since the
    model closes whatever it is given with a full stop."""
    texts: list[str] = []
    for part, translation in zip(parts, translations, strict=True):
        text = translation.text
        if (
            texts
            and texts[-1].endswith(",")
            and _CAPITAL_PRONOUN.fullmatch(part.task.words[0].text)
        ):
            text = text[:1].lower() + text[1:]
        last_word = part.task.words[-1].text
        if text.endswith(_FULL_STOPS) and not last_word.endswith(_FULL_STOPS):
            text = text[:-1] + _FINAL_MARKS.findall(last_word)[0]
        texts.append(part.prefix + text + part.suffix)
    return Translation(
        space.join(texts),
        forced=tuple(term for translation in translations for term in translation.forced),
        skipped=tuple(term for translation in translations for term in translation.skipped),
    )
