"""How required phrases follow a source in a model's input (Chen et al. 2020)."""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from earspan.models.description import Description
from earspan.models.protocol import Integers

SEGMENTS = 4  # that phrases take in turn; the source has its own


def with_phrases(
    model: Description, source: Sequence[int], phrases: Iterable[Sequence[int]]
) -> list[int]:
    """source <sep> phrase <sep> phrase <end>"""
    assert model.separator is not None
    added = (token for phrase in phrases for token in (model.separator, *phrase))
    return [*source[:-1], *islice(added, most_tokens(model)), source[-1]]


def most_tokens(model: Description) -> int:
    """Of all phrases together. The gate supplies any beyond that."""
    return model.max_tokens // 2 - 2


def without_phrases(model: Description, tokens: Sequence[int]) -> tuple[list[int], list[list[int]]]:
    parts: list[list[int]] = [[]]
    for token in tokens[:-1]:
        if token == model.separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return [*parts[0], tokens[-1]], parts[1:]


def layout(model: Description, ids: Integers) -> tuple[Integers, Integers]:
    """Each token's position and segment. Positions restart at each phrase, beyond the source's."""
    separators, indices = ids == model.separator, np.arange(ids.shape[1])
    counts = separators.cumsum(axis=1)
    starts = np.maximum.accumulate(separators * indices, axis=1)
    places = indices - starts + (counts > 0) * (model.max_tokens // 2)
    return places, np.where(counts, (counts - 1) % SEGMENTS + 1, 0)
