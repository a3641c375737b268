"""The multi-source Levenshtein Transformer (Gu et al. 2019, Wan et al. 2020) on the CPU."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from earspan.models.caches import Cache
from earspan.models.encoders import token_ids
from earspan.models.parallel import Parallel
from earspan.models.phrases import most_tokens, with_phrases, without_phrases
from earspan.models.protocol import PARALLEL_CANDIDATES, Floats, ModelInput, Stretch, Written

MAX_ROUNDS = 10


class _Slot(NamedTuple):
    token: int
    protected: bool = False  # it cannot be deleted
    joined: bool = False  # nothing can be inserted after it


class Editor(Parallel):
    def write(self, sources: Sequence[ModelInput]) -> list[Written]:
        """With no draft, around any phrases that follow a source."""
        written = []
        for tokens in token_ids(sources):
            source, phrases = without_phrases(self.description, tokens)
            editing = _Editing(self, source, [], list(map(Stretch, phrases)), lambda _: True)
            *_, output = editing.rounds()
            found = self.decoder.predict(*editing.read(), PARALLEL_CANDIDATES)
            # A protected token stands whatever the model thinks of it.
            found.tokens[1:, 0] = [*output, self.description.end_token]
            written.append(self._written(found, range(1, len(output) + 2), exact=True))
        return written

    def edit(
        self,
        source: Sequence[int],
        draft: Sequence[int],
        start: Sequence[Stretch],
        may_follow: Callable[[int], bool],
    ) -> list[list[int]]:
        return list(_Editing(self, source, draft, start, may_follow).rounds())

    def encode_both(self, source: Sequence[int], draft: Sequence[int]) -> Cache:
        """Each on its own, and then one after the other."""
        marked = with_phrases(self.description, [self.description.end_token], [draft])
        layout, caches = self.decoder.stack.layout, self.encoder.encode([source, marked])
        return layout.holding(np.vstack([layout.read(one, np.arange(one.keys)) for one in caches]))


class _Editing:
    """One sentence, from its start on."""

    def __init__(
        self,
        model: Editor,
        source: Sequence[int],
        draft: Sequence[int],
        start: Sequence[Stretch],
        may_follow: Callable[[int], bool],
    ) -> None:
        self._model, self._may_follow, about = model, may_follow, model.description
        self._source = model.encode_both(source, draft)
        self._slots = [_Slot(about.start_token, protected=True)]
        # Where room is short, it is not the required tokens that go.
        if sum(len(one.tokens) for one in start) >= most_tokens(about):
            start = [one for one in start if one.required]
        for tokens, kept in start:
            self._slots += (
                _Slot(one, kept, kept and at < len(tokens)) for at, one in enumerate(tokens, 1)
            )
        del self._slots[most_tokens(about) :]
        self._slots.append(_Slot(about.end_token, protected=True))
        self._limit = len(self._slots) + min(about.token_limit(len(source)), about.max_tokens // 2)
        self._seen: tuple[list[int], Floats, Floats] | None = None

    def read(self) -> tuple[Floats, Floats]:
        """The decoder's states and attention. Unchanged tokens are not read again."""
        tokens = [slot.token for slot in self._slots]
        if not self._seen or self._seen[0] != tokens:
            found = self._model.decoder.read_whole([tokens], [self._source])
            self._seen = tokens, found.states, np.asarray(found.attention)
        return self._seen[1:]

    def rounds(self) -> Iterator[list[int]]:
        """The output at the start, and after each round until one comes back."""
        outputs: list[list[int]] = []
        while (output := [slot.token for slot in self._slots[1:-1]]) not in outputs:
            outputs.append(output)
            yield output
            if len(outputs) > MAX_ROUNDS:
                return
            before = self._slots
            self._delete(self._model.parts.arrays["phrases.delete"])
            self._insert(self._model.parts.arrays["phrases.insert"])
            self._keep_phrases_whole()
        self._slots = before

    def _delete(self, head: Floats) -> None:
        deleted = np.einsum("tw,cw->tc", self.read()[0], head).argmax(axis=1).tolist()
        pairs = zip(self._slots, deleted, strict=True)
        self._slots = [slot for slot, gone in pairs if slot.protected or not gone]

    def _insert(self, head: Floats) -> None:
        states, gap = self.read()[0], self._model.description.separator
        assert gap is not None
        counts = np.einsum("tw,cw->tc", np.hstack([states[:-1], states[1:]]), head).argmax(axis=1)
        slots, room = [], self._limit - len(self._slots)
        for slot, wanted in zip(self._slots, [*counts.tolist(), 0], strict=True):
            count = 0 if slot.joined else min(wanted, room)
            slots += [slot, *[_Slot(gap)] * count]
            room -= count
        self._slots = slots
        if places := [at for at, slot in enumerate(slots) if slot.token == gap]:
            self._fill(places)

    def _fill(self, places: list[int]) -> None:
        slots, end = self._slots, self._model.description.end_token
        found = self._model.decoder.predict(self.read()[0][places], None, PARALLEL_CANDIDATES)
        for at, candidates in zip(places, found.tokens.tolist(), strict=True):
            slots[at] = _Slot(next(token for token in candidates if token != end))

    def _keep_phrases_whole(self) -> None:
        """Deleting or filling may have put the rest of some word behind a phrase."""
        self._slots, rest = self._slots[:2], self._slots[2:]
        for slot in rest:
            if slot.protected or not self._slots[-1].protected or self._may_follow(slot.token):
                self._slots.append(slot)
