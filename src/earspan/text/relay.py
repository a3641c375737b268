"""Text streams that read another stream's events."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from earspan.events import Commit, Draft, Event, Repair, SentenceEnd
from earspan.languages import Language
from earspan.terms.glossary import Glossary, Terms, as_glossary
from earspan.text.pivot import Ticketing, Tickets
from earspan.text.stream import DirectStream, TextStream, check_lag

_REMEMBERED_FEEDS = 256  # more than the longest sentence has words


class Follower:
    """Translates the commits of an earlier stage, and reports positions in that stage's source."""

    def __init__(self, stream: TextStream) -> None:
        self.stream = stream
        self._marks: deque[tuple[float, float]] = deque(maxlen=2 * _REMEMBERED_FEEDS)
        self._tentative = ""

    def follow(self, events: Sequence[Event], read: float) -> list[Event]:
        translated: list[Event] = []
        commits: list[Commit] = []
        for event in events:
            if isinstance(event, Commit):
                commits.append(event)
            elif isinstance(event, SentenceEnd):
                translated += self._feed(commits, None, read)
                commits = []
            self._tentative = event.text if isinstance(event, Draft) else ""
        # Commits are whole words, which even an empty guess must show.
        return translated + self._feed(commits, self._tentative or " ", read)

    def _feed(self, commits: list[Commit], tentative: str | None, read: float) -> list[Event]:
        """With no `tentative`, the commits close their sentence."""
        before = self.stream.words_read
        events = self.stream.feed("".join(commit.text for commit in commits), tentative or "")
        if tentative is None:
            events += self.stream.flush()
        if commits:
            edges = [edge for commit in commits for edge in commit.span]
            self._marks += [(before, min(edges)), (self.stream.words_read, max(edges))]
        return [self._placed(event, read) for event in events]

    def _placed(self, event: Event, read: float) -> Event:
        if isinstance(event, Commit):
            return replace(event, read=read, span=self._span(event))
        return replace(event, read=read) if isinstance(event, Repair) else event

    def _span(self, commit: Commit) -> tuple[float, float]:
        words, places = zip(*self._marks, strict=True)
        # Nudged inwards, since one feed's last mark and the next one's first share a word count.
        edges = np.interp([commit.span[0] + 1e-6, commit.span[1] - 1e-6], words, places)
        start, end = sorted(round(float(edge), 3) for edge in edges)
        return start, end


class RelayStream:
    """Two streams in a row, for a pair that goes through English. They share the lag."""

    def __init__(
        self, first: DirectStream, second: DirectStream, lag: float, pair: tuple[Language, Language]
    ) -> None:
        self._pair = pair
        self._glossary: Glossary | None = None
        self._tickets = Tickets()
        second.follow_terms(self._tickets)
        self._first = first
        self._second = Follower(second)
        self.lag = lag

    @property
    def lag(self) -> float:
        return 2 * self._first.lag

    @lag.setter
    def lag(self, words: float) -> None:
        self._first.lag = self._second.stream.lag = check_lag(words) / 2

    @property
    def glossary(self) -> Glossary | None:
        return self._glossary

    @glossary.setter
    def glossary(self, glossary: Glossary | Terms | None) -> None:
        chosen = as_glossary(glossary)
        finder = (
            Ticketing(chosen.matcher(*self._pair), self._tickets) if chosen is not None else None
        )
        self._first.follow_terms(finder)
        self._glossary = chosen

    @property
    def repair(self) -> bool:
        return self._second.stream.repair

    @repair.setter
    def repair(self, wanted: bool) -> None:
        self._second.stream.repair = wanted

    @property
    def words_read(self) -> int:
        return self._first.words_read

    def feed(self, text: str, tentative: str = "") -> list[Event]:
        return self._relay(self._first.feed(text, tentative))

    def flush(self) -> list[Event]:
        return self._relay(self._first.flush())

    def finish(self) -> list[Event]:
        return self._relay(self._first.finish())

    def _relay(self, events: list[Event]) -> list[Event]:
        """Copied source text is not in the second model's language, so it bypasses that model."""
        code = self._pair[1].code
        relayed: list[Event] = []
        start = 0
        for index, event in enumerate(events):
            if isinstance(event, Commit) and event.untranslated:
                relayed += self._second.follow([*events[start:index], SentenceEnd()], event.read)
                relayed += [replace(event, language=code), SentenceEnd(language=code)]
                start = index + 1
        return relayed + self._second.follow(events[start:], self.words_read)
