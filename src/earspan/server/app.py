"""Puts the pages and the APIs together."""

import asyncio
from collections import Counter
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError, WebSocketRequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    ProcessCollector,
    generate_latest,
)
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from earspan.errors import EarspanError
from earspan.server import deepl_api, openai_api, room_api, sockets, text_api
from earspan.server.disk import DiskError, check_free_space
from earspan.server.guard import Guard
from earspan.server.house import House
from earspan.server.limits import Refusal
from earspan.server.metrics import Metrics
from earspan.server.schemas import Problem

_STATIC = Path(__file__).with_name("static")
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_PAGES = {
    "/": "host.html",
    "/compare": "compare.html",
    "/docs": "docs.html",
    "/r/{link}": "listen.html",
}
_PROBLEMS: dict[int | str, dict[str, Any]] = {"4XX": {"model": Problem, "description": "Refused"}}


def make_app(house: House, key: str, public_url: str) -> ASGIApp:
    # FastAPI's own pages for the docs would load their scripts from outside.
    app = FastAPI(
        title="Earspan",
        version=version("earspan"),
        docs_url=None,
        redoc_url=None,
        responses=_PROBLEMS,
        redirect_slashes=False,
    )
    app.state.house, statuses = house, Counter[int]()
    keyed = [Depends(HTTPBearer(auto_error=False))]  # for the docs; the guard does the checking
    for router in (room_api.router, text_api.router, deepl_api.router, deepl_api.v3_router):
        app.include_router(router, dependencies=keyed)
    for router in (room_api.listeners, sockets.router, openai_api.router):
        app.include_router(router)
    for kind in (EarspanError, RequestValidationError, ValidationError, HTTPException):
        app.add_exception_handler(kind, _refused)
    app.add_exception_handler(WebSocketRequestValidationError, sockets.refuse_query)
    registry = CollectorRegistry()
    registry.register(Metrics(house, statuses))
    ProcessCollector(registry=registry)

    @app.get("/health", tags=["Server"], responses={503: {"model": Problem}})
    async def health() -> dict[str, str]:
        try:
            await asyncio.to_thread(check_free_space, house.store.directory)
        except DiskError:
            # This route needs no key, so its message has no path.
            raise Refusal(503, "the server's data disk is full or cannot be written") from None
        return {"status": "ok"}

    @app.get("/metrics", tags=["Server"], dependencies=keyed, response_class=Response)
    async def metrics() -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    files = {
        f"/static/{file.name}": file.name for file in _STATIC.iterdir() if file.suffix in _TYPES
    }
    for path, name in (_PAGES | files).items():
        _serve(app, path, _STATIC / name)
    return Guard(app, key, public_url, statuses)


def _serve(app: FastAPI, path: str, file: Path) -> None:
    content = file.read_bytes()

    async def page(request: Request) -> Response:
        return Response(content, media_type=_TYPES[file.suffix])

    app.add_route(path, page, include_in_schema=False)


async def _refused(request: Request, error: Exception) -> Response:
    status, message, headers = 400, str(error), None
    if isinstance(error, RequestValidationError | ValidationError):
        message = sockets.explained(list(error.errors()))
    elif isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, Refusal):
        status = error.status
    return JSONResponse({"message": message.encode(errors="replace").decode()}, status, headers)
