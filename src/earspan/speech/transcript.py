"""Turns recognised words into the events of a transcript."""

from collections.abc import Callable

import regex

from earspan.decoding.prefix import Update
from earspan.decoding.words import LETTER
from earspan.events import Commit, Draft, Event, SentenceEnd
from earspan.languages import Language
from earspan.text.boundaries import ends_sentence

_CLOSING_MARKS = regex.compile(r"[^\s\p{L}\p{N}\p{Ps}\p{Pi}]*")
_REMEMBERED_WORDS = 100
_BARE_WORDS = 16
_PAUSE_SECONDS = 1.1  # from the start of one word to that of the next


class Transcript:
    def __init__(
        self, language: Language, loudness: Callable[[float], float], *, spoken: bool
    ) -> None:
        """Unless they are `spoken`, the words are Whisper's translation."""
        self._language, self._loudness, self._own = language, loudness, spoken
        self._sentence: list[str] = []
        self._started = False
        self._draft = ""
        self._spoken = 0.0  # when the last word was

    def add(self, update: Update, read: float) -> list[Event]:
        events: list[Event] = []
        for word in update.committed:
            # A word carries the punctuation before it, which may close the last sentence.
            closing = _CLOSING_MARKS.match(word.text)
            marks = closing[0] if closing else ""
            text = word.text.removeprefix(marks)
            if marks and self._sentence:
                events.append(self._commit(marks, read, (self._spoken, self._spoken)))
            if not text.strip() or not (self._sentence or LETTER.search(text)):
                continue
            apart = text[0].isspace() or self._language.word_characters
            if apart and self._sentence and self._ends_before(text.strip(), word.focus[0]):
                events += self.close()
            events.append(self._commit(self._spaced(text), read, word.focus))
        if (draft := self._spaced(update.draft)) != self._draft:
            events.append(Draft(draft, language=self._language.code, transcript=self._own))
            self._draft = draft
        return events

    def _ends_before(self, word: str, start: float) -> bool:
        """Where Whisper has stopped writing punctuation, a pause stands in for it."""
        last = self._sentence[-_BARE_WORDS:]
        bare = len(last) == _BARE_WORDS and all(one[-1].isalnum() for one in last)
        paused = bare and start - self._spoken >= _PAUSE_SECONDS
        return paused or bool(ends_sentence(self._sentence, word, self._language))

    def close(self) -> list[Event]:
        was_open, self._sentence = bool(self._sentence), []
        return [SentenceEnd(language=self._language.code, transcript=self._own)] if was_open else []

    def _spaced(self, text: str) -> str:
        if self._sentence or not text:
            return text
        return self._language.space * self._started + text.lstrip()

    def _commit(self, text: str, read: float, span: tuple[float, float]) -> Commit:
        last = self._sentence.pop() if self._sentence else ""
        self._sentence = [*self._sentence, *(last + text).split()][-_REMEMBERED_WORDS:]
        start, end = (round(max(edge, self._spoken), 3) for edge in span)
        self._started, self._draft, self._spoken = True, "", end
        code = self._language.code
        return Commit(
            text,
            language=code,
            transcript=self._own,
            read=round(read, 3),
            span=(start, end),
            loudness=self._loudness(start) if LETTER.search(text) else None,
        )
