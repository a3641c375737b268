"""Models that write several tokens at once, on the CPU.

Each writes a sentence whole. `Replay` then serves whatever needs to go on from a prefix.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import numpy as np

from earspan.errors import InputError
from earspan.models.caches import Cache
from earspan.models.description import PLANNER
from earspan.models.parts import filled
from earspan.models.protocol import (
    PARALLEL_CANDIDATES,
    ModelInput,
    Predictions,
    Rows,
    Written,
)
from earspan.models.replay import Replay
from earspan.models.rows import CpuRows
from earspan.models.runtime import CpuModel
from earspan.models.stack import Stack

_SURE, _HOPELESS = math.log(0.8), -20  # log-probabilities
_Plan = Sequence[tuple[str, int]]


class Parallel(CpuModel, ABC):
    @abstractmethod
    def write(self, sources: Sequence[ModelInput]) -> list[Written]: ...

    def encode(self, sources: Sequence[ModelInput]) -> Rows:
        return Replay(self.write(sources), self.tokenizer)

    def _limits(self, sources: Sequence[Cache]) -> list[int]:
        model = self.description
        return [min(model.token_limit(one.keys), model.max_tokens // 2) for one in sources]

    def _written(
        self, found: Predictions, places: Sequence[int], plan: _Plan = (), *, exact: bool = False
    ) -> Written:
        """From the `places` of `found`, up to any end token. Neighbours that were chosen at once
        often say the same. The second is dropped, unless they are digits or the model is sure."""
        end, piece = self.description.end_token, self.tokenizer.piece
        chosen = found.tokens[places, 0].tolist()
        chosen = chosen[: chosen.index(end)] if end in chosen else chosen
        kept = [
            at
            for at, token in enumerate(chosen)
            if exact
            or not at
            or token != chosen[at - 1]
            or piece(token).isdigit()
            or found.scores[places[at - 1 : at + 1], 0].min() > _SURE
        ]
        rows = np.array([places[at] for at in (*kept, -1)])
        assert found.attention is not None
        tokens, scores = found.tokens[rows], found.scores[rows]
        tokens[-1], scores[-1, 0], scores[-1, 1:] = end, 0, _HOPELESS
        ends = np.searchsorted(kept, [0, *accumulate(size for _, size in plan)]).tolist()
        return Written(
            [chosen[at] for at in kept],
            Predictions(tokens, scores, None, found.attention[rows], found.states[rows]),
            [(name, ends[at + 1] - ends[at]) for at, (name, _) in enumerate(plan)],
        )


class Grouped(Parallel):
    """SAT (Wang et al. 2018): a step reads one group of tokens and writes the next."""

    def write(self, sources: Sequence[ModelInput]) -> list[Written]:
        model, encoded = self.description, self.encoder.encode(sources)
        rows, limits, group = CpuRows(self.decoder, encoded), self._limits(encoded), model.group
        active, unread = list(range(len(sources))), [[model.start_token] * group] * len(sources)
        steps: list[Predictions] = []
        places: list[list[int]] = [[] for _ in sources]
        done = 0
        while active:
            steps.append(rows.step(unread, top=PARALLEL_CANDIDATES, attention=True))
            unread = steps[-1].tokens[:, 0].reshape(-1, group).tolist()
            for row in active:
                places[row] += range(done, done := done + group)
            going = [
                at
                for at, row in enumerate(active)
                if model.end_token not in unread[at] and len(places[row]) < limits[row]
            ]
            if len(going) < len(active):
                active, unread = [active[at] for at in going], [unread[at] for at in going]
                rows.select(going)
        tokens, scores, states = (
            np.concatenate([getattr(step, part) for step in steps])
            for part in ("tokens", "scores", "states")
        )
        widest = max(source.keys for source in encoded)
        attention = np.vstack([filled(np.asarray(step.attention), widest) for step in steps])
        found = Predictions(tokens, scores, None, attention, states)
        return [self._written(found, own) for own in places]


class Planned(Parallel):
    """SynST (Akoury et al. 2019) and the Latent Transformer (Kaiser et al. 2018): a shallow decoder
    plans chunks one by one, and one pass of the deep one fills them all."""

    def __init__(self, folder: Path, threads: int) -> None:
        super().__init__(folder, threads)
        self._planner = Stack(self.parts, f"{PLANNER}.decoder")
        self._chunks = [("", 0), *self.description.chunks.items()]
        stride = max(self.description.chunks.values())
        self._slots = [
            range(chunk * stride, chunk * stride + size)
            for chunk, (_, size) in enumerate(self._chunks)
        ]
        self._given: list[int] = []

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {name.upper(): chunk for chunk, (name, _) in enumerate(self._chunks) if chunk}

    def following(self, plan: Sequence[str]) -> Planned:
        for name in plan:
            if name.upper() not in self._ids:
                labels = {one.rstrip("0123456789") for one, _ in self._chunks[1:]}
                raise InputError(
                    f"this model has no chunk {name[:30]!r}; give names between spaces, each a "
                    f"label and then a size of up to {self._chunks[-1][1]}, and take the labels "
                    f"from {' '.join(sorted(labels))}"
                )
        twin = copy(self)
        twin._given = [self._ids[name.upper()] for name in plan]
        most = self.description.max_tokens // 2
        if not 0 < (size := sum(self._chunks[chunk][1] for chunk in twin._given)) <= most:
            raise InputError(f"the chunks hold {size:,} tokens; give from 1 to {most}")
        return twin

    def write(self, sources: Sequence[ModelInput]) -> list[Written]:
        encoded = self.encoder.encode(sources)
        plans = [self._given] * len(sources) if self._given else self._plan(encoded)
        slots = [[slot for chunk in plan for slot in self._slots[chunk]] for plan in plans]
        found = self.decoder.read_whole(slots, encoded, PARALLEL_CANDIDATES)
        ends = list(accumulate(map(len, slots), initial=0))
        return [
            self._written(found, range(start, end), [self._chunks[chunk] for chunk in plan])
            for plan, start, end in zip(plans, ends, ends[1:], strict=False)
        ]

    def _plan(self, sources: list[Cache]) -> list[list[int]]:
        """Greedy search, until chunk 0 or until a row's room is filled."""
        table, room = self.parts.arrays[f"{PLANNER}.embedding"], self._limits(sources)
        caches = [self._planner.new_cache(size) for size in room]
        plans, active = [[0] for _ in sources], list(range(len(sources)))
        most_keys, at = max(*room, *(source.keys for source in sources)), 0
        while active:
            ends = [(caches[row].address, sources[row]) for row in active]
            tokens = np.array(
                [(at, at, own, at + 1, 0, one.address, one.keys, 0) for own, one in ends]
            )
            inputs = self._planner.placed(table[[plans[row][-1] for row in active]], tokens[:, 0])
            states, _ = self._planner.run(inputs, tokens, most_keys, len(active))
            first = int(not at)  # a plan is never empty
            logits = self.parts.multiply(f"{PLANNER}.output", states)[:, first : len(table)]
            for row, chunk in zip(active, (logits.argmax(axis=1) + first).tolist(), strict=True):
                plans[row].append(chunk)
                room[row] -= self._chunks[chunk][1] or room[row]
            active, at = [row for row in active if room[row] > 0], at + 1
        return [list(filter(None, plan)) for plan in plans]
