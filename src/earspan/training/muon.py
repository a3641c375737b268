"""Muon (Jordan et al. 2024): each matrix moves along its momentum, made nearly orthogonal.

PyTorch's own always works in bf16. A CPU without that type then spends most of a step on it.
"""

import math

import torch
from torch import Tensor, nn

_MOMENTUM, _DECAY = 0.9, 0.1
_ADAMW_SIZE = 0.2  # the root mean square of AdamW's updates, so that one rate suits both
_POLYNOMIAL, _ROUNDS = (3.4445, -4.7750, 2.0315), 5  # takes each singular value close to 1


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: list[nn.Parameter], dtype: torch.dtype) -> None:
        super().__init__(matrices, {"lr": 0.0})
        self._dtype = dtype

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for matrix in group["params"]:
            if (gradient := matrix.grad) is None:
                continue
            if not (state := self.state[matrix]):
                state["momentum_buffer"] = torch.zeros_like(matrix)
            momentum = state["momentum_buffer"].lerp_(gradient, 1 - _MOMENTUM)
            update = _orthogonal(gradient.lerp(momentum, _MOMENTUM).to(self._dtype))
            size = _ADAMW_SIZE * math.sqrt(max(matrix.shape))
            matrix.mul_(1 - group["lr"] * _DECAY).add_(update, alpha=-group["lr"] * size)


def _orthogonal(x: Tensor) -> Tensor:
    if len(x) > x.shape[1]:  # the square below is then the smaller one
        return _orthogonal(x.T).T
    x = x / torch.linalg.vector_norm(x).clamp(min=1e-7)
    linear, cubic, quintic = _POLYNOMIAL
    for _ in range(_ROUNDS):
        square = x @ x.T
        x = x.addmm(square.addmm(square, square, beta=cubic, alpha=quintic), x, beta=linear)
    return x
