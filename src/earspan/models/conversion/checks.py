"""Refuses a checkpoint whose parts do not fit together.

The kernels check no bounds, so every size, shape and token id is checked here.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from functools import wraps
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError
from safetensors.numpy import load_file

from earspan.models.audio import FFT_SAMPLES, WINDOW_POSITIONS
from earspan.models.conversion.checkpoint import Checkpoint
from earspan.models.conversion.weights import Weights
from earspan.models.description import PLANNER, POLICY_FILE, Description
from earspan.models.kernels.records import ACTIVATIONS
from earspan.models.phrases import SEGMENTS
from earspan.models.reading import reading
from earspan.models.tokenizers import load_tokenizer

Reader = Callable[[Checkpoint], Weights]
_Size = int | range
_Shapes = Iterator[tuple[str, tuple[_Size, ...]]]

# docs/models.md states these.
_LAYERS, _HEADS, _WIDTH = range(1, 129), range(1, 257), range(1, 8193)
_INNER, _VOCABULARY = range(1, 65_537), range(2, 1_000_001)
_POSITIONS, _MEL_BINS, _CHUNK = range(16, 8193), range(1, 513), range(1, 65)
# A family's reader builds lists and arrays of these sizes before there is a `Description`.
_CONFIG_SIZES = {
    **dict.fromkeys(("num_layers", "num_decoder_layers"), _LAYERS),
    **dict.fromkeys(("encoder_layers", "decoder_layers"), _LAYERS),
    **dict.fromkeys(("num_heads", "encoder_attention_heads", "decoder_attention_heads"), _HEADS),
    "d_model": _WIDTH,
    "vocab_size": _VOCABULARY,
    "num_mel_bins": _MEL_BINS,
    "relative_attention_max_distance": range(1, _POSITIONS.stop),
}
_SPEECH_TAGS = ("startofprev", "notimestamps", "transcribe", "translate")


def checked(read: Reader) -> Reader:
    """For each family's reader. Whatever is wrong with the checkpoint becomes a `ModelError`."""

    @wraps(read)
    def checking(checkpoint: Checkpoint) -> Weights:
        with reading(checkpoint.folder), np.errstate(divide="raise", invalid="raise"):
            for key, allowed in _CONFIG_SIZES.items():
                if checkpoint.config.get(key) is not None:
                    _within(allowed, f"{key} in config.json", [checkpoint.config[key]])
            weights = read(checkpoint)
            _check_description(weights.description)
            for name, shape in _shapes(weights):
                _check_shape(weights, name, shape)
            _check_tokens(weights)
        if (learned := checkpoint.folder / POLICY_FILE).exists():
            with reading(learned):
                load_file(learned)
        return weights

    return checking


def _within(allowed: range, what: str, values: Iterable[Any]) -> None:
    for value in values:
        if type(value) is not int or value not in allowed:
            raise ValueError(f"{what} is {value!r:.30}, not {_told(allowed)}")


def _told(size: _Size) -> str:
    if isinstance(size, int):
        return str(size)
    return f"{'an odd number from ' * (size.step > 1)}{size.start} to {size.stop - 1}"


def _check_description(model: Description) -> None:
    try:
        TypeAdapter(Description).validate_json(json.dumps(asdict(model)), strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"its {first['loc'][0]}: {first['msg'].lower()}") from None
    _within(_LAYERS, "a number of layers", [model.encoder_layers, model.decoder_layers])
    if model.chunk_layers or model.chunks:
        _within(_LAYERS, "chunk_layers", [model.chunk_layers])
    _within(_HEADS, "the number of heads", [model.heads])
    _within(_WIDTH, "a width", [model.width, model.head_width])
    _within(_POSITIONS, "the number of positions", [model.max_tokens])
    _within(_MEL_BINS, "the number of mel bins", filter(None, [model.mel_bins]))
    _within(_CHUNK, "the size of a group or chunk", [model.group, *model.chunks.values()])
    if len(model.alignment_heads) > model.decoder_layers * model.heads:
        raise ValueError("it lists more alignment heads than it has heads")
    for layer, head in model.alignment_heads:
        _within(range(model.decoder_layers), "an alignment head's layer", [layer])
        _within(range(model.heads), "an alignment head", [head])
    scales = model.attention_scale, model.embedding_scale, model.output_scale
    if not all(0 < one < 1e6 for one in (*scales, model.norm_epsilon, model.word_ratio)):
        raise ValueError("a scale, ratio or epsilon is out of range")
    if not ACTIVATIONS.get(model.activation):
        raise ValueError(f"its activation {model.activation!r:.30} is not one that Earspan runs")
    kinds = (
        model.group > 1,
        bool(model.chunk_layers),
        model.separator is not None,
        model.mel_bins > 0,
    )
    if (
        sum(kinds) > 1
        or (model.edits and model.separator is None)
        or (model.chunk_layers and not model.chunks)
        or (model.family == "whisper") != (model.mel_bins > 0)
        or len(model.languages) not in ((2,) if model.family == "marian" else (0, 2))
    ):
        raise ValueError("its settings contradict each other")
    uses = {"decoder", "output"} if model.mel_bins else {"encoder", "decoder", "output"}
    # Their names become those of files.
    if set(model.tables) != uses or not all(
        re.fullmatch("[a-z]{1,20}", table) for table in model.tables.values()
    ):
        raise ValueError("its embedding tables have wrong names")


def _check_shape(weights: Weights, name: str, wanted: tuple[_Size, ...]) -> None:
    stored = weights.tensors.get(name)
    label = stored if isinstance(stored, str) else name
    if name not in weights:
        raise ValueError(f"it lacks the tensor {label}")
    shape = weights.shape(name)
    if len(shape) != len(wanted) or not all(
        size == one if isinstance(one, int) else size in one
        for size, one in zip(shape, wanted, strict=True)
    ):
        found, asked = (" x ".join(map(_told, one)) for one in (shape, wanted))
        raise ValueError(f"{label} has the shape {found:.40}, where its settings call for {asked}")


def _shapes(weights: Weights) -> _Shapes:
    """Each tensor that is used. One is checked before the next is asked for, so later shapes may
    depend on earlier ones."""
    model, width = weights.description, weights.description.width
    for table in dict.fromkeys(model.tables.values()):
        yield f"{table}.embedding", (_VOCABULARY, width)
    yield "output.embedding", (size := _rows(weights, "output"), width)
    if "output.bias" in weights:
        yield "output.bias", (1, size)[-len(weights.shape("output.bias")) :]
    yield from _stack(weights, "encoder", model.encoder_layers)
    yield from _stack(weights, "decoder", model.decoder_layers)
    if model.mel_bins:
        yield "encoder.mel", (FFT_SAMPLES // 2 + 1, model.mel_bins)
        for number, inputs in ((1, model.mel_bins), (2, width)):
            yield f"encoder.conv{number}.weight", (width, inputs, 3)
            yield f"encoder.conv{number}.bias", (width,)
    if model.chunks:
        yield from _stack(weights, f"{PLANNER}.decoder", model.chunk_layers)
        yield f"{PLANNER}.shared.embedding", (count := len(model.chunks) + 1, width)
        yield f"{model.tables['decoder']}.embedding", (count * max(model.chunks.values()), width)
    else:  # what is written is read again
        yield f"{model.tables['decoder']}.embedding", (range(size, _VOCABULARY.stop), width)
    if model.separator is not None:
        yield "phrases.segments", (SEGMENTS + 1, width)
    if model.points:
        yield "phrases.gate.weight", (width,)
        yield "phrases.gate.bias", (1,)
        yield f"{model.tables['encoder']}.embedding", (size, width)  # it copies source tokens
    if model.edits:
        yield "phrases.delete", (2, width)
        yield "phrases.insert", (range(2, _POSITIONS.stop), 2 * width)


def _stack(weights: Weights, stack: str, layers: int) -> _Shapes:
    model, width = weights.description, weights.description.width

    def norm(name: str) -> _Shapes:
        yield f"{name}.weight", (width,)
        if model.norm == "layer":
            yield f"{name}.bias", (width,)

    def linear(name: str, outputs: int, inputs: int) -> _Shapes:
        yield f"{name}.weight", (outputs, inputs)
        if f"{name}.bias" in weights:
            yield f"{name}.bias", (outputs,)

    if relative := f"{stack}.distances" in weights:
        yield f"{stack}.distances", (range(3, 2 * _POSITIONS.stop, 2), model.heads)
    if not relative or f"{stack}.positions" in weights:
        hears = model.mel_bins and stack == "encoder"
        positions = WINDOW_POSITIONS if hears else range(model.max_tokens, _POSITIONS.stop)
        yield f"{stack}.positions", (positions, width)
    if model.norm_first or f"{stack}.norm.weight" in weights:
        yield from norm(f"{stack}.norm")
    yield f"{stack}.0.feed.up.weight", (_INNER, width)
    inner, attended = weights.shape(f"{stack}.0.feed.up.weight")[0], model.heads * model.head_width
    gated = any(f"{stack}.{number}.feed.gate.weight" in weights for number in range(layers))
    for layer in (f"{stack}.{number}" for number in range(layers)):
        for block in ("self",) if stack == "encoder" else ("self", "cross"):
            yield from norm(f"{layer}.{block}.norm")
            for part in ("query", "key", "value"):
                yield from linear(f"{layer}.{block}.{part}", attended, width)
            yield from linear(f"{layer}.{block}.out", width, attended)
        yield from norm(f"{layer}.feed.norm")
        for part in ("up", "gate") if gated else ("up",):
            yield from linear(f"{layer}.feed.{part}", inner, width)
        yield from linear(f"{layer}.feed.down", width, inner)


def _rows(weights: Weights, use: str) -> int:
    return weights.shape(f"{weights.description.tables[use]}.embedding")[0]


def _check_tokens(weights: Weights) -> None:
    model, written = weights.description, range(_rows(weights, "output"))
    read = written if model.mel_bins else range(_rows(weights, "encoder"))
    source, target = load_tokenizer(weights.checkpoint.folder).extremes()
    _within(read, "a token of the tokenizer", source)
    _within(written, "a token of the tokenizer", target)
    _within(written, "the start or end token", [model.start_token, model.end_token])
    _within(written, "a suppressed token", weights.banned_tokens)
    _within(read, "a language tag's token", (one for tag in model.tags.values() for one in tag))
    controls = [model.end_token, weights.gap_token, model.separator or 0, *(model.open_end or [])]
    _within(read, "a control token", controls)
    if model.mel_bins:
        no_speech = "nocaptions" if "nocaptions" in model.tags else "nospeech"
        if missing := [tag for tag in (*_SPEECH_TAGS, no_speech) if not model.tags.get(tag)]:
            raise ValueError(f"its tokenizer lacks <|{missing[0]}|>")
