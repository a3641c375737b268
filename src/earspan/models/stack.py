"""An encoder or decoder of any family, as instructions for the kernels."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from earspan.models.caches import Cache, Layout
from earspan.models.description import PLANNER
from earspan.models.kernels.native import address, scratch
from earspan.models.kernels.records import (
    ACTIVATIONS,
    ATTEND,
    CHUNK,
    FEED,
    LANES,
    NORMALISE,
    PROJECT,
    Instruction,
    Run,
    Shape,
    rounded,
)
from earspan.models.parts import Parts, filled
from earspan.models.protocol import Floats, Integers

_INSTRUCTION_BYTES = 8 * len(Instruction._fields)
_LAYERS = ("in", "out", "source", "up", "down")


class Stack:
    def __init__(self, parts: Parts, name: str) -> None:
        """`name` is "encoder", "decoder", or the planner's decoder."""
        self._parts, self._name, model = parts, name, parts.description
        self.layout = Layout(model)
        self._readers = [f"decoder.{layer}" for layer in range(model.decoder_layers)]
        self._readers += [f"{PLANNER}.decoder.{layer}" for layer in range(model.chunk_layers)]
        depths = {"encoder": model.encoder_layers, "decoder": model.decoder_layers}
        self.layers, self.source_layers = depths.get(name, model.chunk_layers), len(self._readers)
        self._positions = parts.arrays.get(f"{name}.positions")
        distances = parts.arrays.get(f"{name}.distances")
        self._distances = parts.find(f"{name}.distances") * (name != "decoder" or model.stepwise)
        program = list(self._program())
        self._instructions = parts.keep(program)
        starts = [at for at, one in enumerate(program) if one.kind == ATTEND and not one.crosses]
        self._phases = list(pairwise([0, *starts, len(program)]))
        layers = [one for key, one in parts.matrices.items() if key.rpartition(".")[2] in _LAYERS]
        self._shape = Shape(
            rounded(model.width),
            model.heads,
            self.layout.head_width,
            0 if distances is None else distances.shape[1] // 2 - LANES,
            ACTIVATIONS[model.activation],
            self.layout.halved,
            max(max(one.inputs, one.outputs) for one in layers),
        )
        self._shape_address = parts.keep(self._shape)

    def _program(self) -> Iterator[Instruction]:
        find, stack = self._parts.find, self._name
        for layer in range(self.layers):
            yield from self._attention(f"{stack}.{layer}", "self")
            if stack != "encoder":
                yield from self._attention(f"{stack}.{layer}", "cross")
            feed = f"{stack}.{layer}.feed"
            yield Instruction(FEED, *self._norms(feed), find(f"{feed}.up"), find(f"{feed}.down"))
        yield Instruction(NORMALISE, after=self._parts.norm(f"{stack}.norm"))
        for reader in self._readers if stack == "encoder" else ():
            matrix = find(f"{reader}.cross.source")
            yield Instruction(PROJECT, first=matrix, **self._place(reader, "cross"))

    def _norms(self, block: str) -> tuple[int, int]:
        norm = self._parts.norm(f"{block}.norm")
        return (norm, 0) if self._parts.description.norm_first else (0, norm)

    def _place(self, layer: str, kind: str) -> dict[str, int]:
        crosses = kind == "cross"
        index = self._readers.index(layer) if crosses else int(layer.rpartition(".")[2])
        page_size = self.layout.page_size(self.source_layers if crosses else self.layers)
        return {"crosses": crosses, "page_size": page_size, "slot": index * self.layout.layer_size}

    def _attention(self, layer: str, kind: str) -> Iterator[Instruction]:
        find, block, place = self._parts.find, f"{layer}.{kind}", self._place(layer, kind)
        before, after = self._norms(block)
        yield Instruction(PROJECT, before, first=find(f"{block}.in"), **place)
        place |= (
            {"distances": self._distances} if kind == "self" else {"shares": self._shares(layer)}
        )
        yield Instruction(ATTEND, after=after, first=find(f"{block}.out"), **place)

    def _shares(self, layer: str) -> int:
        model = self._parts.description
        chosen = model.shown_heads
        heads = [head for at, head in chosen if layer == f"decoder.{at}"]
        shares = [heads.count(head) / len(chosen) for head in range(model.heads)]
        return self._parts.keep(shares, np.float32) if heads else 0

    def new_cache(self, keys: int) -> Cache:
        return self.layout.empty(self.layers, keys)

    def new_source(self, keys: int) -> Cache:
        return self.layout.empty(self.source_layers, keys)

    def placed(self, vectors: Floats, positions: Integers) -> Floats:
        """The stack's input. It may be `vectors` itself, changed."""
        if (scale := self._parts.description.embedding_scale) != 1:
            vectors *= scale
        if self._positions is not None:
            vectors += self._positions.take(positions, axis=0, mode="clip")
        return vectors

    def run(
        self, inputs: Floats, tokens: Integers, most_keys: int, scored: int, shown: int = 0
    ) -> tuple[Floats, Floats]:
        """The states of the first `scored` tokens, and their attention to `shown` source positions.

        `tokens` has a `Token` for each row of `inputs`, which is overwritten.
        """
        shape, count, most_keys = self._shape, len(inputs), rounded(most_keys)
        states = filled(inputs, shape.width)
        queries = np.empty((count, shape.heads * shape.head_width), np.float32)
        attention = np.zeros((scored, rounded(shown)), np.float32)
        arrays = address(states), address(queries), address(tokens)
        rest = address(attention), attention.shape[1], most_keys
        space, end = 3 * CHUNK * shape.widest + 4 * most_keys, self._phases[-1][1]

        def work(start: int, stop: int) -> None:
            program = self._instructions + first * _INSTRUCTION_BYTES, last - first, last == end
            ranges = start, stop, max(min(stop, scored), start)
            self._parts.kernels(
                Run(self._shape_address, *program, *arrays, *ranges, *rest, scratch(space))
            )

        helpers = self._parts.helpers
        # Threads must wait for each other's keys before each layer's attention.
        for first, last in self._phases if helpers.count_for(count) > 1 else [(0, end)]:  # noqa: B007
            helpers.share(work, count)
        return states[:scored, : self._parts.description.width], attention[:, :shown]
