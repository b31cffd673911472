"""What the driver of a supply must do. The bench adds the proof and the safety."""

from dataclasses import dataclass
from typing import Protocol

from drivers.accuracy import Accuracy

ALL_ACCURACIES = frozenset({"set_volts", "set_amps", "read_volts", "read_amps"})


@dataclass(frozen=True, kw_only=True)
class SupplySpec:
    """One channel of a supply, from its data sheet."""

    set_volts: Accuracy
    set_amps: Accuracy
    read_volts: Accuracy
    read_amps: Accuracy
    rise_seconds: float
    """The time from a command to a settled higher output."""
    fall_seconds: float
    """The same for a lower one, with no load."""
    unconfirmed: frozenset[str] = frozenset()
    """The names of the accuracies above that were not checked against a document."""
    stale_seconds: float = 0.3
    """How old a readback may be. Most supplies refresh theirs only a few times a second."""


class Supply(Protocol):
    identity: str
    spec: SupplySpec

    def set_voltage(self, volts: float) -> None: ...
    def set_current_limit(self, amps: float) -> None: ...
    def switch_on(self) -> None: ...
    def switch_off(self) -> None: ...
    def voltage_setpoint(self) -> float: ...
    def current_limit(self) -> float: ...
    def is_on(self) -> bool: ...
    def is_limiting(self) -> bool: ...
    def voltage(self) -> float: ...
    def current(self) -> float: ...
