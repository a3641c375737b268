"""What a reader of one language saw, and when."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import regex

from earspan.decoding.words import LETTER
from earspan.events import Commit, Draft, Event, Repair
from earspan.languages import Language


class Moment(NamedTuple):
    fed: float  # source words, or seconds
    elapsed: float = 0  # seconds on the wall clock, had the audio come at its real speed


class _Stamp(NamedTuple):
    moment: Moment
    span: float


@dataclass(frozen=True)
class TimedWord:
    text: str
    space: str  # before it
    written: Moment  # its last letter
    completed: Moment  # with any punctuation that came later
    shown: float
    span: float
    erased: int  # words that stood here before
    withdrawn: str  # by repairs that begin here


def word_pattern(language: Language) -> regex.Pattern[str]:
    """Latency counts characters in a script without spaces."""
    return regex.compile(r"\S" if language.word_characters else r"\S+")


class Timeline:
    def __init__(self, language: Language) -> None:
        self.words: list[TimedWord] = []  # of the closed sentences
        self.longest_wait = 0.0  # between commits that hold a word
        self._pattern = word_pattern(language)
        self._last_commit = 0.0
        self._start_sentence()

    def _start_sentence(self) -> None:
        self._text = self._draft = ""
        self._stamps: list[_Stamp] = []  # one a character
        self._screen: list[tuple[str, float]] = []
        self._erased: dict[int, int] = {}
        self._withdrawn: dict[int, str] = {}

    def add(self, events: Sequence[Event], moment: Moment) -> None:
        """The events of one call, which reach the screen together."""
        for event in events:
            self._draft = event.text if isinstance(event, Draft) else ""
            if isinstance(event, Commit):
                self._write(event.text, _Stamp(moment, event.read - sum(event.span) / 2))
            elif isinstance(event, Repair):
                self._write(event.text, _Stamp(moment, self._withdraw(event.wrong, moment)))
            elif not isinstance(event, Draft):
                self._show(moment)
                self.words += self._timed_words()
                self._start_sentence()
        if events:
            self._show(moment)

    def _write(self, text: str, stamp: _Stamp) -> None:
        self._text += text
        self._stamps += [stamp] * len(text)
        if LETTER.search(text):
            self.longest_wait = max(self.longest_wait, stamp.moment.fed - self._last_commit)
            self._last_commit = stamp.moment.fed

    def _withdraw(self, wrong: str, moment: Moment) -> float:
        """Returns the span of the text that takes its place."""
        self._text = self._text.removesuffix(wrong)
        old = (self._stamps[len(self._text) :] or [_Stamp(moment, 0)])[0]
        del self._stamps[len(self._text) :]
        at = len(self._pattern.findall(self._text))
        later = [self._withdrawn.pop(index) for index in sorted(self._withdrawn) if index >= at]
        self._withdrawn[at] = "\n".join([*later, wrong])
        return old.span + moment.fed - old.moment.fed

    def _show(self, moment: Moment) -> None:
        words = self._pattern.findall(self._text + self._draft)
        pairs = zip(words, self._screen, strict=False)
        same = sum(takewhile(bool, (word == old for word, (old, _) in pairs)))
        self._erased[same] = self._erased.get(same, 0) + len(self._screen) - same
        self._screen[same:] = [(word, moment.fed) for word in words[same:]]

    def _timed_words(self) -> Iterator[TimedWord]:
        matches = list(self._pattern.finditer(self._text))
        for index, match in enumerate(matches):
            letters = [one.start() for one in LETTER.finditer(self._text, *match.span())]
            stamp = self._stamps[max(letters, default=match.start())]
            beyond = index == len(matches) - 1  # the last word answers for what stood after it
            here = [at for at in self._erased if at == index or (beyond and at > index)]
            yield TimedWord(
                match[0],
                " " * self._text[: match.start()][-1:].isspace(),
                stamp.moment,
                self._stamps[match.end() - 1].moment,
                self._screen[index][1],
                stamp.span,
                sum(self._erased[at] for at in here),
                self._withdrawn.get(index, "") or beyond * self._withdrawn.get(index + 1, ""),
            )


def joined(words: Sequence[TimedWord]) -> str:
    return "".join(word.space + word.text for word in words).strip()
