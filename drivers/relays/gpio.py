"""Relay HATs, and anything else that a GPIO line switches.

A line is always driven, to one level or the other. Released, it would float, and the pull-down
that most lines of a Raspberry Pi have would close an active-low relay.
"""

from typing import Literal

from drivers.connections import Connections
from drivers.links.pin_port import message
from drivers.settings import PinSettings


class GpioRelays:
    class Settings(PinSettings):
        active: Literal["high", "low"]
        """The level that closes a relay. It has no default, for a wrong guess starts the motor."""

    def __init__(self, settings: Settings, connections: Connections) -> None:
        self._link = connections.link(settings)
        self._active_high = settings.active == "high"
        self.identity = f"GPIO lines, active {settings.active}, through {settings.library}"

    def switch(self, channel: int, on: bool) -> None:
        level = int(on == self._active_high)
        self._link.exchange(lambda: self._link.send(message(channel, level)))

    def is_on(self, channel: int) -> None:
        return None
