"""A real server of its own for each measurement, and the host's calls to it."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

HOST, KEY = "127.0.0.1", "a-key-for-the-benchmark"
HEADERS = {"authorization": f"Bearer {KEY}", "content-type": "application/json"}
# A server that is busy reads late, which a ping or a handshake would take for a dead connection.
SOCKET = {"additional_headers": HEADERS, "proxy": None, "ping_interval": None, "open_timeout": 120}
FINISH = '{"type": "finish"}'


class Full(Exception):
    """The server has refused with 503."""


class Client:
    """One connection, kept open. It belongs to one thread."""

    def __init__(self, port: int) -> None:
        self._connection = HTTPConnection(HOST, port)
        self.close = self._connection.close

    def call(self, method: str, path: str, body: str | None = None) -> bytes:
        self._connection.request(method, path, body, HEADERS)
        response = self._connection.getresponse()
        content = response.read()
        if response.status >= 400:
            error = Full if response.status == 503 else RuntimeError
            raise error(f"{path} gave {response.status}: {content.decode()}")
        return content

    def post(self, path: str, body: object) -> Any:
        return json.loads(self.call("POST", path, json.dumps(body)))

    def translate(self, text: str | list[str], **options: object) -> Any:
        return self.post("/api/translate", {"text": text, "target": "de", **options})["text"]


@dataclass(frozen=True)
class Server:
    port: int
    process: int

    def client(self) -> closing[Client]:
        return closing(Client(self.port))

    def socket(self, path: str) -> str:
        return f"ws://{HOST}:{self.port}{path}"

    def cpu_seconds(self) -> float | None:
        """Only Linux tells."""
        if not (stat := Path(f"/proc/{self.process}/stat")).exists():
            return None
        user, system = stat.read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


@contextmanager
def served(*options: str, target: str = "de") -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as data:
        command = [sys.executable, "-m", "earspan", "serve", "--from", "en", "--to", target]
        command += ["--port", "0", "--data", data, *options]
        env = os.environ | {"EARSPAN_KEY": KEY}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as process:
            try:
                if not (port := re.search(r":(\d+)/", process.stdout.readline())):
                    raise subprocess.CalledProcessError(process.wait(), command)
                yield Server(int(port[1]), process.pid)
            finally:
                process.terminate()


def expect(message: str | bytes, kind: str) -> None:
    """Checks a server's answer on a WebSocket."""
    if json.loads(message)["type"] != kind:
        raise RuntimeError(f"the server sent {message!r} in place of {kind}")
