"""`transformer`: whole sentences, with teacher forcing. The recipes for prefixes build on it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from earspan.models.conversion.trained import Trained
from earspan.models.description import Description
from earspan.models.network import Network
from earspan.models.phrases import layout
from earspan.models.protocol import Floats
from earspan.training.dropout import Dropout
from earspan.training.examples import Example
from earspan.training.loss import Targets, output_loss
from earspan.training.padding import padded
from earspan.training.phonetics import Homophones
from earspan.training.recipes.recipe import Job, Outcome, Recipe
from earspan.training.sounds import Sounds
from earspan.training.start import existing_model, new_model

_NOISY_SHARE = 0.3  # of the sentences, as when 40% noisy pairs are added
_MAX_ORTHOGONAL_WIDTH = 384  # on a CPU, wider matrices would take longer than the batch


class Supervised(Recipe):
    batch_tokens = 3000
    learning_rate = 4e-3
    score_name = "accuracy"
    dropout_rate = 0.15
    smoothing = 0.1
    causal = False
    floor = 0.0
    warm_rate_share = 0.5

    def __init__(self, job: Job, start: Trained | None = None) -> None:
        settings = job.settings
        if not start and settings.init:
            start = existing_model(settings.init, *settings.languages)
            narrow = start.description.width <= _MAX_ORTHOGONAL_WIDTH
            self.learning_rate *= self.warm_rate_share if narrow else 1 / 16
        start = start or new_model(settings, job.corpus.train)
        super().__init__(job, start)
        description = replace(
            start.description,
            causal=self.causal,
            open_end=[] if self.causal else None,
            word_ratio=self.reader.word_ratio(self.examples),
            policy="",
            group=1,
            separator=None,
            edits=False,
        )
        description, added = self.extended(description, start)
        kept = {
            name: tensor
            for name, tensor in start.tensors.items()
            if name in added or not name.startswith("phrases.")
        }
        self.network = Network(description, added | kept)
        rate = self.dropout_rate if settings.dropout is None else settings.dropout
        self.network.dropout = self._dropout = Dropout(rate, settings.seed, job.team.device)
        chinese = settings.phonetic or settings.homophones
        self._homophones = Homophones(line for line, _ in job.corpus.train if chinese)
        self.sounds = None
        if settings.phonetic:
            self.sounds = Sounds(start, self.reader.tokenizer, self._homophones, settings.phonetic)
            if description.tables["encoder"] != description.tables["decoder"]:
                self.network.table("encoder").requires_grad_(False)

    def extended(self, model: Description, start: Trained) -> tuple[Description, dict[str, Floats]]:
        """With first values for the tensors that the recipe adds."""
        return model, {}

    def mark_open_ends(self) -> list[int]:
        """Gives the model a mark for "not yet said", to follow an unfinished source."""
        mark = [self.start.gap_token, self.start.description.end_token]
        self.network.description = replace(self.network.description, open_end=mark)
        return mark

    def matrices(self) -> list[nn.Parameter]:
        if self.job.settings.init and self.start.description.width > _MAX_ORTHOGONAL_WIDTH:
            return []
        named = self.named_parameters()
        return [one for name, one in named if one.ndim == 2 and name.endswith("/weight")]

    def epoch(self, examples: Sequence[Example], random: np.random.Generator) -> Sequence[Example]:
        rate, examples = self.job.settings.homophones, list(examples)
        if rate and self.training:
            for at in np.flatnonzero(random.random(len(examples)) < _NOISY_SHARE):
                heard = self._homophones.garble(examples[at].text, rate, random)
                examples[at] = replace(
                    examples[at],
                    text=heard,
                    source=self.reader.example(heard, "").source,
                    words=None,
                )
        return examples

    def scheduled(self, example: Example, random: np.random.Generator) -> Example:
        """With what each target token may see, and its labels."""
        return example

    def forward(self, batch: Sequence[Example], random: np.random.Generator) -> Outcome:
        self._dropout.random = random if self.training else None
        with self.job.team.autocast():
            return self.learn(batch, random)

    def learn(self, batch: Sequence[Example], random: np.random.Generator) -> Outcome:
        batch = [self.scheduled(example, random) for example in batch]
        states = self.states(self.network, batch, self.encoded(batch))
        return self.outcome(self.network, states, batch)

    def outcome(
        self,
        network: Network,
        states: Tensor,
        batch: Sequence[Example],
        copied: Tensor | None = None,
    ) -> Outcome:
        """`copied` has what a pointer adds to the probability of each token."""
        labelled = (one.labelled for one in batch)
        labels, shares = map(np.concatenate, zip(*labelled, strict=True))
        scored = shares.any(axis=1)
        width = max(len(one.target) for one in batch)
        places = np.concatenate(
            [row * width + np.arange(len(one.target)) for row, one in enumerate(batch)]
        )
        either = np.repeat([one.either for one in batch], [len(one.target) for one in batch])
        chosen = [self.tensor(part[scored]) for part in (labels, shares, either)]
        targets = Targets(
            chosen[0],
            chosen[1],
            chosen[2],
            self.floor if copied is None else copied,
            self.smoothing,
        )
        states = states.flatten(0, 1).index_select(0, self.tensor(places[scored]))
        bias = network.get("output.bias")
        loss, best = output_loss(
            states, network.table("output"), None if bias is None else bias.ravel(), targets
        )
        if not len(best):
            return Outcome(loss, len(states))
        wanted = targets.shares == targets.shares.amax(1, keepdim=True)
        right = ((targets.labels == best[:, None]) & wanted).any(1)
        right = right if copied is None else right | (copied > 1)
        return Outcome(loss, len(states), right.sum().item())

    def encoded(self, batch: Sequence[Example]) -> Tensor:
        ids, model = padded([one.source for one in batch]), self.network.description
        sources = self.tensor(ids)
        places = None if model.separator is None else list(map(self.tensor, layout(model, ids)))
        vectors = self.sounds(sources) if self.sounds else self.network.embed(sources, "encoder")
        lengths = np.array([len(one.source) for one in batch])
        return self.network.encode(vectors, self.tensor(lengths), places)

    def states(
        self,
        network: Network,
        batch: Sequence[Example],
        source: Tensor,
        attention: list[Tensor] | None = None,
    ) -> Tensor:
        """[rows, target tokens, width]: the decoder before each."""
        start, group = network.description.start_token, network.description.group
        inputs = self.tensor(padded([[*[start] * group, *one.target[:-group]] for one in batch]))
        sights = padded([one.sights or [len(one.source)] * len(one.target) for one in batch])
        vectors = network.embed(inputs, "decoder")
        return network.decode(
            vectors, source, self.tensor(np.maximum(sights, 1)), attention=attention
        )

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.job.team.device, non_blocking=True)

    def export(self) -> Trained:
        network = self.network
        model = replace(self.start, description=network.description, tensors=network.tensors())
        return self.sounds.stored_in(model) if self.sounds else model
