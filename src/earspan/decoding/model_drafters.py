"""Drafters that ask a faster model. It may have any vocabulary, since drafts pass as text."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise, takewhile
from operator import eq
from typing import cast

from earspan.decoding.drafters import longest_match
from earspan.decoding.request import Drafter, Request
from earspan.decoding.words import space_token, spell
from earspan.models.protocol import Model, ModelInput, ParallelModel, Rows, Tokenizer

_MAX_DRAFT = 16
_WORTH_A_TOKEN = math.log(0.5)  # the least log-probability of a draft that may go on


def drafter_of(model: Model, request: Request, verifier: Tokenizer) -> Drafter:
    """`request` asks the faster `model` for the same sentence. It runs once a draft is needed."""
    kind = _Realigning if model.description.parallel else _Stepping
    return kind(model, request, verifier)


class _Realigning:
    """Writes the sentence once, and after a mismatch waits until the output meets it again."""

    def __init__(self, model: Model, request: Request, verifier: Tokenizer) -> None:
        self._model, self._request, self._verifier = model, request, verifier
        self._tokens: list[int] = []
        self._scores: list[float] = []

    def propose(self, source: ModelInput, prefix: Sequence[int]) -> Sequence[int]:
        if not self._tokens:
            self._write()
        matched, place = longest_match(prefix, self._tokens, near=len(prefix))
        if prefix and not matched:
            return ()
        totals = accumulate(self._scores[place : place + _MAX_DRAFT])
        return self._tokens[place : place + sum(total > _WORTH_A_TOKEN for total in totals)]

    def _write(self) -> None:
        (written,) = cast("ParallelModel", self._model).write([self._request.source])
        texts = spell(self._model.tokenizer, written.tokens)
        scores = written.predictions.scores[:, 0].tolist()
        starts = [at for at, text in enumerate(texts) if not at or text[:1].isspace()]
        for start, end in pairwise([*starts, len(texts)]):
            if tokens := self._verifier.encode_target("".join(texts[start:end]).strip()):
                self._tokens += tokens
                self._scores += [sum(scores[start:end]) / len(tokens)] * len(tokens)


class _Stepping:
    """Goes on from the verified output, for as long as it is fairly sure."""

    def __init__(self, model: Model, request: Request, verifier: Tokenizer) -> None:
        self._model, self._request, self._verifier = model, request, verifier
        self._rows: Rows | None = None
        self._read: list[int] = []

    def propose(self, source: ModelInput, prefix: Sequence[int]) -> Sequence[int]:
        model, request = self._model, self._request
        rows = self._rows = self._rows or model.encode([request.source])
        output = _respelled(prefix, self._verifier, model.tokenizer)
        room = min(request.limit_for(model) - len(output), _MAX_DRAFT)
        total = 0.0
        for _ in range(room):
            wanted = [*request.prompt, *output]
            rows.lengths[0] = known = sum(
                takewhile(bool, map(eq, self._read, wanted[:-1], strict=False))
            )
            found, self._read = rows.step([wanted[known:]], scored=[1]), wanted
            if (token := int(found.tokens[0, 0])) == model.description.end_token:
                break
            output.append(token)
            if (total := total + found.scores[0, 0]) < _WORTH_A_TOKEN:
                break
        return _respelled(output, model.tokenizer, self._verifier)[len(prefix) :]


def _respelled(tokens: Sequence[int], old: Tokenizer, new: Tokenizer) -> list[int]:
    text = "".join(spell(old, tokens))
    # A bare space at the end would be lost.
    return new.encode_target(text.strip()) + [space_token(new)] * text.endswith(" ")
