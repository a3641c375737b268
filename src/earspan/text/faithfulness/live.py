"""The faithfulness check in a stream, where committed words cannot be taken back."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from earspan.decoding.request import Hypothesis
from earspan.decoding.scoring import followed
from earspan.decoding.words import Word, text_of, tokens_of
from earspan.models.protocol import Model
from earspan.text.batches import Settings, translate_tasks
from earspan.text.direction import Direction
from earspan.text.faithfulness.alignment import align_hypothesis, align_words
from earspan.text.faithfulness.assessment import Assessment, Fault
from earspan.text.faithfulness.attention_signals import find_omission
from earspan.text.faithfulness.candidate import must_copy
from earspan.text.faithfulness.check import assess_translation
from earspan.text.faithfulness.clauses import widen_to_clauses
from earspan.text.faithfulness.frames import build_framed_directions
from earspan.text.faithfulness.retranslation import choose_candidate, needs_split
from earspan.text.faithfulness.source_language import may_be_other_language
from earspan.text.job import Task
from earspan.text.sentence import Sentence
from earspan.text.translation import Translation

_MAX_TAIL_FRAMES = 3


class Supplement(NamedTuple):
    """Source words that are translated apart, and follow the rest of their sentence."""

    translation: Translation
    start: int
    end: int


class Completion(NamedTuple):
    tail: list[Word]  # follows the committed words
    supplement: Supplement | None = None


def is_guess_faithful(sentence: Sentence, committed: Sequence[Word], guess: Sequence[Word]) -> bool:
    """Return whether any of `guess` may be committed or shown while `sentence` goes on."""
    direction = sentence.direction
    if not committed and may_be_other_language(direction, sentence.source_words):
        return False
    calibration = direction.calibration
    if sentence.reach:  # the guess is cut off, and may reach any source word later
        calibration = replace(calibration, coverage=0.0)
    aligned = align_words(sentence, [*committed, *guess])
    return not assess_translation(aligned, calibration, is_complete=False).is_suspect


def complete_sentence(
    model: Model,
    sentence: Sentence,
    task: Task,
    committed: list[Word],
    tail: list[Word],
    search_tail: Callable[[Direction], list[Word]],
) -> Completion:
    """Return a faithful end for the complete `sentence`: `tail` if it passes, else a tail that
    `search_tail` finds in a frame, else a translation of what `committed` has left out."""
    direction = sentence.direction
    word_count = len(task.words)

    def assess_tail(words: list[Word]) -> Assessment:
        return assess_translation(align_words(sentence, committed + words), direction.calibration)

    if must_copy(sentence):
        return Completion([], _translate_range(sentence, task, range(word_count)))
    if not sentence.masked.translatable:
        return Completion(tail)
    assessment = assess_tail(tail)
    if not assessment.is_suspect:
        return Completion(tail)
    if not committed:
        return Completion([], _translate_range(sentence, task, range(word_count)))
    if assessment.fault == Fault.OMISSION and _is_anticipated(model, sentence, committed + tail):
        return Completion(tail)
    tails = [tail]
    assessments = [assessment]
    for framed in build_framed_directions(direction)[:_MAX_TAIL_FRAMES]:
        tails.append(search_tail(framed))
        assessments.append(assess_tail(tails[-1]))
        if not needs_split(min(assessments)):
            break
    index = choose_candidate(list(map(text_of, tails)), assessments)
    tail = tails[index]
    assessment = assessments[index]
    if not needs_split(assessment):
        return Completion(tail)
    start = _find_remainder_start(sentence, committed)
    omission = find_omission(align_words(sentence, committed + tail), direction.calibration)
    if assessment.fault == Fault.OMISSION and 0 < omission.end <= start:  # among committed words
        if not assessment.has_failed:
            return Completion(tail)
        clauses = range(*widen_to_clauses(task.words, omission))
        return Completion(tail, _translate_range(sentence, task, clauses, committed + tail))
    supplement = _translate_range(sentence, task, range(start, word_count), committed)
    if assessment.has_failed or (supplement and not supplement.translation.copied):
        return Completion([], supplement)
    return Completion(tail)


def _translate_range(
    sentence: Sentence, task: Task, indexes: range, written: Sequence[Word] = ()
) -> Supplement | None:
    """Translate the source words at `indexes` apart, but for the spans that `written` renders."""
    _, audit = sentence.constraint(written).examine(Hypothesis(), Hypothesis())
    rendered_indexes = {
        index for rendering in audit.rendered for index in sentence.get_word_range(rendering.span)
    }
    rendered_indexes.difference_update(*map(sentence.get_word_range, audit.missing))
    words = tuple(task.words[index] for index in indexes if index not in rendered_indexes)
    if not words:
        return None
    part = task._replace(words=words)
    translation = translate_tasks(sentence.direction, [part], Settings())[part]
    return Supplement(translation, indexes.start, indexes.stop)


def _is_anticipated(model: Model, sentence: Sentence, words: list[Word]) -> bool:
    """Return whether `words` pass once they are aligned with the whole source. A word that was
    written before its source was read could not attend to it."""
    hypothesis = followed(model, sentence.request, tokens_of(words))
    aligned = align_hypothesis(sentence, hypothesis)
    return not assess_translation(aligned, sentence.direction.calibration).is_suspect


def _find_remainder_start(sentence: Sentence, committed: list[Word]) -> int:
    """Return the index of the first source word that is still to be translated."""
    start = int(max(word.focus[1] for word in committed))
    omission = find_omission(align_words(sentence, committed), sentence.direction.calibration)
    if omission.end > start:  # a verb may still be owed, though the words after it are written
        start = min(start, omission.start)
    _, audit = sentence.constraint(committed).examine(Hypothesis(), Hypothesis())
    missing_starts = [sentence.word_at(span.start) for span in audit.missing]
    if start >= len(sentence.words):  # all is attended to, so the committed words are at fault
        start = 0
    return min([start, *missing_starts])
