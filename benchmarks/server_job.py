"""Live speech in a real server on all cores, beside its clients: many rooms, or many listeners."""

import asyncio
import json
import re
import resource
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
import uvloop
from websockets.asyncio.client import connect

from contenders import SAMPLE_RATE
from contenders.memory import peak_megabytes
from corpora import load_tape, pcm16
from launch import Launcher
from report import PEAK, Row, Table
from serving import FINISH, HOST, SOCKET, Full, Server, expect, served

SECONDS = 60
ROOMS_LAG, LAG_TOLERANCE, LAST_COMMIT_SECONDS = 4.0, 0.5, 3.0
LISTENERS, LISTENERS_LAG = 1000, 2.5
# Rooms join one by one, as real ones do: out of step, and each judged by the load so far.
JOIN_SECONDS = 1.3
PIECE = SAMPLE_RATE // 10
UPGRADE = (
    "GET {} HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)


class _Listener(asyncio.Protocol):
    """A thousand full clients would take a core themselves. This one only notes what came when."""

    def __init__(self, path: str) -> None:
        self.path, self.received = path, list[tuple[float, bytes]]()

    def connection_made(self, transport: Any) -> None:
        self.transport = transport
        transport.write(UPGRADE.format(self.path).encode())

    def data_received(self, data: bytes) -> None:
        self.received.append((time.time(), data))
        if (at := data.find(b"\x89\x04")) >= 0:  # a ping
            self.transport.write(b"\x8a\x84\0\0\0\0" + data[at + 2 : at + 6])

    def messages(self) -> Iterator[tuple[float, Any]]:
        for moment, data in self.received:
            for text in re.findall(rb'\{"type":"events".*?"drafts":\{.*?\}\}', data):
                yield moment, json.loads(text)


@dataclass(frozen=True)
class _Heard:
    lags: list[float]  # each commit's seconds behind its words, once all rooms were live
    last_commit: float  # seconds after the audio's end
    deliveries: list[float]  # seconds from the server's having a commit to a listener's


def _new_room(server: Server, lag: float) -> Any:
    with server.client() as client:
        return client.post("/api/rooms", {"lag": lag})


async def _speak(server: Server, room: Any, samples: np.ndarray) -> float:
    """At the real speed. Returns when the audio began."""
    async with connect(server.socket(f"/api/rooms/{room['id']}/speak"), **SOCKET) as speaker:
        if json.loads(answer := await speaker.recv())["type"] == "error":
            await speaker.wait_closed()
            if speaker.close_code == 4503:
                raise Full
        expect(answer, "ready")
        began = time.time()
        for start in range(0, len(samples), PIECE):
            await asyncio.sleep(began + (start + PIECE) / SAMPLE_RATE - time.time())
            await speaker.send(pcm16(samples[start : start + PIECE]))
        await speaker.send(FINISH)
        expect(await speaker.recv(), "finished")
    return began


async def _talk(
    server: Server, samples: np.ndarray, lag: float, listeners: int, counted_from: float = 0
) -> _Heard:
    room = await asyncio.to_thread(_new_room, server, lag)
    path, loop = f"/api/listen/{room['link']}/events?language=de", asyncio.get_running_loop()
    hall = [
        (await loop.create_connection(lambda: _Listener(path), HOST, server.port))[1]
        for _ in range(listeners)
    ]
    try:
        began = await _speak(server, room, samples)
        await asyncio.sleep(1)
    finally:
        for listener in hall:
            listener.transport.close()
    commits = [
        [
            (moment, began + fmean(event["span"]), message["time"])
            for moment, message in listener.messages()
            for event in message["events"]
            if event["type"] == "commit"
        ]
        for listener in hall
    ]
    assert len(set(map(len, commits))) == 1, "a listener has missed a commit"
    assert commits[0], "a room has committed nothing"
    return _Heard(
        lags=[came - spoken for came, spoken, _ in commits[0] if came >= counted_from],
        last_commit=commits[0][-1][0] - began - len(samples) / SAMPLE_RATE,
        deliveries=[came - made for own in commits for came, _, made in own],
    )


async def _talks(server: Server, tape: np.ndarray, count: int, seconds: float) -> list[_Heard]:
    """Of the rooms that were let in. All end together, `seconds` after the last has joined."""
    all_live, heard = time.time() + (count - 1) * JOIN_SECONDS, []

    async def join(number: int) -> None:
        await asyncio.sleep(number * JOIN_SECONDS)
        length = round((seconds + (count - 1 - number) * JOIN_SECONDS) * SAMPLE_RATE)
        samples = tape.take(number * len(tape) // count + np.arange(length), mode="wrap")
        with suppress(Full):
            heard.append(await _talk(server, samples, ROOMS_LAG, 1, all_live))

    await asyncio.gather(*map(join, range(count)))
    return heard


def _rooms(tape: np.ndarray, count: int, seconds: float) -> Row:
    with served("--rooms", str(count)) as server:
        began, idle = time.monotonic(), server.cpu_seconds()
        heard = uvloop.run(_talks(server, tape, count, seconds))
        cores = idle and (server.cpu_seconds() - idle) / (time.monotonic() - began)
        peak = peak_megabytes(server.process)
    worst = max(fmean(one.lags) for one in heard)
    last = max(one.last_commit for one in heard)
    held = (
        len(heard) == count and worst <= ROOMS_LAG + LAG_TOLERANCE and last <= LAST_COMMIT_SECONDS
    )
    return {
        "Rooms": str(count),
        "Held": "yes" if held else "no",
        "Refused": str(count - len(heard)),
        "Worst room's mean lag s": worst,
        "Last commit, s after the end": last,
        "Server's mean busy cores": cores,
        PEAK: peak,
    }


def rooms(launcher: Launcher, arguments: Namespace) -> Iterator[Table]:
    if not launcher.includes("earspan"):
        return
    tape, rows = load_tape(arguments.data, arguments.speech_sets), list[Row]()
    seconds = arguments.speech_seconds or SECONDS
    for count in arguments.rooms:
        rows.append(_rooms(tape, count, seconds))
        if rows[-1]["Held"] == "no":
            break
    about = (
        "Each room hears another part of the recordings, at its real speed; all are live for "
        f"{seconds:g} s. The server is started with `--rooms` at that count, in place of its "
        "default, and still refuses a room that its load leaves no time for. Held: none is "
        f"refused, no mean lag is over {ROOMS_LAG + LAG_TOLERANCE} s, and each last commit comes "
        f"within {LAST_COMMIT_SECONDS:g} s"
    )
    yield Table(f"Rooms at lag {ROOMS_LAG:g}, on all cores", about, rows)


def listeners(launcher: Launcher, arguments: Namespace) -> Iterator[Table]:
    if not launcher.includes("earspan"):
        return
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(2 * LISTENERS, most), most))
    seconds = arguments.speech_seconds or SECONDS
    samples = load_tape(arguments.data, arguments.speech_sets, seconds)
    with served() as server:
        heard = uvloop.run(_talk(server, samples, LISTENERS_LAG, LISTENERS))
    row: Row = {
        "Listeners": f"{LISTENERS:,}",
        "Mean lag s": fmean(heard.lags),
        "To a listener: median ms": 1000 * float(np.median(heard.deliveries)),
        "99% ms": 1000 * float(np.percentile(heard.deliveries, 99)),
    }
    about = f"{seconds:g} s of speech at its real speed, lag {LISTENERS_LAG}"
    yield Table("One room's listeners, on all cores", about, [row])
