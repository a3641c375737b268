"""The output layer and its loss, in one step.

Each loss here has the gradient `softmax - shares`, so one [tokens, vocabulary] array serves where
autograd would fill half a dozen.
"""

from typing import Any, NamedTuple, cast

import torch
from torch import Tensor

from earspan.models.network import lowered

_TINY = 1e-30
_CACHED_VALUES = 2**17


class Targets(NamedTuple):
    labels: Tensor  # [tokens, choices]
    shares: Tensor  # the same shape; each row sums to 1
    # [tokens]. Where any one label will do, the loss is -log(floor + Σ share x p), and elsewhere
    # -Σ share x log p. With a floor, a token that the model has no chance of teaches it nothing.
    either: Tensor
    floor: float | Tensor = 0  # one for each token gets a gradient
    smoothing: float = 0  # it shapes the gradient, and is left out of the reported loss


def output_loss(
    states: Tensor, table: Tensor, bias: Tensor | None, targets: Targets, *, guessing: bool = False
) -> tuple[Tensor, Tensor]:
    """The loss summed over `states` [tokens, width]. If `guessing`, or with gradients off, also
    the best tokens."""
    guessing = guessing or not torch.is_grad_enabled()
    arguments = lowered(states), lowered(table), targets.floor, bias, targets, guessing
    return cast("tuple[Tensor, Tensor]", _OutputLoss.apply(*arguments))


class _OutputLoss(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        states: Tensor,
        table: Tensor,
        floor: float | Tensor,
        bias: Tensor | None,
        targets: Targets,
        guessing: bool,
    ) -> tuple[Tensor, Tensor]:
        labels, shares, either, _, smoothing = targets
        errors = torch.nn.functional.linear(states, table, bias)
        # Softmax works on a float32 copy, which should stay in the CPU's cache.
        rows = max(_CACHED_VALUES // len(table), 1) if states.is_cpu else len(states)
        for logits in torch.split(errors, rows):
            logits.copy_(logits.softmax(-1, torch.float32))
        best = errors.argmax(-1) if guessing else labels.new_empty(0)
        chances = errors.gather(1, labels).float() + _TINY
        mixed = (shares * chances).sum(1)
        loss = -torch.where(either, (mixed + floor).log(), (shares * chances.log()).sum(1)).sum()
        shares = torch.where(either[:, None], shares * chances / mixed[:, None], shares)
        places = torch.arange(len(labels), device=labels.device)[:, None], labels
        errors.index_put_(places, (shares * (smoothing - 1)).to(errors.dtype), accumulate=True)
        if smoothing:
            errors -= smoothing / len(table)
        if isinstance(floor, Tensor) or floor:
            errors *= torch.where(either, mixed / (mixed + floor), 1)[:, None].to(errors.dtype)
        context.save_for_backward(errors, states, table, either / (mixed + floor))
        context.mark_non_differentiable(best)
        return loss, best

    @staticmethod
    def backward(context: Any, scale: Tensor, *_: Tensor) -> tuple[Tensor | None, ...]:
        errors, states, table, of_floor = context.saved_tensors
        of_table = errors.T @ (states * scale) if context.needs_input_grad[1] else None
        of_floor = -scale * of_floor if context.needs_input_grad[2] else None
        return errors @ table * scale, of_table, of_floor, None, None, None
