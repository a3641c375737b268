"""Notices a sentence that is not in the source language, which a model would only garble."""

from collections.abc import Sequence

import regex

from earspan.languages import UNSPACED
from earspan.text.direction import Direction
from earspan.text.faithfulness.language_id import compute_confidence, detect_other_language
from earspan.text.segmenter import SourceWord, text_of_words
from earspan.text.sentence import Sentence
from earspan.text.span import StandIn

# A word without a capital that is no part of code, or two letters of a script without spaces.
_ORDINARY_WORD = regex.compile(
    rf"[{UNSPACED}]{{2}}|(?<!\S)[\p{{Ll}}\p{{Lo}}][\p{{L}}\p{{M}}'’-]*+(?=[,;:.!?]?(?!\S))"
)
_MIN_ORDINARY_WORDS = 3
_MIN_ODDS_TO_REJECT = 40
_MIN_ODDS_TO_NAME = 8
_MIN_PREFIX_CHARACTERS = 7
_MIN_PREFIX_CONFIDENCE = 0.15


def is_other_language(sentence: Sentence) -> bool:
    """Return whether the complete `sentence` is clearly in another language. Words that the model
    cannot spell count only if there is nothing else, since they may be a quotation."""
    words = list(sentence.source_words)
    if sentence.masked.translatable:
        spans = (span for span in sentence.masked.spans if isinstance(span, StandIn))
        hidden = {index for span in spans for index in sentence.get_word_range(span)}
        words = [word for index, word in enumerate(words) if index not in hidden]
    ordinary_words = _ORDINARY_WORD.findall(text_of_words(words))
    if len(ordinary_words) < _MIN_ORDINARY_WORDS:
        return False
    return bool(detect_source_language(sentence.direction, words, _MIN_ODDS_TO_REJECT))


def may_be_other_language(direction: Direction, words: Sequence[SourceWord]) -> bool:
    """Return whether a sentence that starts with these `words` may be in another language."""
    text = _remove_names(words)
    if len(words) == 1 or len(text) < _MIN_PREFIX_CHARACTERS:
        return False
    confidence = compute_confidence(text, direction.source.code, direction.target.code)
    return confidence < _MIN_PREFIX_CONFIDENCE


def detect_source_language(
    direction: Direction, words: Sequence[SourceWord], min_odds: float = _MIN_ODDS_TO_NAME
) -> str:
    """Return the code of a language that is `min_odds` times as likely for `words` as the source
    language, or else the empty string."""
    text = _remove_names(words)
    return detect_other_language(text, direction.source.code, direction.target.code, min_odds)


def _remove_names(words: Sequence[SourceWord]) -> str:
    """Names say nothing about a sentence's language."""
    return text_of_words([words[0], *(word for word in words[1:] if not word.text[0].isupper())])
