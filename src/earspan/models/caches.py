"""Attention keys and values, in arrays that the kernels read and write in place."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from earspan.models.description import Description
from earspan.models.kernels.native import address, aligned
from earspan.models.kernels.processor import HAS_HALVES
from earspan.models.kernels.records import LANES, rounded
from earspan.models.protocol import Floats, Integers

_STAGGER = 1056  # numbers between pages, so that they do not compete for the same CPU cache lines


class Cache:
    """One row's. Only its first `keys` positions need hold anything."""

    def __init__(self, pages: NDArray[Any], keys: int) -> None:
        self.pages, self.address, self.keys = pages, address(pages), keys
        self.room = len(pages) * LANES
        self.bias_address = 0

    def weigh(self, bias: Floats) -> None:
        """Adds a number to each key's scores."""
        self._bias = np.resize(bias, self.room)
        self.bias_address = address(self._bias)

    def take_over(self, other: Cache, positions: int) -> Cache:
        pages = rounded(positions) // LANES
        self.pages[:pages] = other.pages[:pages]
        return self


class Layout:
    """Of a model's caches: see `kernels/attention.py`."""

    def __init__(self, model: Description) -> None:
        self.halved = model.precision == "int8" and HAS_HALVES
        self.head_width = rounded(model.head_width)
        self.layer_size = model.heads * 2 * LANES * self.head_width

    def page_size(self, layers: int) -> int:
        return layers * self.layer_size + _STAGGER

    def empty(self, layers: int, keys: int) -> Cache:
        shape = rounded(keys) // LANES, self.page_size(layers)
        return Cache(aligned(shape, np.float16 if self.halved else np.float32), keys)

    def _views(self, cache: Cache) -> list[NDArray[Any]]:
        """Keys and values, each as [pages, position in it, layers x heads, head width]."""
        pages, size = len(cache.pages), self.head_width
        both = cache.pages[:, :-_STAGGER].reshape(pages, -1, 2, LANES * size)
        keys = both[:, :, 0].reshape(pages, -1, size, LANES).transpose(0, 3, 1, 2)
        return [keys, both[:, :, 1].reshape(pages, -1, LANES, size).swapaxes(1, 2)]

    def read(self, cache: Cache, positions: Integers) -> NDArray[Any]:
        """[positions, keys and values, layers x heads, head width]"""
        parts = [view[divmod(positions, LANES)] for view in self._views(cache)]
        return np.ascontiguousarray(np.stack(parts, axis=1))

    def holding(self, contents: NDArray[Any]) -> Cache:
        """A cache of what `read` gave."""
        cache = self.empty(contents[0].size * LANES // self.layer_size, len(contents))
        for view, part in zip(self._views(cache), contents.swapaxes(0, 1), strict=True):
            view[divmod(np.arange(len(contents)), LANES)] = part
        return cache
