"""Writes a converted model's folder."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from earspan.errors import ModelError
from earspan.models.conversion.calibration import sample_states, stored_silence
from earspan.models.conversion.checkpoint import Checkpoint
from earspan.models.conversion.head import banning, fit_sketch, pack_head
from earspan.models.conversion.layers import pack_front_end, pack_stack
from earspan.models.conversion.marian import read_marian
from earspan.models.conversion.packing import Arrays, packed
from earspan.models.conversion.t5 import read_t5
from earspan.models.conversion.trained import FAMILY, read_trained
from earspan.models.conversion.weights import Weights
from earspan.models.conversion.whisper import read_whisper
from earspan.models.description import PLANNER, POLICY_FILE, WEIGHTS_FILE, Description, Precision
from earspan.models.tables import Table
from earspan.models.tokenizers import TOKENIZER_FILES

STAGES = 4
_FAMILIES = {"t5": read_t5, "marian": read_marian, "whisper": read_whisper, FAMILY: read_trained}
_MIN_SKETCHED_VOCABULARY = 16_384  # a smaller output layer is quick as it is


def read_weights(source: Path, name: str) -> Weights:
    checkpoint = Checkpoint(source)
    family = checkpoint.config.get("model_type")
    if family not in _FAMILIES:
        raise ModelError(f"{name} is a {family} model; choose a T5, Marian or Whisper model")
    return _FAMILIES[family](checkpoint)


def convert(
    source: Path, folder: Path, *, name: str, revision: str, precision: Precision
) -> Iterator[None]:
    """Converts the checkpoint in `source`, and yields after each of the `STAGES`."""
    weights = read_weights(source, name)
    description = replace(weights.description, name=name, revision=revision, precision=precision)
    weights = replace(weights, description=description)
    description.save(folder)
    for file in (*TOKENIZER_FILES, POLICY_FILE):
        if (source / file).exists():
            shutil.copyfile(source / file, folder / file)
    for table in set(description.tables.values()):
        Table.save(folder, table, weights[f"{table}.embedding"], precision)
    yield
    arrays = pack_stack(weights, "encoder", description.encoder_layers)
    if description.mel_bins:
        arrays |= pack_front_end(weights)
    yield
    arrays |= pack_stack(weights, "decoder", description.decoder_layers) | _own_parts(weights)
    yield
    embedding = weights["output.embedding"]
    bias = np.zeros(len(embedding), np.float32)
    if "output.bias" in weights and not description.points:
        bias = weights["output.bias"].ravel()
    arrays["output.bias"], bias = bias, banning(bias, weights.banned_tokens)
    whole = arrays | pack_head("head", embedding, bias, precision)
    _save(whole, folder)
    if description.mel_bins:  # speech has no random sources to fit a sketch on
        _save(whole | stored_silence(folder), folder)
    elif _worth_sketching(description, len(bias)):
        sketch = fit_sketch(embedding, bias, sample_states(folder))
        _save(arrays | pack_head("head", embedding, bias, precision, sketch), folder)
    yield


def _worth_sketching(model: Description, vocabulary: int) -> bool:
    plain = not model.parallel and not model.points
    return plain and model.precision == "int8" and vocabulary >= _MIN_SKETCHED_VOCABULARY


def _own_parts(weights: Weights) -> Arrays:
    """Of models that plan chunks or take phrases."""
    model = weights.description
    arrays: Arrays = {
        name: weights[name] for name in weights.tensors if name.startswith("phrases.")
    }
    if model.chunk_layers:
        table = arrays[f"{PLANNER}.embedding"] = weights[f"{PLANNER}.shared.embedding"]
        arrays |= pack_stack(weights, f"{PLANNER}.decoder", model.chunk_layers)
        arrays |= packed(f"{PLANNER}.output", table, None, model.precision)
    return arrays


def _save(arrays: Arrays, folder: Path) -> None:
    (folder / WEIGHTS_FILE).write_bytes(save(arrays))  # `save_file` would make it private
