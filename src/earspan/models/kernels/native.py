"""Loads the compiled kernels. Importing Numba each time would double Earspan's start-up."""

import ctypes
import hashlib
import logging
import struct
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numpy as np
from llvmlite import binding
from numpy.typing import DTypeLike, NDArray

from earspan.errors import ModelError, first_line
from earspan.models.description import cache_root
from earspan.models.kernels import processor
from earspan.models.kernels.records import CHOOSE, MULTIPLY, RUN, Choice, Product, Run
from earspan.saving import write_whole

log = logging.getLogger("earspan")
_ENTRY = "earspan"
_ALIGNMENT, _CHECKSUM_BYTES = 64, 32
_OPERATIONS = {Run: RUN, Product: MULTIPLY, Choice: CHOOSE}
_threads = threading.local()


def address(array: NDArray[Any]) -> int:
    return int(array.ctypes.data)


def aligned(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """Like `np.empty`, but no vector straddles two of the CPU's cache lines."""
    size = np.dtype(dtype).itemsize
    for length in shape:
        size *= length
    space = np.empty(size + _ALIGNMENT, np.uint8)
    return np.ndarray(shape, dtype, space, -address(space) % _ALIGNMENT)


def scratch(floats: int) -> int:
    """The address of this thread's working space."""
    if getattr(_threads, "floats", 0) < floats:
        _threads.space = aligned((floats,))
        _threads.floats, _threads.address = floats, address(_threads.space)
    return int(_threads.address)


def _machine() -> Any:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    target = binding.Target.from_triple(binding.get_process_triple())
    return target.create_target_machine(processor.NAME, processor.FEATURES, opt=3, jit=True)


class Kernels:
    def __init__(self, code: bytes) -> None:
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), _machine())
        self._engine.add_object_file(binding.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        signature = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_char_p)
        self._enter = signature(self._engine.get_function_address(_ENTRY))

    def __call__(self, work: Run | Product | Choice) -> None:
        """Other threads run meanwhile."""
        self._enter(_OPERATIONS[type(work)], struct.pack(f"{len(work)}q", *work))


def _fingerprint() -> str:
    sources = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
    about = binding.get_process_triple(), processor.NAME, processor.FEATURES, llvmlite.__version__
    return hashlib.sha256(repr((about, sources)).encode()).hexdigest()[:16]


def _compile() -> bytes:
    log.warning("compiling the kernels for this CPU, which takes about 20 s the first time")
    try:
        from earspan.models.kernels.compiling import compiled

        return compiled(_machine(), _ENTRY)
    except Exception as error:  # Numba's and LLVM's errors share no narrower base
        raise ModelError(
            f"cannot compile the kernels for this CPU ({first_line(error)}); "
            "run `pip install --upgrade numba llvmlite` and try again"
        ) from error


@cache
def load_kernels() -> Kernels:
    """The first use on a CPU compiles them. The file starts with a checksum, since it is run."""
    file = cache_root() / "kernels" / f"{_fingerprint()}.bin"
    stored = b""
    with suppress(OSError):
        stored = file.read_bytes()
    code = stored[_CHECKSUM_BYTES:]
    if stored[:_CHECKSUM_BYTES] != hashlib.sha256(code).digest():
        code = _compile()
        with suppress(OSError):  # a cache that is read-only costs time, and no more
            file.parent.mkdir(parents=True, exist_ok=True)
            write_whole(file, hashlib.sha256(code).digest() + code)
    return Kernels(code)
