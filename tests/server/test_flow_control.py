"""A real WebSocket whose application does not read. Timeouts are triggered, not awaited."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from uvicorn import Config
from uvicorn.server import ServerState
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from earspan.server import limits
from earspan.server.websocket_protocol import ReadAheadProtocol

MESSAGES = [f"This is sentence {index}." for index in range(299)]


@asynccontextmanager
async def open_connection(path):
    """Yield the client and the server's protocol, whose messages the test reads itself."""
    state, finished = ServerState(), asyncio.Event()

    async def app(scope, receive, send):
        await receive()
        await send({"type": "websocket.accept"})
        await finished.wait()

    config = Config(app, log_config=None, ws_ping_interval=None, ws_ping_timeout=3600)
    loop = asyncio.get_running_loop()
    server = await loop.create_server(lambda: ReadAheadProtocol(config, state, {}), "127.0.0.1", 0)
    url = f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}{path}"
    async with asyncio.timeout(120), server, connect(url, proxy=None) as client:
        (protocol,) = state.connections
        try:
            yield client, protocol
        finally:
            finished.set()


async def wait_until_paused(protocol):
    while not protocol.read_paused:
        await asyncio.sleep(0.001)


def test_a_speakers_ping_is_answered_behind_a_backlog():
    async def run_test():
        async with open_connection("/api/rooms/id/speak") as (client, protocol):
            for message in MESSAGES:
                await client.send(message)
                await (await client.ping())
            assert [(await protocol.receive())["text"] for _ in MESSAGES] == MESSAGES

    asyncio.run(run_test())


def test_a_blocked_sender_is_not_disconnected_but_a_silent_peer_is(monkeypatch):
    async def run_test():
        async with open_connection("/api/rooms/id/speak") as (client, protocol):
            for message in MESSAGES:
                await client.send(message)
            await wait_until_paused(protocol)
            for _ in range(5):
                protocol.keepalive_timeout()
            assert not protocol.close_sent
            assert [(await protocol.receive())["text"] for _ in MESSAGES] == MESSAGES
            protocol.keepalive_timeout()
            assert not protocol.close_sent
            protocol.keepalive_timeout()
            with pytest.raises(ConnectionClosed, match="ping timeout"):
                await client.recv()

    monkeypatch.setattr(limits, "READ_AHEAD_BYTES", 1000)
    asyncio.run(run_test())


def test_a_listener_gets_no_read_ahead():
    async def run_test():
        async with open_connection("/api/listen/link/events") as (client, protocol):
            await client.send(MESSAGES[0])
            await wait_until_paused(protocol)
            assert not protocol.transport.is_reading()

    asyncio.run(run_test())
