"""Published policies that run on any full-sentence model."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from earspan.decoding.policy import Policy, Progress, Search
from earspan.decoding.words import Word
from earspan.errors import InputError

_MAX_K = 10
_PAUSES = (*",;:–—，、；：،",)


@dataclass(frozen=True)
class WaitK:
    """Wait-k on words (Ma et al. 2019): word t follows source word k + t - 1 - ⌊ct⌋.

    The catch-up c is how much longer the output is than the source. Where the model has nothing
    more to say yet, we wait rather than ban its end token.
    """

    k: int
    catch_up: float = 0

    def __post_init__(self) -> None:
        if self.k < 1:
            raise InputError(f"wait-{self.k} would write before it reads; give a k of 1 or more")
        if not self.catch_up < 1:
            raise InputError(f"a catch-up of {self.catch_up} would never read on; give less than 1")

    def due(self, t: int) -> int:
        """The source words that are read before word t, counted from 1."""
        return self.k + t - 1 - math.floor(self.catch_up * t)

    def safe_words(self, guess: Sequence[Word], progress: Progress) -> int:
        places = range(progress.written + 1, progress.written + len(guess) + 1)
        return leading(self.due(t) <= progress.read for t in places)


@dataclass(frozen=True)
class WaitLag:
    """Wait-k with the stream's lag as k, for a model that was trained on every k."""

    catch_up: float = 0

    def __post_init__(self) -> None:
        WaitK(1, self.catch_up)

    def safe_words(self, guess: Sequence[Word], progress: Progress) -> int:
        return WaitK(max(int(progress.lag), 1), self.catch_up).safe_words(guess, progress)


@dataclass(frozen=True)
class Confidence:
    """Switches between wait-(k ± 1) by confidence (Zheng et al. 2020), on one model or a set.

    At lag k a word is written if its probability reaches a threshold, which falls linearly from
    `high` at k = 1 to `low` at k = 10. Below 1 it reads, and from 10 on it writes.
    """

    high: float = 0.7
    low: float = 0

    def __post_init__(self) -> None:
        if not 0 <= self.low <= self.high <= 1:
            raise InputError(
                f"the confidence falls from {self.high} to {self.low}; "
                "give probabilities, as in confidence-0.7:low=0.1"
            )

    def safe_words(self, guess: Sequence[Word], progress: Progress) -> int:
        def writes(word: Word, k: float) -> bool:
            threshold = self.high + (self.low - self.high) * (k - 1) / (_MAX_K - 1)
            return k >= _MAX_K or (k >= 1 and word.probability >= threshold)

        behind = progress.read - progress.written
        return leading(writes(word, behind - at) for at, word in enumerate(guess))


@dataclass(frozen=True)
class Agreement:
    """Local agreement, LA-2 (Liu et al. 2020): the words that two guesses in a row begin with."""

    def safe_words(self, guess: Sequence[Word], progress: Progress) -> int:
        pairs = zip(guess, progress.previous, strict=False)
        return leading(new.text == old.text for new, old in pairs)


@dataclass(frozen=True)
class WaitIfDiff(Agreement):
    """Cho and Esipova 2016: after `first` words, read `delta` more if that changes the best word.

    This is local agreement over steps of `delta` words. The words peeked at count as read.
    """

    first: int = 2
    delta: int = 1

    def __post_init__(self) -> None:
        if not isinstance(self.delta, int) or self.delta < 1:
            raise InputError(f"delta is {self.delta}; give a whole number of 1 or more")

    @property
    def search(self) -> Search:
        return Search(first=self.first, stride=self.delta)


@dataclass(frozen=True)
class WaitIfWorse(WaitIfDiff):
    """Cho and Esipova 2016: read on if `delta` more words make the best word less likely.

    A word that is no longer the best counts as less likely.
    """

    def safe_words(self, guess: Sequence[Word], progress: Progress) -> int:
        pairs = zip(guess, progress.previous, strict=False)
        return leading(
            new.text == old.text and new.probability >= old.probability for new, old in pairs
        )


@dataclass(frozen=True)
class Attention:
    """AlignAtt (Papi et al. 2023): stop at the first word that attends to the source's end."""

    margin: float = 2  # the end is this many words, or for speech seconds

    def safe_words(self, guess: Sequence[Word], progress: Progress) -> int:
        edge = progress.read - self.margin
        return leading(word.focus[1] <= edge for word in guess)


@dataclass(frozen=True)
class Retranslation:
    """Arivazhagan et al. 2020: drafts of the whole sentence, and no commit before its end.

    A draft hides its last `mask` words, and leans towards the one before by `bias`.
    """

    mask: int = 0
    bias: float = 0

    @property
    def search(self) -> Search:
        return Search(mask=self.mask, bias=self.bias)

    def safe_words(self, guess: Sequence[Word], progress: Progress) -> int:
        return 0


@dataclass(frozen=True)
class WholeSegments:
    """A baseline: all of the guess at each punctuation mark, or else after `words` words."""

    words: float = math.inf

    def safe_words(self, guess: Sequence[Word], progress: Progress) -> int:
        since = progress.read - (progress.committed[-1].read if progress.committed else 0)
        paused = progress.source[int(progress.read) - 1].endswith(_PAUSES)
        return len(guess) if paused or since >= self.words else 0


@dataclass(frozen=True)
class WholeSentences:
    """A baseline: nothing before the sentence ends, and then its offline translation."""

    search = Search(first=math.inf)

    def safe_words(self, guess: Sequence[Word], progress: Progress) -> int:
        return 0


@dataclass(frozen=True)
class Searching:
    """Any policy, with other search settings."""

    policy: Policy
    search: Search

    def safe_words(self, guess: Sequence[Word], progress: Progress) -> int:
        return self.policy.safe_words(guess, progress)


def leading(verdicts: Iterable[bool]) -> int:
    return sum(takewhile(bool, verdicts))
