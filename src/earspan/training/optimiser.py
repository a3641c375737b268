"""The update rule and its schedule."""

from typing import Any

import torch
from torch import nn

from earspan.training.muon import Muon

_WARM_UP_STEPS, _WARM_UP_SHARE = 60, 0.1  # whichever ends first
_DECAY_SHARE = 0.7  # the last part of the budget, over which the rate falls to 0
_MAX_NORM = 1.0


class Optimiser:
    """AdamW, and Muon's orthogonal updates for the given `matrices`."""

    def __init__(
        self, module: nn.Module, matrices: list[nn.Parameter], rate: float, *, bf16: bool = False
    ) -> None:
        self._rate = rate
        self._parameters = [one for one in module.parameters() if one.requires_grad]
        others = [one for one in self._parameters if not any(one is other for other in matrices)]
        self._parts: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(others, rate, (0.9, 0.98), weight_decay=0, fused=True)
        ]
        if matrices:
            self._parts.append(Muon(matrices, torch.bfloat16 if bf16 else torch.float32))

    def step(self, number: int, spent: float) -> None:
        """`spent` is the share of the budget that is gone."""
        warm = max((number + 1) / _WARM_UP_STEPS, spent / _WARM_UP_SHARE)
        rate = self._rate * min(warm, 1) * min((1 - spent) / _DECAY_SHARE, 1)
        nn.utils.clip_grad_norm_(self._parameters, _MAX_NORM)
        for part in self._parts:
            part.param_groups[0]["lr"] = rate
            part.step()
            part.zero_grad()

    def state(self) -> list[dict[str, Any]]:
        return [part.state_dict() for part in self._parts]

    def restore(self, states: list[dict[str, Any]]) -> None:
        for part, state in zip(self._parts, states, strict=True):
            part.load_state_dict(state)
