import asyncio
import json
import os
import shutil
import socket
import ssl
import subprocess
import sys

import httpx
import pytest
from commands import PAIR, assert_refused, earspan
from serving import KEY, Server, events_until, reply, typed
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from earspan.server.feed import Feed
from earspan.server.store import Choice, Row, Store

pytestmark = pytest.mark.xdist_group("server")


def test_all_but_listening_needs_the_key(server):
    room = server.room()
    for path, methods in server.http.get("/openapi.json").json()["paths"].items():
        for method in methods:
            headers = {"authorization": f"Bearer {room['link']}"}
            answer = server.http.request(
                method,
                path.format(room=room["id"], link=room["link"], glossary="x"),
                headers=headers,
            )
            assert answer.is_success == path.startswith(("/api/listen/", "/health")), path
            assert answer.status_code in (200, 401, 403)
    for path in (f"/api/rooms/{room['id']}/speak", "/v1/realtime/translations"):
        with pytest.raises(InvalidStatus, match="401"):
            server.socket(path)
    assert room["id"] not in server.http.get(f"/api/listen/{room['link']}").text
    with server.listener(room) as listener, pytest.raises(ConnectionClosed, match="4400"):
        listener.send(typed("Hello"))
        events_until(listener, "Hallo")


def test_other_sites_cannot_use_it(server):
    for headers in (
        {"origin": "https://other.example"},
        {"origin": "null"},
        {"host": "other.example"},
    ):
        assert server.http.post("/api/rooms", headers=headers).status_code in (403, 421)
    with pytest.raises(InvalidStatus, match="403"):
        server.socket(f"/api/listen/{server.room()['link']}/events", origin="http://other.example")
    assert "default-src 'self'" in server.http.get("/").headers["content-security-policy"]


def test_a_client_cannot_make_it_load_a_model_or_read_a_file(server):
    for path, body in (
        ("/api/rooms", {"targets": ["ro"]}),
        ("/api/rooms", {"source": "auto"}),
        ("/api/translate", {"text": "a", "source": "de", "target": "en"}),
        ("/api/translate", {"text": "a", "target": "de", "model": "some/model"}),
    ):
        assert server.http.post(path, json=body).status_code == 400
    for path in ("/static/../app.py", "/static/%2e%2e/app.py"):
        assert server.http.get(path).status_code == 404


def test_what_is_too_large_is_refused(server):
    assert server.http.post("/api/translate", content=b" " * 2_100_000).status_code == 413
    order = {"text": ["a" * 150_000] * 2, "target": "de"}
    assert server.http.post("/api/translate", json=order).status_code == 413
    with server.speaker(server.room()) as speaker, pytest.raises(ConnectionClosed):
        speaker.send(bytes(1_100_000))
        reply(speaker)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"text": ["a"] * 5001}, "text: List should have at most 5000 items"),
        ({"text": "a" * 200_001}, "text: String should have at most 200000 characters"),
        ({"text": ["a", 5]}, "text.1: Input should be a valid string"),
        ({"text": "a", "glossary": {"a": ["b"] * 999}}, "glossary.a: List should have at most"),
    ],
    ids=["texts", "characters", "item", "forms"],
)
def test_a_refusal_names_the_limit_or_the_invalid_item(server, fields, expected):
    response = server.http.post("/api/translate", json={"target": "de"} | fields)
    assert response.status_code == 400
    assert response.json()["message"].startswith(expected)


def test_a_slow_listener_holds_no_queue_and_misses_nothing(tmp_path):
    async def listen():
        store = Store(tmp_path / "store.db")
        store.add("rooms", "room", "{}", "[]")
        feed = Feed(store, "room", 0)
        messages = feed.messages(Choice("de", original=False), 0)
        await anext(messages)
        for seq in range(1, 5001):
            store.append("room", rows := [Row(seq, "de", False, str(seq))])
            feed.publish(rows, [])
        assert len(feed._recent) <= 500
        heard = []
        while len(heard) < 5000:
            heard += json.loads(await anext(messages))["events"]
        return heard

    assert asyncio.run(listen()) == list(range(1, 5001))


def test_mistakes_at_the_start_are_named(server, tmp_path):
    for arguments, cause, env in (
        (["--data", server.data], "another server uses", {}),
        (["--data", tmp_path, "--port", server.port], "cannot use port", {}),
        (["--data", tmp_path, "--public-url", "example.org"], "is no address", {}),
        (["--data", tmp_path, "--lan"], "so short a key", {"EARSPAN_KEY": "short"}),
    ):
        assert_refused(earspan("serve", *PAIR, *arguments, env=env), cause)


NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
  access_log off; {temporary}
  server {{
    listen 127.0.0.1:{port};
    location /talks/ {{
      proxy_pass {url}/;
      proxy_http_version 1.1;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection upgrade;
    }}
  }}
}}
"""


@pytest.mark.skipif(not shutil.which("nginx"), reason="no nginx")
def test_over_https_and_behind_a_proxy_with_a_key_of_its_own(t5, whisper, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    public = f"http://localhost:{port}/talks"
    with Server(tmp_path / "data", *PAIR, "--https", "--public-url", public, key="") as server:
        key = (server.data / "key").read_text()
        assert f"#key={key}" in server.printed
        assert key not in server.log.read_text()
        assert not any(
            file.stat().st_mode & 0o077 for file in server.data.iterdir() if file.stat().st_size
        )
        trusting = ssl.create_default_context(cafile=next(server.data.glob("*.pem")))
        assert httpx.get(f"{server.url}/health", verify=trusting, trust_env=False).is_success
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        temporary = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        (tmp_path / "nginx.conf").write_text(
            NGINX.format(port=port, url=server.url, temporary=temporary)
        )
        with subprocess.Popen(["nginx", "-p", tmp_path, "-c", "nginx.conf"]) as nginx:
            try:
                headers = {"authorization": f"Bearer {key}", "origin": f"http://localhost:{port}"}
                with httpx.Client(
                    transport=httpx.HTTPTransport(retries=5), trust_env=False
                ) as http:
                    room = http.post(f"{public}/api/rooms", headers=headers).json()
                    assert room["url"] == f"{public}/r/{room['link']}"
                    assert "../static/listen.js" in http.get(room["url"]).text
                address = f"ws://localhost:{port}/talks/api/listen/{room['link']}/events"
                with connect(address, origin=headers["origin"], proxy=None) as listener:
                    assert reply(listener)["room"]["languages"] == ["de", "en"]
            finally:
                nginx.kill()


def test_schemathesis_finds_no_server_error(server, tmp_path):
    room = server.room()
    (tmp_path / "schemathesis.toml").write_text(
        f'[parameters]\nroom = "{room["id"]}"\nlink = "{room["link"]}"\n'
    )
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
    command += ["--header", f"Authorization: Bearer {KEY}", "--checks", "not_a_server_error"]
    command += ["--exclude-method", "DELETE", "--phases", "examples,coverage,fuzzing"]
    command += ["--max-examples", os.environ.get("EXAMPLES", "15"), "--seed", "1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=400)
    assert not done.returncode, done.stdout + done.stderr
    assert " passed" in done.stdout
