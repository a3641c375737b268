import json
import sqlite3
from contextlib import closing

import numpy as np
import pysubs2
import pytest
from serving import AUTHORISED, Server, events_until, finish, reply, text_of, typed
from support import in_steps
from websockets.exceptions import ConnectionClosed

from earspan.speech.media import pcm16

pytestmark = pytest.mark.xdist_group("server")
HOUSE, HAUS = "The house is wonderful.\n", "Das Haus ist wunderbar."


def test_speech_at_any_rate_reaches_each_listener_in_their_language(server, talk):
    room = server.room()
    with server.listener(room) as german, server.listener(room, "language=fr&original=1") as french:
        with server.speaker(room, rate=48_000) as speaker:
            for piece in in_steps(talk[:140_000], 0.1):
                speaker.send(pcm16(np.repeat(piece, 3)))
            finish(speaker)
        assert {one["language"] for one in events_until(german, "Computer")} == {"de"}
        assert {one["language"] for one in events_until(french, "ordinateur")} == {"fr", "en"}
        assert server.http.get(f"/api/rooms/{room['id']}").json()["listeners"] == 2
    assert server.transcript(room).startswith("Good morning")
    cues = pysubs2.SSAFile.from_string(server.transcript(room, language="de", format="vtt"))
    assert cues[0].start < 1000 < 7000 < cues[-1].end


def test_a_late_or_returning_listener_gets_each_event_once(server):
    room = server.room(targets=["de"])
    server.say(room, "Yes.\n" * 200, HOUSE)
    with server.listener(room) as late:
        events = events_until(late, HAUS)
    assert text_of(events) == "Ja. " * 200 + HAUS
    server.say(room, "Thank you.\n")
    with server.listener(room, f"language=de&after={events[-2]['seq']}") as back:
        assert (
            text_of(events[:-1] + events_until(back, "Dank.")) == f"{text_of(events)} Vielen Dank."
        )


def test_languages_and_terms_change_while_one_speaks(server):
    room = server.room(targets=["de"])
    path = f"/api/rooms/{room['id']}"
    with server.speaker(room) as speaker, server.listener(room) as listener:
        speaker.send(typed(HOUSE))
        events_until(listener, HAUS)
        table = "English;German\r\nhouse;Gebäude\r\n".encode()
        loaded = server.http.post(f"{path}/glossary?name=../terms.csv", content=table).json()
        assert loaded["terms"] == server.http.get(f"{path}/glossary").json()["terms"]
        server.http.patch(path, json={"targets": ["de", "fr"], "lag": 4}).raise_for_status()
        speaker.send(typed(HOUSE))
        finish(speaker)
    assert server.transcript(room, language="de") == f"{HAUS}\nDas Gebäude ist wunderbar.\n"
    assert server.transcript(room, language="fr") == "La maison est merveilleuse.\n"
    twice = [{"source": "a", "language": "de", "forms": [form]} for form in "bc"]
    assert "twice" in server.http.put(f"{path}/glossary", json={"terms": twice}).json()["message"]


def test_listeners_can_hear_the_translation(server):
    room = server.room()
    with server.socket(f"/api/listen/{room['link']}/speech?language=en") as listener:
        assert reply(listener) == {"type": "speech", "rate": 22_050}
        server.say(room, HOUSE)
        assert np.frombuffer(listener.recv(60), "<i2").std() > 500


@pytest.mark.parametrize(
    "message", ["not json", '{"type": "text", "text": 5}', "[" * 5000, b"odd", typed("\ud800")]
)
def test_a_malformed_message_ends_only_its_own_connection(server, message):
    room = server.room()
    with server.listener(room) as listener:
        with server.speaker(room) as speaker:
            speaker.send(typed("The house is"))
            speaker.send(message)
            assert reply(speaker)["type"] == "error"
        assert text_of(events_until(listener, "ist")).startswith("Das Haus")


def test_a_speaker_who_vanishes_or_is_replaced_loses_no_words(server):
    room = server.room()
    with server.listener(room) as listener, server.speaker(room) as first:
        first.send(typed("The house is wonderful. Thank "))
        events_until(listener, HAUS)
        with server.speaker(room) as second:
            assert "taken over" in reply(first)["message"]
            second.send(typed("Good morning "))
            second.ping().wait(10)
            second.socket.close()
            events_until(listener, "Morgen")
    assert server.transcript(room) == f"{HOUSE}Thank\nGood morning\n"


def test_a_deleted_room_leaves_no_trace(server):
    room = server.room()
    server.say(room, "Zanzibarquux\n")
    with server.listener(room) as listener, server.speaker(room):
        assert server.http.delete(f"/api/rooms/{room['id']}").status_code == 204
        with pytest.raises(ConnectionClosed, match="4404"):
            events_until(listener, "never")
    assert server.http.get(f"/api/listen/{room['link']}").status_code == 404
    assert not any(
        b"Zanzibarquux" in file.read_bytes() for file in [*server.data.iterdir(), server.log]
    )


def test_after_a_kill_all_that_was_seen_is_there_and_a_full_server_refuses(
    t5, whisper, talk, tmp_path
):
    options = ["--from", "en", "--to", "de,fr", "--rooms", "1"]
    with Server(tmp_path / "data", *options) as server:
        room, other = server.room(), server.room()
        with server.listener(room) as listener, server.speaker(room) as speaker:
            speaker.send(pcm16(talk[:100_000]))
            seen = events_until(listener, "Sie")
            assert server.http.post("/api/rooms").status_code == 503
            with server.socket(
                f"/api/rooms/{other['id']}/speak", additional_headers=AUTHORISED
            ) as late:
                assert "full" in reply(late)["message"]
            server.process.kill()
    options[3] = "de"  # French is no longer served
    with Server(tmp_path / "data", *options) as server, server.listener(room) as listener:
        server.say(room, HOUSE)
        events = events_until(listener, f" {HAUS}")
        assert events[: len(seen)] == seen
        *_, cut, last = json.loads(server.transcript(room, language="de", format="json"))[
            "sentences"
        ]
        assert last["text"] == HAUS
        assert last["start"] > cut["end"]
        with server.speaker(room) as speaker:
            speaker.send(typed("Thank you "))
            speaker.ping().wait(10)
            server.process.terminate()
            events_until(listener, "Dank")
    with closing(sqlite3.connect(tmp_path / "data" / "earspan.db")) as stored:
        assert stored.execute("PRAGMA user_version").fetchone() == (1,)


def test_an_invalid_query_is_named(server):
    with server.listener(server.room(), "after=-1") as listener:
        assert "after" in reply(listener)["message"]
