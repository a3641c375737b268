"""Fits a judge for the default policy: see `policies/judge.py`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from earspan.models.protocol import Floats
from earspan.training.regret import Regret

_HIDDEN = 32
_SOFTNESS = 1.5  # a word this far below the best, in log-probability, is regretted by 63%
_BATCH = 512


def fit_judge(examples: Sequence[Regret], *, with_states: bool) -> dict[str, Floats]:
    """A judge that reads the decoder's states serves only the model that gave the examples."""

    def column(name: str) -> torch.Tensor:
        return torch.tensor(np.array([getattr(one, name) for one in examples]), dtype=torch.float32)

    torch.manual_seed(0)
    regret = 1 - (column("odds") / _SOFTNESS).exp()
    weight = 0.1 + 0.9 * column("before").exp()  # a word behind a bad one is seldom asked about
    values = {name: column(name) for name in ("signals", "states")[: 1 + with_states]}
    moments = {name: (one.mean(0), one.std(0) + 1e-6) for name, one in values.items()}
    values = {name: (one - moments[name][0]) / moments[name][1] for name, one in values.items()}
    layers = {name: torch.nn.Linear(one.shape[1], _HIDDEN) for name, one in values.items()}
    output = torch.nn.Linear(_HIDDEN, 1)
    groups: list[dict[str, Any]] = [
        {"params": [*layers["signals"].parameters(), *output.parameters()]}
    ]
    if with_states:  # so many weights would learn the examples by heart
        torch.nn.init.zeros_(layers["states"].weight)
        groups.append({"params": layers["states"].parameters(), "lr": 1e-3, "weight_decay": 10})
    optimiser, epochs = torch.optim.AdamW(groups, lr=1e-2), 8 if with_states else 12
    steps = epochs * -(-len(regret) // _BATCH)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: 1 - step / steps)
    for _ in range(epochs):
        for batch in torch.split(torch.randperm(len(regret)), _BATCH):
            hidden = torch.stack([layer(values[name][batch]) for name, layer in layers.items()])
            loss = torch.nn.functional.binary_cross_entropy_with_logits(
                output(hidden.sum(0).relu())[:, 0], regret[batch], weight[batch]
            )
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
            schedule.step()
    weights = {name: layer.weight / moments[name][1] for name, layer in layers.items()}
    biases = [layer.bias - weights[name] @ moments[name][0] for name, layer in layers.items()]
    weights["hidden_bias"] = torch.stack(biases).sum(0)
    weights |= {"output": output.weight[0], "output_bias": output.bias}
    return {name: one.detach().numpy() for name, one in weights.items()}
