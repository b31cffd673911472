"""The current that leaks through a card whose pins all float, referred to the nominal Vcc.

The current is exponential in Vcc, and the card never gets quite the nominal Vcc: the supply is a
little off, and the meter takes its burden. So each reading is moved along the measured slope, and
takes on the uncertainty of the voltage through that slope.
"""

import math
from dataclasses import dataclass

from drivers.propagation import MAX_BEND
from drivers.reading import Reading

STEEPEST = 1 / (2 * 0.0257)
"""The steepest slope, per volt: two ideal diodes in series, at room temperature.

Nothing on the card is steeper.
"""
ANY_SLOPE = Reading(STEEPEST / 2, STEEPEST / 2, "1/V").named("slope of the current against Vcc")
SLOPE_STEP = 0.1  # volts
BEND = 2.0  # of the slope, per volt: as on a card with a resistor for each LED
SHOWS_A_SLOPE = 3  # times its uncertainty. Any less, and Vcc is not what limits a current.


@dataclass(frozen=True)
class Sample:
    """A current, with the supply's setting and voltage and the meters' drop, in volts."""

    setpoint: float
    readback: Reading
    burden: Reading
    amps: Reading

    @property
    def card_volts(self) -> Reading:
        """What reached the card."""
        return self.readback - self.burden

    @property
    def shows_a_slope(self) -> bool:
        """Whether the current is clear enough of zero to give a slope."""
        return self.amps.value >= SHOWS_A_SLOPE * self.amps.uncertainty


def log_slope(lower: Sample, upper: Sample) -> Reading:
    """d ln(I) / dV. The setpoints give the step: they share the supply's offset, and are finer."""
    if min(lower.amps.low, upper.amps.low) <= 0:
        return ANY_SLOPE
    step = upper.setpoint - lower.setpoint - (upper.burden - lower.burden)
    if step.low <= 0:
        return ANY_SLOPE
    slope = (upper.amps / lower.amps).apply(math.log) / step
    # Over a longer step, the chord may differ from the tangent at its end.
    if (further := upper.setpoint - lower.setpoint - SLOPE_STEP) > SLOPE_STEP / 2:
        slope = slope.widened("bend of the current against Vcc", abs(slope.value) * BEND * further)
    return slope if slope.uncertainty < ANY_SLOPE.uncertainty else ANY_SLOPE


def refer_to(volts: Reading | float, sample: Sample, slope: Reading) -> Reading:
    """What the card would draw at exactly `volts`."""
    amps, growth = sample.amps, slope * (volts - sample.card_volts)
    spread, doubt = growth.uncertainty, growth - growth.value
    # The exponential's upper side is the wider, and its chord there stands for both. Where that
    # would reach far too low, the middle of the whole interval is given.
    if math.expm1(spread) <= MAX_BEND * spread:
        factor = 1 + doubt * (math.expm1(spread) / spread if spread else 1)
    else:
        factor = math.cosh(spread) + doubt * math.sinh(spread) / spread
    factor *= math.exp(growth.value)
    volts_dominate = abs(amps.value) * factor.uncertainty > amps.uncertainty * factor.value
    return (amps * factor).with_advice(amps.advice or _advice(volts_dominate))


def _advice(volts_dominate: bool) -> str:
    if volts_dominate:
        return "a supply with a more accurate voltage readback would settle it"
    return "a meter with a finer current range would settle it"
