"""Turns sources into the keys and values that each decoder layer attends to."""

from collections.abc import Sequence
from itertools import takewhile
from operator import eq
from typing import NamedTuple, cast

import numpy as np

from earspan.models import audio
from earspan.models.caches import Cache
from earspan.models.parts import Parts
from earspan.models.phrases import layout
from earspan.models.protocol import Floats, Growing, Integers, ModelInput, Revised
from earspan.models.stack import Stack

SILENCES = "silence.own", "silence.source"


class Encoded(NamedTuple):
    own: Cache  # the encoder's, with which it can go on
    source: Cache

    def tokens(self, first: int, *, causal: bool = False) -> Integers:
        """A `Token` for each position from `first` on."""
        own, source = self
        tokens = np.empty((own.keys - first, 8), np.int64)
        tokens[:, :2] = np.arange(first, own.keys)[:, None]
        tokens[:, 2:] = own.address, own.keys, own.bias_address, source.address, 0, 0
        if causal:
            tokens[:, 3] = tokens[:, 0] + 1
        return tokens


class _Encoder:
    def __init__(self, parts: Parts) -> None:
        self._parts, self.stack = parts, Stack(parts, "encoder")

    def _started(self, keys: int, past: Encoded | None = None, kept: int = 0) -> Encoded:
        new = Encoded(self.stack.new_cache(keys), self.stack.new_source(keys))
        for ours, theirs in zip(new, past or (), strict=False):
            ours.take_over(theirs, kept)
        return new


class TextEncoder(_Encoder):
    def encode(self, sources: Sequence[ModelInput]) -> list[Cache]:
        """A causal encoder takes over a `Revised` source's earlier work, as far as it agrees."""
        model, parts = self._parts.description, self._parts
        encoded, tables, unread, places = [], [], list[int](), []
        for source, ids in zip(sources, token_ids(sources), strict=True):
            revised = model.causal and isinstance(source, Revised) and source
            old, past = (revised and revised.encoded) or ((), None)
            first = sum(takewhile(bool, map(eq, old, ids[:-1], strict=False)))
            encoded.append(self._started(len(ids), past, first))
            tables.append(encoded[-1].tokens(first, causal=model.causal))
            unread += ids[first:]
            if revised:
                revised.encoded = tuple(ids), encoded[-1]
            if model.separator is not None:
                places.append(np.vstack(layout(model, np.array([ids])))[:, first:])
        tokens, vectors = np.vstack(tables), parts.tables["encoder"][np.array(unread)]
        positions, *segments = np.hstack(places) if places else tokens.T[:1]
        inputs = self.stack.placed(vectors, positions)
        if segments:
            inputs += parts.arrays["phrases.segments"][segments[0]]
        self.stack.run(inputs, tokens, max(one.own.keys for one in encoded), len(tokens))
        return [one.source for one in encoded]


class SpeechEncoder(_Encoder):
    """Its caches start with the stored silence: see `models.audio`."""

    def __init__(self, parts: Parts) -> None:
        super().__init__(parts)
        model, stored = parts.description, len(audio.STORED_SILENCE)
        depths = model.encoder_layers, model.decoder_layers
        # There is none yet while conversion records it.
        blanks = (
            np.zeros((stored, 2, n * model.heads, self.stack.layout.head_width)) for n in depths
        )
        contents = map(parts.arrays.get, SILENCES, blanks, strict=True)
        self._silence = Encoded(*map(self.stack.layout.holding, contents))

    def encode(self, sources: Sequence[ModelInput]) -> list[Cache]:
        caches = []
        for source in sources:
            growing = (
                source if isinstance(source, Growing) else Growing(np.asarray(source, np.float32))
            )
            past, heard = growing.encoded or (None, 0)
            first = audio.settled_positions(min(heard, len(growing.samples)))
            encoded = self.encode_window(growing.samples, past, first)
            growing.encoded = encoded, len(growing.samples)
            caches.append(encoded.source)
        return caches

    def encode_window(
        self, samples: Floats, past: Encoded | None = None, first: int = 0
    ) -> Encoded:
        (spectra,), (bias,) = audio.encoder_input([samples], first)
        kept = len(audio.STORED_SILENCE) + first
        encoded = self._started(len(bias), past or self._silence, kept)
        for cache in encoded:
            cache.weigh(bias)
        vectors = self._listen(spectra)
        inputs = self.stack.placed(vectors, np.arange(first, first + len(vectors)))
        self.stack.run(inputs, encoded.tokens(kept), len(bias), len(inputs))
        return encoded

    def _listen(self, spectra: Floats) -> Floats:
        """Whisper's front end: log-mel features over a range of 80 dB, and two convolutions."""
        model, multiply = self._parts.description, self._parts.multiply
        x = multiply("encoder.mel", spectra)
        x[:] = np.log10(np.maximum(x, 1e-10)) / 4 + 1
        x[:] = np.maximum(x, x.max() - 2)
        for stride in (1, 2):
            x = np.pad(x, ((1, 1), (0, 0)))
            frames = np.hstack([x[at : len(x) - 2 + at : stride] for at in range(3)])
            x = multiply(f"encoder.conv{stride}", frames, "gelu")
        return x[:, : model.width]


def token_ids(sources: Sequence[ModelInput]) -> list[Sequence[int]]:
    ids = [one.tokens if isinstance(one, Revised) else one for one in sources]
    return cast("list[Sequence[int]]", ids)
