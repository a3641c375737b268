"""`leca` (Chen et al. 2020): required phrases follow the source, and a pointer can copy them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch

from earspan.decoding.words import spell
from earspan.errors import InputError
from earspan.models.conversion.trained import Trained
from earspan.models.description import Description
from earspan.models.phrases import SEGMENTS, with_phrases
from earspan.models.protocol import Floats
from earspan.training.corpus import Pair
from earspan.training.examples import Example
from earspan.training.padding import padded, unpadded
from earspan.training.phrases import common_words, drawn, word_spans
from earspan.training.recipes.recipe import Outcome
from earspan.training.recipes.supervised import Supervised

_FIRST_GATE = 2.0  # at first, the pointer has an eighth of the probability


class WithPhrases(Supervised):
    """Knows which words of each target may be drawn as phrases."""

    warm_rate_share = 1.0

    def extended(self, model: Description, start: Trained) -> tuple[Description, dict[str, Floats]]:
        if "decoder.positions" not in start.tensors or "spiece.model" not in start.files:
            raise InputError(
                f"{self.job.settings.recipe} cannot start from a T5 or Marian model; give --init "
                "one from `earspan train transformer`, or name it with --teacher"
            )
        segments = np.random.default_rng(0).normal(0, 0.3, (SEGMENTS + 1, model.width))
        segments[0] = 0
        return replace(model, separator=start.gap_token), {"phrases.segments": segments.astype("f")}

    @cached_property
    def _common(self) -> set[str]:
        return common_words(self.job.corpus.words(line) for _, line in self.job.corpus.train)

    def read(self, pairs: Sequence[Pair]) -> list[Example]:
        examples = super().read(pairs)
        for one in examples:
            pieces = spell(self.reader.tokenizer, one.target[:-1])
            one.spans = word_spans(self.job.corpus.words(one.reference), pieces, self._common)
        return examples


class Leca(WithPhrases):
    def extended(self, model: Description, start: Trained) -> tuple[Description, dict[str, Floats]]:
        model, tensors = super().extended(model, start)
        tensors["phrases.gate.weight"] = np.zeros(model.width, np.float32)
        tensors["phrases.gate.bias"] = np.full(1, _FIRST_GATE, np.float32)
        return model, tensors

    def scheduled(self, example: Example, random: np.random.Generator) -> Example:
        spans = random.permutation(drawn(example.spans, random)).tolist()
        phrases = (example.target[start:end] for start, end in spans)
        source = with_phrases(self.network.description, example.source, phrases)
        return replace(example, source=source, either=True)

    def learn(self, batch: Sequence[Example], random: np.random.Generator) -> Outcome:
        """With the gate g and the attention c on the right token, the loss is
        -log(g p + (1 - g) c), which is -log(p + c (1 - g) / g) - log g."""
        network, batch = self.network, [self.scheduled(one, random) for one in batch]
        attention: list[torch.Tensor] = []
        states = self.states(network, batch, self.encoded(batch), attention)
        sources = padded([one.source for one in batch])[:, None]
        targets = padded([one.target for one in batch])[..., None]
        copyable = (targets == sources) & (targets != network.description.end_token)
        real = self.tensor(unpadded([len(one.target) for one in batch]))
        copied = (torch.cat(attention, 1).float().mean(1) * self.tensor(copyable)).sum(2)[real]
        weight, bias = network["phrases.gate.weight"], network["phrases.gate.bias"]
        gates = (states.float() * weight).sum(2)[real] + bias
        gates = gates.clamp(min=-20)
        loss, size, score = self.outcome(network, states, batch, copied * (-gates).exp())
        return Outcome(loss - torch.nn.functional.logsigmoid(gates).sum(), size, score)
