"""CUDA graphs: a function's kernels are recorded once, and then launched together."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

Work = Callable[[], Tensor | None]
# Not cuDNN's, which compiles a plan for each new shape.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Recorder:
    """Its graphs share their working memory, so read a result before the next replay."""

    def __init__(self) -> None:
        self._stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        self._pool = torch.cuda.graph_pool_handle()

    def record(self, work: Work) -> Work:
        """`work` is also run once. The caller keeps its tensors alive and in place."""
        graph = torch.cuda.CUDAGraph()
        capture = torch.cuda.graph(graph, self._pool, self._stream, "thread_local")
        with sdpa_kernel(_ATTENTION):
            # Libraries set themselves up on a thread's and a stream's first call.
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                work()
            torch.cuda.current_stream().wait_stream(self._stream)
            with _undisturbed(), capture:
                result = work()

        def replay() -> Tensor | None:
            graph.replay()
            return result

        return replay


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Keeps a capture safe from the end of other graphs."""
    collecting = gc.isenabled()
    gc.disable()  # to free another model's graph now would spoil the capture
    # Any graph's end frees its stream's cuBLAS workspace, which others may have recorded
    # (pytorch/pytorch#193402). So, as in `torch.compile`, each takes a new one from its pool.
    torch._C._cuda_clearCublasWorkspaces()
    try:
        yield
    finally:
        torch._C._cuda_clearCublasWorkspaces()
        if collecting:
            gc.enable()


def recorder_for(device: torch.device) -> Callable[[Work], Work]:
    """Without a GPU, the work is simply done each time."""
    return Recorder().record if device.type == "cuda" else lambda work: work
