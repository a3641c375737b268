"""The int8 work that a system does for t5-small, counted from its weights and its output.

What is left out makes a share of the limit lower, never higher: attention's own products, which
have no weights and are done in floats, and steps for paths or rows that were then dropped.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from math import prod

from safetensors import safe_open

from contenders import T5
from contenders.t5_tokens import T5Tokens
from earspan.models.description import WEIGHTS_FILE
from earspan.models.hub import download_file
from earspan.models.store import fetch
from launch import Contender

COUNTED = (
    "Work is the int8 weights that a system uses for every token: all of the model's for a peer; "
    "for Earspan, its low-rank output layer in place of the whole one, and nothing for the layers "
    "after ReLU, where it skips most inputs. Attention and other float work take time but count "
    "for nothing"
)


@cache
def t5_tokens() -> T5Tokens:
    return T5Tokens(str(download_file(T5, "spiece.model")))


@dataclass(frozen=True)
class Weights:
    """How many a source token meets, and how many a decoder step does."""

    source: int
    step: int

    def multiply_adds(self, sources: list[str], outputs: list[str], beam: int) -> int:
        """A beam's first step has one row, and it is taken to stop where its best path does."""
        return sum(
            tokens * self.source + (1 + (steps - 1) * beam) * self.step
            for tokens, steps in _lengths(sources, outputs)
        )

    def bytes_read(self, sources: list[str], outputs: list[str]) -> int:
        """One sentence at a time: the source's weights once, and the decoder's in each step."""
        return sum(self.source + steps * self.step for _, steps in _lengths(sources, outputs))


def _lengths(sources: list[str], outputs: list[str]) -> Iterator[tuple[int, int]]:
    tokens = t5_tokens()
    for source, output in zip(sources, outputs, strict=True):
        yield len(tokens.encode(source)), len(tokens.pieces.encode(output)) + 1


def weights_of(contender: Contender) -> Weights:
    return converted() if contender.name == "earspan" else published()


@cache
def published() -> Weights:
    shape = json.loads(download_file(T5, "config.json").read_text())
    width = shape["d_model"]
    projection = width * shape["num_heads"] * shape["d_kv"]
    # Cross-attention's keys and values are made from the source, its other two in each step.
    stack = shape["num_layers"] * (6 * projection + 2 * width * shape["d_ff"])
    return Weights(stack, stack + width * shape["vocab_size"])


@cache
def converted() -> Weights:
    """Earspan's dense int8 matrices, which alone are stored with four axes."""
    with safe_open(fetch(T5) / WEIGHTS_FILE, "numpy") as file:
        shapes = {name: file.get_slice(name).get_shape() for name in file.offset_keys()}
    sizes = {name: prod(shape) for name, shape in shapes.items() if len(shape) == 4}
    source = sum(n for name, n in sizes.items() if name.startswith("encoder") or "source" in name)
    return Weights(source, sum(sizes.values()) - source)
