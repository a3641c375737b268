"""Finds where a sentence ends in text that has neither capitals nor punctuation."""

from collections.abc import Sequence

import regex

from earspan.decoding.words import Word
from earspan.languages import Language
from earspan.models.protocol import Model

# Words in the sentence: from which the model is asked, a likely first word cuts, and any word does.
_ASKED, _LONG, _TOO_LONG = 12, 28, 40
_SHORTEST, _HEARD_AFTER = 6, 2  # words before a cut, and after it
_LIKELY_STOP = -1.2  # log-probability; from -2.5 on, half of the cuts were wrong
_MARKED = regex.compile(r"[.,;:!?…。，、！？；：،؟।]\p{P}*$")
_SHORT_WORD = 3  # bytes; such words mostly lean on the next one
_FIRST_WORDS = {
    "en": "i we he she they there but however so then now when if it's i'm that's this",
    "de": "ich wir er aber dann also jetzt wenn deshalb",
    "fr": "je j'ai nous il elle ils mais puis alors donc c'est",
    "es": "yo pero entonces ahora cuando",
    "it": "io ma poi allora quindi",
    "pt": "eu mas então agora",
    "nl": "ik we wij hij maar dus toen",
}


def is_bare(words: Sequence[str]) -> bool:
    return words[0] == words[0].lower() and not any(map(_MARKED.search, words))


def _may_end(word: str) -> bool:
    return len(word.encode()) > _SHORT_WORD and word.isalpha()


def ends_by_length(words: Sequence[str], following: str, language: Language) -> bool:
    if len(words) < _LONG or not _may_end(words[-1]):
        return False
    first_words = _FIRST_WORDS.get(language.code, "").split()
    fits = words[-1] not in first_words and (following in first_words or len(words) >= _TOO_LONG)
    return fits and is_bare(words)


def end_by_model(
    words: Sequence[str], committed: Sequence[Word], pending: Sequence[Word], model: Model
) -> int:
    """How many of the source's words make a sentence, if the model has nearly written a full stop
    after their translation. Otherwise 0."""
    if len(words) < _ASKED or not committed or not is_bare(words):
        return 0
    stop = model.tokenizer.encode_target("a.")[-1]
    done = int(max(word.focus[1] for word in committed))
    for word in pending:
        if _SHORTEST <= done <= min(word.focus[0], len(words) - _HEARD_AFTER) and _may_end(
            words[done - 1]
        ):
            step = word.steps[0]
            for_stop, for_word = (model.embed([stop, word.tokens[0]]) * step.state).sum(axis=1)
            if step.score + for_stop - for_word > _LIKELY_STOP:
                return done
        done = max(done, int(word.focus[1]))
    return 0
