"""One speaker at a time, and all who listen. Nothing is shown before it is stored."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from statistics import fmean

from earspan.events import Commit, Draft, Event, event_of, fields_of
from earspan.files.transcripts import Layout, Sentences
from earspan.languages import LANGUAGES, Language
from earspan.server.desk import Desk, Setup
from earspan.server.disk import DiskError
from earspan.server.engines import Engines
from earspan.server.feed import Feed
from earspan.server.limits import Refusal
from earspan.server.radio import Radio
from earspan.server.schemas import PublicRoom, RoomAbout, RoomChange, Term
from earspan.server.store import Choice, Row, Store
from earspan.server.talk import Talk
from earspan.server.terms import STORED, glossary_of
from earspan.server.turns import Turns
from earspan.speech.untranslated import get_label, insert_labels
from earspan.text.spacing import Spacing

_BETWEEN_TALKS_SECONDS = 2.0
_POLL_SECONDS = 0.05
_LAG_MEMORY = 0.85  # from turn to turn
_OPEN_EVENTS = 200  # at a room's end, among which each open sentence has one


class Room:
    def __init__(self, about: RoomAbout, engines: Engines, store: Store, turns: Turns) -> None:
        self.about, self.measured_lag = about, dict[str, float]()
        self._engines, self._store, self._turns = engines, store, turns
        self.radios = {one.code: Radio(voice, turns) for one, voice in engines.voices.items()}
        self.talk: Talk | None = None
        self._floor, self._changing = asyncio.Lock(), asyncio.Lock()
        self._write_lock = asyncio.Lock()  # no events are appended during a deletion
        self._stopped, self._recalled = list[str](), False
        self.feed = Feed(store, about.id, store.last_seq(about.id))
        self._recall(after=self.feed.seq - _OPEN_EVENTS)
        self.feed.publish(self._stored(self._spacing.closing()), [])  # what a crash left open
        self._describe()

    def _recall(self, after: int) -> None:
        """A start reads only the end of each room. The rest can wait for its first speaker."""
        last = [json.loads(row.json) for row in self._store.last_events(self.about.id, after)]
        self._clock = max(
            (one.get("read", 0) + _BETWEEN_TALKS_SECONDS for one in last), default=0.0
        )
        self._spacing, self._recalled = Spacing(map(_event, last)), after <= 0

    @property
    def public(self) -> PublicRoom:
        about = self.about
        transcribed = self._engines.transcribes(about.source, about.targets)
        spoken = [about.source] if about.source in LANGUAGES and transcribed else []
        return PublicRoom(
            title=about.title,
            source=about.source,
            languages=list(dict.fromkeys([*about.targets, *spoken])),
            voices=[code for code in about.targets if code in self.radios],
            live=self.talk is not None,
            transcribed=transcribed,
            untranslated_labels={code: get_label(code) for code in about.targets},
        )

    def _describe(self) -> None:
        self.feed.describe(_json(self.public.model_dump() | {"stopped": self._stopped}))

    def terms(self) -> list[Term]:
        return STORED.validate_json(self._store.terms("rooms", self.about.id))

    def _setup(self, about: RoomAbout, terms: list[Term] | None) -> Setup:
        engines, source = self._engines, self._engines.source(about.source)
        own = self.terms() if terms is None else terms
        glossary = glossary_of(own, engines.written(source), engines.targets)
        targets = list(map(engines.target, about.targets))
        return Setup(source, targets, about.lag, about.repair, glossary)

    async def change(
        self,
        change: RoomChange | None = None,
        edit: Callable[[list[Term]], list[Term]] | None = None,
    ) -> None:
        """`edit` makes the new terms from the old. A refusal leaves all as it was."""

        def saved(about: RoomAbout) -> Setup:
            terms = edit(self.terms()) if edit else None
            setup = self._setup(about, terms)
            stored = None if terms is None else STORED.dump_json(terms).decode()
            self._store.change_room(about.id, about.model_dump_json(), stored)
            return setup

        async with self._changing:
            about = changed(self.about, change, self._engines) if change else self.about
            setup = await asyncio.to_thread(saved, about)
            self.about = about
            if self.talk:
                self.talk.desk.setup = setup
            self._describe()

    @asynccontextmanager
    async def speaking(self, rate_hz: int) -> AsyncIterator[Talk]:
        """A new speaker takes over, since the old one may be the same on a dead connection."""
        async with self._floor_taken():
            if self.feed.closed:
                raise Refusal(404, "the room has been deleted")
            with self._turns.admitted():
                if not self._recalled:
                    await asyncio.to_thread(self._recall, 0)
                    await self._send(self._spacing.closing())
                async with self._changing:
                    setup = await asyncio.to_thread(self._setup, self.about, None)
                    desk = Desk(self._engines, setup, rate_hz, self._clock)
                    self.talk = talk = Talk(desk, self._turns, self._publish)
                self._describe()
                try:
                    yield talk
                finally:
                    self.talk, self.measured_lag, self._stopped = None, {}, []
                    self._clock = desk.clock + _BETWEEN_TALKS_SECONDS * (desk.clock > self._clock)
                    try:
                        await self._send(self._spacing.closing())
                    finally:
                        self._describe()

    @asynccontextmanager
    async def _floor_taken(self) -> AsyncIterator[None]:
        while self._floor.locked():
            if self.talk:
                await self.talk.end()
            await asyncio.sleep(_POLL_SECONDS)
        async with self._floor:
            yield

    async def delete(self) -> None:
        """If the store raises, the room, its speaker and its listeners are unaffected."""
        async with self._write_lock:
            await asyncio.to_thread(self._store.delete, "rooms", self.about.id)
            self.feed.close()

    async def disconnect_speaker(self) -> None:
        async with self._floor_taken():
            pass

    async def _publish(self, events: list[Event], waited: float) -> None:
        await self._send(self._spacing.mend(events))
        if self.talk and self.talk.desk.stopped != self._stopped:
            self._stopped = self.talk.desk.stopped
            self._describe()
        commits = [one for one in events if isinstance(one, Commit) and not one.transcript]
        for code in {one.language for one in commits}:
            lag = waited + fmean(
                one.read - fmean(one.span) for one in commits if one.language == code
            )
            old = self.measured_lag.get(code, lag)
            self.measured_lag[code] = round(lag + _LAG_MEMORY * (old - lag), 2)

    async def _send(self, events: list[Event]) -> None:
        made = time.time()
        async with self._write_lock:
            if not events or self.feed.closed:
                return
            try:
                rows = await asyncio.to_thread(self._stored, events)
            except DiskError:
                self._recalled = False  # `_spacing` has seen events that the store lacks
                raise
            self.feed.publish(rows, events, made)
        for radio in self.radios.values():
            radio.add(events)

    def _stored(self, events: list[Event]) -> list[Row]:
        lasting = (event for event in events if not isinstance(event, Draft))
        rows = [
            Row(seq, one.language, one.transcript, _json({"seq": seq, **fields_of(one)}))
            for seq, one in enumerate(lasting, self.feed.seq + 1)
        ]
        if rows:
            self._store.append(self.about.id, rows)
        return rows

    def written(self, kind: str, language: Language | None) -> str:
        """With no `language`, the speaker's own words."""
        code = language.code if language else None
        sentences, events = Sentences(code), self._read_events(code)
        passages = sentences.add(events if kind == "json" else insert_labels(events))
        own = language or LANGUAGES.get(self.about.source, self._engines.sources[0])
        return Layout(kind, own).whole(passages + sentences.open)

    def _read_events(self, language_code: str | None) -> Iterator[Event]:
        choice = Choice(language_code or "", original=not language_code)
        for after in range(0, self.feed.seq, 2000):  # the rooms write in between
            for row in self._store.events(self.about.id, choice, after, after + 2000):
                yield _event(json.loads(row.json))


def changed(about: RoomAbout, change: RoomChange, engines: Engines) -> RoomAbout:
    fields = change.model_dump(exclude_none=True)
    if change.source is not None:
        fields["source"] = engines.source(change.source)
    if change.targets is not None:
        fields["targets"] = list(dict.fromkeys(engines.target(one).code for one in change.targets))
    return about.model_copy(update=fields)


def _json(fields: dict[str, object]) -> str:
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))


def _event(fields: dict[str, object]) -> Event:
    return event_of({key: value for key, value in fields.items() if key != "seq"})
