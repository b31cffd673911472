"""What the board needs of its controller, be it a model or real firmware."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Pulses = tuple[NDArray[np.int64], NDArray[np.int8]]
"""The time in nanoseconds, and the level, of each pulse on po."""


class Port(NamedTuple):
    """Bit n is pin pn. A direction of 1 drives the pin; without it, a value of 1 pulls it up."""

    values: int = 0
    directions: int = 0


class Controller(Protocol):
    pi_pulled_up: bool
    held_low: Callable[[], int]
    """The board gives it: the pins, as bits, that would read low with their pull-ups on."""

    def boot(self, at_ns: int) -> None:
        """Start from reset. It is run only from then until its power goes."""

    def receive(self, data: bytes) -> None:
        """The host begins to send these bytes now."""

    def run(self, until_ns: int) -> Iterable[tuple[int, Port]]:
        """Each change of the pins up to that time."""

    def transmitted(self) -> bytes:
        """What the UART has finished sending since the last call."""

    def sense(self, vcc: float, pi: float) -> None:
        """The volts on those two pins from now on."""

    def po_pulses(self) -> Pulses:
        """Those of the last `run`."""
