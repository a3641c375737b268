"""Recipes for models that write several tokens at once."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from earspan.errors import InputError
from earspan.models.conversion.trained import Trained
from earspan.models.description import PLANNER
from earspan.models.network import Network
from earspan.training.examples import Example
from earspan.training.padding import padded
from earspan.training.recipes.recipe import Job, Outcome
from earspan.training.recipes.supervised import Supervised


class _Parallel(Supervised):
    dropout_rate = 0.1
    warm_rate_share = 1.0  # the decoder has much to unlearn

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        if "decoder.positions" not in self.start.tensors:
            raise InputError(
                f"{job.settings.recipe} cannot start from a T5 model, which has no absolute "
                "positions; name it with --teacher, not --init"
            )

    def in_groups(self, example: Example, tokens: Sequence[int]) -> Example:
        """With end tokens after the `tokens`, to fill their last group."""
        spare = -len(tokens) % self.job.settings.size
        return replace(example, target=[*tokens, *[self.start.description.end_token] * spare])


class SemiAutoregressive(_Parallel):
    """`sat` (Wang et al. 2018). The network shifts its input and relaxes its mask by `group`."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.network.description = replace(self.network.description, group=job.settings.size)

    def scheduled(self, example: Example, random: np.random.Generator) -> Example:
        return self.in_groups(example, example.target)


class Planning(_Parallel):
    """A shallow decoder writes chunk ids, and the deep one fills all of their places at once."""

    def add_planner(self, chunks: dict[str, int]) -> None:
        """Its layers start as copies of the decoder's, which already attend to the source."""
        settings, model, tensors = self.job.settings, self.network.description, self.start.tensors
        self.network.description = model = replace(
            model,
            chunk_layers=settings.chunk_layers,
            chunks=chunks,
            tables=model.tables | {"decoder": "slots"},
        )
        own = {name: tensors[name] for name in tensors if name.startswith("decoder.norm")}
        own["decoder.positions"] = tensors["decoder.positions"]
        for layer in range(settings.chunk_layers):
            copied = f"decoder.{(layer + model.decoder_layers // 2) % model.decoder_layers}."
            own |= {
                name.replace(copied, f"decoder.{layer}."): tensors[name]
                for name in tensors
                if name.startswith(copied)
            }
        own["shared.embedding"] = self.vectors(len(chunks) + 1).detach().numpy()
        self.planner = Network(model.of_planner(), own)
        self.planner.dropout = self.network.dropout

    def vectors(self, *shape: int) -> nn.Parameter:
        width = self.start.description.width
        return nn.Parameter(torch.randn(*shape, width) * 0.5 * width**-0.5)

    @abstractmethod
    def slots(self) -> Tensor:
        """[chunks + 1, the largest size, width]: the decoder's input at each place of a chunk."""

    def planned(self, batch: Sequence[Example], plans: list[list[int]], source: Tensor) -> Outcome:
        ended = [replace(one, target=[*plan, 0]) for one, plan in zip(batch, plans, strict=True)]
        return self.outcome(self.planner, self.states(self.planner, ended, source), ended)

    def filled(self, batch: Sequence[Example], inputs: Tensor, source: Tensor) -> Outcome:
        sights = self.tensor(padded([[len(one.source)] for one in batch]))
        lengths = self.tensor(np.array([len(one.target) for one in batch]))
        states = self.network.decode(inputs, source, sights, lengths)
        return self.outcome(self.network, states, batch)

    def export(self) -> Trained:
        model = super().export()
        added = {f"{PLANNER}.{name}": array for name, array in self.planner.tensors().items()}
        added["slots.embedding"] = self.slots().detach().flatten(0, 1).cpu().numpy()
        return replace(model, tensors=model.tensors | added)
