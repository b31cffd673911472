"""What the driver of an instrument that watches logic signals must do."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol, runtime_checkable

from drivers.edges import Traces


class Capture(Protocol):
    identity: str

    def capture(self, seconds: float, max_silence: float | None = None) -> Traces:
        """Watch every channel. If it can, it ends early after `max_silence` with no edge."""


CaptureFunction = Callable[[float, float | None], Traces]


@runtime_checkable
class UnbrokenCapture(Protocol):
    """What a capture must also do to watch over a running machine."""

    def watch(self) -> AbstractContextManager[CaptureFunction]:
        """Gives a `capture` each of whose results starts where the last one stopped."""
