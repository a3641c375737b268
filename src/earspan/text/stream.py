"""Live translation of endless text by one model."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

from earspan.decoding.policy import search_of
from earspan.decoding.prefix import PrefixLoop, Update
from earspan.decoding.recall import Recall
from earspan.decoding.switching import SwitchingLoop
from earspan.decoding.words import text_of
from earspan.errors import InputError
from earspan.events import Commit, Draft, Event, Repair, SentenceEnd
from earspan.policies import Policy, Word
from earspan.terms.glossary import Glossary, Terms, as_glossary
from earspan.terms.matching import Finder
from earspan.text.direction import Direction
from earspan.text.faithfulness.live import Supplement, complete_sentence, is_guess_faithful
from earspan.text.job import Task
from earspan.text.ledger import Ledger
from earspan.text.segmenter import Break, Segmenter, SourceWord, check_text, text_of_words
from earspan.text.sentence import Sentence
from earspan.text.unpunctuated import end_by_model


class TextStream(Protocol):
    """Takes text and returns events. It does no I/O, and belongs to one thread at a time."""

    repair: bool  # a change holds from the next sentence on

    @property
    def lag(self) -> float:
        """In source words. It steers the default policy, and can be changed at any time."""

    @lag.setter
    def lag(self, words: float) -> None: ...

    @property
    def glossary(self) -> Glossary | None:
        """It can be changed at any time, and then holds for the words that are not yet read."""

    @glossary.setter
    def glossary(self, glossary: Glossary | Terms | None) -> None: ...

    @property
    def words_read(self) -> int: ...

    def feed(self, text: str, tentative: str = "") -> list[Event]:
        """Reads `text`, which may be cut anywhere. `tentative` is a guess at what follows."""

    def flush(self) -> list[Event]:
        """Closes the open sentence. The stream goes on."""

    def finish(self) -> list[Event]:
        """Closes the open sentence and the stream."""


def check_lag(lag: float) -> float:
    if not isinstance(lag, int | float) or not 0 < lag < math.inf:
        raise InputError(f"the lag is {lag!r}; give a number above 0")
    return lag


class DirectStream:
    def __init__(
        self, direction: Direction, model: Recall, lag: float, policy: Policy, *, repair: bool
    ) -> None:
        self.lag = lag
        self._direction = direction
        self._model = model
        self._policy = policy
        self._search = search_of(policy)
        self.repair = repair
        self._segmenter = Segmenter(direction.source)
        self._glossary: Glossary | None = None
        self._finished = False
        self._words_before = 0  # in closed sentences
        self._most_read = 0  # when a sentence was last cut behind the reading
        self._draft = ""
        self._start_sentence(waited=0)

    def _start_sentence(self, waited: float) -> None:
        self._words: list[SourceWord] = []
        self._read = 0  # at the last step, which may count a word that is still open
        self._seen: list[SourceWord] = []  # by the model, with the tentative words
        self._step_lag = self.lag
        target = self._direction.target
        loop = SwitchingLoop if self._model.members else PrefixLoop
        self._loop = loop(self._model, target, repair=self.repair, waited=waited)
        self._ledger = Ledger(self._direction, self._segmenter.terms)
        self._written = ""

    @property
    def lag(self) -> float:
        return self._lag

    @lag.setter
    def lag(self, words: float) -> None:
        self._lag = check_lag(words)

    @property
    def glossary(self) -> Glossary | None:
        return self._glossary

    @glossary.setter
    def glossary(self, glossary: Glossary | Terms | None) -> None:
        chosen, direction = as_glossary(glossary), self._direction
        self.follow_terms(
            chosen.matcher(direction.source, direction.target) if chosen is not None else None
        )
        self._glossary = chosen

    def follow_terms(self, finder: Finder | None) -> None:
        self._segmenter.terms = finder
        read = max(self._words, self._seen[: self._read], key=len)
        self._ledger.change(finder, len(text_of_words(read)))

    @property
    def words_read(self) -> int:
        return max(self._words_before + max(len(self._words), self._read), self._most_read)

    def feed(self, text: str, tentative: str = "") -> list[Event]:
        if self._finished:
            raise InputError("the stream is finished; start a new one, or use flush() for pauses")
        check_text(tentative)
        events = self._take(self._segmenter.feed(text))
        ahead = self._segmenter.ahead(tentative) if tentative else []
        unfinished = self._segmenter.unfinished_word()
        # The guess shows that the word is whole. A number or an address could still go on.
        whole = ahead and unfinished and unfinished.text.isalpha() and not tentative[0].isalnum()
        read, seen = len(self._words) + bool(whole), self._words + ahead
        if self._step_is_due(read, seen, bool(tentative)):
            events += self._advance(seen, read, final=False) + self._cut_if_unpunctuated()
        return events

    def _cut_if_unpunctuated(self) -> list[Event]:
        loop, words = self._loop, self._words
        count = end_by_model(
            [word.text for word in words], loop.committed, loop.pending, self._model
        )
        if not count or not self._segmenter.cut(count):
            return []
        self._words, self._most_read = words[:count], self.words_read
        events = self._take([Break()])
        self._words = [SourceWord(words[count].text, " "), *words[count + 1 :]]
        return events

    def _step_is_due(self, read: int, seen: list[SourceWord], guessing: bool) -> bool:
        search = self._search
        if read < max(search.first, self._read):
            return False
        if not self._read or read - self._read >= search.stride:
            return True
        # To a policy that holds the lag, a better guess or less patience is news too.
        return search.bounded and ((guessing and seen != self._seen) or self.lag < self._step_lag)

    def flush(self) -> list[Event]:
        return self._take(self._segmenter.flush())

    def finish(self) -> list[Event]:
        self._finished = True
        return self.flush()

    def _take(self, items: list[SourceWord | Break]) -> list[Event]:
        events: list[Event] = []
        for item in items:
            if isinstance(item, SourceWord):
                self._words.append(item)
                continue
            if self._words:
                events += self._advance(self._words, len(self._words), final=True)
            if item.layout:
                events.append(self._commit(item.layout, ()))
            if self._words:
                events.append(SentenceEnd(language=self._direction.target.code))
                self._words_before += len(self._words)
                self._start_sentence(waited=len(self._words) - self._loop.last_commit)
        return events

    def _advance(self, seen: list[SourceWord], read: int, *, final: bool) -> list[Event]:
        self._read, self._seen, self._step_lag = read, list(seen), self.lag
        sentence = Sentence(seen, self._ledger, None if final else len(seen) - read)
        update = Update([], "")
        supplement = None
        if sentence.masked.translatable:
            check = partial(is_guess_faithful, sentence)
            update = self._loop.advance(
                sentence, self._policy, final=final, lag=self.lag, check=check
            )
        if final:
            update, supplement = self._complete_sentence(sentence, update)
        code, words = self._direction.target.code, self._loop.committed

        def rendered(words: Sequence[Word], draft: str = "", *, final: bool = False) -> str:
            text = sentence.masked.render(text_of(words) + draft, final=final)
            return text and self._direction.space_before(seen[0]) + text

        events: list[Event] = []
        is_tail_replaced = supplement is not None and not update.committed
        text = rendered(words, final=final and not is_tail_replaced)
        # The search may come back to the very words that the check withdrew.
        if update.withdrawn and not f"{text} ".startswith(f"{self._written} "):
            kept = len(rendered(words[: len(words) - len(update.committed)]))
            wrong, self._draft = self._written[kept:], ""
            events.append(Repair(wrong, text[kept:], language=code, read=self.words_read))
            self._written = self._written[:kept] + text[kept:]
        elif new := text[len(self._written) :]:
            events.append(self._commit(new, update.committed))
            self._written += new
        if supplement:
            events.append(self._commit_supplement(supplement, seen[0]))
        draft = update.draft and rendered(words, update.draft)[len(self._written) :]
        if draft != self._draft:
            events.append(Draft(draft, language=code))
            self._draft = draft
        return events

    def _complete_sentence(
        self, sentence: Sentence, update: Update
    ) -> tuple[Update, Supplement | None]:
        """Replace the words of the final `update` if they are not faithful."""
        loop = self._loop
        committed = loop.committed[: len(loop.committed) - len(update.committed)]

        def search_tail(framed: Direction) -> list[Word]:
            retry = PrefixLoop(loop.model, framed.target)
            retry.committed = list(committed)
            framed_sentence = sentence.with_direction(framed)
            return retry.advance(framed_sentence, self._policy, final=True, lag=self.lag).committed

        task = Task(tuple(sentence.source_words), self._segmenter.terms)
        completion = complete_sentence(
            loop.model, sentence, task, committed, update.committed, search_tail
        )
        loop.committed = committed + completion.tail
        return replace(update, committed=completion.tail), completion.supplement

    def _commit_supplement(self, supplement: Supplement, first_word: SourceWord) -> Commit:
        self._draft = ""
        target = self._direction.target
        space = target.space if self._written else self._direction.space_before(first_word)
        return Commit(
            space + supplement.translation.text,
            language=target.code,
            read=self.words_read,
            span=(self._words_before + supplement.start, self._words_before + supplement.end),
            untranslated=bool(supplement.translation.copied),
        )

    def _commit(self, text: str, words: Sequence[Word]) -> Commit:
        self._draft = ""
        read = self.words_read
        edges = [min(self._words_before + edge, read) for word in words for edge in word.focus]
        span = (min(edges, default=read), max(edges, default=read))
        return Commit(text, language=self._direction.target.code, read=read, span=span)
