"""Reads `pytorch_model.bin` without PyTorch, and without running any code that the file names.

`pickle` itself lets a few bytes ask for any amount of memory, time or stack. So the few
instructions that a dict of tensors needs are carried out here.
"""

import io
import math
import pickletools
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

MAX_PICKLE_BYTES = 1_000_000  # which name the tensors, at about 200 bytes each
_STORAGE_TYPES = {
    "torch FloatStorage": np.float32,
    "torch HalfStorage": np.float16,
    "torch BFloat16Storage": ml_dtypes.bfloat16,
    "torch DoubleStorage": np.float64,
    "torch LongStorage": np.int64,
    "torch IntStorage": np.int32,
    "torch BoolStorage": np.bool_,
    "torch ByteStorage": np.uint8,
}
_LITERALS = (
    "NONE", "BININT", "BININT1", "BININT2", "LONG1", "BINFLOAT", "BINUNICODE", "SHORT_BINUNICODE",
)  # fmt: skip
_MAX_AXES = 8


class Stored(NamedTuple):
    shape: tuple[int, ...]
    load: Callable[[], NDArray[Any]]


@dataclass(frozen=True, slots=True)
class _Tensor:
    key: str
    dtype: np.dtype[Any]
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    def view(self, read_storage: Callable[[str], bytes]) -> NDArray[Any]:
        # Unlike as_strided, this constructor refuses a view that reaches outside the buffer.
        data, size = read_storage(self.key), self.dtype.itemsize
        strides = [stride * size for stride in self.strides]
        array: NDArray[Any] = np.ndarray(self.shape, self.dtype, data, self.offset * size, strides)
        if array.nbytes > len(data):
            raise ValueError("a tensor is larger than its storage")
        return array


def _tensor(
    storage: tuple[str, np.dtype[Any]],
    offset: int,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    *_: object,
) -> _Tensor:
    if not len(shape) == len(strides) <= _MAX_AXES or not all(
        type(number) is int and number >= 0 for number in (offset, *shape, *strides)
    ):
        raise ValueError("a tensor has no valid shape")
    return _Tensor(_name(storage[0]), storage[1], offset, tuple(shape), tuple(strides))


def _name(value: object) -> str:
    """Nothing else is hashed: for nested tuples, that may never end."""
    if not isinstance(value, str):
        raise ValueError("a name in it is no text")
    return value


_GLOBALS: dict[str, object] = {
    "collections OrderedDict": lambda: {},
    "torch._utils _rebuild_tensor_v2": _tensor,
    "torch._utils _rebuild_parameter": lambda tensor, *_: tensor,
    **{name: np.dtype(kind) for name, kind in _STORAGE_TYPES.items()},
}


def _global(name: str) -> object:
    if name not in _GLOBALS:
        raise ValueError(f"it asks to run {name.replace(' ', '.'):.80}, and only tensors are read")
    return _GLOBALS[name]


def _unpickled(file: io.BytesIO, storages: dict[str, np.dtype[Any]]) -> Any:
    """The next pickle in the file. It adds the type of each storage that it names to `storages`."""
    stack: list[Any] = []
    marks: list[int] = []
    memo: dict[Any, Any] = {}

    def taken(count: int | None = None) -> list[Any]:
        """From the top of the stack; by default, all since the last mark."""
        start = marks.pop() if count is None else len(stack) - count
        items, stack[start:] = stack[start:], []
        return items

    for code, argument, _ in pickletools.genops(file):
        match name := code.name:
            case "PROTO" | "FRAME" | "STOP":
                pass
            case _ if name in _LITERALS:
                stack.append(argument)
            case "NEWTRUE" | "NEWFALSE":
                stack.append(name == "NEWTRUE")
            case "EMPTY_DICT" | "EMPTY_LIST" | "EMPTY_TUPLE":
                stack.append({"EMPTY_DICT": {}, "EMPTY_LIST": []}.get(name, ()))
            case "MARK":
                marks.append(len(stack))
            case "TUPLE" | "TUPLE1" | "TUPLE2" | "TUPLE3":
                stack.append(tuple(taken(None if name == "TUPLE" else int(name[-1]))))
            case "APPEND" | "APPENDS":
                items = taken(1 if name == "APPEND" else None)
                stack[-1].extend(items)
            case "SETITEM" | "SETITEMS":
                items = taken(2 if name == "SETITEM" else None)
                stack[-1].update(zip(map(_name, items[::2]), items[1::2], strict=True))
            case "BINPUT" | "LONG_BINPUT" | "MEMOIZE":
                memo[len(memo) if name == "MEMOIZE" else argument] = stack[-1]
            case "BINGET" | "LONG_BINGET":
                stack.append(memo[argument])
            case "GLOBAL" | "STACK_GLOBAL":
                stack.append(_global(str(argument or " ".join(taken(2)))))
            case "REDUCE":
                function, arguments = taken(2)
                stack.append(function(*arguments[:_MAX_AXES]))
            case "BUILD":  # a state dict's metadata
                stack.pop()
            case "BINPERSID":
                _, dtype, key = stack.pop()[:3]
                if not isinstance(dtype, np.dtype):
                    raise ValueError("a storage has no type")
                storages[_name(key)] = dtype
                stack.append((key, dtype))
            case _:
                raise ValueError(f"it has the pickle instruction {name}, and only tensors are read")
    return stack.pop()


def read_pickle(path: Path) -> dict[str, Stored]:
    found, read_storage = _open_zip(path) if zipfile.is_zipfile(path) else _open_flat(path)
    if not isinstance(found, dict) or not all(isinstance(one, _Tensor) for one in found.values()):
        raise ValueError("it holds more than a model's tensors")
    size = sum(math.prod(one.shape) * one.dtype.itemsize for one in found.values())
    _check_growth(size, path)  # any number of tensors may share one storage
    return {name: Stored(one.shape, partial(one.view, read_storage)) for name, one in found.items()}


def _check_growth(size: int, path: Path) -> None:
    if size > 10 * path.stat().st_size:
        raise ValueError("it unpacks to over ten times its size, which weights never do")


def _open_zip(path: Path) -> tuple[object, Callable[[str], bytes]]:
    with zipfile.ZipFile(path) as archive:
        _check_growth(sum(entry.file_size for entry in archive.infolist()), path)
        root = archive.namelist()[0].split("/")[0]
        with archive.open(f"{root}/data.pkl") as file:
            tensors = _unpickled(io.BytesIO(file.read(MAX_PICKLE_BYTES)), {})
    return tensors, lambda key: zipfile.Path(path, f"{root}/data/{key}").read_bytes()


def _open_flat(path: Path) -> tuple[object, Callable[[str], bytes]]:
    """The format before PyTorch 1.6: five pickles, then each storage behind its length."""
    types: dict[str, np.dtype[Any]] = {}
    places: dict[str, tuple[int, int]] = {}
    with path.open("rb") as file:
        head = io.BytesIO(file.read(MAX_PICKLE_BYTES))
        *_, tensors, keys = (_unpickled(head, types) for _ in range(5))
        file.seek(head.tell())
        for key in map(_name, keys):
            size = int.from_bytes(file.read(8), "little") * types[key].itemsize
            if file.tell() + size > path.stat().st_size:
                raise ValueError("it is cut short")
            places[key] = file.tell(), size
            file.seek(size, io.SEEK_CUR)

    def read_storage(key: str) -> bytes:
        start, size = places[key]
        with path.open("rb") as file:
            file.seek(start)
            return file.read(size)

    return tensors, read_storage
