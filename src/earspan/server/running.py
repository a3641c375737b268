"""Starts a server: its folder, its port and its models, in the order that fails soonest."""

import gc
import logging
import os
import socket
import ssl
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

import platformdirs
import uvicorn
from filelock import FileLock, Timeout

from earspan.errors import InputError, first_line
from earspan.server import limits
from earspan.server.app import make_app
from earspan.server.disk import check_free_space
from earspan.server.engines import Engines, Models
from earspan.server.house import House
from earspan.server.secrecy import host_key, own_certificate
from earspan.server.store import Store
from earspan.server.turns import Turns
from earspan.server.websocket_protocol import ReadAheadProtocol

log = logging.getLogger("earspan")
_LOOPBACK = "127.0.0.1"
_CLOSING_SECONDS = 20


@dataclass(frozen=True)
class Network:
    port: int
    lan: bool = False
    https: bool = False
    certificate: Path | None = None
    public_url: str = ""

    def __post_init__(self) -> None:
        with suppress(ValueError):
            url = urlsplit(self.public_url)
            whole = url.scheme in ("http", "https") and url.hostname and url.port != 0
            if not self.public_url or (whole and not url.query and not url.fragment):
                return
        raise InputError(
            f"{self.public_url} is no address; give one such as https://talk.example.org"
        )


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, house: House) -> None:
        super().__init__(config)
        self._house = house

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self._house.pause()
        await super().shutdown(sockets)


def run(
    models: Models, network: Network, data: Path | None, make_turns: Callable[[], Turns]
) -> None:
    folder = (data or platformdirs.user_data_path("earspan")).expanduser()
    public = network.public_url.rstrip("/")
    with ExitStack() as stack:
        store = _opened(folder, stack)
        key, new = host_key(folder, reachable=network.lan or bool(public))
        own = _lan_address() if network.lan else _LOOPBACK
        certificate = network.certificate or (
            own_certificate(folder, own) if network.https else None
        )
        _check(certificate)
        listening = stack.enter_context(_bound(network))
        turns = stack.enter_context(closing(make_turns()))
        base = f"http{'s' * bool(certificate)}://{{}}:{listening.getsockname()[1]}"
        house = House(Engines(models), store, turns, public or base.format(own) * network.lan)
        config = uvicorn.Config(
            make_app(house, key, public),
            ssl_certfile=certificate,
            lifespan="off",
            log_level="error",
            access_log=False,  # the addresses hold the listeners' links
            server_header=False,
            limit_concurrency=_allowed_connections(),
            ws=ReadAheadProtocol,
            ws_max_size=limits.MESSAGE_BYTES,
            ws_per_message_deflate=False,  # it would be done anew for each listener
            timeout_graceful_shutdown=_CLOSING_SECONDS,
        )
        gc.freeze()  # a full collection over the models' objects would stall all listeners
        listening.listen(config.backlog)
        # A terminal may show the key, but a log must not.
        shown = f"#key={quote(key, safe='')}" * (new or sys.stdout.isatty())
        print(f"Host:      {base.format(_LOOPBACK)}/{shown}")
        print(
            f"Listeners: {house.address or 'this computer only; --lan lets phones in'}", flush=True
        )
        log.info(
            f"rooms{' and the key' * (not os.environ.get('EARSPAN_KEY'))} are kept in {folder}"
        )
        with suppress(KeyboardInterrupt):
            _Server(config, house).run([listening])


def _opened(folder: Path, stack: ExitStack) -> Store:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    check_free_space(folder)
    try:
        stack.enter_context(FileLock(folder / "lock", timeout=0))
    except Timeout:
        raise InputError(f"another server uses {folder}; stop it, or give another --data") from None
    (file := folder / "earspan.db").touch(mode=0o600)
    return stack.enter_context(closing(Store(file)))


def _check(certificate: Path | None) -> None:
    try:
        if certificate:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, password=b"")
    except OSError as error:
        raise InputError(
            f"cannot use {certificate} ({first_line(error)}); give one PEM file with the "
            "certificate and its key, without a password"
        ) from error


def _bound(network: Network) -> socket.socket:
    try:
        return socket.create_server(("" if network.lan else _LOOPBACK, network.port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"cannot use port {network.port}: {cause}; give another --port") from error


def _lan_address() -> str:
    """That of the interface with the default route. Choosing it sends nothing."""
    with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect(("192.0.2.1", 9))
        return str(probe.getsockname()[0])
    with suppress(OSError):
        return socket.gethostbyname(socket.gethostname())
    return _LOOPBACK


def _allowed_connections() -> int:
    """Most systems start a process with room for only about a thousand."""
    if sys.platform == "win32":
        return limits.CONNECTIONS
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = limits.CONNECTIONS + 200
    soft = max(soft, wanted if hard == resource.RLIM_INFINITY else min(wanted, hard))
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    return min(soft - 200, limits.CONNECTIONS)
