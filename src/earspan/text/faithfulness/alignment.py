"""Builds the check's input from a sentence and what the model wrote for it."""

from collections.abc import Sequence

import numpy as np

from earspan.decoding.request import Hypothesis, Step
from earspan.decoding.words import Word, spell, tokens_of
from earspan.models.protocol import Floats
from earspan.text.faithfulness.assessment import AlignedTranslation
from earspan.text.sentence import Sentence
from earspan.text.span import Term


def align_hypothesis(sentence: Sentence, hypothesis: Hypothesis) -> AlignedTranslation:
    word_indexes = sentence.token_word_indexes
    start = len(sentence.direction.tag)
    rows = [step.attention[start : start + len(word_indexes)] for step in hypothesis.steps]
    by_token = np.array(rows, np.float32).reshape(len(rows), len(word_indexes))
    seen_words = list(dict.fromkeys(word_indexes))
    attention = np.zeros((len(rows), len(sentence.words)), np.float32)
    offsets = [word_indexes.index(word) for word in seen_words]
    attention[:, seen_words] = np.add.reduceat(by_token, offsets, axis=1)
    return _align_tokens(sentence, hypothesis.tokens, hypothesis.steps, attention)


def align_words(sentence: Sentence, words: Sequence[Word]) -> AlignedTranslation:
    """Each of the `words` has the attention of the source prefix at which it was written."""
    steps = [step for word in words for step in word.steps[: len(word.tokens)]]
    attention = np.zeros((len(steps), len(sentence.words)), np.float32)
    for row, step in zip(attention, steps, strict=True):
        seen_count = min(len(step.attention) - 1, len(sentence.words))
        row[:seen_count] = step.attention[:seen_count]
    return _align_tokens(sentence, tokens_of(words), steps, attention)


def _align_tokens(
    sentence: Sentence, tokens: list[int], steps: list[Step], attention: Floats
) -> AlignedTranslation:
    checked = set(sentence.token_word_indexes)
    for span in sentence.masked.spans:
        if span.forced:
            margin = int(isinstance(span, Term))  # a forced compound may hold a term's neighbour
            indexes = sentence.get_word_range(span)
            checked -= set(range(indexes.start - margin, indexes.stop + margin))
    words = [word if index in checked else "" for index, word in enumerate(sentence.words)]
    # A forced token's attention is made up, and must not lend support to the others.
    is_forced = np.array([step.score == 0 and step.lead == 0 for step in steps], bool)
    if is_forced.any() and not is_forced.all():
        groundings = attention.sum(axis=1)
        scales = groundings[~is_forced].mean() / np.maximum(groundings[is_forced], 1e-9)
        attention[is_forced] *= scales[:, np.newaxis]
    direction = sentence.direction
    return AlignedTranslation(
        source=direction.source,
        target=direction.target,
        source_text=sentence.masked.shown,
        source_words=words,
        target_pieces=spell(direction.model.tokenizer, tokens),
        attention=attention,
        mean_log_probability=sum(step.score for step in steps) / max(len(steps), 1),
    )
