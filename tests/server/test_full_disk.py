"""A file size limit on the server's process simulates a full disk, and needs no root."""

import re
import sys
from contextlib import contextmanager

import pytest
from commands import PAIR, assert_refused, earspan
from serving import events_until, reply, typed
from websockets.exceptions import ConnectionClosed

resource = pytest.importorskip("resource")
pytestmark = [
    pytest.mark.xdist_group("server"),
    pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit"),
]


@contextmanager
def fill_disk(server):
    previous = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, previous[1]))
    try:
        yield
    finally:
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, previous)


def test_a_failed_delete_changes_nothing_and_names_the_disk(server):
    room = server.room(targets=["de"])
    path = f"/api/rooms/{room['id']}"
    server.say(room, "Thank you.\n")
    with server.listener(room) as listener, server.speaker(room) as speaker:
        with fill_disk(server):
            response = server.http.delete(path)
        assert response.status_code == 507
        assert f"disk that holds {server.data}" in response.json()["message"]
        speaker.send(typed("The house is wonderful.\n"))
        events_until(listener, "Vielen Dank. Das Haus ist wunderbar.")
    assert server.http.get(f"/api/listen/{room['link']}").status_code == 200
    assert server.http.delete(path).status_code == 204
    assert server.http.get(path).status_code == 404


def test_speaking_on_a_full_disk_names_it_and_fails_the_health_check(server):
    room = server.room(targets=["de"])
    with server.listener(room, "language=en") as listener, server.speaker(room) as speaker:
        speaker.send(typed("Good morning "))
        events_until(listener, "morning")
        with fill_disk(server):
            speaker.send(typed("everybody.\n"))
            assert f"disk that holds {server.data}" in reply(speaker)["message"]
            with pytest.raises(ConnectionClosed, match="4507"):
                reply(speaker)
            while reply(listener).get("room", {}).get("live", True):
                pass
            health = server.http.get("/health")
            assert (health.status_code, "disk" in health.text) == (503, True)
            assert server.http.post("/api/rooms").status_code == 507
    assert server.http.get("/health").json() == {"status": "ok"}
    server.say(room, "Thank you.\n")
    assert server.transcript(room) == "Good morning\nThank you.\n"


def test_starting_on_a_full_disk_gives_one_line(tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    options = {"preexec_fn": limit_file_size, "env": {"PYTHONDONTWRITEBYTECODE": "1"}}
    result = earspan("serve", *PAIR, "--data", tmp_path, "--port", "0", **options)
    assert_refused(result, f"disk that holds {re.escape(str(tmp_path))}")
