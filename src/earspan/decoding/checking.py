"""The slower check behind repairs: would the model still write what was committed?"""

import math
from collections.abc import Sequence

from earspan.decoding.context_window import build_context
from earspan.decoding.greedy import OPENING_CANDIDATES
from earspan.decoding.request import Request
from earspan.decoding.words import Word, tokens_of
from earspan.models.protocol import Model

_DELAY = 2  # source words that the check waits for, beyond those that the word had
_REACH = 6  # words; a listener cannot follow a correction that goes back further
_MAX_ODDS = 20  # of the model's best token against the committed one


def first_rejected(
    model: Model, request: Request, committed: Sequence[Word], read: float, *, final: bool
) -> int | None:
    """The index of the first recent word that the longer source rules out, if any."""
    start = max(len(committed) - _REACH, 0)
    checked = [word for word in committed[start:] if read - word.read >= (1 if final else _DELAY)]
    if not checked:
        return None
    tokens = tokens_of(checked)
    output = tokens_of(committed[:start]) + tokens[:-1]
    predictions = model.encode([request.source]).step(
        [build_context(model.description, request.prompt, output)],
        scored=[len(tokens)],
        top=OPENING_CANDIDATES,
    )
    rows = zip(predictions.tokens.tolist(), predictions.scores.tolist(), strict=True)
    for index, word in enumerate(checked, start):
        for token, step, (candidates, scores) in zip(word.tokens, word.steps, rows, strict=False):
            score = scores[candidates.index(token)] if token in candidates else scores[-1]
            # A token that a rule chose was never the model's, and would only be forced again.
            if step.lead > 0 and scores[0] - score > math.log(_MAX_ODDS):
                return index
    return None
