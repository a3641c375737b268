"""Keeps a batch full: searches join it as others finish."""

from collections import deque
from collections.abc import Sequence
from typing import Protocol

from earspan.models.protocol import Model, ModelInput, Rows

_MOST_ROWS = 96  # more gain nothing
_MOST_TOKENS = 12_000  # that the rows may write together, which bounds the memory of their caches
_REFILL_AT = 0.8  # of either; sources are encoded faster several at a time


class Search(Protocol):
    @property
    def source(self) -> ModelInput: ...

    @property
    def limit(self) -> int: ...


class Admission[Own: Search]:
    rows: Rows  # once some are admitted

    def __init__(self, model: Model, searches: Sequence[Own], rows_each: int = 1) -> None:
        self._model, self._waiting, self._rows_each = model, deque(searches), rows_each

    def admit(self, active: Sequence[Own]) -> list[Own]:
        """Those that join now. Each gets a row after those of the `active` ones."""
        if not self._waiting:
            return []
        count, tokens, new = len(active), sum(search.limit for search in active), list[Own]()
        if self._share(count, tokens) > _REFILL_AT:
            return []
        while self._waiting:
            count, tokens = count + 1, tokens + self._waiting[0].limit
            if count > 1 and self._share(count, tokens) > 1:
                break
            new.append(self._waiting.popleft())
        if new:
            rows = self._model.encode([search.source for search in new])
            if active:
                self.rows.join(rows)
            else:
                self.rows = rows
        return new

    def _share(self, count: int, tokens: int) -> float:
        return self._rows_each * max(count / _MOST_ROWS, tokens / _MOST_TOKENS)
