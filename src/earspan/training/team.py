"""The processes that train together under torchrun, and this one's device."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast

import torch
from torch import distributed, nn

from earspan.errors import EarspanError, InputError
from earspan.models.store import thread_count, usable_cores
from earspan.training.settings import Settings


@dataclass(frozen=True)
class Team:
    device: torch.device
    bf16: bool
    threads: int
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def from_leader[Value](self, value: Value) -> Value:
        held = [value]
        if self.size > 1:
            distributed.broadcast_object_list(held)
        return held[0]

    def led[Value](self, work: Callable[[], Value]) -> Value:
        """The leader alone does the `work`. All get its result, or its refusal."""
        value = refusal = None
        try:
            value = work() if self.leads else None
        except EarspanError as error:
            refusal = error
        value, refusal = self.from_leader((value, refusal))
        if refusal:
            raise refusal
        return cast("Value", value)

    def gathered[Value](self, value: Value) -> list[Value]:
        held: list[Any] = [value] * self.size
        if self.size > 1:
            distributed.all_gather_object(held, value)
        return held

    def share[Value](self, items: Sequence[Value]) -> Sequence[Value]:
        return items[self.rank :: self.size]

    def averaging(self, module: nn.Module, *, partly_unused: bool) -> nn.Module:
        """The module, with its gradients averaged over the team."""
        if self.size == 1:
            return module
        return nn.parallel.DistributedDataParallel(
            module, broadcast_buffers=False, find_unused_parameters=partly_unused
        )

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, self.bf16)


@contextmanager
def join_team(settings: Settings) -> Iterator[Team]:
    size = int(os.environ.get("WORLD_SIZE", 1))
    device = _device(settings.device, int(os.environ.get("LOCAL_RANK", 0)))
    cores = max(usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1)), 1)
    threads, before = thread_count(settings.threads or cores), torch.get_num_threads()
    bf16 = _has_bf16(device) if settings.precision == "auto" else settings.precision == "bf16"
    torch.set_num_threads(threads)
    if size > 1:
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Team(device, bf16, threads, distributed.get_rank() if size > 1 else 0, size)
    finally:
        torch.set_num_threads(before)
        if size > 1:
            distributed.destroy_process_group()


def _device(name: str, local_rank: int) -> torch.device:
    kind, _, number = name.lower().partition(":")
    if kind == "cpu":
        return torch.device("cpu")
    if kind != "cuda" or (number and not number.isdecimal()):
        raise InputError(f"--device is {name!r}; give cpu, cuda or cuda:N")
    if (index := int(number or local_rank)) >= torch.cuda.device_count():
        raise InputError(
            f"PyTorch sees {torch.cuda.device_count()} CUDA devices; "
            "install its CUDA build, or train with --device cpu"
        )
    torch.cuda.set_device(index)
    return torch.device("cuda", index)


def _has_bf16(device: torch.device) -> bool:
    """Emulated, it is many times slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
