"""The default policy for text: it commits the words least likely to be regretted, at a set lag."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from earspan.decoding.policy import Progress, Search
from earspan.decoding.words import Word
from earspan.policies.judge import judge_for

# Risks are log-odds. These are the risks at which LAAL comes out a little under each lag.
_RISK_BY_LAG = {1: -0.2, 2: -0.88, 3: -2.02, 4: -2.78, 6: -3.55, 8: -4.1, 16: -5.5}
_RISK_BY_LANGUAGE = {"fr": -0.35}  # French follows English closely, and would come out early
_OPENING_RISK = 3.0  # for word t, times 1/t: waiting buys less there than later in a sentence
_RISK_PER_WORD_LATE = 0.5  # at a lag of 1; it falls with the lag's square root
_REPAYMENT = 0.15  # of the sentence's summed lateness, counted against each word
# Where the model invents words, it seems to fall ever further behind. Haste must not follow.
_MAX_HASTE = 1.0
_MAX_EARLY = 1.25  # words by which a sentence's mean lag may fall short
_PACE_PRIOR = 3  # words of one-to-one translation, assumed before the sentence
_REFERENCE_GROWTH = 1.04  # LAAL goes by the longer of output and reference


@dataclass(frozen=True)
class Steady:
    """Commits a word whose risk is under a limit, which rises as the sentence runs late."""

    search = Search(tail_beam=4, bounded=True)

    def safe_words(self, guess: Sequence[Word], progress: Progress) -> int:
        done, seen, judge = progress.committed, len(progress.source), judge_for(progress)
        pace = (seen + _PACE_PRIOR) / (len(done) + len(guess) + _PACE_PRIOR) / _REFERENCE_GROWTH
        # These are LAAL's terms, less the lag.
        debt = sum(word.read - index * pace - word.lag for index, word in enumerate(done))
        # With tentative words, the model sees as far as it would at a longer lag.
        sight = max(fmean([progress.lag, *(word.lag for word in done)]) + seen - progress.read, 1)
        usual = float(np.interp(sight, list(_RISK_BY_LAG), list(_RISK_BY_LAG.values())))
        usual += _RISK_BY_LANGUAGE.get(progress.language, 0)
        for at in range(len(guess)):
            index = len(done) + at
            late = progress.read - index * pace - progress.lag
            haste = _RISK_PER_WORD_LATE * (late + _REPAYMENT * debt) / math.sqrt(sight)
            if haste > 0:
                haste = _MAX_HASTE * math.tanh(haste / _MAX_HASTE)
            debt += late
            limit = usual + _OPENING_RISK / (index + 1) + haste
            if debt / (index + 1) < -_MAX_EARLY or judge.risk(guess, at, progress) > limit:
                return at
        return len(guess)
