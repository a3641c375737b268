"""`rl`: REINFORCE for a READ/WRITE agent over a finished translator (Gu et al. 2017).

Episodes are real streams. The paper's step rewards sum to the episode's: its BLEU, less penalties
for long waits and a high average proportion. We use that sum, with the mean of the sentence's other
episodes as the baseline.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import torch
from safetensors.numpy import save
from torch import Tensor, nn

from earspan.decoding.latency import average_proportion
from earspan.decoding.policy import Progress
from earspan.decoding.words import spell
from earspan.evaluation.driving import drive_text
from earspan.evaluation.measures import bleu_for
from earspan.evaluation.sets import source_pieces
from earspan.evaluation.timeline import joined
from earspan.models.conversion.trained import Trained
from earspan.models.description import POLICY_FILE
from earspan.models.protocol import Floats
from earspan.policies.learned import AGENT_SIGNALS, Agent
from earspan.text.translator import Translator
from earspan.training.examples import Example
from earspan.training.recipes.recipe import Job, Outcome, Recipe
from earspan.training.start import existing_model

_WIDTH = 128
_EPISODES = 6  # of each sentence
_DEV_SENTENCES = 100
_WAIT_PENALTY = 0.02  # the published 0.0015 is lost beside the BLEU of a short sentence
_MAX_PROPORTION = 0.8
_ENTROPY_BONUS = 0.002


class _Episode(Agent):
    """The agent in training. It keeps what it saw and did; with no `random`, it does its best."""

    def __init__(self, weights: Mapping[str, Floats], random: np.random.Generator | None) -> None:
        self._weights, self._random = weights, random
        self.seen: list[Floats] = []
        self.wrote: list[bool] = []

    def weights(self, progress: Progress) -> Mapping[str, Floats]:
        return self._weights

    def writes(self, logit: float, seen: Floats) -> bool:
        self.seen.append(seen)
        self.wrote.append(logit > (self._random.logistic() if self._random else 0))
        return self.wrote[-1]


class Reinforce(Recipe):
    batch_tokens = 64
    learning_rate = 2e-3
    score_name = "reward"

    def __init__(self, job: Job) -> None:
        settings = job.settings
        assert settings.init
        super().__init__(job, existing_model(settings.init, *settings.languages))
        self.dev = self.dev[:_DEV_SENTENCES]
        self._translator = Translator(settings.source, settings.target, settings.init, threads=1)
        self._bleu = bleu_for(self.reader.target, one_sentence=True)
        self.gru = nn.GRUCell(2 * self.start.description.width + AGENT_SIGNALS, _WIDTH)
        self.choice = nn.Linear(_WIDTH, 1)

    def _weights(self) -> dict[str, Floats]:
        return {name: one.cpu().numpy().copy() for name, one in self.state_dict().items()}

    def forward(self, batch: Sequence[Example], random: np.random.Generator) -> Outcome:
        weights, count = self._weights(), _EPISODES if self.training else 1
        episodes, rewards = [], np.zeros((len(batch), count))
        for row, example in enumerate(batch):
            translator = self._translator.sharing()
            for column in range(count):
                episodes.append(_Episode(weights, random if self.training else None))
                rewards[row, column] = self._reward(translator, example, episodes[-1])
        if not self.training:
            return Outcome(torch.tensor(-rewards.sum()), len(batch), rewards.sum())
        advantages = (rewards - rewards.mean(axis=1, keepdims=True)) * count / (count - 1)
        surrogate = self._surrogate(episodes, advantages.ravel())
        # It has the surrogate's gradient, and a value that means something in the log.
        return Outcome(surrogate - surrogate.detach() - rewards.sum(), rewards.size)

    def _reward(self, translator: Translator, example: Example, episode: _Episode) -> float:
        pieces = source_pieces(example.text, translator.source)
        words = drive_text(translator.stream(policy=episode), pieces, translator.target).words
        reference = "".join(spell(self.reader.tokenizer, example.target[:-1]))
        bleu = self._bleu.sentence_score(joined(words), [reference]).score / 100
        delays = [word.written.fed for word in words] or [len(pieces)]
        surplus = (late - early - self.job.settings.cw for early, late in pairwise([0, *delays]))
        waits = sum(reads * (reads + 1) / 2 for reads in surplus if reads > 0)
        proportion = average_proportion(delays, len(pieces), len(delays))
        return bleu - _WAIT_PENALTY * waits - max(proportion - _MAX_PROPORTION, 0)

    def _surrogate(self, episodes: Sequence[_Episode], advantages: np.ndarray) -> Tensor:
        shape = max(1, *(len(one.wrote) for one in episodes)), len(episodes)
        seen = np.zeros((*shape, self.gru.input_size), np.float32)
        signs = np.zeros(shape, np.float32)  # 1 for WRITE, -1 for READ, 0 after the end
        for column, episode in enumerate(episodes):
            for row, (one, wrote) in enumerate(zip(episode.seen, episode.wrote, strict=True)):
                seen[row, column], signs[row, column] = one, 1 if wrote else -1
        device = self.job.team.device
        state, logits = torch.zeros(len(episodes), _WIDTH, device=device), []
        actions = torch.tensor(signs, device=device)
        for inputs, action in zip(torch.tensor(seen, device=device), actions, strict=True):
            following = self.gru(inputs, state)
            logits.append(self.choice(following)[:, 0])
            state = torch.where(action[:, None] > 0, following, state)
        chosen = torch.distributions.Bernoulli(logits=torch.stack(logits))
        likelihood = chosen.log_prob((actions > 0).float())  # type: ignore[no-untyped-call]
        entropy: Tensor = chosen.entropy()  # type: ignore[no-untyped-call]
        gains: Tensor = likelihood * torch.tensor(advantages, dtype=torch.float32, device=device)
        return -((_ENTROPY_BONUS * entropy + gains) * actions.abs()).sum()

    def export(self) -> Trained:
        return replace(
            self.start,
            description=replace(self.start.description, policy="agent"),
            files=self.start.files | {POLICY_FILE: save(self._weights())},
        )
