"""Estimates how much the model will regret a word once it has read the whole sentence.

A judge is a network with one hidden layer; `training/judging.py` fits them.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from earspan.decoding.policy import Progress
from earspan.decoding.words import Word
from earspan.models.protocol import Floats
from earspan.models.reading import applying_policy
from earspan.policies.signals import signals, states

FOLDER = Path(__file__).parent / "judges"
GENERAL = "general"
_OWN = {"google-t5/t5-small": "t5-small", "t5-small": "t5-small"}


class Judge:
    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._weights = weights

    def risk(self, guess: Sequence[Word], at: int, progress: Progress) -> float:
        """The log-odds of regretting `guess[at]`, given the words before it."""
        weights = self._weights
        with applying_policy(progress.model):
            # einsum, because a BLAS product may start threads that the user did not allow.
            hidden = np.einsum("hs,s->h", weights["signals"], signals(guess, at, progress))
            if "states" in weights:
                hidden += np.einsum("hs,s->h", weights["states"], states(guess[at]))
            hidden = np.maximum(hidden + weights["hidden_bias"], 0)
            return float((hidden * weights["output"]).sum() + weights["output_bias"][0])


def judge_for(progress: Progress) -> Judge:
    """The model's own judge, which also reads its decoder states, or else the general one."""
    if progress.network and "signals" in progress.network.policy_weights:
        return Judge(progress.network.policy_weights)
    return packaged_judge(_OWN.get(progress.model, GENERAL))


@cache
def packaged_judge(name: str) -> Judge:
    return Judge(load_file(FOLDER / f"{name}.safetensors"))
