"""The prefix loop, which recognition and translation share.

Given the source so far and the output committed so far, the model proposes a continuation, and a
policy says how much of it is safe.
"""

import math
import operator
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from earspan.decoding.checking import first_rejected
from earspan.decoding.constraint import enforce
from earspan.decoding.drafters import LookupDrafter
from earspan.decoding.greedy import greedy_search
from earspan.decoding.guess import Guess, SourcePrefix, as_guess, search
from earspan.decoding.policy import Policy, Progress, Search, search_of
from earspan.decoding.recall import Recall
from earspan.decoding.request import Bias, Hypothesis, Request
from earspan.decoding.words import (
    Word,
    further_word_opening,
    text_of,
    tokens_of,
    word_limit,
    word_opening,
)
from earspan.errors import InputError
from earspan.languages import Language

_FURTHER_TOKENS = 12
_LEAD_WORDS = 2  # before a miss, which may have to agree with what replaces it
type GuessCheck = Callable[[Sequence[Word], Sequence[Word]], bool]  # committed words, guess


@dataclass(frozen=True)
class Update:
    committed: list[Word]
    draft: str
    withdrawn: int = 0  # earlier words that the committed ones replace


class PrefixLoop:
    def __init__(
        self, model: Recall, language: Language, *, repair: bool = False, waited: float = 0
    ) -> None:
        """`waited` is the source that was read since the last commit, before this loop began."""
        self.model = model
        self.committed: list[Word] = []  # forced as the prefix; a caller may drop the oldest
        self.pending: list[Word] = []  # the rest of the last guess
        self.last_commit = -waited  # how much source had been read then
        self._language = language
        self._repair = repair
        self._cautious = False
        self._written = 0
        self._draft: list[int] = []
        self._seen: Sequence[str] = ()

    def advance(
        self,
        source: SourcePrefix,
        policy: Policy,
        *,
        final: bool = False,
        lag: float = 0,
        check: GuessCheck | None = None,
    ) -> Update:
        """One step. If it is `final`, the source is complete and everything is committed.
        Otherwise a guess that fails the `check` is neither committed nor shown."""
        withdrawn = self._withdraw(source, final=final) if self._repair else 0
        settings = search_of(policy)
        overdue = settings.bounded and source.read - self.last_commit >= math.floor(2 * lag + 2)
        news, self._seen = not source.words or source.words != self._seen, source.words
        while True:
            guess = self._guess(source, settings, lag, final=final)
            if (overdue or settings.strict) and not guess.words and not final:
                guess = self._further_word(source, lag)
            words = self._compared(guess.words, news) + guess.closing
            count = len(words)
            if not final:
                least = bool(overdue or withdrawn)
                count = self._safe_words(words[: len(guess.words)], source, policy, lag, least)
                if check and words and not check(self.committed, words):
                    count = sound = 0
                    break
            # More source often mends a miss, so it is left alone until a commit comes near it.
            misses = source.misses(self.committed, guess.hypothesis)
            ends = list(accumulate(len(word.tokens) for word in words))
            sound = bisect_right(ends, misses[0].at) if misses else len(words)
            if not misses or not (final or (count and count + _LEAD_WORDS > sound)):
                break
            self._draft = guess.hypothesis.tokens
            for miss in misses if final else misses[:1]:
                source = miss.revise()
        if count and guess.words:
            self.last_commit = source.read
        self.committed += words[:count]
        self._written += count
        self.pending = words[count : len(guess.words)]
        self._draft = tokens_of(words[count:])
        # The model closes every guess with a stop, which would only flicker.
        shown = self.pending[: -settings.mask or None][: sound - count]
        return Update(words[:count], text_of(shown), withdrawn)

    def _withdraw(self, source: SourcePrefix, *, final: bool) -> int:
        first = first_rejected(self.model, source.request, self.committed, source.read, final=final)
        if first is None:
            return 0
        count = len(self.committed) - first
        del self.committed[first:]
        self._written -= count
        self.pending, self._cautious = [], True
        return count

    def _guess(self, source: SourcePrefix, settings: Search, lag: float, *, final: bool) -> Guess:
        prefix = tokens_of(self.committed)
        whole_words = prefix and not self._language.word_characters
        request = replace(
            source.request,
            prefix=prefix,
            opening=word_opening(self.model.tokenizer) if whole_words else None,
            drafter=LookupDrafter(prefix + self._draft, source.copyable),
            bias=Bias(prefix + tokens_of(self.pending), settings.bias) if settings.bias else None,
        )
        if source.reach:
            words = max(source.reach - self._written, 1)
            enough = word_limit(self.model.tokenizer, self._language, len(prefix), words)
            request = replace(request, enough=enough)
        if final:  # a sentence that came in one piece has no tail, and gets the offline result
            hypothesis = search(self.model, request, settings.tail_beam if prefix else 1, None)
        else:
            hypothesis = search(self.model, request, settings.beam, settings.lookahead)
        return self._enforced(source, request, hypothesis, lag)

    def _enforced(
        self, source: SourcePrefix, request: Request, hypothesis: Hypothesis, lag: float
    ) -> Guess:
        model, constraint = self.model, source.constraint(self.committed)
        (hypothesis,) = enforce(model, [request], [constraint], [hypothesis])
        return as_guess(model.tokenizer, self._language, source, request.prefix, hypothesis, lag)

    def _further_word(self, source: SourcePrefix, lag: float) -> Guess:
        """For a model that has ended too early, or can only repeat itself."""
        prefix = tokens_of(self.committed)
        request = replace(
            source.request,
            prefix=prefix,
            limit=len(prefix) + _FURTHER_TOKENS,
            opening=further_word_opening(self.model.tokenizer, self._language, source.copyable),
            repeats=len(prefix) + _FURTHER_TOKENS,
        )
        (hypothesis,) = greedy_search(self.model, [request])
        return self._enforced(source, request, hypothesis, lag)

    def _compared(self, words: list[Word], news: bool) -> list[Word]:
        """The words, with how long they have been agreed on."""
        words = list(words)
        for at, (new, old) in enumerate(zip(words, self.pending, strict=False)):
            if new.text != old.text:
                break
            words[at] = replace(new, agreed=old.agreed + news)
        return words

    def _safe_words(
        self, words: list[Word], source: SourcePrefix, policy: Policy, lag: float, least: int
    ) -> int:
        progress = Progress(
            source.read,
            self._written,
            previous=tuple(self.pending),
            committed=tuple(self.committed),
            source=source.words,
            lag=lag,
            model=self.model.description.name,
            language=self._language.code,
            network=self.model,
        )
        answer = policy.safe_words(tuple(words), progress)
        try:
            count = min(operator.index(answer), len(words)) - self._cautious
        except TypeError:
            name = type(policy).__name__
            raise InputError(f"{name}.safe_words gave {answer!r}; return a whole number") from None
        # Tentative words inform the choice, but are not translated before they are read.
        unread = (at for at, word in enumerate(words) if word.focus[1] > source.read)
        count = min(max(min(count, next(unread, count)), least), len(words))
        if count and (constraint := source.constraint(self.committed)):
            return constraint.committable(words, count)
        return count
