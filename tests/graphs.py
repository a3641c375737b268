"""A CUDA graph's rules, on any device: the kernels run again on the same memory, without Python."""

from typing import Any, NamedTuple

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

# These wait for the device, or bring a value from the host.
_UNCAPTURABLE = {"_local_scalar_dense", "nonzero", "masked_select", "lift_fresh", "equal"}


class Call(NamedTuple):
    kernel: Any
    arguments: tuple
    options: dict
    result: Any

    @property
    def tensors(self):
        return [one for one in tree_leaves(tuple(self[1:])) if isinstance(one, torch.Tensor)]


class _Recording(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, kernel, types, arguments=(), options=None):
        name = kernel.overloadpacket.__name__
        assert name not in _UNCAPTURABLE
        result = kernel(*arguments, **options or {})
        if not kernel.is_view and name != "_unsafe_view":
            self.calls.append(Call(kernel, arguments, options or {}, result))
        return result


def traced(work):
    """Its kernels, and its result."""
    with _Recording() as recording:
        result = work()
    return recording.calls, result


def emulated(work):
    """In place of `Recorder.record`."""
    calls, result = traced(work)

    def replay():
        for kernel, arguments, options, kept in calls:
            fresh = kernel(*arguments, **options)
            for old, new in zip(tree_leaves(kept), tree_leaves(fresh), strict=True):
                old.copy_(new)
        return None if result is None else result.clone()  # as the copy to the host does

    return replay
