"""The LED card's voltages and currents, from Kirchhoff's current law.

Every part passes more current at a higher voltage, so each node's balance has one root, between
ground and the highest source. Pins meet only at the card's vcc: each is solved alone, inside a
search for that one voltage. Both searches keep a bracket, so they converge whatever the fault.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rig.sim.led_die.card import ABOVE_PIN, BELOW_PIN, Card, Led

INSULATION_OHMS = 1e12  # gives a voltage to a node that nothing else holds
TOLERANCE_VOLTS = 1e-8


@dataclass(frozen=True, slots=True)
class Drive:
    """A voltage source behind a resistance, which must be above zero."""

    volts: float
    ohms: float


@dataclass(frozen=True, slots=True)
class Solution:
    card_volts: float
    card_amps: float
    """Into the card's vcc, and so through the meter."""
    pin_amps: tuple[float, ...]
    """Out of each pin's driver: negative while it sinks, and 0 if the pin floats."""
    pin_volts: tuple[float, ...]
    led_amps: tuple[float, ...]
    """LED 1 first, with whatever leaks or shorts past it."""


def solve(card: Card, vcc: float, pins: Sequence[Drive | None], feed_ohms: float = 0.0) -> Solution:
    """The card fed from `vcc` through `feed_ohms` (infinite for a blown fuse). `None` floats."""
    feed_ohms += card.vcc_ohms
    ceiling = max(vcc, *(drive.volts if drive else 0.0 for drive in pins))
    nets = [_Net(card, joined, pins, ceiling) for joined in _joined_pins(card)]
    card_volts = _fed_volts(nets, vcc, feed_ohms, ceiling) if feed_ohms else vcc
    for net in nets:
        net.settle(card_volts)
    volts = {pin: net.volts for net in nets for pin in net.pins}
    return _solution(card, card_volts, (volts[0], volts[1], volts[2]), pins)


def _joined_pins(card: Card) -> list[tuple[int, ...]]:
    alone: list[tuple[int, ...]] = [(pin,) for pin in range(3) if pin not in card.bridged]
    return [*alone, tuple(card.bridged)] if card.bridged else alone


class _Net:
    """A pin, or several that are bridged, with all that hangs on it."""

    def __init__(
        self, card: Card, pins: tuple[int, ...], drives: Sequence[Drive | None], ceiling: float
    ) -> None:
        self.pins = pins
        self._above = [card.leds[number - 1] for pin in pins for number in ABOVE_PIN[pin]]
        self._below = [card.leds[number - 1] for pin in pins for number in BELOW_PIN[pin]]
        sources = [drive for pin in pins if (drive := drives[pin])]
        self._source_amps = sum(drive.volts / drive.ohms for drive in sources)
        self._source_slope = sum(1 / drive.ohms for drive in sources) + 1 / INSULATION_OHMS
        self._ceiling = ceiling
        self._card_volts = self._drawn = self._drawn_slope = 0.0
        self.volts = ceiling / 2 if self._above or sources else 0.0

    def settle(self, card_volts: float) -> tuple[float, float]:
        """Finds `volts`. Returns the current drawn from the card's vcc, and its slope."""
        self._card_volts = card_volts
        self.volts = _root(self._excess, self.volts, self._ceiling)
        return self._drawn, self._drawn_slope

    def _excess(self, volts: float) -> tuple[float, float]:
        """The current that leaves less that which arrives, and its slope."""
        self._drawn, upper_slope = _parallel(self._above, self._card_volts - volts)
        sunk, lower_slope = _parallel(self._below, volts)
        lower_slope += self._source_slope
        self._drawn_slope = upper_slope * lower_slope / (upper_slope + lower_slope)
        sunk += volts * self._source_slope - self._source_amps
        return sunk - self._drawn, upper_slope + lower_slope


def _parallel(leds: list[Led], volts: float) -> tuple[float, float]:
    total = total_slope = 0.0
    for led in leds:
        amps, slope = led.conduct(volts)
        total += amps
        total_slope += slope
    return total, total_slope


def _fed_volts(nets: list[_Net], vcc: float, feed_ohms: float, ceiling: float) -> float:
    feed_slope = 1 / min(feed_ohms, INSULATION_OHMS)

    def excess(volts: float) -> tuple[float, float]:
        drawn, slopes = zip(*(net.settle(volts) for net in nets), strict=True)
        return sum(drawn) - (vcc - volts) * feed_slope, sum(slopes) + feed_slope

    return _root(excess, vcc, ceiling)


def _root(rising: Callable[[float], tuple[float, float]], guess: float, high: float) -> float:
    """Newton's method on [0, high], bisecting whenever it leaves the bracket or crawls."""
    low, last_step, step_before = 0.0, high, high
    while high - low > TOLERANCE_VOLTS:
        value, slope = rising(guess)
        step = value / slope
        if abs(step) < TOLERANCE_VOLTS:
            return guess - step
        low, high = (low, guess) if value > 0 else (guess, high)
        if not low <= guess - step <= high or abs(step) > abs(step_before) / 2:
            step = guess - (low + high) / 2
        guess, last_step, step_before = guess - step, step, last_step
    return guess


def _solution(
    card: Card, card_volts: float, pin_volts: tuple[float, ...], drives: Sequence[Drive | None]
) -> Solution:
    across = {n: card_volts - pin_volts[pin] for pin in range(3) for n in ABOVE_PIN[pin]}
    across |= {n: pin_volts[pin] for pin in range(3) for n in BELOW_PIN[pin]}
    led_amps = tuple(led.conduct(across[n])[0] for n, led in enumerate(card.leds, start=1))
    return Solution(
        card_volts=card_volts,
        card_amps=sum(led_amps[n - 1] for numbers in ABOVE_PIN for n in numbers),
        pin_amps=tuple(
            (drive.volts - volts) / drive.ohms if drive else 0.0
            for drive, volts in zip(drives, pin_volts, strict=True)
        ),
        pin_volts=pin_volts,
        led_amps=led_amps,
    )
