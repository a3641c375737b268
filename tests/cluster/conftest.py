import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from local_cluster import LOOPBACK, LocalCluster
from long_jobs import wait_until


class Cluster(LocalCluster):
    @staticmethod
    def kill_worker(node, *, busy=False):
        """On one of our nodes. Ray names a worker's process after the method that it is in."""
        title = "ray::Host.call" if busy else "ray::Host"

        def children(pid):
            lists = Path(f"/proc/{pid}/task").glob("*/children")
            return [int(one) for file in lists for one in file.read_text().split()]

        def found():
            with suppress(OSError):  # a process has just ended
                for pid in (one for raylet in children(node.pid) for one in children(raylet)):
                    if Path(f"/proc/{pid}/cmdline").read_text().startswith(title):
                        return pid
            return None

        os.kill(wait_until(found), signal.SIGKILL)


@pytest.fixture(scope="package", autouse=True)
def loopback():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in LOOPBACK.items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="package")
def head(t5, whisper, loopback):
    if sys.platform != "linux":
        pytest.skip("the workers are found in /proc")
    with Cluster() as cluster:
        yield cluster
