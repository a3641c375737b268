"""Goes on from any prefix with a translation that was written whole.

So a parallel model can be forced by the gate and run live, like any model.
"""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import regex

from earspan.languages import UNSPACED
from earspan.models.protocol import Floats, Integers, Predictions, Rows, Tokenizer, Written

# The costs of a token that the model also thought of there, and of leaving out the start of a word
# or a later piece of it. Other edits cost 1.
_NEAR_MISS, _NO_WORD, _NO_PIECE = 0.5, 0.9, 0.05
_INSIDE_WORD = regex.compile(rf"[^\W{UNSPACED}]")


class Alignment:
    """Finds the place in a written text that a prefix has reached, by edit distance."""

    def __init__(
        self, tokens: Sequence[int], rivals: Sequence[Sequence[int]], inside: Sequence[bool]
    ) -> None:
        """For each place, `rivals` has the other tokens that might have stood there, and `inside`
        says whether it goes on with a word."""
        self._tokens, self._rivals = list(tokens), rivals
        self._omissions = [_NO_PIECE if one else _NO_WORD for one in inside]
        self._prefix: list[int] = []
        self._costs = [list(accumulate(self._omissions, initial=0.0))]  # for each prefix length

    def place(self, prefix: Sequence[int]) -> int:
        """Of equally good places it takes the first, so that nothing is left out."""
        prefix = list(prefix)
        if prefix == self._tokens[: len(prefix)]:
            return len(prefix)
        while self._prefix != prefix[: len(self._prefix)]:
            del self._prefix[-1], self._costs[-1]
        for token in prefix[len(self._prefix) :]:
            self._prefix.append(token)
            self._costs.append(self._after(token))
        return self._costs[-1].index(min(self._costs[-1]))

    def _after(self, token: int) -> list[float]:
        old = self._costs[-1]
        cost = old[0] + 1
        new = [cost]
        places = zip(self._tokens, self._rivals, self._omissions, old, old[1:], strict=False)
        for own, rivals, omission, before, here in places:
            if own != token:
                before += _NEAR_MISS if token in rivals else 1
            cost = min(before, here + 1, cost + omission)
            new.append(cost)
        return new


class _Text:
    def __init__(self, written: Written, tokenizer: Tokenizer) -> None:
        tokens, self.found, _ = written
        self.attention = np.asarray(self.found.attention)
        pieces = (tokenizer.piece(token).decode(errors="replace") for token in tokens)
        inside = [bool(_INSIDE_WORD.match(piece)) for piece in pieces]
        self.alignment = Alignment(tokens, self.found.tokens.tolist(), inside)
        # A search that refuses a token should go on with the next word. The model's second choice
        # was made for other neighbours, and would leave the rest of the refused word standing.
        self.steered, self.steered_scores = self.found.tokens.copy(), self.found.scores.copy()
        starts = np.flatnonzero([*(not one for one in inside), True])
        following = starts[np.searchsorted(starts, range(len(tokens)), side="right")]
        self.steered[:-1, 1] = self.found.tokens[following, 0]
        self.steered_scores[:, 1] = self.found.scores[:, -1]

    def at(
        self, places: list[int], top: int, width: int
    ) -> tuple[Integers, Floats, Floats, Floats]:
        """Tokens, scores, attention and states. Only a search that may refuse asks for many."""
        tokens, scores = (self.steered, self.steered_scores) if top > 2 else self.found[:2]
        attention = np.zeros((len(places), width), np.float32)
        attention[:, : self.attention.shape[1]] = self.attention[places]
        return tokens[places], scores[places], attention, self.found.states[places]


class Replay:
    """`Rows` whose predictions are those of the place that each row has reached."""

    def __init__(self, texts: Sequence[Written], tokenizer: Tokenizer) -> None:
        self.lengths = [0] * len(texts)
        self._texts = [_Text(text, tokenizer) for text in texts]
        self._read: list[list[int]] = [[] for _ in texts]

    def step(
        self,
        tokens: Sequence[Sequence[int]],
        *,
        scored: Sequence[int] | None = None,
        top: int = 1,
        named: Sequence[int] = (),
        attention: bool = False,
    ) -> Predictions:
        parts, widest = [], max(text.attention.shape[1] for text in self._texts)
        for row, (new, text) in enumerate(zip(tokens, self._texts, strict=True)):
            read = self._read[row] = [*self._read[row][: self.lengths[row]], *new]
            self.lengths[row] = len(read)
            first = len(read) - (scored[row] if scored else len(new))
            places = [text.alignment.place(read[1 : end + 1]) for end in range(first, len(read))]
            parts.append(text.at(places, top, widest))
        best, scores, weights, states = map(np.concatenate, zip(*parts, strict=True))
        wanted = None
        if len(named):  # one that is no candidate scores as the last of them
            among = best[:, None, :] == np.array(named)[:, None]
            wanted = np.where(among, scores[:, None], scores[:, None, -1:]).max(axis=2)
        shown = weights if attention else None
        return Predictions(best[:, :top], scores[:, :top], wanted, shown, states)

    def select(self, rows: Sequence[int]) -> None:
        self._texts = [self._texts[row] for row in rows]
        self._read = [self._read[row] for row in rows]
        self.lengths = [self.lengths[row] for row in rows]

    def join(self, other: Rows) -> None:
        assert isinstance(other, Replay)
        self._texts += other._texts
        self._read += other._read
        self.lengths += other.lengths
