"""The default policy for recognition."""

from collections.abc import Sequence
from dataclasses import dataclass

from earspan.decoding.policy import Progress
from earspan.decoding.words import Word
from earspan.policies.published import Agreement, Attention


@dataclass(frozen=True)
class Hearing:
    """Attention, except that a doubtful word near the end waits to be heard a second time."""

    margin: float = 0.5  # seconds before the end, in which a word may be cut off
    doubt_margin: float = 1.5
    min_probability: float = 0.6

    def safe_words(self, guess: Sequence[Word], progress: Progress) -> int:
        heard = Attention(self.margin).safe_words(guess, progress)
        settled = max(
            Attention(self.doubt_margin).safe_words(guess, progress),
            Agreement().safe_words(guess, progress),
        )
        doubtful = (
            at for at in range(settled, heard) if guess[at].probability < self.min_probability
        )
        return next(doubtful, heard)


@dataclass(frozen=True)
class Interpreting:
    """For Whisper's own translation. A word waits for a share of the lag to be heard after it."""

    lag: float
    share: float = 1.2
    agreed_share: float = 0.4  # once two guesses agree on it

    def safe_words(self, guess: Sequence[Word], progress: Progress) -> int:
        agreed = min(
            Agreement().safe_words(guess, progress),
            Attention(self.agreed_share * self.lag).safe_words(guess, progress),
        )
        return max(agreed, Attention(self.share * self.lag).safe_words(guess, progress))
