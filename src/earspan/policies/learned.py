"""Policies that are trained with a model, and run on that model alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from earspan.decoding.policy import Progress
from earspan.decoding.words import Word
from earspan.errors import InputError
from earspan.models.protocol import Floats, Model
from earspan.models.reading import applying_policy
from earspan.policies.published import leading

AGENT_SIGNALS = 6  # that `observe` adds to its two vectors
_VECTOR_SIZE = 0.25  # root mean square; any larger, and the vectors drown the signals


@dataclass(frozen=True)
class Imitation:
    """READ is a word of the vocabulary (Zheng et al. 2019): stop where the model prefers it.

    Outside the lags that it was trained between, the model is not asked. `patience` is added to
    READ's log-probability.
    """

    patience: float = 0

    def safe_words(self, guess: Sequence[Word], progress: Progress) -> int:
        model = _trained(progress, "read", "imitation")

        def writes(word: Word, written: int) -> bool:
            lag = progress.read - written / model.description.word_ratio
            if not least < lag < most:
                return bool(lag >= most)
            states = [step.state for step in word.steps[:-1]]
            leads = np.einsum("tw,tw->t", model.embed(word.tokens) - read, states)
            return bool(leads.min() > self.patience)

        with applying_policy(progress.model):
            read, (least, most) = model.policy_weights["read"], model.policy_weights["lags"]
            return leading(writes(word, at) for at, word in enumerate(guess, progress.written))


class Agent:
    """A GRU that chooses READ or WRITE (Gu et al. 2017). Its state moves on with each WRITE."""

    def safe_words(self, guess: Sequence[Word], progress: Progress) -> int:
        weights, model = self.weights(progress), progress.network
        assert model
        with applying_policy(progress.model):
            state, last_read = np.zeros(len(weights["choice.weight"][0]), np.float32), 0.0
            for at, word in enumerate([*progress.committed, *guess]):
                seen = observe(word, at, last_read, model)
                state, last_read = _gru(weights, seen, state), word.read
                if at >= len(progress.committed):
                    logit = (weights["choice.weight"][0] * state).sum() + weights["choice.bias"][0]
                    if not self.writes(float(logit), seen):
                        return at - len(progress.committed)
        return len(guess)

    def weights(self, progress: Progress) -> Mapping[str, Floats]:
        return _trained(progress, "choice.weight", "rl").policy_weights

    def writes(self, logit: float, seen: Floats) -> bool:
        return logit > 0


def observe(word: Word, written: int, last_read: float, model: Model) -> Floats:
    """The decoder's state, the candidate, and how sure and how late it is. Stored agents depend on
    this order."""
    first = word.steps[0]
    vectors = [
        one * (_VECTOR_SIZE / np.sqrt(np.mean(one * one)))
        for one in (first.state, model.embed(word.tokens[:1])[0])
    ]
    signals = [
        4 * word.probability - 2,
        4 * first.attention[-1],
        4 * first.attention[-2],
        word.read - word.focus[1] - 1,
        (word.read - last_read) / 2,
        (word.read - written) / 2 - 1,
    ]
    return np.concatenate([*vectors, np.clip(signals, -5, 5)], dtype=np.float32)


def _gru(weights: Mapping[str, Floats], seen: Floats, state: Floats) -> Floats:
    """As `torch.nn.GRUCell`."""
    # einsum, because a BLAS product may start threads that the user did not allow.
    new, old = (
        np.split(np.einsum("oi,i->o", weights[f"gru.weight_{kind}"], x) + bias, 3)
        for kind, x in (("ih", seen), ("hh", state))
        for bias in [weights[f"gru.bias_{kind}"]]
    )
    reset, keep = ((1 + np.tanh((new[gate] + old[gate]) / 2)) / 2 for gate in (0, 1))
    following: Floats = (1 - keep) * np.tanh(new[2] + reset * old[2]) + keep * state
    return following


def _trained(progress: Progress, weight: str, recipe: str) -> Model:
    if not progress.network or weight not in progress.network.policy_weights:
        raise InputError(
            f"{progress.model} was not trained for this policy; "
            f"give a model from `earspan train {recipe}`, or another policy"
        )
    return progress.network
