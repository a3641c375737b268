"""A real server, in a process of its own, and clients for it."""

import json
import os
import re
import subprocess
from contextlib import contextmanager

import httpx
from commands import EARSPAN
from websockets.sync.client import connect

KEY = "a-key-for-the-tests"
AUTHORISED = {"authorization": f"Bearer {KEY}"}


class Server:
    def __init__(self, data, *options, port=0, key=KEY):
        self.data, self.log = data, data.parent / f"{data.name}.log"
        command = [*EARSPAN, "serve", "--data", data, "--port", str(port), *options]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=os.environ | {"EARSPAN_KEY": key},
            )
        self.printed = self.process.stdout.readline() + self.process.stdout.readline()
        assert self.printed, self.log.read_text()
        self.url, port = re.search(r"(https?://127.0.0.1:(\d+))", self.printed).groups()
        self.port = int(port)
        self.http = httpx.Client(base_url=self.url, headers=AUTHORISED, timeout=60, trust_env=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        self.process.kill()
        self.process.communicate()

    def room(self, **settings):
        return self.http.post("/api/rooms", json=settings).raise_for_status().json()

    def get_metric(self, name):
        return float(re.search(rf"^earspan_{name} (.+)", self.http.get("/metrics").text, re.M)[1])

    def socket(self, path, **options):
        return connect(self.url.replace("http", "ws", 1) + path, proxy=None, **options)

    def listener(self, room, query="language=de"):
        return self.socket(f"/api/listen/{room['link']}/events?{query}", max_queue=None)

    @contextmanager
    def speaker(self, room, rate=16_000):
        path = f"/api/rooms/{room['id']}/speak?rate={rate}"
        with self.socket(path, additional_headers=AUTHORISED) as socket:
            assert (first := reply(socket)) == {"type": "ready"}, first
            yield socket

    def say(self, room, *pieces):
        with self.speaker(room) as socket:
            for piece in pieces:
                socket.send(piece if isinstance(piece, bytes) else typed(piece))
            finish(socket)

    def transcript(self, room, **query):
        return self.http.get(f"/api/rooms/{room['id']}/transcript", params=query).text


def typed(text):
    return json.dumps({"type": "text", "text": text})


def reply(socket):
    return json.loads(socket.recv(60))


def finish(socket):
    socket.send('{"type": "finish"}')
    assert reply(socket) == {"type": "finished"}


def events_until(listener, wanted):
    events = []
    while wanted not in text_of(events):
        events += reply(listener).get("events", [])
    return events


def text_of(events):
    return "".join(event.get("text", "") for event in events)
