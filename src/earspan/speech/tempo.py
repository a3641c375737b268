"""Turns a lag in seconds into words, at the speaker's rate of the moment."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from earspan.decoding.words import LETTER
from earspan.events import Commit, Event
from earspan.terms.glossary import Glossary
from earspan.text.relay import Follower
from earspan.text.stream import TextStream

_REMEMBERED_WORDS = 200
_WORD_SECONDS = 0.4  # taken as the length of the last word
_MIN_WORDS = 0.01  # where recognition alone has used up the lag
# Of the lag. The rest goes in waiting for the next update, or to hear that a sentence has ended.
_FIRST_SHARE, _MIN_SHARE, _MAX_SHARE = 0.85, 0.5, 0.95
_AIM = 0.92  # of the lag, for the mean time from a word to its translation
_CORRECTION = 0.015  # of the share, for each word that comes a whole lag too late


class Tempo:
    """For one target language."""

    def __init__(self) -> None:
        self._starts: deque[float] = deque(maxlen=_REMEMBERED_WORDS)
        self._share = _FIRST_SHARE

    def hear(self, transcript: Sequence[Event]) -> None:
        commits = (event for event in transcript if isinstance(event, Commit))
        self._starts += (commit.span[0] for commit in commits if LETTER.search(commit.text))

    def learn(self, translation: Sequence[Event], lag: float) -> None:
        """Hard material makes the policy run late. Then it is asked for a shorter lag."""
        for commit in (event for event in translation if isinstance(event, Commit)):
            if commit.untranslated:
                continue  # a copy waits for its sentence's end, whatever the lag
            lateness = min((commit.read - sum(commit.span) / 2) / lag - _AIM, 1)
            share = self._share - _CORRECTION * lateness * len(commit.text.split())
            self._share = min(max(share, _MIN_SHARE), _MAX_SHARE)

    def words_within(self, seconds: float, now: float) -> float:
        """How many of the transcript's words were spoken in the last `seconds`.

        The time that recognition took is thus part of the lag, and a pause lets it run down.
        """
        if not self._starts:
            return _MIN_WORDS
        edges = [*self._starts, self._starts[-1] + _WORD_SECONDS]
        before = float(np.interp(now - self._share * seconds, edges, range(len(edges))))
        return max(len(self._starts) - before, _MIN_WORDS)


class TimedFollower(Follower):
    """Stays a number of seconds behind the speaker."""

    def __init__(self, stream: TextStream) -> None:
        super().__init__(stream)
        self._tempo = Tempo()

    def use(self, glossary: Glossary | None, *, repair: bool) -> None:
        self.stream.repair = repair
        if glossary is not self.stream.glossary:
            self.stream.glossary = glossary

    def drain(self, now: float) -> list[Event]:
        return []

    def keep_up(self, transcript: Sequence[Event], now: float, lag: float) -> list[Event]:
        self._tempo.hear(transcript)
        self.stream.lag = self._tempo.words_within(lag, now)
        translation = self.follow(transcript, now)
        self._tempo.learn(translation, lag)
        return translation
