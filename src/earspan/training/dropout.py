"""Dropout whose masks are cut from stored noise. On a CPU, drawing them anew is slow."""

import numpy as np
import torch
from torch import Tensor

_NOISE = 2**22


class Dropout:
    def __init__(self, rate: float, seed: int, device: torch.device) -> None:
        self.random: np.random.Generator | None = None  # none turns it off
        kept = np.random.default_rng(seed).random(_NOISE if rate else 0) >= rate
        self._noise = torch.tensor(kept / (1 - rate), dtype=torch.float32, device=device)

    def __call__(self, x: Tensor) -> Tensor:
        if self.random is None or not len(self._noise):
            return x
        while len(self._noise) < 2 * x.numel():
            self._noise = self._noise.repeat(2)
        start = int(self.random.integers(min(len(self._noise) // 2, _NOISE)))
        return x * self._noise[start : start + x.numel()].view(x.shape)
