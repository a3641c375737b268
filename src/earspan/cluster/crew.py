"""Keeps a worker on each of a cluster's CPUs or GPUs, as nodes come and go."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from earspan.cluster.connection import connect
from earspan.cluster.host import Host
from earspan.errors import ClusterError, EarspanError, InputError, first_line
from earspan.models import choices

log = logging.getLogger("earspan")
POLL_SECONDS = 0.5
_PLACEMENT_SECONDS = 30  # for Ray to start any of our workers
_FAILED_STARTS = 3  # in a row, after which a node is given up


class Lost(Exception):
    """The worker has died, or does not answer."""


class Worker:
    def __init__(self, ray: Any, node: dict[str, Any], actor: Any) -> None:
        self.node, self.name = node["NodeID"], node["NodeManagerAddress"]
        self.placed = self.ready = False
        self.lost = threading.Event()
        self._ray, self._actor = ray, actor

    def start(self, make: Callable[[], object]) -> None:
        if (theirs := self._wait(self._actor.version.remote())) != version("earspan"):
            raise ClusterError(f"it has Earspan {theirs}; install {version('earspan')} there")
        self.placed = True
        self._wait(self._actor.start.remote(make, choices.load()))
        self.ready = True

    def call(self, method: str, *arguments: object, timeout: float | None = None) -> Any:
        """Raises what the method raises, or `Lost`."""
        if self.lost.is_set():
            raise Lost
        return self._wait(self._actor.call.remote(method, *arguments), timeout)

    def check(self) -> None:
        self._wait(self._actor.version.remote())

    def _wait(self, promise: Any, timeout: float | None = None) -> Any:
        errors = self._ray.exceptions
        try:
            return self._ray.get(promise, timeout=timeout)
        except errors.RayTaskError as error:
            raise error.cause from error
        except errors.RayError as error:
            self.dismiss()
            raise Lost(str(error)) from error

    def dismiss(self) -> None:
        """One that only seemed dead must not keep its CPU."""
        if not self.lost.is_set():
            self.ready = False
            self.lost.set()
            with suppress(self._ray.exceptions.RayError):
                self._ray.kill(self._actor)


class Crew:
    """Each worker holds what `make` makes there, and has a thread here that runs its `duty`."""

    def __init__(
        self,
        address: str,
        make: Callable[[], object],
        duty: Callable[[Worker], None],
        *,
        threads: int = 1,
        device: str = "cpu",
    ) -> None:
        if device not in ("cpu", "cuda"):
            raise InputError(f"the device is {device!r}; give cpu or cuda, as Ray picks the GPU")
        self._make, self._duty = make, duty
        self._needs = {"CPU": threads} | ({"GPU": 1} if device == "cuda" else {})
        self._workers: dict[Worker, threading.Thread] = {}
        self._failed_starts = Counter[str]()
        self._cause = ""  # of the last failure
        self._closed = threading.Event()
        self._ray = connect(address)
        self._host = self._ray.remote(Host)
        self._hire()
        self._staffed = time.monotonic()  # when a worker last had its place
        self._watcher = threading.Thread(target=self._watch, name="crew", daemon=True)
        self._watcher.start()

    @property
    def workers(self) -> list[Worker]:
        """With those that are starting."""
        return [one for one in list(self._workers) if not one.lost.is_set()]

    def check(self) -> None:
        """Raises unless a worker is at work, or will be."""
        needs = " and ".join(f"{n} {name}{'s' * (n > 1)}" for name, n in self._needs.items())
        if self._closed.is_set():
            raise ClusterError("the work was stopped")
        if not self._workers:
            raise ClusterError(
                self._cause or f"no node of the cluster has {needs}; add one with `ray start`"
            )
        if time.monotonic() - self._staffed > _PLACEMENT_SECONDS:
            raise ClusterError(
                f"no worker has started in {_PLACEMENT_SECONDS} s; "
                f"see in `ray status` if a node has {needs} free"
            )

    def _watch(self) -> None:
        while not self._closed.wait(POLL_SECONDS):
            if any(one.placed for one in self.workers):
                self._staffed = time.monotonic()
            with suppress(self._ray.exceptions.RayError):  # the head may be restarting
                self._hire()

    def _hire(self) -> None:
        nodes = {node["NodeID"]: node for node in self._ray.nodes() if node["Alive"]}
        kept = {one: thread for one, thread in self._workers.items() if thread.is_alive()}
        employed = Counter(one.node for one in kept)
        for name, node in nodes.items():
            room = min(int(node["Resources"].get(kind, 0) // n) for kind, n in self._needs.items())
            for _ in range(employed[name], room * (self._failed_starts[name] < _FAILED_STARTS)):
                worker = Worker(self._ray, node, self._actor_on(name))
                kept[worker] = threading.Thread(target=self._employ, args=(worker,), daemon=True)
                kept[worker].start()
        self._workers = kept  # at once, so that `check` never sees the gap before a replacement

    def _actor_on(self, node: str) -> Any:
        place = self._ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(
            node, soft=False
        )
        cpus, gpus = self._needs["CPU"], self._needs.get("GPU", 0)
        return self._host.options(num_cpus=cpus, num_gpus=gpus, scheduling_strategy=place).remote()

    def _employ(self, worker: Worker) -> None:
        try:
            if self._started(worker):
                self._duty(worker)
        except Lost:
            if not self._closed.is_set():
                self._cause = "no worker is left in the cluster; start one, and try again"
                log.warning(f"a worker on {worker.name} was lost; its work goes to another")
        finally:
            worker.dismiss()

    def _started(self, worker: Worker) -> bool:
        try:
            worker.start(self._make)
        except Lost as error:
            self._failed_starts[worker.node] += 1
            if "No module named" not in str(error):
                self._cause = (
                    self._cause or f"workers on {worker.name} die as they start; see Ray's logs"
                )
                return False
            self._give_up(worker, "it lacks Earspan; pip install '.[cluster]' in its clone there")
        except Exception as error:
            self._give_up(
                worker, str(error) if isinstance(error, EarspanError) else first_line(error)
            )
        else:
            self._failed_starts[worker.node] = 0
        return worker.ready

    def _give_up(self, worker: Worker, cause: str) -> None:
        self._failed_starts[worker.node] = _FAILED_STARTS
        known, self._cause = self._cause, f"cannot use the node {worker.name}: {cause}"
        # With no other node, this becomes the error.
        others = (one for one in self.workers if self._failed_starts[one.node] < _FAILED_STARTS)
        if known != self._cause and any(others):
            log.warning(self._cause)

    def close(self) -> None:
        self._closed.set()
        self._watcher.join()
        for worker in self._workers:
            worker.dismiss()
        deadline = time.monotonic() + 10 * POLL_SECONDS
        for thread in self._workers.values():
            thread.join(max(deadline - time.monotonic(), 0))
        self._ray.shutdown()


def portable(model: str | None) -> str | None:
    """A folder's whole path, since a worker has another current folder."""
    folder = Path(model or "").expanduser()
    return str(folder.absolute()) if model and folder.is_dir() else model
