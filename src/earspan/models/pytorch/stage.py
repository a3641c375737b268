"""The fixed memory that graphs work in, and a graph for each shape of work.

A graph holds the addresses of its tensors. So one set of rows at a time has its keys and values
on the stage, and they are copied off only when other rows need it.
"""

import math
import weakref
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from earspan.models.protocol import Floats
from earspan.models.pytorch.capture import Work, recorder_for

Pending = Callable[[], Floats]  # waits for a result
_LEAST_NUMBERS = 2**24  # room for the usual batch, since growing discards the graphs
_MAX_GRAPHS = 512


def bucket(size: int, least: int = 1) -> int:
    """Sizes are rounded up to powers of two, so that few graphs serve them all."""
    return max(1 << (size - 1).bit_length(), least)


@dataclass
class Held:
    """Keys and values, as [rows, positions, layers, 2, heads, head width]. Spare rows and
    positions may follow, and missing ones count as zeros."""

    source: Tensor
    cache: Tensor


class Stage:
    """Use it in the device's turn only."""

    def __init__(self, device: torch.device, dtype: torch.dtype) -> None:
        self.device = device
        self.ahead: Pending | None = None  # until anything else is seated or run
        self._memory = torch.empty(0, dtype=dtype, device=device)
        self._seated: Callable[[], Held | None] = lambda: None
        self._graphs: dict[Hashable, tuple[Tensor, Work]] = {}

    def seat(self, held: Held, rows: int, source_positions: int, cache_positions: int) -> None:
        """Moves `held` onto the stage, cut or padded to this size."""
        shapes = [(rows, n, *held.source.shape[2:]) for n in (source_positions, cache_positions)]
        seated = self._seated()
        if seated is held and shapes == [held.source.shape, held.cache.shape]:
            return
        if seated:
            seated.source, seated.cache = seated.source.clone(), seated.cache.clone()
        self._seated, self.ahead = lambda: None, None
        size = sum(map(math.prod, shapes))
        if size > len(self._memory):
            self._graphs.clear()
            self._memory = self._memory.new_empty(bucket(size, _LEAST_NUMBERS))
        # Masked positions must still be finite.
        source, cache = _cut(self._memory[:size].zero_(), shapes)
        paste(source, held.source)
        paste(cache, held.cache)
        held.source, held.cache = source, cache
        self._seated = weakref.ref(held)

    def run(
        self, function: Callable[..., Tensor | None], held: Held, arrays: Sequence[NDArray[Any]]
    ) -> Pending:
        """Begins `function(source, cache, *arrays)` for the seated `held`. The arrays are of one
        type, and go to the device in one copy."""
        packed = torch.from_numpy(np.concatenate([array.ravel() for array in arrays]))
        shapes = [array.shape for array in arrays]
        key = (function.__name__, held.source.shape, held.cache.shape, *shapes)
        self.ahead = None
        if key not in self._graphs:
            if len(self._graphs) >= _MAX_GRAPHS:
                self._graphs.clear()
            if not self._graphs:  # a pool of working memory ends with its last graph
                self._record = recorder_for(self.device)
            inputs = packed.to(self.device, copy=True)
            arguments = (held.source, held.cache, *_cut(inputs, shapes))
            self._graphs[key] = inputs, self._record(lambda: function(*arguments))
        self._last = key
        inputs, work = self._graphs[key]
        inputs.copy_(packed, non_blocking=True)
        return _fetched(work())

    def run_ahead(self) -> None:
        """Begins the last function again, on what that has left in its arrays."""
        self.ahead = _fetched(self._graphs[self._last][1]())


def _fetched(result: Tensor | None) -> Pending:
    """The copy to the host is queued at once, since the next graph overwrites `result`."""
    if result is None:
        return lambda: np.empty(0, np.float32)
    if not result.is_cuda:
        return result.numpy
    pinned, done = result.to("cpu", non_blocking=True), torch.Event(result.device)
    done.record()

    def wait() -> Floats:
        done.synchronize()
        return pinned.numpy().copy()  # searches keep their results, and pinned memory is scarce

    return wait


def _cut(flat: Tensor, shapes: Sequence[Sequence[int]]) -> list[Tensor]:
    parts = torch.split(flat, list(map(math.prod, shapes)))
    return [part.view(shape) for part, shape in zip(parts, shapes, strict=True)]


def paste(into: Tensor, part: Tensor) -> None:
    """As many rows and positions as both have."""
    rows, positions = map(min, into.shape[:2], part.shape[:2], strict=True)
    into[:rows, :positions] = part[:rows, :positions]
