"""A decoder and its output layer on the CPU."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

import numpy as np

from earspan.models import audio
from earspan.models.caches import Cache
from earspan.models.kernels.native import address, scratch
from earspan.models.kernels.records import CHUNK, POOL, VOCABULARY_BLOCK, Choice, Head, rounded
from earspan.models.parts import Parts, filled
from earspan.models.protocol import MAX_CANDIDATES, PARALLEL_CANDIDATES, Floats, Predictions
from earspan.models.stack import Stack

_Entry = tuple[int, ...]  # a `Token`, and then its id


@dataclass
class Pass:
    """Tokens of any rows, to go through the decoder together."""

    top: int = 0  # candidates wanted, if any
    scored: list[_Entry] = field(default_factory=list)
    unscored: list[_Entry] = field(default_factory=list)
    widest_source: int = 0

    def __len__(self) -> int:
        return len(self.scored) + len(self.unscored)


class Decoder:
    def __init__(self, parts: Parts) -> None:
        self.parts, self.stack, model = parts, Stack(parts, "decoder"), parts.description
        self._skipped = len(audio.STORED_SILENCE) if model.mel_bins else 0
        table, wanted = (
            parts.tables["output"],
            PARALLEL_CANDIDATES if model.parallel else MAX_CANDIDATES,
        )
        self._head = Head(
            parts.find("head.reducer"),
            parts.find("head.estimator"),
            min(wanted, len(table.values)),
            rounded(model.width),
            address(table.values),
            address(table.scales),
            parts.find("head.bias"),
        )
        self._head_address = parts.keep(self._head)

    def run(self, passes: Sequence[Pass]) -> list[Predictions]:
        """Each gets what it would get alone."""
        entries = [entry for one in passes for entry in one.scored]
        scored, widest = len(entries), max(one.widest_source for one in passes)
        table = np.array(entries + [entry for one in passes for entry in one.unscored], np.int64)
        inputs = self.stack.placed(self.parts.tables["decoder"][table[:, -1]], table[:, 0])
        tokens, most_keys = table[:, :-1].copy(), max(widest, int(table[:, 3].max()))
        states, attention = self.stack.run(inputs, tokens, most_keys, scored, widest)
        states = states * self.parts.description.output_scale
        best, scores, *_ = self.predict(states, None, max(one.top for one in passes))
        spans = pairwise(accumulate((len(one.scored) for one in passes), initial=0))
        return [
            Predictions(
                best[start:stop, : one.top],
                scores[start:stop, : one.top],
                None,
                attention[start:stop, self._skipped : one.widest_source],
                states[start:stop],
            )
            for one, (start, stop) in zip(passes, spans, strict=True)
        ]

    def read_whole(
        self, rows: Sequence[Sequence[int]], sources: Sequence[Cache], top: int = 0
    ) -> Predictions:
        """For a decoder that is not stepwise: each token sees all of its row."""
        caches = [self.stack.new_cache(len(row)) for row in rows]
        entries: list[_Entry] = [
            (at, at, own.address, own.keys, 0, source.address, source.keys, 0, token)
            for row, own, source in zip(rows, caches, sources, strict=True)
            for at, token in enumerate(row)
        ]
        return self.run([Pass(top, entries, [], max(source.keys for source in sources))])[0]

    def predict(self, states: Floats, attention: Floats | None, top: int) -> Predictions:
        head, top = self._head, min(top, self._head.candidates)
        inputs = filled(states, head.width)
        best, scores = (
            np.empty((len(states), top), np.int64),
            np.empty((len(states), top), np.float32),
        )
        space = CHUNK * (3 + 2 * POOL + VOCABULARY_BLOCK + 2 * head.width)
        arrays = address(inputs), address(best), address(scores)

        def work(start: int, stop: int) -> None:
            self.parts.kernels(
                Choice(self._head_address, *arrays, start, stop, top, scratch(space))
            )

        if top:
            self.parts.helpers.share(work, len(states))
        return Predictions(best, scores, None, attention, states)

    def score(self, found: Predictions, named: Sequence[int]) -> Floats:
        """The log-probabilities of these tokens, from their logits and the best token's."""
        table, bias = self.parts.tables["output"], self.parts.arrays["output.bias"]
        ids, best = np.asarray(named, np.int64), found.tokens[:, 0]
        logits = np.einsum("pw,nw->pn", found.states, table[ids]) + bias[ids]
        peaks = np.einsum("pw,pw->p", found.states, table[best]) + bias[best]
        return np.asarray(logits - peaks[:, None] + found.scores[:, :1])
