"""Finds a faithful translation of each complete sentence, or else copies it.

A suspect translation is made again in frames. If all of those omit something or fail, the sentence
is split, and each part goes through the same steps.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

from rapidfuzz import fuzz

from earspan.terms.matching import longest
from earspan.terms.usage import capitalised
from earspan.text.direction import Direction
from earspan.text.faithfulness.assessment import Assessment, Fault
from earspan.text.faithfulness.candidate import Candidate
from earspan.text.faithfulness.clauses import (
    Part,
    join_translations,
    split_at_omission,
    split_at_quotes,
)
from earspan.text.faithfulness.frames import build_framed_directions
from earspan.text.faithfulness.source_language import detect_source_language
from earspan.text.job import Task
from earspan.text.ledger import Ledger
from earspan.text.required import Phrases
from earspan.text.sentence import Sentence
from earspan.text.translation import CopiedSentence, Forced, SkippedTerm, Translation

_SERIOUS = 1.4  # a milder suspect is mostly an idiom, and is not worth a split or more frames
_MAX_SPLIT_DEPTH = 3
_MIN_SPLIT_GAIN = 0.3  # in severity, since a split costs fluency
_VOTER_COUNT = 3  # frames that vote on a short sentence whose plain translation has failed
_ROUND_ENDS = (1, _VOTER_COUNT, 5)  # frames tried after each round
_SHORT_SENTENCE_WORDS = 12

type Search = Callable[[Sequence[tuple[Direction, Task]]], list[Candidate]]


def translate_faithfully(
    direction: Direction, tasks: Sequence[Task], search: Search
) -> dict[Task, Translation]:
    """Return a result for each of the `tasks`. `search` translates a batch once."""
    best = _translate_checked(direction, tasks, search, _MAX_SPLIT_DEPTH)
    translations = {}
    for task in tasks:
        has_passed = task in best and not best[task].assessment.has_failed
        translations[task] = best[task].translation if has_passed else _copy_source(direction, task)
    return translations


def choose_candidate(texts: Sequence[str], assessments: Sequence[Assessment]) -> int:
    """Return the index of the best translation. Of those that are not suspect, it is the one most
    like the others, since wrong ones rarely agree. Near ties go to the first."""
    indexes = range(len(texts))
    clean = [index for index in indexes if not assessments[index].is_suspect]
    if not clean:
        return min(indexes, key=lambda index: int(assessments[index].severity * 4))
    voters = [texts[index] for index in indexes if not assessments[index].has_failed]
    return max(clean, key=lambda index: fmean(fuzz.ratio(texts[index], text) for text in voters))


def needs_split(assessment: Assessment) -> bool:
    is_structural = assessment.fault in (Fault.OMISSION, Fault.REPETITION)
    return assessment.has_failed or (is_structural and assessment.severity >= _SERIOUS)


def _translate_checked(
    direction: Direction, tasks: Sequence[Task], search: Search, split_depth: int
) -> dict[Task, Candidate]:
    """Return each task's best candidate. A task that must be copied is left out."""
    best = _search_frames(direction, tasks, search)
    splits = {
        task: parts for task in best if split_depth and (parts := _plan_split(task, best[task]))
    }
    if not splits:
        return best
    part_tasks = [part.task for parts in splits.values() for part in parts]
    best_parts = _translate_checked(direction, part_tasks, search, split_depth - 1)
    for task, parts in splits.items():
        candidates = [best_parts[part.task] for part in parts if part.task in best_parts]
        if len(candidates) < len(parts):
            continue
        assessment = max(candidate.assessment for candidate in candidates)
        whole = best[task].assessment
        if whole.has_failed or assessment.severity < whole.severity - _MIN_SPLIT_GAIN:
            translations = [candidate.translation for candidate in candidates]
            joined = join_translations(parts, translations, direction.target.space)
            best[task] = Candidate(joined, assessment)
    return best


def _plan_split(task: Task, best: Candidate) -> list[Part]:
    """Required phrases belong to the whole sentence, which then stays in one piece."""
    assessment = best.assessment
    if not best.omission or task.phrases:
        return []
    if assessment.fault == Fault.NEGATION and len(task.words) <= _SHORT_SENTENCE_WORDS:
        return split_at_omission(task, best.omission)
    if not needs_split(assessment):
        return []
    is_copy = assessment.fault in (Fault.COPY, Fault.WRONG_LANGUAGE)
    if is_copy and (parts := split_at_quotes(task)):
        return parts
    return split_at_omission(task, best.omission)


def _search_frames(
    direction: Direction, tasks: Sequence[Task], search: Search
) -> dict[Task, Candidate]:
    """Return each task's best candidate: the plain one or, if that is suspect, maybe a framed one.
    A task that must be copied is left out."""
    best = {}
    suspects: dict[Task, list[Candidate]] = {}
    for task, plain in zip(tasks, search([(direction, task) for task in tasks]), strict=True):
        if plain.must_copy:
            continue
        best[task] = plain
        # Required phrases displace words, which makes many a good translation suspect.
        if plain.assessment.has_failed if task.phrases else plain.assessment.is_suspect:
            suspects[task] = [plain]
    if not suspects:
        return best
    frames = build_framed_directions(direction)
    for start, end in pairwise((0, *_ROUND_ENDS)):
        open_tasks = [task for task in suspects if _needs_frames(task, suspects[task], end)]
        requests = [(framed, task) for task in open_tasks for framed in frames[start:end]]
        for (_, task), candidate in zip(requests, search(requests), strict=True):
            suspects[task].append(_restore_capital(task, candidate))
    for task, candidates in suspects.items():
        texts = [candidate.translation.text for candidate in candidates]
        assessments = [candidate.assessment for candidate in candidates]
        best[task] = candidates[choose_candidate(texts, assessments)]
    return best


def _needs_frames(task: Task, candidates: Sequence[Candidate], frame_count: int) -> bool:
    """Return whether a suspect with these `candidates`, the plain one first, is to have
    `frame_count` frames in all."""
    best = min(candidate.assessment for candidate in candidates)
    if frame_count <= 1 or best.has_failed:
        return True
    if len(task.words) > _SHORT_SENTENCE_WORDS:
        return frame_count <= _VOTER_COUNT and best.severity >= _SERIOUS
    if frame_count <= _VOTER_COUNT:
        return best.is_suspect or candidates[0].assessment.has_failed
    return best.severity >= _SERIOUS


def _restore_capital(task: Task, candidate: Candidate) -> Candidate:
    """After a frame, the model may go on in lower case."""
    text = candidate.translation.text
    if not task.words[0].text[0].isupper() or not text.partition(" ")[0].islower():
        return candidate
    return replace(candidate, translation=replace(candidate.translation, text=capitalised(text)))


def _copy_source(direction: Direction, task: Task) -> Translation:
    """Required phrases follow the copy. Its terms stay as they are, and are reported."""
    sentence = Sentence(task.words, Ledger(direction))
    matches = longest(task.finder.find(sentence.text).matches) if task.finder else []
    skipped = tuple(
        SkippedTerm(match.entry.source, "in an untranslated sentence") for match in matches
    )
    phrases = Phrases(task.phrases, sentence)
    text = phrases.restore(sentence.text)
    forced = tuple(Forced("", phrase) for phrase in phrases.supplied)
    language = detect_source_language(direction, task.words)
    return Translation(text, forced, skipped, (CopiedSentence(sentence.text, language=language),))
