"""What the board needs of its controller, be it a model or real firmware."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol


class Port(NamedTuple):
    """Bit n is pin pn. A direction of 1 drives the pin."""

    values: int = 0
    directions: int = 0


class Controller(Protocol):
    def boot(self, at_ns: int) -> None:
        """Start from reset. It is run only from then until its power goes."""

    def receive(self, data: bytes) -> None:
        """The host begins to send these bytes now."""

    def run(self, until_ns: int) -> Iterable[tuple[int, Port]]:
        """Each change of the pins up to that time."""

    def transmitted(self) -> bytes:
        """What the UART has finished sending since the last call."""
