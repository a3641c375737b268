"""What a client of each of the server's APIs does with a sample. Each returns the text it got."""

import base64
import json
from collections.abc import Callable
from typing import Any

from websockets.sync.client import ClientConnection, connect

from contenders.sample import BIG_PIECE_SECONDS, OPENAI_RATE, Sample
from serving import FINISH, SOCKET, Server, expect

PATIENCE_SECONDS = 120


def http(server: Server, sample: Sample, *, glossary: bool = False, beam: int = 1) -> str:
    with server.client() as client:
        terms = sample.terms() if glossary else {}
        return "\n".join(client.translate(sample.lines(), glossary=terms, beam=beam))


def http_required(server: Server, sample: Sample) -> str:
    """The API takes phrases for a single text only."""
    with server.client() as client:
        pairs = zip(sample.lines(), sample.required(), strict=True)
        return "\n".join(client.translate(line, require=phrases) for line, phrases in pairs)


def deepl(server: Server, sample: Sample, *, glossary: bool = False, **options: str) -> str:
    languages = {"source_lang": "EN", "target_lang": "DE"}
    with server.client() as client:
        if glossary:
            entries = "\n".join(map("\t".join, sample.terms().items()))
            new = {"name": "Terms", "entries": entries, "entries_format": "tsv"} | languages
            options["glossary_id"] = client.post("/v2/glossaries", new)["glossary_id"]
        answer = client.post("/v2/translate", {"text": sample.lines()} | languages | options)
    return "\n".join(one["text"] for one in answer["translations"])


def _connected(server: Server, path: str) -> ClientConnection:
    # With no bounds, all that comes is read while we are still sending.
    return connect(server.socket(path), max_queue=None, max_size=None, **SOCKET)


def _in_room(server: Server, send: Callable[[ClientConnection, ClientConnection], None]) -> str:
    """`send` gets the speaker's socket and a listener's."""
    with server.client() as client:
        room = client.post("/api/rooms", {})
    events = f"/api/listen/{room['link']}/events?language=de&original=true"
    with (
        _connected(server, events) as listener,
        _connected(server, f"/api/rooms/{room['id']}/speak") as speaker,
    ):
        expect(speaker.recv(), "ready")
        send(speaker, listener)
        speaker.send(FINISH)
        expect(speaker.recv(), "finished")
    with server.client() as client:
        return client.call("GET", f"/api/rooms/{room['id']}/transcript?language=de").decode()


def _typed(text: str) -> str:
    return json.dumps({"type": "text", "text": text})


def typing(server: Server, sample: Sample) -> str:
    """Each word waits for its echo, or the server would take many in one step."""

    def send(speaker: ClientConnection, listener: ClientConnection) -> None:
        for word in sample.words():
            speaker.send(_typed(word))
            while not _echoes(json.loads(listener.recv(PATIENCE_SECONDS))):
                pass

    return _in_room(server, send)


def _echoes(message: Any) -> bool:
    return any(one["type"] == "commit" and one["transcript"] for one in message.get("events", ()))


def pasting(server: Server, sample: Sample) -> str:
    def send(speaker: ClientConnection, _: ClientConnection) -> None:
        for line in sample.lines():
            speaker.send(_typed(f"{line}\n"))

    return _in_room(server, send)


def speaking(server: Server, sample: Sample) -> str:
    def send(speaker: ClientConnection, _: ClientConnection) -> None:
        for piece in sample.sound(BIG_PIECE_SECONDS):
            speaker.send(piece)

    return _in_room(server, send)


def openai(server: Server, sample: Sample, *, spoken: bool = False) -> str:
    with _connected(server, "/v1/realtime/translations") as session:
        expect(session.recv(), "session.created")
        for piece in sample.sound(BIG_PIECE_SECONDS, OPENAI_RATE):
            audio = base64.b64encode(piece).decode()
            session.send(json.dumps({"type": "session.input_audio_buffer.append", "audio": audio}))
        session.send('{"type": "session.close"}')
        *messages, last = session
    expect(last, "session.closed")
    events = list(map(json.loads, messages))
    kinds = {event["type"] for event in events}
    text = "".join(e["delta"] for e in events if e["type"].endswith("output_transcript.delta"))
    if "error" in kinds or (spoken and text and "session.output_audio.delta" not in kinds):
        raise RuntimeError(f"the session has failed; it sent {', '.join(sorted(kinds))}")
    return text
