"""The station's routes. They serve its own page on this computer, and nobody else's."""

import asyncio
import socket
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import FileResponse, PlainTextResponse, StreamingResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field
from pydantic_core import to_json

from drivers.errors import InputError
from reports.run_record import FILE_NAME
from rig.station.station import Station

PAGE = Path(__file__).with_name("page")
LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")
MAX_BODY_BYTES = 10_000
_POLL_SECONDS, _BEAT_SECONDS = 0.04, 1.0
_OUR_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"
_RUN_POLICY = (
    "default-src 'none'; img-src 'self' data:; style-src 'unsafe-inline'; frame-ancestors 'self'; "
    "sandbox allow-downloads allow-modals"
)
"""A run's files hold users' text and attachments, so they get no script and no origin."""
_REPORT_POLICY = f"{_RUN_POLICY} allow-same-origin"
"""The report has no script either. Its origin lets the station's page scroll and print it."""


class Command(BaseModel):
    """What a button or a field sends. Each command reads the parts that it needs."""

    text: str = ""
    number: int = 0
    fault: str = ""
    stop_at_failure: bool = False
    setting: dict[str, str] = Field(default_factory=dict)


def application(station: Station, is_ending: Callable[[], bool]) -> FastAPI:
    """The routes of one station. No GET changes anything."""
    app = FastAPI(openapi_url=None)
    app.middleware("http")(_only_our_page)
    commands = _commands(station)

    @app.post("/do/{name}", status_code=204)
    def do(name: str, command: Command) -> None:
        if name not in commands:
            raise HTTPException(404)
        commands[name](command)

    @app.get("/events")
    def events() -> StreamingResponse:
        return StreamingResponse(_states(station, is_ending), media_type="text/event-stream")

    @app.get("/history")
    def history(serial: str) -> Response:
        station.history.refresh()
        return Response(to_json(station.history.search(serial)), media_type="application/json")

    @app.get("/readings.csv")
    def readings() -> Response:
        saved = {"Content-Disposition": "attachment"}
        return Response(station.readings_csv(), media_type="text/csv", headers=saved)

    @app.get("/runs/{name:path}")
    def run_file(name: str) -> FileResponse:
        path = _in_a_run(station.setup.report_dir, name)
        is_report = path.name == "report.html" and path.with_name(FILE_NAME).is_file()
        policy = _REPORT_POLICY if is_report else _RUN_POLICY
        return FileResponse(path, headers={"Content-Security-Policy": policy})

    app.mount("/", StaticFiles(directory=PAGE, html=True))
    return app


def _commands(station: Station) -> dict[str, Callable[[Command], None]]:
    return {
        "check": lambda _: station.check(),
        "sign-in": lambda given: station.sign_in(given.text),
        "choose": lambda given: station.choose(given.fault, given.stop_at_failure),
        "scan": lambda given: station.scan(given.text),
        "ignore": lambda given: station.ignore(given.text),
        "retest": lambda _: station.retest(),
        "next": lambda _: station.next(),
        "answer": lambda given: station.answer(given.number, given.text),
        "stop": lambda _: station.stop(),
        "open-panel": lambda _: station.open_panel(),
        "panel": lambda given: station.command_panel(given.setting),
        "panel-seen": lambda _: station.panel.seen(),
        "switch-off": lambda _: station.switch_off(),
        "after": lambda _: station.hand_over_again(),
        "give-up": lambda _: station.give_up_handing_over(),
    }


async def _only_our_page(
    request: Request, serve: Callable[[Request], Awaitable[Response]]
) -> Response:
    """Host stops a name that was pointed at this computer, and Origin stops any other page.

    The port may be any, since an SSH tunnel has its own.
    """
    headers, posts = request.headers, request.method not in ("GET", "HEAD")
    host, is_ours = headers.get("host", ""), False
    with suppress(ValueError):
        is_ours = urlsplit(f"//{host}").hostname in LOOPBACK_NAMES
    if not is_ours or headers.get("origin", "" if posts else f"http://{host}") != f"http://{host}":
        return PlainTextResponse("Only the station's own page may ask this.", 403)
    size = headers.get("content-length", "")
    if posts and not (size.isdecimal() and int(size) <= MAX_BODY_BYTES):
        return PlainTextResponse("That is too long.", 413)
    response = await serve(request)
    response.headers.setdefault("Content-Security-Policy", _OUR_POLICY)
    response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
    return response


async def _states(station: Station, is_ending: Callable[[], bool]) -> AsyncIterator[bytes]:
    """The whole state whenever it changes, and a beat by which the page knows that it is live."""
    yield b"retry: 1000\n\n"
    version, sent = -1, 0.0
    while not is_ending():
        if station.version != version:
            version, sent = station.version, time.monotonic()
            state = await asyncio.to_thread(station.shown)
            yield b"data: " + to_json(state, inf_nan_mode="null") + b"\n\n"
        elif time.monotonic() - sent > _BEAT_SECONDS:
            sent = time.monotonic()
            yield b"data: null\n\n"
        await asyncio.sleep(_POLL_SECONDS)


def _in_a_run(runs: Path, name: str) -> Path:
    with suppress(OSError, ValueError):
        top, path = runs.resolve(), (runs / name).resolve()
        folders = (folder for folder in path.parents if top in folder.parents)
        if path.is_file() and any((folder / FILE_NAME).is_file() for folder in folders):
            return path
    raise HTTPException(404, "No run has this file. `rig report` makes a run's page again.")


def listen(port: int) -> socket.socket:
    """A socket that listens on loopback alone. Port 0 takes any that is free."""
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(
            f"cannot listen on port {port} ({error.strerror}); if a station is already running, "
            "use its page, or else give another --port"
        ) from None


def serve(station: Station, listener: socket.socket) -> None:
    """Serves the station until Ctrl-C. Any run is then stopped."""
    app = application(station, lambda: server.should_exit)
    server: uvicorn.Server = uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="off"))
    station.open()
    try:
        with suppress(KeyboardInterrupt):
            server.run([listener])
    finally:
        station.close()
