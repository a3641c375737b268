"""Decoder rows whose keys and values are on the device."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
import torch
from torch import Tensor

from earspan.models import cores
from earspan.models.audio import WINDOW_POSITIONS
from earspan.models.protocol import Floats, Integers, Predictions, Rows
from earspan.models.pytorch.devices import using
from earspan.models.pytorch.fused import FusedNetwork
from earspan.models.pytorch.stage import Held, Stage, bucket, paste

_LEAST_POSITIONS = 64
_LEAST_SCORED = 16  # and named; so few cost no more than one


class TorchRows:
    """Each row has a slot on the stage, and keeps it when others leave."""

    def __init__(self, network: FusedNetwork, stage: Stage, source_lengths: list[int]) -> None:
        self.lengths = [0] * len(source_lengths)
        self._network, self._stage = network, stage
        self._source_lengths = source_lengths
        self._slots = list(range(len(source_lengths)))
        self._expected: Integers | None = None  # each slot's next token and place, if it is greedy
        model = network.description
        self._speech = bool(model.mel_bins)
        shape = (0, 0, model.decoder_layers, 2, model.heads, model.head_width)
        self._held = Held(*[network.table("decoder").new_empty(shape)] * 2)

    def read(self, sources: Sequence[Sequence[int]]) -> None:
        with using(self._stage.device):
            inputs = [self._padded(sources, self._seat(0)), self._sights()]
            self._stage.run(self._network.read, self._held, inputs)

    def listen(self, spectra: Sequence[Floats]) -> None:
        shape = (bucket(len(spectra)), 2 * WINDOW_POSITIONS, spectra[0].shape[1])
        windows = np.zeros(shape, np.float32)
        for window, heard in zip(windows, spectra, strict=False):
            window[: len(heard)] = heard
        with using(self._stage.device):
            self._seat(0)
            self._stage.run(self._network.listen, self._held, [windows])

    def step(
        self,
        tokens: Sequence[Sequence[int]],
        *,
        scored: Sequence[int] | None = None,
        top: int = 1,
        named: Sequence[int] = (),
        attention: bool = False,
    ) -> Predictions:
        counts = [len(row) for row in tokens]
        rows, width = bucket(len(counts)), bucket(max(counts))
        wanted = [
            (row, place)
            for row, (count, last) in enumerate(zip(counts, scored or counts, strict=True))
            for place in range(count - last, count)
        ]
        flat = [self._slots[row] * width + place for row, place in wanted]
        room = bucket(len(flat), _LEAST_SCORED)
        picking = room < rows * width  # otherwise all are scored, and the host picks
        asked = _filled(named, bucket(len(named), _LEAST_SCORED) if len(named) else 0)
        inputs = [
            self._padded(tokens, width),
            self._by_slot(self.lengths)[:, None] + np.arange(width),
            self._sights(),
            _filled(flat, room) if picking else _filled((), 0),
            asked,
        ]
        # It merges with no other step, but gives more urgent streams their turn.
        found = cores.together(self._run, inputs)
        found = found[: len(flat)] if picking else found[flat]
        self.lengths = [length + count for length, count in zip(self.lengths, counts, strict=True)]
        network, columns = self._network, max(self._source_lengths)
        sizes = [0, *[network.candidates] * 2, len(asked), network.description.width, columns]
        best, scores, of_named, states, weights = (
            found[:, start:end] for start, end in pairwise(accumulate(sizes))
        )
        if attention and self._speech:  # the rest of a row's window is not part of its recording
            heard = np.array([self._source_lengths[row] for row, _ in wanted])
            weights = weights * (np.arange(columns) < heard[:, None])
        return Predictions(
            best[:, :top].astype(np.int64),
            scores[:, :top],
            of_named[:, : len(named)] if len(named) else None,
            weights if attention else None,
            states,
        )

    def _run(self, steps: Sequence[list[Integers]]) -> list[Floats]:
        """While a search is greedy, the device is kept a step ahead of it, and never waits for the
        host. A step that is not asked for has only written past the ends of the rows."""
        (inputs,) = steps
        tokens, places, _, scored, named = inputs
        stage, expected, self._expected = self._stage, self._expected, None
        plain = tokens.shape[1] == 1 and not len(scored) and not len(named)
        given = np.hstack([tokens, places])
        greedy = plain and expected is not None and (given == expected)[self._slots].all()
        with using(stage.device):
            self._seat(max(self.lengths) + tokens.shape[1])
            if greedy and stage.ahead and expected is not None:
                pending, stage.ahead, places = stage.ahead, None, expected[:, 1:]
            else:
                pending = stage.run(self._network.step, self._held, inputs)
            if greedy and places.max() + 1 < self._held.cache.shape[1]:
                stage.run_ahead()
            found = pending()
        if plain:
            self._expected = np.hstack([found[:, :1].astype(np.int64), places + 1])
        return [found]

    def select(self, rows: Sequence[int]) -> None:
        resized = bucket(len(rows)) != bucket(len(self._slots))
        self.lengths, self._source_lengths, self._slots = (
            [each[row] for row in rows]
            for each in (self.lengths, self._source_lengths, self._slots)
        )
        if resized or len(set(rows)) < len(rows):
            self._gather()

    def _gather(self) -> None:
        """Puts the rows into the first slots, in order."""
        slots, self._slots, self._expected = self._slots, list(range(len(self._slots))), None
        if slots != self._slots:
            with using(self._stage.device):
                order = torch.tensor(slots).to(self._stage.device, non_blocking=True)
                self._held = Held(self._held.source[order], self._held.cache[order])

    def join(self, other: Rows) -> None:
        assert isinstance(other, TorchRows)
        ours, theirs = len(self.lengths), len(other.lengths)

        def joined(first: Tensor, second: Tensor) -> Tensor:
            both = first.new_zeros(ours + theirs, max(first.shape[1], second.shape[1]), *inner)
            paste(both[:ours], first)
            paste(both[ours:], second)
            return both

        self._gather()
        other._gather()
        with using(self._stage.device):
            one, two, inner = self._held, other._held, self._held.source.shape[2:]
            self._held = Held(joined(one.source, two.source), joined(one.cache, two.cache))
        self.lengths = self.lengths + other.lengths
        self._source_lengths = self._source_lengths + other._source_lengths
        self._slots = list(range(ours + theirs))

    def _seat(self, tokens: int) -> int:
        """With room for so many tokens in each row. Returns the source positions."""
        widest = bucket(max(self._source_lengths), _LEAST_POSITIONS)
        positions = WINDOW_POSITIONS if self._speech else widest
        rows = bucket(len(self._slots))
        self._stage.seat(self._held, rows, positions, bucket(tokens, _LEAST_POSITIONS))
        return positions

    def _sights(self) -> Integers:
        """The source positions that each slot sees. A spare one sees one, to stay finite."""
        return self._by_slot(WINDOW_POSITIONS if self._speech else self._source_lengths, 1)

    def _by_slot(self, numbers: Sequence[int] | int, spare: int = 0) -> Integers:
        array = np.full(bucket(len(self._slots)), spare, np.int64)
        array[self._slots] = numbers
        return array

    def _padded(self, tokens: Sequence[Sequence[int]], width: int) -> Integers:
        array = np.zeros((bucket(len(self._slots)), width), np.int64)
        for slot, own in zip(self._slots, tokens, strict=True):
            array[slot, : len(own)] = own
        return array


def _filled(numbers: Sequence[int], size: int) -> Integers:
    return np.array([*numbers, *[0] * (size - len(numbers))], np.int64)
