"""The current that leaks through a card whose pins all float, referred to the nominal Vcc.

The current is exponential in Vcc, and the card never gets quite the nominal Vcc: the supply is a
little off, and the meter takes its burden. So each reading is moved along the measured slope, and
takes on the uncertainty of the voltage through that slope.
"""

import math
from dataclasses import dataclass

from drivers.reading import Reading, rectangular

STEEPEST = 1 / (2 * 0.0257)
"""Per volt: two ideal diodes in series, at room temperature. Nothing on the card is steeper."""
ANY_SLOPE = Reading(STEEPEST / 2, STEEPEST / 2, "1/V")


@dataclass(frozen=True)
class Sample:
    setpoint: float
    readback: Reading
    burden: Reading
    amps: Reading

    @property
    def card_volts(self) -> Reading:
        return self.readback - self.burden


def log_slope(lower: Sample, upper: Sample) -> Reading:
    """d ln(I) / dV. The setpoints give the step: they share the supply's offset, and are finer."""
    burden = upper.burden - lower.burden
    step = upper.setpoint - lower.setpoint - burden.value
    least, most = 0.0, STEEPEST
    if upper.amps.low > 0 and step > burden.uncertainty:
        least = math.log(upper.amps.low / lower.amps.high) / (step + burden.uncertainty)
        if lower.amps.low > 0:
            most = math.log(upper.amps.high / lower.amps.low) / (step - burden.uncertainty)
    least, most = (min(max(slope, 0.0), STEEPEST) for slope in (least, most))
    return Reading((least + most) / 2, (most - least) / 2, "1/V")


def refer_to(volts: float, sample: Sample, slope: Reading) -> Reading:
    """What the card would draw at exactly `volts`."""
    amps, card = sample.amps, sample.card_volts
    shift = volts - card.value
    factor = math.exp(slope.value * shift)
    # Of ln(I). Its upper side is the wider in amps, and stands for both.
    spread = math.hypot(slope.high * card.uncertainty, slope.uncertainty * shift)
    from_volts = abs(amps.value) * factor * math.expm1(spread)
    from_amps = amps.uncertainty * factor * math.exp(spread)
    advice = amps.advice or _advice(from_volts > from_amps)
    return Reading(amps.value * factor, math.hypot(from_volts, from_amps), "A", advice)


def _advice(volts_dominate: bool) -> str:
    if volts_dominate:
        return "a supply with a more accurate voltage readback would settle it"
    return "a meter with a finer current range would settle it"


def somewhere_between(low: float, high: float, unit: str) -> Reading:
    return Reading((low + high) / 2, rectangular((high - low) / 2), unit)
