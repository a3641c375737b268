"""Knows our own voice again, by its words."""

from collections import deque
from collections.abc import Sequence

from earspan.decoding.words import LETTER

_MEMORY_SECONDS = 15.0  # a sound may wait for the loudspeaker, and then for the recogniser
# Fewer words or letters may well be the speaker's own, and so may a name or a number.
_MIN_WORDS, _MIN_BYTES = 3, 12


def _letters(text: str) -> str:
    return "".join(LETTER.findall(text)).casefold()


class Echoes:
    def __init__(self) -> None:
        self._spoken: deque[tuple[float, str]] = deque()

    def add(self, text: str, now: float) -> None:
        self._spoken.append((now, _letters(text)))

    def forget(self, now: float) -> None:
        while self._spoken and self._spoken[0][0] < now - _MEMORY_SECONDS:
            self._spoken.popleft()

    def among(self, words: Sequence[str]) -> set[int]:
        """Which of the words belong to a run that we have just spoken."""
        spoken, found = "".join(letters for _, letters in self._spoken), set[int]()
        letters = list(map(_letters, words)) if spoken else []
        for start in range(len(letters)):
            end = start
            while end < len(letters) and "".join(letters[start : end + 1]) in spoken:
                end += 1
            run = "".join(letters[start:end])
            plain = sum(word == word.lower() and word.isalpha() for word in words[start:end])
            long = end - start >= _MIN_WORDS and len(run.encode()) >= _MIN_BYTES
            if plain and (long or (end - start > 1 and end == len(words) and run)):
                found.update(range(start, end))
        return found
