"""Finds the device that a name stands for, and gives it to one thread at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import torch

from earspan.errors import InputError, ModelError, first_line

# One for the process: PyTorch allows one capture at a time, and a wait for the GPU would break it.
_turn = threading.Lock()


def open_device(name: str, threads: int) -> torch.device:
    if name == "torch-cpu":
        torch.set_num_threads(threads)
        return torch.device("cpu")
    if not torch.backends.cuda.is_built():  # type: ignore[no-untyped-call]
        raise InputError(
            "this PyTorch was built without CUDA; "
            "install a CUDA build from pytorch.org, or use the device cpu"
        )
    index, count = int(name.partition(":")[2] or 0), torch.cuda.device_count()
    if not torch.cuda.is_available():
        raise InputError("PyTorch finds no GPU; check `nvidia-smi`, or use the device cpu")
    if index >= count:
        raise InputError(f"there is no GPU {name}; give one from cuda:0 to cuda:{count - 1}")
    return torch.device("cuda", index)


def has_bfloat16(device: torch.device) -> bool:
    return device.type == "cpu" or torch.cuda.get_device_capability(device) >= (8, 0)


@contextmanager
def using(device: torch.device) -> Iterator[None]:
    try:
        # Work is left running, so all threads must queue theirs on one stream.
        stream = torch.cuda.default_stream(device) if device.type == "cuda" else None
        with _turn, nullcontext() if stream is None else torch.cuda.stream(stream):
            yield
    except torch.OutOfMemoryError as error:
        raise ModelError(
            f"{device} is out of memory; choose a smaller model or beam, or free the GPU"
        ) from error
    except torch.AcceleratorError as error:
        raise ModelError(
            f"{device} failed ({first_line(error)}); "
            "check that PyTorch's build suits the GPU and its driver, or use the device cpu"
        ) from error
