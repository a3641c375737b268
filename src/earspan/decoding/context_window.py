"""Slides the decoder's context over a long output, for models that would end it early."""

from collections.abc import Sequence
from math import ceil

from earspan.models.description import Description

# T5 was pretrained on targets of 114 tokens, and writes its end token there, even in mid-word.
_MAX_CONTEXT_TOKENS = {"t5": 109}
_STRIDE_TOKENS = 40


def count_dropped_tokens(model: Description, token_count: int) -> int:
    """Return how many of the first output tokens the decoder does not read to predict the next.

    `token_count` includes the prompt. Nothing else matters, so drafts, forced prefixes and batches
    do not change a result.
    """
    excess = token_count - _MAX_CONTEXT_TOKENS.get(model.family, token_count)
    if excess <= 0:
        return 0
    return ceil(excess / _STRIDE_TOKENS) * _STRIDE_TOKENS


def build_context(model: Description, prompt: Sequence[int], output: Sequence[int]) -> list[int]:
    """Return the decoder's whole input for predicting the token after `output`."""
    return [*prompt, *output[count_dropped_tokens(model, len(prompt) + len(output)) :]]
