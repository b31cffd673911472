"""From the controller's port to what the card is driven with, and what the probe shows."""

from functools import lru_cache
from typing import NamedTuple

from rig.sim.led_die.card import ABOVE_PIN, BELOW_PIN, Card
from rig.sim.led_die.circuit import Drive
from rig.sim.led_die.controller import Port

PIN_OHMS = 25.0
PULL_UP_OHMS = 35e3
READS_HIGH = 0.55  # of Vcc. The data sheet promises only that it lies between 0.2 and 0.7.
SENSE_LINES = {"a": (0, 1), "b": (0, 0), "c": (1, 1), "d": (1, 0), "e": (2, 1)}


class Damage(NamedTuple):
    """Pins, as bits, whose output stage has failed."""

    stuck_high: int = 0
    stuck_low: int = 0
    dead: int = 0

    def to(self, port: Port) -> Port:
        """What the pins do when the program asks for this."""
        values = (port.values | self.stuck_high) & ~self.stuck_low & ~self.dead
        return Port(values, (port.directions | self.stuck_high | self.stuck_low) & ~self.dead)


def drives(port: Port, vcc: float) -> list[Drive | None]:
    """The source behind each pin, or None where it floats."""

    def drive(value: int, direction: int) -> Drive | None:
        if direction:
            return Drive(vcc * value, PIN_OHMS)
        return Drive(vcc, PULL_UP_OHMS) if value else None

    return [drive(port.values >> n & 1, port.directions >> n & 1) for n in range(3)]


def shorted_lines(card: Card) -> dict[str, int]:
    """The sense lines that never change, since a short holds their pin at a rail."""
    held = {
        pin: level
        for level, side in enumerate((BELOW_PIN, ABOVE_PIN))
        for pin, numbers in enumerate(side)
        if any(card.leds[number - 1].shorted for number in numbers)
    }
    lines = SENSE_LINES.items()
    return {f"die_probe.{line}": int(held[pin] == to) for line, (pin, to) in lines if pin in held}


@lru_cache(maxsize=4096)
def probe_changes(before: Port, after: Port, bridged: frozenset[int]) -> list[tuple[str, int]]:
    """Those that fall come first."""
    changes = _probe_levels(after, bridged).items() - _probe_levels(before, bridged).items()
    return sorted(changes, key=lambda change: change[::-1])


def _probe_levels(port: Port, bridged: frozenset[int]) -> dict[str, int]:
    """A comparator on each rail of each pin, and the port's own bits."""
    values, directions = ([bits >> n & 1 for n in range(3)] for bits in port)

    def driven_to(pin: int) -> set[int]:
        return {values[n] for n in (bridged if pin in bridged else [pin]) if directions[n]}

    levels = {line: int(driven_to(pin) == {level}) for line, (pin, level) in SENSE_LINES.items()}
    levels |= {f"v{n}": values[n] for n in range(3)} | {f"d{n}": directions[n] for n in range(3)}
    return {f"die_probe.{line}": level for line, level in levels.items()}
