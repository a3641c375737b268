"""Downloads from a local mock of the hub, with the real client."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from commands import assert_refused, earspan
from huggingface_hub import constants

from earspan.models import store

REVISION = "a" * 40


class HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(self.send_headers())

    def do_HEAD(self):
        self.send_headers()

    def send_headers(self):
        path, files = self.path.partition("?")[0], self.server.files
        name = path.rpartition("/")[2]
        self.server.requested.add(name)
        status, body = 200, files.get(name, b"")
        if "/tree/" in path:
            entries = [
                {"type": "file", "path": key, "size": len(value), "oid": key}
                for key, value in files.items()
            ]
            body = json.dumps(entries).encode()
        elif path.startswith("/api/"):
            body = json.dumps({"id": "some/model", "sha": REVISION}).encode()
        elif name not in files:
            status = 404
        elif name in self.server.failing:
            status = 400
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", f'"{hashlib.sha1(body).hexdigest()}"')
        if status == 404:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.end_headers()
        return body


@pytest.fixture
def hub(marian, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.files = {file.name: file.read_bytes() for file in marian.iterdir()}
        server.requested, server.failing = set(), set()
        server.environment = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "hub"),
            "EARSPAN_CACHE": str(tmp_path / "cache"),
        }
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def fetch_model(hub, **variables):
    return earspan("models", "fetch", "some/model", env=hub.environment | variables)


def test_the_first_download_works_with_huge_timeouts(hub):
    timeouts = {"HF_HUB_ETAG_TIMEOUT": "1500000000", "HF_HUB_DOWNLOAD_TIMEOUT": "1500000000"}
    status, output, error = fetch_model(hub, **timeouts)
    assert (status, output) == (0, "some/model is ready\n"), error


def test_offline_mode_is_named_as_the_cause(hub):
    assert_refused(fetch_model(hub, HF_HUB_OFFLINE="1"), "offline mode.*unset HF_HUB_OFFLINE")
    assert not hub.requested


def test_a_failed_request_for_safetensors_does_not_fall_back_to_the_pickle(hub):
    hub.failing.add("model.safetensors")
    assert_refused(fetch_model(hub), "check the connection")
    assert "model.safetensors" in hub.requested
    assert "pytorch_model.bin" not in hub.requested


def test_a_corrupt_conversion_is_rebuilt_without_the_hub(hub, tmp_path, monkeypatch):
    assert fetch_model(hub)[0] == 0
    (weights,) = tmp_path.glob("cache/*/*/*/*/packed.safetensors")
    expected = weights.read_bytes()
    weights.write_bytes(bytes(len(expected)))
    monkeypatch.setenv("EARSPAN_CACHE", hub.environment["EARSPAN_CACHE"])
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub" / "hub"))
    monkeypatch.setattr("earspan.models.hub.download", pytest.fail)
    assert store.fetch("some/model") == weights.parent
    assert weights.read_bytes() == expected
