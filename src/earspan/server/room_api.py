"""Rooms over HTTP."""

import asyncio
import io
from typing import Annotated, Literal

import segno
from fastapi import APIRouter, Query, Request, Response

from earspan.languages import find_language
from earspan.server.house import House, InHouse
from earspan.server.room import Room
from earspan.server.schemas import (
    Code,
    LoadedTerms,
    Offer,
    PublicRoom,
    RoomChange,
    RoomState,
    TermChange,
    Terms,
)
from earspan.server.terms import checked, merged, terms_in_file

router, listeners = (
    APIRouter(prefix="/api", tags=["Rooms"]),
    APIRouter(prefix="/api", tags=["Listeners"]),
)
_TYPES = {
    "srt": "application/x-subrip",
    "vtt": "text/vtt",
    "txt": "text/plain",
    "json": "application/json",
}
_FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


def _state(house: House, room: Room, request: Request) -> RoomState:
    return RoomState(
        **room.about.model_dump(),
        url=house.url_of(room, request),
        live=room.talk is not None,
        transcribed=room.public.transcribed,
        listeners=room.feed.listeners,
        measured_lag=room.measured_lag,
    )


@router.get("/server", summary="The languages that this server has")
async def offer(house: InHouse) -> Offer:
    engines = house.engines
    return Offer(
        sources=list(engines.interpreters),
        targets=[one.code for one in engines.targets],
        pairs=[(source.code, target.code) for source, target in engines.translators],
        voices=[one.code for one in engines.voices],
        reachable=bool(house.address),
    )


@router.get("/rooms")
async def list_rooms(house: InHouse, request: Request) -> list[RoomState]:
    return [_state(house, room, request) for room in house.rooms.values()]


@router.post("/rooms", status_code=201)
async def create_room(
    house: InHouse, request: Request, change: RoomChange | None = None
) -> RoomState:
    return _state(house, await house.create(change or RoomChange.model_construct()), request)


@router.get("/rooms/{room}")
async def read_room(house: InHouse, request: Request, room: str) -> RoomState:
    return _state(house, house.room(room), request)


@router.patch("/rooms/{room}", summary="Change a room, also while someone speaks")
async def change_room(house: InHouse, request: Request, room: str, change: RoomChange) -> RoomState:
    await (found := house.room(room)).change(change)
    return _state(house, found, request)


@router.delete("/rooms/{room}", status_code=204, summary="Delete a room with its words and terms")
async def delete_room(house: InHouse, room: str) -> None:
    await house.delete(house.room(room))


@router.get("/rooms/{room}/glossary")
async def read_glossary(house: InHouse, room: str) -> Terms:
    return Terms(terms=await asyncio.to_thread(house.room(room).terms))


@router.put("/rooms/{room}/glossary", status_code=204)
async def replace_glossary(house: InHouse, room: str, glossary: Terms) -> None:
    found = house.room(room)
    await found.change(
        edit=lambda _: checked(glossary.terms, house.engines.written(found.about.source))
    )


@router.patch("/rooms/{room}/glossary", status_code=204, summary="Add, change or remove some terms")
async def change_glossary(house: InHouse, room: str, change: TermChange) -> None:
    found = house.room(room)
    source = house.engines.written(found.about.source)
    await found.change(edit=lambda old: merged(old, checked(change.terms, source), change.remove))


@router.post(
    "/rooms/{room}/glossary",
    summary="Add the terms of a CSV, TSV, XLSX or TBX file",
    openapi_extra={"requestBody": {"required": True, "content": _FILE}},
)
async def upload_glossary(
    house: InHouse, request: Request, room: str, name: Annotated[str, Query(max_length=200)]
) -> LoadedTerms:
    found, content = house.room(room), await request.body()
    source = house.engines.written(found.about.source)
    targets = list(map(find_language, found.about.targets))

    loaded = await house.turns.write(lambda: terms_in_file(name, content, source, targets))
    await found.change(edit=lambda old: merged(old, loaded.terms))
    return LoadedTerms(terms=await asyncio.to_thread(found.terms), notices=loaded.notices)


@router.get(
    "/rooms/{room}/transcript",
    summary="A language's text or subtitles; by default the speaker's own words",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind in _TYPES.values()}}},
)
async def transcript(
    house: InHouse,
    room: str,
    language: Code | None = None,
    kind: Annotated[Literal["txt", "srt", "vtt", "json"], Query(alias="format")] = "txt",
) -> Response:
    found, chosen = house.room(room), None if language is None else find_language(language)
    text = await house.turns.write(lambda: found.written(kind, chosen))
    name = f"talk.{chosen.code if chosen else 'original'}.{kind}"
    headers = {"content-disposition": f'attachment; filename="{name}"'}
    return Response(text, media_type=_TYPES[kind], headers=headers)


@listeners.get("/listen/{link}")
async def read_public_room(house: InHouse, link: str) -> PublicRoom:
    return house.linked(link).public


@listeners.get(
    "/listen/{link}/qr.svg",
    summary="The listeners' page as a QR code",
    response_class=Response,
    responses={200: {"content": {"image/svg+xml": {}}}},
)
def qr_code(house: InHouse, request: Request, link: str) -> Response:
    picture = io.BytesIO()
    code = segno.make_qr(house.url_of(house.linked(link), request))
    code.save(picture, kind="svg", omitsize=True, light="white", border=3)
    return Response(picture.getvalue(), media_type="image/svg+xml")
