"""Joins a Ray cluster that is running already. Ray is imported only here, and only then."""

import logging
import os
import socket
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from earspan.errors import ClusterError, first_line

_CONNECT_SECONDS = 5
# Ray reads these as it is imported.
_ALWAYS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # under `uv run`, it would upload the current folder
}
_UNLESS_SET = {  # or a wrong port would take ten minutes to be refused
    "RAY_NUM_REDIS_GET_RETRIES": "1",
    "RAY_py_gcs_connect_timeout_s": str(_CONNECT_SECONDS),
}


def connect(address: str) -> Any:
    """Returns the module `ray`."""
    place = _host_and_port(address)
    os.environ.update(
        _ALWAYS | {name: os.environ.get(name, it) for name, it in _UNLESS_SET.items()}
    )
    try:
        import ray
    except ImportError:
        raise ClusterError(
            "--cluster needs Ray; in a clone of Earspan, run pip install '.[cluster]'"
        ) from None
    try:
        socket.create_connection(place, _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise ClusterError(
            f"cannot reach {address}: {first_line(error)}; give the address of Ray's head node"
        ) from error
    try:
        ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False)
    except Exception as error:  # Ray's share no narrower base
        raise ClusterError(
            f"cannot join the cluster at {address} ({first_line(error)}); run this on one of its "
            "nodes, with the same versions of Ray and Python, and with its token if it has one"
        ) from error
    return ray


def _host_and_port(address: str) -> tuple[str, int]:
    """Ray takes other forms too, and for some it starts a cluster of its own."""
    with suppress(ValueError):
        url = urlsplit(f"//{address}")
        if url.hostname and url.port and url.netloc == address and not url.username:
            return url.hostname, url.port
    raise ClusterError(f"{address!r} is no address; give that of Ray's head node, as HOST:PORT")
