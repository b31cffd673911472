"""A source's output, as the other instruments need to know it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from drivers.errors import InputError
from drivers.units import engineering


@dataclass
class Rail:
    volts: float = 0.0
    """The proven setpoint, and 0 while it is off or unproven."""
    power_ups: int = 0
    inrushes: int = 0
    """How often a proof found it at its current limit, which then passed."""
    may_overload: bool = False
    """Whether a plan is driving it into its current limit on purpose."""
    before_change: list[Callable[[float], None]] = field(default_factory=list)
    """Each is told the coming voltage, and may refuse it or get out of its way."""

    def announce(self, volts: float) -> None:
        """Tells all that depend on it of this voltage."""
        for notify in self.before_change:
            notify(volts)


def keep_below(name: str, upper: str, rails: Mapping[str, Rail], off: Callable[[], None]) -> None:
    """The interlock `never_above`: `name` may not rise past `upper`, and goes `off` before it."""

    def refuse(volts: float) -> None:
        if volts > rails[upper].volts:
            raise InputError(
                f"{name}: {engineering(volts, 'V')} would feed the board, since {upper} is at "
                f"{engineering(rails[upper].volts, 'V')}; apply {upper} first"
            )

    def give_way(volts: float) -> None:
        if volts < rails[name].volts:
            off()

    rails[name].before_change.append(refuse)
    rails[upper].before_change.append(give_way)
