"""Puts a glossary's term in place of words that sound like it, if the audio supports that."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

from earspan.decoding.constraint import Correction
from earspan.decoding.request import Hypothesis, Opening, Request
from earspan.decoding.scoring import replacement_gains
from earspan.decoding.words import (
    LETTER,
    Word,
    space_token,
    spell,
    text_of,
    tokens_of,
    word_ends,
)
from earspan.models.protocol import Model
from earspan.speech.hints import Hints, is_familiar_name, sounds_the_same
from earspan.terms.entry import folded, words_of

_MAX_WORDS = 6  # that one term may have been heard as
_MAX_HELD = 3  # words that wait because a term may go on from them
_MAX_OPTIONS = 8  # for each 40 tokens
_MAX_TOLD = 10  # terms in the prompt under which they are scored
_FOLLOWING_TOKENS = 2  # which show whether the term covers the same sound as the words did
# In nats: what a term is given for each byte of it, and loses if it sounds nothing like the words.
_BONUS, _MAX_BONUS, _UNLIKE = 0.6, 6.5, 12
_SURE, _DOUBT_WEIGHT = 0.7, 2  # it gets no more than this many times their surprise above that
_OVERRULING = 1.5  # that a familiar name must gain over words that Whisper is sure of
_NAME_BONUS = 1.2  # besides, for another spelling of a name, which no sound could show
_INNER_STOP = regex.compile(r"\w\w[.!?] ")


class _Option(NamedTuple):
    start: int  # tokens
    end: int
    term: str
    tokens: list[int]
    allowance: float  # how much less likely than the words that were heard the term may be
    promise: float  # by its length and sound alone


class Homophones:
    """A `Constraint` with one correction at most, which holds all its changes."""

    def __init__(
        self,
        model: Model,
        hints: Hints,
        prompted: Callable[[Sequence[str]], Request],
        committed: Sequence[Word],
    ) -> None:
        self._model, self._hints, self._prompted = model, hints, prompted
        self._committed, self._checked = committed, False

    def correct(self, settled: Hypothesis, hypothesis: Hypothesis) -> Correction | None:
        if self._checked:
            return None
        self._checked, tokens = True, hypothesis.tokens
        options = sorted(self._options(hypothesis), key=lambda one: -one.promise)
        options = options[: _MAX_OPTIONS * (len(tokens) // 40 + 1)]
        margins = zip(self._margins(options, tokens) if options else [], options, strict=True)
        chosen: list[_Option] = []
        for margin, one in sorted(margins, reverse=True):
            if margin > 0 and all(one.end <= old.start or old.end <= one.start for old in chosen):
                chosen.append(one)
        if not chosen:
            return None
        chosen.sort()
        forced = list(chosen[0].tokens)
        for before, one in pairwise(chosen):
            forced += tokens[before.end : one.start] + one.tokens
        for one in chosen:
            self._hints.heard(one.term)
        free = Opening(lambda _: True, space_token(self._model.tokenizer))
        return Correction(chosen[0].start, [forced + tokens[chosen[-1].end :][:1]], free)

    def _options(self, hypothesis: Hypothesis) -> Iterator[_Option]:
        tokenizer, hints, tokens = self._model.tokenizer, self._hints, hypothesis.tokens
        pieces, before = spell(tokenizer, tokens), text_of(self._committed[-_MAX_WORDS:])
        offsets = list(accumulate(map(len, pieces), initial=len(before)))
        text, unspaced = before + "".join(pieces), hints.language.word_characters
        present = hints.matcher.find(text).matches
        ends = word_ends(tokenizer, tokens, replace(hints.language, word_characters=bool(unspaced)))
        starts = [
            next(at for at in range(start, end) if LETTER.search(pieces[at]) or not pieces[at])
            for start, end in pairwise([0, *ends])
        ]
        for first, start in enumerate(starts):
            for end in ends[first : first + _MAX_WORDS]:
                left, right = offsets[start], offsets[end]
                heard = text[left:right]
                if _INNER_STOP.search(heard):
                    break
                met = [one.entry.source for one in present if one.overlaps(left, right)]
                # Words that Whisper is sure of are more often said than misheard: "Austria".
                surprise = -sum(step.score for step in hypothesis.steps[start:end])
                doubt = _DOUBT_WEIGHT * max(surprise - _SURE, 0)
                for term, likeness in hints.like(heard):
                    if _may_replace(term, heard, met):
                        promise = _promise(term, likeness) - hints.rarity
                        allowance = min(promise, doubt) + _spelling_bonus(term, heard)
                        allowance -= _OVERRULING * (not doubt and is_familiar_name(term, tokenizer))
                        for form in self._forms(term, heard):
                            own = tokenizer.encode_target(" " * heard[0].isspace() + form)
                            yield _Option(start, end, term, own, allowance, promise)

    def _forms(self, term: str, heard: str) -> list[str]:
        plural = self._hints.language.code == "en" and heard.endswith("s") and term[-1] != "s"
        return [term, term + "s"] if plural and term[-1].islower() else [term]

    def _margins(self, options: list[_Option], tokens: list[int]) -> list[float]:
        """Whisper is told of the terms, and scores both readings."""
        terms = list(dict.fromkeys(one.term for one in options))[:_MAX_TOLD]
        request = replace(self._prompted(terms), prefix=tokens_of(self._committed))
        changes = [
            (start, end + _FOLLOWING_TOKENS, own + tokens[end : end + _FOLLOWING_TOKENS])
            for start, end, _, own, *_ in options
        ]
        gains = replacement_gains(self._model, request, tokens, changes)
        return [gain + one.allowance for gain, one in zip(gains, options, strict=True)]

    def committable(self, guess: Sequence[Word], wanted: int) -> int:
        """The start of a term waits for its end."""
        for first in range(max(len(guess) - _MAX_HELD, 0), wanted):
            if self._hints.may_start(text_of(guess[first:])):
                return first
        return wanted


def _promise(term: str, likeness: float) -> float:
    return min(_BONUS * len(term.encode()), _MAX_BONUS) - _UNLIKE * (1 - likeness)


def _spelling_bonus(term: str, heard: str) -> float:
    name = term.istitle() and heard.istitle() and sounds_the_same(term, heard)
    return name * _NAME_BONUS * len(term.encode())


def _may_replace(term: str, heard: str, terms_heard: Sequence[str]) -> bool:
    """No word is simply added or dropped, no number changed, and a term that was heard only joins
    a longer one."""
    ours, theirs = ({folded(word) for word in words_of(text.strip())} for text in (term, heard))
    within = all(other != term and other.lower() in term.lower() for other in terms_heard)
    digits = regex.findall(r"\d", heard) in ([], regex.findall(r"\d", term))
    return within and digits and not ours < theirs and not theirs < ours
