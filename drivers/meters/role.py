"""What the driver of a multimeter must do. The bench picks the range."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from drivers.accuracy import Accuracy


@dataclass(frozen=True)
class Range:
    """One range of a meter, from its data sheet. `full_scale` is in `unit`."""

    unit: str
    full_scale: float
    accuracy: Accuracy
    ohms: float = 0.0
    """The most that a current range puts in series with the load: its burden over full scale."""
    unconfirmed: bool = False
    """Whether its accuracy was not checked against a document."""


class Meter(Protocol):
    identity: str
    ranges: Sequence[Range]
    """Those of the usual terminals, from the finest up, in "A", "V", "V AC", "Ω" or "Hz"."""

    def select(self, range_: Range, cycles: float) -> None:
        """Fix the range, and integrate for at least this many power-line cycles."""

    def read(self) -> tuple[float, Range]:
        """One value, infinite on overload, and the range that it was really taken on."""
