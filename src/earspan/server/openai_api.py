"""OpenAI's realtime translation. Nothing of a session is stored."""

import asyncio
import base64
import secrets
import time
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, WebSocket
from pydantic import Field, TypeAdapter, ValidationError

from earspan.errors import InputError, LanguageError
from earspan.events import Commit, Event
from earspan.server.desk import Desk, Setup
from earspan.server.house import House, InHouse
from earspan.server.schemas import Code, Strict
from earspan.server.sockets import GONE, accepted, conducted, explained, received
from earspan.server.talk import Talk
from earspan.speech.media import pcm16
from earspan.speech.voices.outlets import at_rate
from earspan.speech.voices.stream import VoiceStream

router = APIRouter()
_RATE_HZ = 24_000
_YEAR_SECONDS = 365 * 86_400  # a session does not expire, but the protocol wants a time


class _Transcription(Strict):
    model: str = Field(max_length=200)


class _Input(Strict):
    transcription: _Transcription | None = None
    noise_reduction: None = None


class _Output(Strict):
    language: Code | None = None


class _Audio(Strict):
    input: _Input | None = None
    output: _Output | None = None


class _Settings(Strict):
    audio: _Audio = _Audio()


class _Event(Strict):
    event_id: str | None = None


class _Update(_Event):
    type: Literal["session.update"]
    session: _Settings


class _Append(_Event):
    type: Literal["session.input_audio_buffer.append"]
    audio: str


class _Close(_Event):
    type: Literal["session.close"]


_EVENT = TypeAdapter[_Update | _Append | _Close](
    Annotated[_Update | _Append | _Close, Field(discriminator="type")]
)


def _event(kind: str, **fields: object) -> dict[str, Any]:
    return {"type": kind, "event_id": f"event_{secrets.token_hex(8)}", **fields}


def _error(message: str) -> dict[str, Any]:
    return _event("error", error={"type": "invalid_request_error", "message": message})


class _Session:
    def __init__(self, socket: WebSocket, house: House, model: str) -> None:
        self._socket, self._house, engines = socket, house, house.engines
        self._target, self._input = engines.targets[0], _Input()
        self._about = {"id": f"sess_{secrets.token_hex(8)}", "type": "translation", "model": model}
        desk = Desk(engines, Setup(engines.source(None), [self._target]), _RATE_HZ)
        self.talk = Talk(desk, house.turns, self._emit)
        self._voices = {one: voice.stream() for one, voice in engines.voices.items()}
        self._to_speak: asyncio.Queue[list[Event] | None] = asyncio.Queue(maxsize=100)

    async def describe(self, kind: str) -> None:
        audio = {"input": self._input.model_dump(), "output": {"language": self._target.code}}
        ends = int(time.time()) + _YEAR_SECONDS
        await self._send(_event(kind, session=self._about | {"audio": audio, "expires_at": ends}))

    async def read(self) -> None:
        """A bad event gets an error, and the session goes on."""
        while True:
            try:
                event = _EVENT.validate_json(await received(self._socket))
                if isinstance(event, _Close):
                    return
                await (self._update(event) if isinstance(event, _Update) else self._append(event))
            except ValidationError as error:
                await self._send(_error(explained(error.errors())))
            except (InputError, LanguageError) as error:
                await self._send(_error(str(error)))

    async def _update(self, event: _Update) -> None:
        audio, desk = event.session.audio, self.talk.desk
        if audio.output and audio.output.language:
            self._target = self._house.engines.target(audio.output.language)
        self._input = audio.input or self._input
        spoken = self._house.engines.sources if self._input.transcription else []
        own = [one for one in spoken if one != self._house.engines.written(one.code)]
        desk.setup = replace(desk.setup, targets=[self._target, *own * (len(spoken) == 1)])
        await self.describe("session.updated")

    async def _append(self, event: _Append) -> None:
        try:
            sound = base64.b64decode(event.audio, validate=True)
        except ValueError:
            raise InputError("audio: it is not base64") from None
        await self.talk.add(sound)

    async def _emit(self, events: list[Event], waited: float) -> None:
        for commit in (event for event in events if isinstance(event, Commit)):
            wanted = {
                "input": commit.transcript and self._input.transcription,
                "output": commit.language == self._target.code,
            }
            for side in filter(wanted.get, wanted):
                await self._send(
                    _event(
                        f"session.{side}_transcript.delta",
                        delta=commit.text,
                        elapsed_ms=round(1000 * commit.read),
                        untranslated=commit.untranslated,  # an extension
                    )
                )
        if events and self._voices:
            await self._to_speak.put(events)

    async def speak(self) -> None:
        free_at = 0.0
        while (events := await self._to_speak.get()) is not None:
            queued = max(free_at - self.talk.desk.clock, 0)
            voice = self._voices[self._target]
            sound = await self._house.turns.speak(lambda: _spoken(voice, events, queued))  # noqa: B023
            free_at = self.talk.desk.clock + queued + len(sound) / 2 / _RATE_HZ
            if sound:
                about = {"format": "pcm16", "sample_rate": _RATE_HZ, "channels": 1}
                delta = base64.b64encode(sound).decode()
                await self._send(_event("session.output_audio.delta", delta=delta, **about))

    async def _send(self, event: dict[str, Any]) -> None:
        with suppress(*GONE):  # the reading ends the session
            await self._socket.send_json(event)

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self.speak())
            await conducted(self.talk, self.read)
            await self._to_speak.put(None)


def _spoken(voice: VoiceStream, events: list[Event], queued: float) -> bytes:
    return pcm16(at_rate(voice.feed(events, queued), _RATE_HZ))


@router.websocket("/v1/realtime/translations")
async def realtime_translation(socket: WebSocket, house: InHouse, model: str = "earspan") -> None:
    async with accepted(socket, _error):
        with house.turns.admitted():
            session = _Session(socket, house, model)
            await session.describe("session.created")
            try:
                await session.run()
            except ExceptionGroup as group:
                raise group.exceptions[0] from None
        await socket.send_json(_event("session.closed"))
