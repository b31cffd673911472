"""A supply's output, as the other instruments need to know it."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Rail:
    volts: float = 0.0
    """The proven setpoint, and 0 while it is off or unproven."""
    power_ups: int = 0
    before_change: list[Callable[[float], None]] = field(default_factory=list)
    """Each is told the coming voltage, and may refuse it or get out of its way."""
