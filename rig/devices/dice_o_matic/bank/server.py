"""Offers a bank over HTTP."""

import ipaddress
import secrets
import socket
from collections.abc import Awaitable, Callable

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from drivers.errors import InputError, RigError
from rig.devices.dice_o_matic.bank.audit import Audit
from rig.devices.dice_o_matic.bank.terms import (
    TOKEN_VARIABLE,
    Bank,
    BankAway,
    Block,
    Hand,
    Level,
    Take,
)

MAX_BYTES = 10_000
MIN_TOKEN_LENGTH = 16


def listen(host: str, port: int, token: str) -> socket.socket:
    if not _is_loopback(host) and len(token) < MIN_TOKEN_LENGTH:
        raise InputError(
            f"others could reach {host}, so it needs a token: "
            f"set {TOKEN_VARIABLE} to {MIN_TOKEN_LENGTH} or more random letters"
        )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(f"cannot listen: {error.strerror}; check --host and --port") from None
    # asyncio leaves Nagle on for a socket that it did not make, which costs 40 ms an answer.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(bank: Bank, listener: socket.socket, token: str) -> None:
    """Answers the bank's requests until Ctrl-C."""
    uvicorn.Server(uvicorn.Config(application(bank, token), log_level="warning")).run([listener])


def application(bank: Bank, token: str) -> FastAPI:
    app = FastAPI(title="dice-rig bank", version="1", docs_url=None, redoc_url=None)

    @app.middleware("http")
    async def admit(
        request: Request, pass_on: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        return _refusal(request, token) or await pass_on(request)

    @app.exception_handler(RigError)
    def explain(_: Request, error: RigError) -> Response:
        return _answer(503 if isinstance(error, BankAway) else 409, str(error))

    @app.exception_handler(RequestValidationError)
    def refuse(_: Request, error: RequestValidationError) -> Response:
        """FastAPI's own answer repeats the input, which fails if that is NaN or broken text."""
        faults = [{key: each[key] for key in ("type", "loc", "msg")} for each in error.errors()]
        return JSONResponse({"detail": faults}, 422)

    @app.get("/v1/level")
    def level() -> Level:
        return bank.level()

    @app.post("/v1/blocks")
    def add(block: Block) -> Level:
        return bank.add(block)

    @app.post("/v1/takes")
    def take(take: Take) -> Hand:
        return bank.take(take)

    @app.get("/v1/audit")
    def audit(since: int | None = None, until: int | None = None) -> Audit:
        return bank.audit(since, until)

    return app


def _refusal(request: Request, token: str) -> Response | None:
    headers = request.headers
    given = headers.get("authorization", "")
    if token and not secrets.compare_digest(given.encode(), f"Bearer {token}".encode()):
        return _answer(401, f"the token is wrong or missing; set {TOKEN_VARIABLE}")
    # Loopback is no shelter from a page in a browser on this computer.
    if not token and ("origin" in headers or not _is_loopback(request.url.hostname or "")):
        return _answer(403, "without a token, only programs that ask for localhost are served")
    if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BYTES:
        return _answer(413, f"give a Content-Length of at most {MAX_BYTES:,} bytes")
    return None


def _answer(status: int, reason: str) -> Response:
    return JSONResponse({"detail": reason}, status)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
