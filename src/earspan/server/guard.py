"""Stands before every request: who may ask, from where, how much and how often."""

import ipaddress
import logging
import secrets
import socket
import time
import traceback
from collections import Counter
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from earspan.server import limits
from earspan.server.limits import Refusal

log = logging.getLogger("earspan")
KEY_PROTOCOL = "key."  # browsers can give a WebSocket no header but its subprotocols
_OPEN = ("/", "/compare", "/docs", "/openapi.json", "/health", "/favicon.ico")
_OPEN_FOLDERS = ("/r/", "/static/", "/api/listen/")
_MAX_ADDRESSES = 50_000
_HEADERS = [
    (name.encode(), value.encode())
    for name, value in {
        "content-security-policy": "default-src 'self'; media-src blob:; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'",
        "referrer-policy": "no-referrer",
        "x-content-type-options": "nosniff",
        "cache-control": "no-store",
    }.items()
]


class Guard:
    def __init__(self, app: ASGIApp, key: str, public_url: str, statuses: Counter[int]) -> None:
        self._app, self._key, self._statuses = app, key.encode(), statuses
        self._public = urlsplit(public_url.lower())
        name = socket.gethostname().lower()
        self._names = {"localhost", name, f"{name}.local", self._public.hostname or name}
        self._busy_until: dict[str, float] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = False

        async def sending(message: Message) -> None:
            nonlocal started
            started = True
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
                self._statuses[message["status"]] += 1
            await send(message)

        try:
            self._check(scope, Headers(scope=scope))
            http = scope["type"] == "http"
            await self._app(scope, await _whole_body(scope, receive) if http else receive, sending)
        except Exception as error:
            if not isinstance(error, Refusal):
                report(error)
            refusal = error if isinstance(error, Refusal) else Refusal(500, "the server failed")
            if not started:
                await JSONResponse({"message": str(refusal)}, refusal.status)(
                    scope, receive, sending
                )

    def _check(self, scope: Scope, headers: Headers) -> None:
        self._count((scope.get("client") or [""])[0])
        host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower()
        # Another site can point its own name at this machine, but not an address.
        if not self._is_ours(host):
            raise Refusal(421, "this server does not go by that name; start it with --public-url")
        if origin and origin.partition("://")[2] not in (host, self._public.netloc or host):
            raise Refusal(403, "other web sites cannot use this server")
        path = scope["path"]
        if is_public_path(path):
            return
        offered = [
            (headers.get("authorization", "").partition(" ")[2].strip(), self._key),
            *(
                (one, f"{KEY_PROTOCOL}{self._key.hex()}".encode())
                for one in scope.get("subprotocols", ())
            ),
        ]
        if not any(secrets.compare_digest(given.encode(), wanted) for given, wanted in offered):
            status = 403 if path.startswith(("/v2/", "/v3/")) else 401  # as DeepL's clients expect
            raise Refusal(status, "this needs the host's key, as Authorization: Bearer KEY")

    def _is_ours(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False

    def _count(self, address: str) -> None:
        now = time.monotonic()
        if len(self._busy_until) > _MAX_ADDRESSES:
            self._busy_until.clear()
        until = max(self._busy_until.get(address, 0), now) + 1 / limits.REQUESTS_A_SECOND
        if until - now > limits.REQUEST_BURST / limits.REQUESTS_A_SECOND:
            raise Refusal(429, f"over {limits.REQUESTS_A_SECOND} requests a second; slow down")
        self._busy_until[address] = until


def is_public_path(path: str) -> bool:
    return path in _OPEN or path.startswith(_OPEN_FOLDERS)


async def _whole_body(scope: Scope, receive: Receive) -> Receive:
    path = scope["path"]
    most = limits.GLOSSARY_BYTES if "/glossar" in path else limits.BODY_BYTES
    most = 0 if scope["method"] == "HEAD" or is_public_path(path) else most
    body, message = bytearray(), {"type": "http.request", "more_body": True}
    while message.get("more_body"):
        message = dict(await receive())
        body += message.get("body", b"")  # type: ignore[arg-type]
        if len(body) > most:
            raise Refusal(413, f"the request has over {most:,} bytes; send less at a time")
    if message["type"] != "http.request":
        raise Refusal(400, "the request is incomplete")
    waiting: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def replay() -> Message:
        return waiting.pop() if waiting else await receive()

    return replay


def report(error: BaseException, what: str = "a request") -> None:
    """Where it happened, but not its message, which may quote what was said."""
    frames = traceback.extract_tb(error.__traceback__)[-3:]
    places = ", ".join(f"{frame.filename}:{frame.lineno}" for frame in frames)
    log.error(f"{what} failed with {type(error).__name__} at {places}")
