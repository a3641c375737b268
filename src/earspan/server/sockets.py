"""The WebSockets of speakers and listeners, and what all WebSockets share."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from typing import Annotated, Any

from fastapi import APIRouter, Query, WebSocket, WebSocketDisconnect
from pydantic import Field, TypeAdapter, ValidationError

from earspan.errors import EarspanError, InputError
from earspan.languages import find_language
from earspan.server import limits
from earspan.server.disk import DiskError
from earspan.server.guard import log, report
from earspan.server.house import InHouse
from earspan.server.limits import Refusal
from earspan.server.schemas import Code, Signal, Typed
from earspan.server.store import Choice
from earspan.server.talk import Talk, displaced

router = APIRouter()
_PROTOCOL = "earspan"
_MESSAGE = TypeAdapter[Typed | Signal](Annotated[Typed | Signal, Field(discriminator="type")])
GONE = (WebSocketDisconnect, RuntimeError, OSError)  # as sending to a closed socket raises


def explained(errors: list[Any]) -> str:
    """pydantic's complaints, without the input that they would echo."""
    # A union reports an error for each member. That of the member with the input's type is the
    # deepest, or is not a type error.
    first = max(errors, key=lambda error: (len(error["loc"]), not error["type"].endswith("_type")))
    if first["type"] in ("json_invalid", "model_attributes_type"):
        return "that is no JSON object; send one, over HTTP with Content-Type: application/json"
    names = (str(part) for part in first["loc"] if part not in ("body", "query"))
    place = ".".join(name for name in names if "constrained-" not in name) or "the message"
    cause = "Earspan has no such option" if first["type"] == "extra_forbidden" else first["msg"]
    return " ".join(f"{place}: {cause}".encode(errors="replace").decode()[:300].split())


async def refuse_query(socket: WebSocket, error: Any) -> None:
    async with accepted(socket):
        raise InputError(explained(error.errors()))


@asynccontextmanager
async def accepted(
    socket: WebSocket, error_of: Callable[[str], dict[str, Any]] | None = None
) -> AsyncIterator[None]:
    """An error ends this connection alone, with its cause and the code 4000 + its HTTP status."""
    await socket.accept(_PROTOCOL if _PROTOCOL in socket.scope["subprotocols"] else None)
    status, message = 0, ""
    try:
        yield
    except WebSocketDisconnect:
        return
    except ValidationError as error:
        status, message = 400, explained(error.errors())
    except EarspanError as error:
        status, message = getattr(error, "status", 400), str(error)
        if isinstance(error, DiskError):
            log.error(message)
    except Exception as error:
        report(error)
        status, message = 500, "the server failed"
    with suppress(*GONE):
        if status:
            await socket.send_json(
                error_of(message) if error_of else {"type": "error", "message": message}
            )
        await socket.close(4000 + status if status else 1000)


async def received(socket: WebSocket) -> bytes | str:
    """From a speaker, who takes up a place."""
    try:
        async with asyncio.timeout(limits.SILENT_SPEAKER_SECONDS):
            message = await socket.receive()
    except TimeoutError:
        raise Refusal(408, "nothing has been sent for ten minutes; connect again") from None
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    content: bytes | str = message["text"] if message.get("bytes") is None else message["bytes"]
    return content


async def conducted(talk: Talk, reading: Callable[[], Awaitable[None]]) -> None:
    """Whatever ends the `reading`, all that has arrived is translated."""

    async def read() -> None:
        try:
            await reading()
        finally:
            await talk.end()

    reader = asyncio.create_task(read())
    try:
        await talk.run()
    finally:
        finished = reader.done()
        reader.cancel()
        await asyncio.wait([reader])
    if not finished:
        raise displaced()
    reader.result()


@router.websocket("/api/rooms/{room}/speak")
async def speak(socket: WebSocket, house: InHouse, room: str, rate: int = 16_000) -> None:
    async def read() -> None:
        while True:
            content = await received(socket)
            message = content if isinstance(content, bytes) else _MESSAGE.validate_json(content)
            if isinstance(message, Signal) and message.type == "finish":
                return
            await talk.add(
                message if isinstance(message, bytes) else getattr(message, "text", None)
            )

    async with accepted(socket):
        lowest, highest = limits.RATES_HZ
        if not lowest <= rate <= highest:
            raise InputError(f"the rate is {rate}; give from {lowest:,} to {highest:,} Hz")
        async with house.room(room).speaking(rate) as talk:
            await socket.send_json({"type": "ready"})
            await conducted(talk, read)
        await socket.send_json({"type": "finished"})


async def _relay(socket: WebSocket, messages: AsyncGenerator[Any]) -> None:
    """Until they end, or the listener leaves."""

    async def send() -> None:
        with suppress(*GONE):
            async with aclosing(messages):
                async for message in messages:
                    await socket.send(
                        {
                            "type": "websocket.send",
                            "bytes" if isinstance(message, bytes) else "text": message,
                        }
                    )

    tasks = sending, receiving = asyncio.create_task(send()), asyncio.create_task(socket.receive())
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        if not receiving.done():
            sending.result()
            raise Refusal(404, "the host has deleted this room")
        if receiving.result()["type"] == "websocket.receive":
            raise InputError("a listener's link is read-only")
        raise WebSocketDisconnect
    finally:
        for task in tasks:
            task.cancel()


@router.websocket("/api/listen/{link}/events")
async def listen(
    socket: WebSocket,
    house: InHouse,
    link: str,
    language: Code | None = None,
    original: bool = False,
    after: Annotated[int, Query(ge=0)] = 0,
) -> None:
    async with accepted(socket):
        feed = house.linked(link).feed
        choice = Choice(None if language is None else find_language(language).code, original)
        if house.listeners >= limits.LISTENERS:
            raise Refusal(503, "the server has all the listeners that it can take; try again soon")
        counted = language is not None  # the host's page follows all languages
        feed.listeners += counted
        house.listeners += 1
        try:
            await _relay(socket, feed.messages(choice, after))
        finally:
            feed.listeners -= counted
            house.listeners -= 1


@router.websocket("/api/listen/{link}/speech")
async def hear(socket: WebSocket, house: InHouse, link: str, language: Code) -> None:
    async with accepted(socket):
        if not (radio := house.linked(link).radios.get(find_language(language).code)):
            raise Refusal(404, "the server has no voice for that language; start it with --speak")
        radios = (one for room in house.rooms.values() for one in room.radios.values())
        if sum(one.listeners for one in radios) >= limits.VOICE_LISTENERS:
            raise Refusal(503, "too many are listening to the server's voices; use the phone's own")
        await socket.send_json({"type": "speech", "rate": radio.rate_hz})
        await _relay(socket, radio.sounds())
