"""A room without a server around it, so that its parts can be made to fail."""

import asyncio
import json
from contextlib import closing

import pytest

from earspan.events import Commit, SentenceEnd, fields_of
from earspan.server.engines import Engines, Models
from earspan.server.room import Room
from earspan.server.schemas import RoomAbout, RoomChange
from earspan.server.store import Choice, Row, Store
from earspan.server.turns import Turns
from earspan.speech.media import pcm16
from earspan.text.relay import Follower

ABOUT = RoomAbout(id="room", link="link", created=0, source="en", targets=["de", "fr"])


@pytest.fixture(scope="module")
def engines(t5, whisper):
    return Engines(Models("en", "de,fr"))


@pytest.fixture
def turns():
    with closing(Turns(1, None)) as turns:
        yield turns


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "earspan.db")) as store:
        store.add("rooms", ABOUT.id, ABOUT.model_dump_json(), "[]")
        yield store


async def say(room, piece):
    """Gives the room as listeners are told of it at the talk's end."""
    async with room.speaking(16_000) as talk:
        await talk.add(piece)
        await talk.end()
        await talk.run()
        return json.loads(await anext(room.feed.messages(Choice(None, False), 0)))["room"]


def test_listeners_are_told_of_a_language_that_fails(engines, store, turns, talk, monkeypatch):
    def follow(*arguments, usual=Follower.follow):
        events = usual(*arguments)
        if any(one.language == "fr" for one in events):
            raise RuntimeError
        return events

    monkeypatch.setattr(Follower, "follow", follow)
    room = Room(ABOUT, engines, store, turns)
    assert asyncio.run(say(room, pcm16(talk[:56_000])))["stopped"] == ["fr"]
    assert "Morgen" in room.written("txt", engines.target("de"))


def test_a_start_reads_only_the_end_of_a_long_room(engines, store, turns, monkeypatch):
    events = [Commit("Hallo.", language="de", read=1.0), SentenceEnd(language="de")]
    events += [Commit(" oui", language="fr", read=2.0)] * 1000
    texts = (json.dumps({"seq": seq, **fields_of(one)}) for seq, one in enumerate(events, 1))
    rows = [Row(at + 1, events[at].language, False, text) for at, text in enumerate(texts)]
    store.append(ABOUT.id, rows)
    skipped, usual = [], store.last_events
    monkeypatch.setattr(store, "last_events", lambda *it: skipped.append(it[1]) or usual(*it))
    room = Room(ABOUT, engines, store, turns)
    assert min(skipped) > len(events) / 2
    assert room.feed.seq == len(events) + 1  # the open sentence has been closed
    asyncio.run(say(room, "Thank you.\n"))
    german = store.events(ABOUT.id, Choice("de", False), 0, room.feed.seq)
    assert "".join(json.loads(row.json).get("text", "") for row in german) == "Hallo. Vielen Dank."


def test_the_untranslated_flag_is_stored_beside_events_that_lack_the_field(engines, store, turns):
    old_events = [
        {"type": "commit", "text": "Hallo.", "read": 1.0, "span": [0, 1]},
        {"type": "sentence_end"},
    ]
    for seq, fields in enumerate(old_events, 1):
        text = json.dumps({"seq": seq, "language": "de", "transcript": False} | fields)
        store.append(ABOUT.id, [Row(seq, "de", False, text)])
    copy = Commit("Too late.", language="de", read=3.0, span=(2, 3), untranslated=True)
    asyncio.run(Room(ABOUT, engines, store, turns)._publish([copy], 0))
    restarted, german = Room(ABOUT, engines, store, turns), engines.target("de")
    assert restarted.written("txt", german) == "Hallo.\n[nicht übersetzt] Too late.\n"
    assert "[nicht übersetzt] Too late." in restarted.written("srt", german)
    sentences = json.loads(restarted.written("json", german))["sentences"]
    assert [sentence["text"] for sentence in sentences] == ["Hallo.", "Too late."]


def test_rooms_with_a_backlog_do_not_hold_up_another(engines, store, turns, talk):
    finished = []

    async def speak_in_room(name, piece):
        about = ABOUT.model_copy(update={"id": name, "targets": ["de"]})
        store.add("rooms", name, about.model_dump_json(), "[]")
        async with Room(about, engines, store, turns).speaking(16_000) as session:
            await barrier.wait()  # all are admitted before there is any load
            await session.add(piece)
            await session.end()
            await session.run()
        finished.append(name)

    async def speak_in_all_rooms():
        backlog = pcm16(talk[: 16 * 16_000])
        pieces = {"first": backlog, "second": backlog, "typed": "Thank you.\n"}
        await asyncio.gather(*(speak_in_room(name, piece) for name, piece in pieces.items()))

    barrier = asyncio.Barrier(3)
    asyncio.run(speak_in_all_rooms())
    assert finished[0] == "typed"


def test_turning_repairs_on_cuts_no_word(engines, store, turns, talk, monkeypatch):
    async def change_in_mid_word():
        async with room.speaking(16_000) as session:
            await session.add(pcm16(talk[:164_000]))
            running = asyncio.create_task(session.run())
            async for _ in room.feed.messages(Choice("en", False), 0):
                if "computer" in room.written("txt", None):
                    break
            await room.change(RoomChange(repair=True))
            await session.add(pcm16(talk[164_000:200_000]))
            await session.end()
            await running

    monkeypatch.setattr("earspan.server.talk.STALL_SECONDS", None)
    room = Room(ABOUT.model_copy(update={"targets": ["de"]}), engines, store, turns)
    asyncio.run(asyncio.wait_for(change_in_mid_word(), 300))
    assert "does not wait for" in room.written("txt", None)
