"""A Ray cluster on this computer, to try `--cluster` with: python examples/local_cluster.py

It listens on loopback and contacts no other host. `ray start --head` would: with the dashboard
and the usage statistics off, it still asks cloud metadata addresses and reports the opt-out.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack

# For every process that joins the cluster, also `earspan` itself.
LOOPBACK = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this keeps Ray to 127.0.0.1
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "disabled",
    "RAY_enable_metrics_collection": "0",
}


class LocalCluster(ExitStack):
    """A head without CPUs. Each node is a process, which ends when its input is closed."""

    def __enter__(self):
        self._folder = self.enter_context(tempfile.TemporaryDirectory(prefix="ray"))
        self.address = ""
        try:
            self.add_node(cpus=0)
        except BaseException:
            self.close()
            raise
        return self

    def add_node(self, cpus=1, environment=None, folder=None):
        node = subprocess.Popen(
            [sys.executable, __file__, self._folder, str(cpus), self.address],
            env=os.environ | LOOPBACK | (environment or {}),
            cwd=folder or self._folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.enter_context(node)
        if not (address := node.stdout.readline().strip()):
            raise RuntimeError("Ray did not start")
        self.address = address
        return node


def run_node(folder, cpus, head):
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    class QuietNode(Node):
        def start_api_server(self, **_):
            """That is the process which would call out."""

    settings = RayParams(
        gcs_address=head or None,
        node_ip_address="127.0.0.1",
        temp_dir=folder,
        num_cpus=int(cpus),
        num_gpus=0,
        resources={"TPU": 0},  # where it finds one, Ray asks Google's metadata server about it
        object_store_memory=200_000_000,
        min_worker_port=0,
        max_worker_port=0,
        include_dashboard=False,
        include_log_monitor=False,
        no_monitor=True,
    )
    node = QuietNode(settings, head=not head)
    print(node.gcs_address, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    if sys.argv[1:]:
        run_node(*sys.argv[1:])
    else:
        with LocalCluster() as cluster:
            for _ in range(2):
                cluster.add_node()
            print("export", *(f"{name}={value}" for name, value in LOOPBACK.items()))
            print(f"earspan translate FILE --from en --to de --cluster {cluster.address}")
            input("Enter stops the cluster. ")
