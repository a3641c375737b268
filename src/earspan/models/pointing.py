"""LeCA (Chen et al. 2020) on the CPU: a pointer copies the input tokens that it attends to."""

from collections.abc import Sequence

import numpy as np

from earspan.models import cores
from earspan.models.caches import Cache
from earspan.models.decoder import Decoder, Pass
from earspan.models.encoders import token_ids
from earspan.models.protocol import LEAST_CHANCE, Floats, ModelInput, Predictions, Rows
from earspan.models.rows import CpuRows
from earspan.models.runtime import CpuModel


class Pointing(CpuModel):
    def encode(self, sources: Sequence[ModelInput]) -> Rows:
        return _PointingRows(self.decoder, self.encoder.encode(sources), token_ids(sources))


class _PointingRows(CpuRows):
    def __init__(
        self, decoder: Decoder, sources: list[Cache], ids: Sequence[Sequence[int]]
    ) -> None:
        super().__init__(decoder, sources)
        allowed, end = decoder.parts.arrays["head.bias"] == 0, decoder.parts.description.end_token
        self._inputs = [(one, allowed[one] & (one != end)) for one in map(np.array, ids)]

    def _predict(
        self, work: Pass, counts: Sequence[int], top: int, named: Sequence[int]
    ) -> Predictions:
        found = cores.together(self._decoder.run, work)
        assert found.attention is not None
        chances = self._chances(found.states, found.attention, counts)
        last, places = min(top, chances.shape[1]) - 1, np.arange(len(chances))[:, None]
        best = np.argpartition(-chances, last)[:, : last + 1]
        best = best[places, np.argsort(-chances[places, best], kind="stable")]
        scores = np.log(np.maximum(chances[places, best], LEAST_CHANCE))
        wanted = np.log(chances[:, list(named)] + LEAST_CHANCE) if len(named) else None
        return found._replace(tokens=best, scores=scores, named=wanted)

    def _chances(self, states: Floats, attention: Floats, counts: Sequence[int]) -> Floats:
        parts = self._decoder.parts
        gates = np.einsum("pw,w->p", states, parts.arrays["phrases.gate.weight"])
        gates = (1 + np.tanh((gates + parts.arrays["phrases.gate.bias"]) / 2)[:, None]) / 2
        logits = parts.multiply("head.estimator", states)[:, : len(parts.arrays["head.bias"])]
        chances: Floats = np.exp(logits - logits.max(axis=1, keepdims=True))
        chances *= gates / chances.sum(axis=1, keepdims=True)
        inputs = (
            own for own, count in zip(self._inputs, counts, strict=True) for _ in range(count)
        )
        for row, copied, (tokens, copyable) in zip(
            chances, attention * (1 - gates), inputs, strict=True
        ):
            np.add.at(row, tokens, copied[: len(tokens)] * copyable)
        return chances

    def select(self, rows: Sequence[int]) -> None:
        super().select(rows)
        self._inputs = [self._inputs[row] for row in rows]

    def join(self, other: Rows) -> None:
        assert isinstance(other, _PointingRows)
        super().join(other)
        self._inputs += other._inputs
