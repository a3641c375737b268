"""`levenshtein` (Gu et al. 2019, Susanto et al. 2020, Wan et al. 2020): reads the source and a
draft, and writes around required phrases by deleting and inserting."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from earspan.models.conversion.trained import Trained
from earspan.models.description import Description
from earspan.models.phrases import with_phrases
from earspan.models.protocol import Floats
from earspan.text.translator import Translator
from earspan.training.distillation import distilled
from earspan.training.examples import MAX_TOKENS, Example
from earspan.training.loss import Targets, output_loss
from earspan.training.padding import padded, unpadded
from earspan.training.phrases import drawn
from earspan.training.recipes.leca import WithPhrases
from earspan.training.recipes.recipe import Job, Outcome

_MAX_INSERTED = 64  # between two tokens, in a round
_NO_DRAFT, _BARE_PHRASES = 0.15, 0.4  # shares of the examples
_NOISE = 0.2  # of a reference's tokens, where it must stand in for a draft


class Levenshtein(WithPhrases):
    batch_tokens = 1500
    dropout_rate = 0.1

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        if job.settings.init:
            drafts = job.once("drafts", self._translated)
            for one, draft in zip(self.examples + self.dev, drafts, strict=True):
                one.draft = self.reader.tokenizer.encode_target(draft)[:MAX_TOKENS]

    def _translated(self) -> list[str]:
        settings = self.job.settings
        model = Translator(settings.source, settings.target, settings.init, self.job.team.threads)
        pairs = [(one.text, "") for one in self.examples + self.dev]
        return [draft for _, draft in distilled(pairs, model, beam=1)]

    def extended(self, model: Description, start: Trained) -> tuple[Description, dict[str, Floats]]:
        model, tensors = super().extended(model, start)
        tensors["phrases.delete"] = np.zeros((2, model.width), np.float32)
        tensors["phrases.insert"] = np.zeros((_MAX_INSERTED + 1, 2 * model.width), np.float32)
        return replace(model, edits=True), tensors

    def _draft(self, example: Example, random: np.random.Generator) -> Sequence[int]:
        if random.random() < _NO_DRAFT:
            return []
        if example.draft is not None:
            return example.draft
        tokens = np.array(example.target[:-1])
        others = self.examples[int(random.integers(len(self.examples)))].target[:-1] or tokens
        draws = random.random(len(tokens))
        noisy = np.where(draws < _NOISE, random.choice(others, len(tokens)), tokens)
        return list(noisy[draws > _NOISE / 2].tolist())

    def _encoded_both(
        self, batch: Sequence[Example], random: np.random.Generator
    ) -> tuple[Tensor, Tensor]:
        """Each source with its draft behind it, and their lengths."""
        model = self.network.description
        drafts = [
            replace(one, source=with_phrases(model, [model.end_token], [self._draft(one, random)]))
            for one in batch
        ]
        first, second = (np.array([[len(one.source)] for one in side]) for side in (batch, drafts))
        both = torch.cat([self.encoded(batch), self.encoded(drafts)], 1)
        places = np.arange((first + second).max())
        places = np.where(places < first, places, places - first + first.max())
        places = places.clip(max=both.shape[1] - 1) + both.shape[1] * np.arange(len(batch))[:, None]
        return functional.embedding(self.tensor(places), both.flatten(0, 1)), self.tensor(
            first + second
        )

    def _kept(self, example: Example, random: np.random.Generator) -> list[int]:
        """The places that are left of a reference with its start token: its ends, some phrases,
        and a random share of the rest."""
        share = 0 if random.random() < _BARE_PHRASES else 1.1 * random.random()
        kept = random.random(len(example.target) + 1) < share
        for start, end in drawn(example.spans, random):
            kept[start + 1 : end + 1] = True
        kept[[0, -1]] = True
        return list(np.flatnonzero(kept).tolist())

    def learn(self, batch: Sequence[Example], random: np.random.Generator) -> Outcome:
        network, (source, sights) = self.network, self._encoded_both(batch, random)
        model, gap = network.description, self.start.gap_token

        def states(rows: Sequence[Sequence[int]]) -> tuple[Tensor, np.ndarray]:
            lengths = np.array(list(map(len, rows)))
            vectors = network.embed(self.tensor(padded(rows)), "decoder")
            found = network.decode(vectors, source, sights, self.tensor(lengths))
            return found, unpadded(lengths)

        wholes = [[model.start_token, *one.target] for one in batch]
        kept = [self._kept(one, random) for one in batch]
        found, real = states(
            [[whole[at] for at in own] for whole, own in zip(wholes, kept, strict=True)]
        )
        counts = [min(b - a - 1, _MAX_INSERTED) for own in kept for a, b in pairwise(own)]
        neighbours = torch.cat([found[:, :-1], found[:, 1:]], 2)[self.tensor(real[:, 1:])]
        inserting = self._classified(neighbours, "phrases.insert", counts)

        tokens = padded(wholes)
        gaps = unpadded(list(map(len, wholes)))
        for row, own in zip(gaps, kept, strict=True):
            row[own] = False
        labels, tokens[gaps] = self.tensor(tokens[gaps][:, None]), gap
        found, _ = states(
            [row[: len(whole)].tolist() for row, whole in zip(tokens, wholes, strict=True)]
        )
        ones = torch.ones_like(labels, dtype=torch.float32)
        targets = Targets(labels, ones, ones[:, 0] < 0, smoothing=self.smoothing)
        loss, best = output_loss(
            found[self.tensor(gaps)], network.table("output"), None, targets, guessing=True
        )
        filling = Outcome(loss, len(best), (best == labels[:, 0]).sum().item())

        tokens[gaps] = best.cpu().numpy()
        fills = [row[: len(whole)].tolist() for row, whole in zip(tokens, wholes, strict=True)]
        found, real = states(fills)
        surplus = [gone for pair in zip(fills, wholes, strict=True) for gone in deletions(*pair)]
        deleting = self._classified(found[self.tensor(real)], "phrases.delete", surplus)
        return Outcome.summed([inserting, filling, deleting])

    def _classified(self, states: Tensor, head: str, classes: Sequence[int]) -> Outcome:
        logits, wanted = (
            functional.linear(states, self.network[head]),
            self.tensor(np.array(classes, np.int64)),
        )
        loss = functional.cross_entropy(logits.float(), wanted, reduction="sum")
        return Outcome(loss, len(wanted), (logits.argmax(1) == wanted).sum().item())


def deletions(tokens: Sequence[int], wanted: Sequence[int]) -> list[bool]:
    """Which `tokens` go, on a shortest way to `wanted` by deleting and inserting."""
    shared = [[0] * (len(wanted) + 1)]
    for token in tokens:
        above, row = shared[-1], [0]
        for at, other in enumerate(wanted):
            row.append(above[at] + 1 if token == other else max(above[at + 1], row[-1]))
        shared.append(row)
    gone, ours, theirs = [True] * len(tokens), len(tokens), len(wanted)
    while ours and theirs:
        if tokens[ours - 1] == wanted[theirs - 1]:
            ours, theirs = ours - 1, theirs - 1
            gone[ours] = False
        elif shared[ours - 1][theirs] >= shared[ours][theirs - 1]:
            ours -= 1
        else:
            theirs -= 1
    return gone
