"""Packs the layers of every family. `models/stack.py` puts them in order."""

import numpy as np

from earspan.models.conversion.packing import Arrays, packed, widened
from earspan.models.conversion.weights import Weights
from earspan.models.description import Precision
from earspan.models.kernels.records import LANES, SPARSE_OUTPUTS
from earspan.models.protocol import Floats


def pack_stack(weights: Weights, stack: str, layers: int) -> Arrays:
    arrays = _norm(weights, f"{stack}.norm")
    for layer in range(layers):
        own, cross, feed = (f"{stack}.{layer}.{block}" for block in ("self", "cross", "feed"))
        arrays |= _projection(weights, own, "in", "query", "key", "value")
        arrays |= _output(weights, own) | _feed_forward(weights, feed)
        if stack != "encoder":
            arrays |= _projection(weights, cross, "in", "query") | _output(weights, cross)
            arrays |= _projection(weights, cross, "source", "key", "value")
        for block in (own, cross, feed):
            arrays |= _norm(weights, f"{block}.norm")
    if (name := f"{stack}.positions") in weights:
        arrays[name] = weights[name]
    if (name := f"{stack}.distances") in weights:  # so far that a vector is never cut short
        arrays[name] = np.pad(weights[name].T, ((0, 0), (LANES, LANES - 1)), mode="edge").copy()
    return arrays


def pack_front_end(weights: Weights) -> Arrays:
    """Whisper's mel filters, and its convolutions as products of three frames side by side."""
    arrays = packed("encoder.mel", weights["encoder.mel"].T, None, "float32")
    for name in ("encoder.conv1", "encoder.conv2"):
        kernel = widened(weights[f"{name}.weight"].swapaxes(1, 2), LANES)
        arrays |= packed(name, kernel.reshape(len(kernel), -1), weights[f"{name}.bias"], "float32")
    return arrays


def _norm(weights: Weights, name: str) -> Arrays:
    kinds = ("weight", "bias") if weights.description.norm == "layer" else ("weight",)
    names = (f"{name}.{kind}" for kind in kinds)
    return {one: widened(weights[one], LANES) for one in names if one in weights}


def _layer(weights: Weights, name: str) -> tuple[Floats, Floats]:
    weight, bias = weights[f"{name}.weight"], f"{name}.bias"
    return weight, weights[bias] if bias in weights else np.zeros(len(weight), np.float32)


def _by_head(weights: Weights, array: Floats) -> Floats:
    """With each head's part of the last axis widened."""
    heads = array.reshape(*array.shape[:-1], weights.description.heads, -1)
    return widened(heads, LANES).reshape(*array.shape[:-1], -1)


def _projection(weights: Weights, block: str, name: str, *parts: str) -> Arrays:
    model, matrices, biases = weights.description, [], []
    for part in parts:
        weight, bias = _layer(weights, f"{block}.{part}")
        factor = model.attention_scale if part == "query" else 1.0
        matrices.append(_by_head(weights, weight.T * factor).T)
        biases.append(_by_head(weights, bias * factor))
    return packed(f"{block}.{name}", np.vstack(matrices), np.hstack(biases), model.precision)


def _output(weights: Weights, block: str) -> Arrays:
    weight, bias = _layer(weights, f"{block}.out")
    return packed(f"{block}.out", _by_head(weights, weight), bias, weights.description.precision)


def _feed_forward(weights: Weights, block: str) -> Arrays:
    model, gated = weights.description, f"{block}.gate.weight" in weights
    parts = [_layer(weights, f"{block}.{part}") for part in ("up", "gate")[: 1 + gated]]
    up = np.vstack([widened(weight, SPARSE_OUTPUTS, 1) for weight, _ in parts])
    up_bias = np.hstack([widened(bias, SPARSE_OUTPUTS) for _, bias in parts])
    down, down_bias = _layer(weights, f"{block}.down")
    # Gated models' outliers here do not survive 8 bits.
    precision: Precision = "float32" if gated else model.precision
    return packed(f"{block}.up", up, up_bias, model.precision) | packed(
        f"{block}.down",
        widened(down, SPARSE_OUTPUTS),
        down_bias,
        precision,
        sparse=model.activation == "relu",
    )
