"""When to commit."""

from earspan.decoding.policy import Policy, Progress, Search
from earspan.decoding.words import Word
from earspan.policies.hearing import Hearing
from earspan.policies.learned import Agent, Imitation
from earspan.policies.names import find_policy
from earspan.policies.published import (
    Agreement,
    Attention,
    Confidence,
    Retranslation,
    Searching,
    WaitIfDiff,
    WaitIfWorse,
    WaitK,
    WaitLag,
    WholeSegments,
    WholeSentences,
)
from earspan.policies.steady import Steady

__all__ = [
    "Agent",
    "Agreement",
    "Attention",
    "Confidence",
    "Hearing",
    "Imitation",
    "Policy",
    "Progress",
    "Retranslation",
    "Search",
    "Searching",
    "Steady",
    "WaitIfDiff",
    "WaitIfWorse",
    "WaitK",
    "WaitLag",
    "WholeSegments",
    "WholeSentences",
    "Word",
    "find_policy",
]
