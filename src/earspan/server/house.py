"""All that a running server holds."""

import asyncio
import secrets
import time
from contextlib import suppress
from typing import Annotated, cast

from fastapi import Depends
from starlette.requests import HTTPConnection

from earspan.server import limits
from earspan.server.engines import Engines
from earspan.server.limits import Refusal
from earspan.server.room import Room, changed
from earspan.server.schemas import RoomAbout, RoomChange
from earspan.server.store import Store
from earspan.server.turns import Turns

_PAUSE_SECONDS = 1.0  # for the last events to reach the listeners
_FLUSH_TIMEOUT_SECONDS = 10.0


class House:
    def __init__(self, engines: Engines, store: Store, turns: Turns, address: str) -> None:
        """`address` is where other devices find it, if they can."""
        self.engines, self.store, self.turns, self.address = engines, store, turns, address
        self.rooms: dict[str, Room] = {}
        self.listeners = 0
        self._by_link: dict[str, Room] = {}
        for about in store.listing("rooms"):
            self._open(self._served(RoomAbout.model_validate_json(about)))

    def _served(self, about: RoomAbout) -> RoomAbout:
        """An earlier start may have had other languages. Their text can still be downloaded."""
        codes = [one.code for one in self.engines.targets]
        about.targets = [code for code in about.targets if code in codes] or codes
        about.source = (
            about.source if about.source in self.engines.interpreters else self.engines.source(None)
        )
        return about

    def _open(self, about: RoomAbout) -> Room:
        room = Room(about, self.engines, self.store, self.turns)
        self.rooms[about.id] = self._by_link[about.link] = room
        return room

    async def create(self, change: RoomChange) -> Room:
        self.turns.check_room()
        if len(self.rooms) >= limits.STORED_ROOMS:
            raise Refusal(409, f"there are {limits.STORED_ROOMS:,} rooms; delete some")
        about = RoomAbout(
            id=secrets.token_hex(6),
            link=secrets.token_urlsafe(16),
            created=int(time.time()),
            source=self.engines.source(None),
            targets=[one.code for one in self.engines.targets],
        )
        about = changed(about, change, self.engines)
        await asyncio.to_thread(self.store.add, "rooms", about.id, about.model_dump_json(), "[]")
        return self._open(about)

    async def delete(self, room: Room) -> None:
        await room.delete()
        self.rooms.pop(room.about.id, None)
        self._by_link.pop(room.about.link, None)
        await room.disconnect_speaker()

    async def pause(self) -> None:
        """Before the server stops, while listeners can still get the open sentences' ends."""
        talks = [room.talk for room in self.rooms.values() if room.talk]
        with suppress(TimeoutError, Refusal):
            async with asyncio.timeout(_FLUSH_TIMEOUT_SECONDS):
                await asyncio.gather(*(talk.flush_input() for talk in talks))
        await asyncio.sleep(_PAUSE_SECONDS * bool(talks))

    def room(self, name: str) -> Room:
        if name not in self.rooms:
            raise Refusal(404, "there is no such room; it may have been deleted")
        return self.rooms[name]

    def linked(self, link: str) -> Room:
        if link not in self._by_link:
            raise Refusal(404, "this link leads to no room; ask the host for a new one")
        return self._by_link[link]

    def url_of(self, room: Room, connection: HTTPConnection) -> str:
        return f"{self.address or str(connection.base_url).rstrip('/')}/r/{room.about.link}"


async def _house(connection: HTTPConnection) -> House:
    return cast("House", connection.app.state.house)


InHouse = Annotated[House, Depends(_house)]
