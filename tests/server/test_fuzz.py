"""Damaged messages on each socket of a real server, whose memory has a cap."""

import base64
import json
from contextlib import suppress
from urllib.parse import urlencode

import pytest
from fuzzing import ODD_TEXTS, altered, damaged, memory_cap, needs_caps, seeded
from serving import AUTHORISED, reply
from websockets.exceptions import ConnectionClosed

pytestmark = [pytest.mark.xdist_group("server"), needs_caps]
SOUND = base64.b64encode(bytes(600)).decode()
SPOKEN = [{"type": "text", "text": "The 3 houses. "}, {"type": "flush"}, {"type": "finish"}]
AUDIO = {"input": {"transcription": {"model": "a"}}, "output": {"language": "fr"}}
REALTIME = [
    {"type": "session.update", "event_id": "a", "session": {"audio": AUDIO}},
    {"type": "session.input_audio_buffer.append", "audio": SOUND},
]
WORDS = ["[", "{", '"', "\\ud800", "\\u0000", "\\n", "1e999", "-", "=", "[" * 3000]
LABELS = [*ODD_TEXTS, "de", "de-" + "x-" * 900, "de-u-" * 50, "zh-1", "auto", "9" * 5000]


@pytest.fixture(autouse=True)
def unharmed(server):
    room = server.room(targets=["de"])
    with memory_cap(server.process.pid):
        yield
        server.say(room, "The house is wonderful.\n")
    assert server.transcript(room, language="de") == "Das Haus ist wunderbar.\n"


def message(chance, valid):
    whole, kind = chance.choice(valid), chance.random()
    if kind < 0.45:
        return json.dumps(altered(whole, chance))
    if kind < 0.9:
        return damaged(json.dumps(whole).encode(), chance, WORDS).decode(errors="replace")
    return chance.randbytes(chance.choice([0, 1, 2, 3, 640]))


def closing_code(socket, *messages):
    """An error must be the client's, and explained in one short line."""
    with suppress(ConnectionClosed):
        for one in messages:
            socket.send(one)
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            if (answer := reply(socket))["type"] == "error":
                text = answer.get("error", answer)["message"]
                assert 0 < len(text) < 500 and "\n" not in text, text[:600]
    assert closed.value.rcvd.code in (1000, 4400, 4404), messages
    return closed.value.rcvd.code


def test_a_speakers_messages(server):
    room, codes = server.room(targets=["de"]), set()
    for chance in seeded(150):
        with server.speaker(room, chance.choice([8000, 11_111, 192_000])) as speaker:
            codes.add(closing_code(speaker, message(chance, SPOKEN), json.dumps(SPOKEN[-1])))
    assert codes == {1000, 4400}


def test_a_realtime_session_outlives_its_bad_events(server):
    for chance in seeded(10):
        with server.socket(
            "/v1/realtime/translations", additional_headers=AUTHORISED, max_queue=None
        ) as session:
            events = [message(chance, REALTIME) for _ in range(100)]
            assert closing_code(session, *events, '{"type": "session.close"}') == 1000


def test_the_addresses_of_sockets_and_what_listeners_send(server):
    room = server.room(targets=["de"])
    queries = {
        f"/api/listen/{room['link']}/events": {"language": "de", "original": "true", "after": 0},
        f"/api/listen/{room['link']}/speech": {"language": "de"},
        f"/api/rooms/{room['id']}/speak": {"rate": 16_000},
    }
    for chance in seeded(150):
        path, query = chance.choice(list(queries.items()))
        query = query | {chance.choice(list(query)): chance.choice(LABELS)}
        with server.socket(f"{path}?{urlencode(query)}", additional_headers=AUTHORISED) as socket:
            assert closing_code(socket, message(chance, SPOKEN), "") in (1000, 4400, 4404)
