"""Orders and places phrases by their likeness to a draft translation (Kondo and Komachi 2022).

A phrase of n words is compared with each n-gram of the draft, by the cosine of their mean vectors.
We add the cosines word by word, which tells "a b" from "b c", and the model's own opinion.
"""

from collections.abc import Callable, Sequence

import numpy as np

from earspan.models.protocol import Floats

# Cosines for a nat of log-probability: of each word where it would stand, and again of the first.
_FIT, _FIRST_FIT = 0.3, 0.2


def likeness(draft: Floats, phrase: Floats, fit: Floats | None = None) -> Floats:
    """For the n-gram that starts at each word of the draft. Those near its end are shorter.

    `draft` and `phrase` are [words, width] unit vectors. `fit` is [phrase words, draft words]: the
    log-probability of the one where the other stands.
    """
    size, count = len(phrase), len(draft)
    # einsum, because a BLAS product may start threads that the user did not allow.
    pairs = np.einsum("pw,dw->pd", phrase, draft)
    scores = np.zeros(count, np.float32)
    if fit is not None:
        pairs += _FIT * fit
        scores += _FIRST_FIT * fit[0]
    pairs = np.pad(pairs, ((0, 0), (0, size)), constant_values=pairs.min())
    sums = np.zeros_like(draft)
    for at in range(size):
        scores += pairs[at, at : at + count] / size
        sums[: max(count - at, 0)] += draft[at:]
    scores += np.einsum("dw,w->d", unit(sums), unit(phrase.sum(axis=0)))
    return scores


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
    return scaled


def place(
    scores: Sequence[Floats], sizes: Sequence[int], is_free: Callable[[int, int], bool]
) -> dict[int, int]:
    """The draft word at which each phrase starts. In a clash the higher score wins, and the loser
    takes its next best. A phrase for which no room is left has no place.

    `is_free(phrase, word)` says whether the one may replace the other.
    """
    places: dict[int, int] = {}
    taken: set[int] = set()
    count = len(scores[0])
    for option in np.argsort(-np.concatenate(scores), kind="stable").tolist():
        phrase, start = divmod(option, count)
        words = range(start, min(start + sizes[phrase], count))
        if phrase not in places and all(at not in taken and is_free(phrase, at) for at in words):
            places[phrase] = start
            taken.update(words)
            if len(places) == len(scores):
                break
    return places
