"""What can be seen of a guessed word, as numbers that do not depend on the model or language."""

import math
from collections.abc import Sequence

import numpy as np

from earspan.decoding.policy import Progress
from earspan.decoding.words import Word
from earspan.models.protocol import Floats


def signals(guess: Sequence[Word], at: int, progress: Progress) -> Floats:
    """For `guess[at]`. A fitted `Judge` depends on their order."""
    word, source = guess[at], progress.source
    following = guess[at + 1] if at + 1 < len(guess) else None
    *steps, after = word.steps
    seen, text = len(source), word.text.strip()
    # Attention on the last three words, and on the end token: there it looks for what is to come.
    looks = np.zeros((len(word.steps), 4), np.float32)
    looks[:, -min(seen + 1, 4) :] = [step.attention[-4:] for step in word.steps]
    agreed_before = guess[at - 1].agreed > 0 if at else True
    confidence = [
        word.probability,
        math.exp(sum(step.score for step in steps)),
        math.exp(steps[0].score),
        math.log1p(max(min(step.lead for step in steps), 0)),
        math.exp(after.score),
    ]
    attention = [*looks[:-1].max(axis=0), looks[0, -1], looks[-2, -1], *looks[-1, -2:]]
    place = [
        1 / (1 + seen - word.focus[1]),
        1 / (seen - word.focus[0]),
        1 / (1 + seen - max(one.focus[1] for one in guess[: at + 1])),
        1 / (1 + seen - following.focus[1]) if following else 1.5,
        _within(following.focus[1] - word.focus[1], 3) if following else 0,
        1 / (len(guess) - at),
        1 / seen,
        _within(seen - progress.written - at, 8),
        _within(seen - progress.written - len(guess), 4),
    ]
    stability = [
        word.agreed > 0,
        word.agreed > 1,
        word.agreed > 2,
        agreed_before,
        any(old.text == word.text for old in progress.previous),
    ]
    shape = [
        _within(len(steps), 4),
        _within(len(text), 12),
        text[:1].isupper(),
        not text[:1].isalnum(),
        following is not None and not following.text[0].isspace(),
        not source[-1][-1].isalnum(),
        _within(len(source[-1]), 8),
        source[-1][0].isupper(),
        _within(len(source[int(word.focus[1]) - 1]), 8),
    ]
    return np.array([*confidence, *attention, *place, *stability, *shape], np.float32)


def states(word: Word) -> Floats:
    """The decoder before and after the word. These mean something only for one model."""
    return np.concatenate([word.steps[0].state, word.steps[-1].state])


def _within(value: float, limit: float) -> float:
    return max(min(value / limit, 1), -1)
