"""`latent` (Kaiser et al. 2018): the chunks are codes that an autoencoder learns, k tokens each."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from earspan.training.examples import Example
from earspan.training.padding import padded, unpadded
from earspan.training.recipes.parallel import Planning
from earspan.training.recipes.recipe import Job, Outcome

_SLICES, _SLICE_CODES, _SLICE_WIDTH = 2, 32, 16
_COMMITMENT = 0.25


class Latent(Planning):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        k, width = job.settings.size, self.start.description.width
        self.add_planner({f"#{code}": k for code in range(1, _SLICE_CODES**_SLICES + 1)})
        self.halvings = nn.ModuleList(
            nn.Linear(2 * width, width) for _ in range(k.bit_length() - 1)
        )
        self.narrowing = nn.Linear(width, _SLICES * _SLICE_WIDTH)
        self.codes = nn.Parameter(torch.randn(_SLICES, _SLICE_CODES, _SLICE_WIDTH) * 0.1)
        self.widening = nn.Linear(_SLICES * _SLICE_WIDTH, k * width)

    def _upsampled(self, codes: Tensor) -> Tensor:
        """[..., slices, slice width] to [..., k, width]"""
        vectors = self.widening(codes.flatten(-2)) * 0.2
        return torch.unflatten(vectors, -1, (self.job.settings.size, -1))

    def slots(self) -> Tensor:
        book, slices = functional.normalize(self.codes, dim=2), torch.arange(_SLICES)
        choices = torch.cartesian_prod(*[torch.arange(_SLICE_CODES)] * _SLICES)
        return functional.pad(self._upsampled(book[slices, choices]), (0, 0, 0, 0, 1, 0))

    def _shortened(self, batch: Sequence[Example], real: Tensor) -> Tensor:
        """[real groups, slices, slice width], on the unit sphere."""
        tokens = self.tensor(padded([one.target for one in batch]))
        x = self.network.embed(tokens, "output") * self.start.description.embedding_scale
        for halving in self.halvings:  # convolutions of width and stride 2
            x = functional.gelu(halving(x.reshape(len(x), -1, 2 * x.shape[2])))
        x = self.narrowing(x[real]).float()
        # Centred and scaled over the batch, the vectors cannot all fall to one code.
        x = (x - x.mean(0)) / (x.var(0, correction=0) + 1e-6).sqrt()
        return functional.normalize(torch.unflatten(x, 1, (_SLICES, -1)), dim=2)

    def learn(self, batch: Sequence[Example], random: np.random.Generator) -> Outcome:
        batch = [self.in_groups(one, one.target[:-1]) for one in batch]
        counts = np.array([len(one.target) // self.job.settings.size for one in batch])
        real = self.tensor(unpadded(counts))
        vectors, book = self._shortened(batch, real), functional.normalize(self.codes, dim=2)
        choices = torch.einsum("gsw,scw->gsc", vectors, book).argmax(2)
        nearest = book[torch.arange(_SLICES), choices]
        apart = (nearest - vectors.detach()).square().sum()
        apart = apart + _COMMITMENT * (nearest.detach() - vectors).square().sum()
        groups = self._upsampled(vectors + (nearest - vectors).detach()).float()
        inputs = groups.new_zeros(*real.shape, *groups.shape[1:]).index_put((real,), groups)
        ids = np.ravel_multi_index(tuple(choices.T.cpu().numpy()), [_SLICE_CODES] * _SLICES) + 1
        plans = [plan.tolist() for plan in np.split(ids, counts.cumsum()[:-1])]
        source = self.encoded(batch)
        filled = self.filled(batch, inputs.flatten(1, 2), source)
        return Outcome.summed([filled, self.planned(batch, plans, source), Outcome(apart, 0)])
