"""The speaker's pace, loudness and pauses, as far as a recogniser's commits show them."""

from collections import deque
from itertools import pairwise

import numpy as np

from earspan.events import Commit

_USUAL_WORDS, _RECENT_WORDS = 300, 10
_LONGEST_WORD = 0.8  # seconds to the next one; any more is a pause
_CARRIED = 0.6  # of a change, since so few words are a rough measure
_PACES, _DECIBELS = (0.9, 1.25), (-8, 3)
_PAUSES = (0.15, 0.7)  # seconds between sentences


class Prosody:
    """Each figure compares the words up to a moment with the speaker's usual ones."""

    def __init__(self) -> None:
        self._words: deque[Commit] = deque(maxlen=_USUAL_WORDS)

    def hear(self, commit: Commit) -> None:
        if commit.loudness is not None:
            self._words.append(commit)

    @property
    def follows_speech(self) -> bool:
        return bool(self._words)

    def _recent(self, until: float) -> list[Commit]:
        return [word for word in self._words if word.span[0] <= until][-_RECENT_WORDS:]

    def pace(self, until: float) -> float:
        recent, usual = _letters_a_second(self._recent(until)), _letters_a_second(list(self._words))
        return float(np.clip((recent / usual) ** _CARRIED, *_PACES)) if recent and usual else 1.0

    def gain(self, until: float) -> float:
        if not (recent := self._recent(until)):
            return 1.0
        change = _loudness(recent) - _loudness(list(self._words))
        return float(10 ** (np.clip(_CARRIED * change, *_DECIBELS) / 20))

    def pause(self, around: float) -> float:
        """The longest near that moment."""
        near = [word.span[0] for word in self._words if word.span[0] >= around - 2 * _LONGEST_WORD]
        longest = max(np.diff(near[:_RECENT_WORDS]), default=0.0)
        return float(np.clip(longest - _LONGEST_WORD / 2, *_PAUSES))


def _loudness(words: list[Commit]) -> float:
    return float(np.median([word.loudness or 0 for word in words]))


def _letters_a_second(words: list[Commit]) -> float:
    timed = [(len(one.text), after.span[0] - one.span[0]) for one, after in pairwise(words)]
    letters, seconds = np.sum([one for one in timed if one[1] < _LONGEST_WORD] or [(0, 0)], axis=0)
    return float(letters / seconds) if seconds > 1 else 0.0
