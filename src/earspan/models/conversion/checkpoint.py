"""A publisher's model folder: its JSON files, and its tensors read one at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from earspan.errors import ModelError
from earspan.models.conversion.pickles import Stored, read_pickle
from earspan.models.protocol import Floats
from earspan.models.reading import read_json, reading


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not (folder / "config.json").exists():
            raise ModelError(f"{folder} has no config.json; give a Hugging Face model folder")
        self.config = self.read_json("config.json")
        kind = self.config.get("model_type")
        if not isinstance(kind, str) or not kind.isprintable() or len(kind) > 100:
            raise ModelError(f"the config.json in {folder} names no model_type; add it")
        self._stored = self._open("model*.safetensors", _open_safetensors)
        self._stored = self._stored or self._open("pytorch_model*.bin", read_pickle)
        if not self._stored:
            raise ModelError(f"{folder} has no weights; add model.safetensors or pytorch_model.bin")

    def _open(self, shards: str, opener: Callable[[Path], dict[str, Stored]]) -> dict[str, Stored]:
        stored: dict[str, Stored] = {}
        for path in sorted(self.folder.glob(shards)):
            with reading(path):
                stored |= opener(path)
        return stored

    def read_json(self, name: str) -> dict[str, Any]:
        return read_json(self.folder / name) if (self.folder / name).exists() else {}

    def __contains__(self, name: str) -> bool:
        return name in self._stored

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def __getitem__(self, name: str) -> Floats:
        with reading(self.folder), np.errstate(all="ignore"):
            stored = self._stored[name].load()
            if stored.dtype.kind in "biuc":  # a quantised model's would be read without its scales
                raise ValueError(f"{name} holds {stored.dtype}, and only floats are read")
            if not np.isfinite(tensor := stored.astype(np.float32, copy=False)).all():
                raise ValueError(f"{name} holds values that are not finite")
            return tensor

    def shape(self, name: str) -> tuple[int, ...]:
        return self._stored[name].shape

    def first_of(self, *names: str) -> str:
        """Tied tensors are stored once, under any one of their names."""
        return next((name for name in names if name in self), names[0])


def _open_safetensors(path: Path) -> dict[str, Stored]:
    with safe_open(path, "numpy") as file:
        names = file.keys()
        shapes = {name: tuple(file.get_slice(name).get_shape()) for name in names}
    return {name: Stored(shapes[name], partial(_read_safetensor, path, name)) for name in names}


def _read_safetensor(path: Path, name: str) -> NDArray[Any]:
    # Opened anew each time, so that pages already read do not stay in memory.
    with safe_open(path, "numpy") as file:
        return np.asarray(file.get_tensor(name))
