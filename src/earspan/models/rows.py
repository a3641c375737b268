"""The rows that a decoder steps. Each has its own caches, so that joining and leaving are free."""

from collections.abc import Sequence

from earspan.models import cores
from earspan.models.caches import Cache
from earspan.models.decoder import Decoder, Pass
from earspan.models.protocol import Predictions, Rows


class CpuRows:
    def __init__(self, decoder: Decoder, sources: list[Cache]) -> None:
        self.lengths = [0] * len(sources)
        self._decoder, self._sources = decoder, sources
        self._caches = [decoder.stack.new_cache(1) for _ in sources]

    def step(
        self,
        tokens: Sequence[Sequence[int]],
        *,
        scored: Sequence[int] | None = None,
        top: int = 1,
        named: Sequence[int] = (),
        attention: bool = False,
    ) -> Predictions:
        counts = scored or [len(row) for row in tokens]
        found = self._predict(self._appending(tokens, counts), counts, top, named)
        return found if attention else found._replace(attention=None)

    def _predict(
        self, work: Pass, counts: Sequence[int], top: int, named: Sequence[int]
    ) -> Predictions:
        """`counts` has each row's share of the scored tokens."""
        work.top = top
        found = cores.together(self._decoder.run, work)
        return found._replace(named=self._decoder.score(found, named)) if len(named) else found

    def _appending(self, tokens: Sequence[Sequence[int]], counts: Sequence[int]) -> Pass:
        work = Pass(widest_source=max(source.keys for source in self._sources))
        group = self._decoder.parts.description.group
        for row, (new, count, source) in enumerate(zip(tokens, counts, self._sources, strict=True)):
            start, cache = self.lengths[row], self._caches[row]
            end = self.lengths[row] = start + len(new)
            if end > cache.room:
                cache = self._caches[row] = self._decoder.stack.new_cache(end).take_over(
                    cache, start
                )
            for at, token in enumerate(new, start):
                last = min(at // group * group + group, end) - 1  # a token sees all of its group
                entries = work.scored if at >= end - count else work.unscored
                own = at, last, cache.address, last + 1, 0
                entries.append((*own, source.address, source.keys, source.bias_address, token))
        return work

    def select(self, rows: Sequence[int]) -> None:
        kept, caches, taken = set(rows), [], set()
        spare = [cache for row, cache in enumerate(self._caches) if row not in kept]
        for row in rows:
            cache, length = self._caches[row], self.lengths[row]
            if row in taken:
                fits = spare and spare[-1].room >= cache.room
                new = spare.pop() if fits else self._decoder.stack.new_cache(cache.room)
                cache = new.take_over(cache, length)
            taken.add(row)
            caches.append(cache)
        self._caches, self._sources = caches, [self._sources[row] for row in rows]
        self.lengths = [self.lengths[row] for row in rows]

    def join(self, other: Rows) -> None:
        assert isinstance(other, CpuRows)
        self._caches += other._caches
        self._sources = self._sources + other._sources
        self.lengths += other.lengths
