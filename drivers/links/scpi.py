"""SCPI in which a reply is believed only when it is shown to belong to its query.

SCPI replies carry no tag, so a late or doubled one would pass for the answer to the next query.
Every command is therefore followed by a look at the error queue, whose reply resembles no other.
It tells whether the command was accepted, and that nothing else was on its way.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TypeVar

from drivers.errors import BenchError
from drivers.links.link import Link, LinkFault

T = TypeVar("T")

NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(E[+-]?\d+)?", re.IGNORECASE)
ERROR_ENTRY = re.compile(r"(?P<code>[+-]?\d+)[, ] *\"?[A-Za-z].*")
MOST_STALE_LINES = 40  # more than any error queue holds
NEXT_LINE = 0.3  # seconds: a reply that waited behind a stale one follows it at once


class Scpi:
    def __init__(self, link: Link, *, identity: str, kind: str) -> None:
        """`identity` is a pattern for the `*IDN?` replies of the `kind` that the driver serves."""
        self.link = link
        self._identity = re.compile(identity, re.IGNORECASE)
        self._kind = kind
        self.identity = link.exchange(self._get_in_step, link.close)

    def write(self, command: str) -> None:
        """Send a setting, which must be safe to repeat."""
        self._exchange(command, lambda: None)

    def write_urgently(self, command: str) -> None:
        """Send a command that switches something off, even if no reply is getting through."""
        if not self.link.in_step:
            with suppress(LinkFault):
                self._send(command)
        self.write(command)

    def query(self, query: str, parse: Callable[[str], T], timeout: float | None = None) -> T:
        """`parse` raises `ValueError` or `KeyError` on a reply that makes no sense."""

        def read() -> T:
            reply = self._line(timeout)
            try:
                return parse(reply)
            except (ValueError, KeyError):
                raise LinkFault(f"{reply!r} is no answer to {query}") from None

        return self._exchange(query, read)

    def number(self, query: str, timeout: float | None = None) -> float:
        return self.query(query, parse_number, timeout)

    def choice(self, query: str, meanings: Mapping[str, T]) -> T:
        return self.query(query, meanings.__getitem__)

    def _exchange(self, command: str, read: Callable[[], T]) -> T:
        def talk() -> tuple[T, str | None]:
            self._send(command)
            return read(), self._next_error()

        result, error = self.link.exchange(talk, self._reconnect)
        if error:
            self.link.in_step = False  # more errors may be queued behind this one
            raise BenchError(f"{self.link.name} refused {command}: {error}")
        return result

    def _next_error(self, skipping: re.Pattern[str] | None = None) -> str | None:
        self._send("SYST:ERR?")
        reply = self._line()
        while skipping and skipping.search(reply):
            reply = self._line()
        if not (entry := ERROR_ENTRY.fullmatch(reply)):
            raise LinkFault(f"{reply!r} is no answer to SYST:ERR?")
        return reply if int(entry["code"]) else None

    def _reconnect(self) -> None:
        self.link.close()
        self._get_in_step()

    def _get_in_step(self) -> str:
        """Pass over stale replies, which outlive a reconnection on RS-232, and stale errors."""
        identity = self._identify()
        for _ in range(MOST_STALE_LINES):
            if not self._next_error(skipping=self._identity):
                return identity
        raise LinkFault("its error queue never empties; switch it off and on")

    def _identify(self) -> str:
        self._send("*IDN?")
        reply = self._line()
        with suppress(LinkFault):
            for _ in range(MOST_STALE_LINES):
                if self._identity.search(reply):
                    return reply
                reply = self._line(NEXT_LINE)
        raise LinkFault(
            f"it answers {reply!r}, which is not {self._kind}; "
            "check the address and the driver in the bench file"
        )

    def _send(self, command: str) -> None:
        self.link.send(command.encode("ascii") + b"\n")

    def _line(self, timeout: float | None = None) -> str:
        return self.link.read_until(b"\n", timeout).decode("ascii", "replace").strip()


def parse_number(text: str) -> float:
    """Stricter than `float`, which also takes `nan`, `inf` and `1_0`."""
    if not NUMBER.fullmatch(text):
        raise ValueError(text)
    return float(text)
