"""The LED card with its pins floating, as the controller leaves them at power-up."""

import math
from dataclasses import dataclass

from drivers.errors import BoardFault
from drivers.reading import Reading
from drivers.units import engineering
from rig.bench.bench import Bench
from rig.devices.led_die.currents import Currents, step_below
from rig.devices.led_die.ghost import ANY_SLOPE, SLOPE_STEP, STEEPEST, Sample, log_slope, refer_to
from rig.devices.led_die.ratios import ratio

SEARCH_STEP = 0.02
MAX_CHORD = 0.35  # volts between two samples that give a slope
MAX_REACH = 0.15  # volts from a sample, along that slope


@dataclass(frozen=True)
class Idle:
    """What the undriven card draws at one Vcc."""

    volts: Reading
    """The voltage at the card."""
    amps: Reading
    """Referred to the Vcc that was asked for."""


class Card:
    def __init__(self, bench: Bench, stop_current: float, currents: Currents | None = None) -> None:
        """Once the card has drawn more than `stop_current`, it gets no higher Vcc than that."""
        self._bench, self._stop_current = bench, stop_current
        self._currents = currents or Currents(bench)
        self._ceiling, self._reason = math.inf, ""

    def measure_idle(self, vcc: float) -> Idle:
        """What the card draws at this Vcc."""
        here = self._sample(vcc)
        slope = self._slope_at(vcc, here) if here.shows_a_slope else ANY_SLOPE
        return Idle(here.card_volts, refer_to(vcc, here, slope))

    def ghost_ratio(self, vcc: float) -> Reading:
        """One LED's current while it ghosts, over its current while it is lit."""
        # A supply rises far faster than it falls, but is fastest where it is.
        for volts in sorted((step_below(vcc), vcc), key=lambda v: v != self._bench.supply.setpoint):
            self._sample(volts)
            self._currents.sample("B", volts)
        lit = self._currents.referred("B", vcc)
        self._bench.die.release()
        # The ghost current takes four paths, and the lit current two.
        return ratio(self.measure_idle(vcc).amps, 2 * lit)

    def find_onset(self, dark_current: float) -> Reading | None:
        """The card's Vcc at which its current crosses `dark_current`, or None if it stays dark.

        Two samples near it give it. Until there are two, each new one halves the span in doubt.
        """
        while True:
            samples = self._currents.ghosts()
            if onset := _along_the_slope(samples, dark_current):
                return onset
            if (vcc := self._next_try(samples, dark_current)) is None:
                is_dark = all(sample.amps.high < dark_current for sample in samples)
                return None if is_dark else _span_in_doubt(samples, dark_current)
            self._sample(vcc)

    @property
    def top(self) -> float:
        """The highest Vcc that the card may get."""
        return min(self._bench.supply.envelope.volts, self._ceiling)

    def _next_try(self, samples: list[Sample], dark_current: float) -> float | None:
        lit = min((s.setpoint for s in samples if s.amps.low > dark_current), default=self.top)
        below = [s for s in samples if s.setpoint < lit]
        dark = max((s.setpoint for s in below if s.amps.high < dark_current), default=0.0)
        if not dark and any(s.amps.low <= 0 for s in below):
            return None  # the meter is too coarse to show the card dark at any Vcc
        unsure = [s.setpoint for s in below if s.setpoint > dark]
        spans = [(dark, min(unsure)), (max(unsure), lit)] if unsure else [(dark, lit)]
        low, high = max(spans, key=lambda span: span[1] - span[0])
        return round((low + high) / 2, 2) if high - low > 1.5 * SEARCH_STEP else None

    def _slope_at(self, vcc: float, here: Sample) -> Reading:
        near = [s for s in self._currents.ghosts() if SEARCH_STEP < vcc - s.setpoint < MAX_CHORD]
        if near:
            return log_slope(near[-1], here)
        above = round(vcc + SLOPE_STEP, 6)
        most = here.amps.high * math.exp(STEEPEST * SLOPE_STEP)
        if above > self.top or most > self._stop_current:
            return log_slope(self._sample(step_below(vcc)), here)
        return log_slope(here, self._sample(above))

    def _sample(self, vcc: float) -> Sample:
        if vcc > self._ceiling:
            raise BoardFault(
                f"{engineering(vcc, 'V')} was not applied: {self._reason}", code="vcc_withheld"
            )
        try:
            sample = self._currents.sample("none", vcc)
        except BoardFault as fault:
            self._ceiling, self._reason = vcc - SEARCH_STEP, str(fault)
            raise
        if sample.amps.low > self._stop_current:
            self._ceiling = vcc
            drew = f"{sample.amps} at {engineering(vcc, 'V')}"
            self._reason = f"the card drew {drew}, over stop_current"
        return sample


def _along_the_slope(samples: list[Sample], dark_current: float) -> Reading | None:
    """From the sample that is nearest to it, along the chord to a neighbour."""
    clear = [sample for sample in samples if sample.shows_a_slope and sample.amps.low > 0]
    clear.sort(key=lambda sample: abs(math.log(sample.amps.value / dark_current)))
    for other in clear[1:]:
        near = clear[0]
        if not SLOPE_STEP / 2 < abs(other.setpoint - near.setpoint) < MAX_CHORD:
            continue
        slope = log_slope(*sorted([near, other], key=lambda sample: sample.setpoint))
        if slope.low > 0:
            rise = (near.amps / Reading(dark_current, 0, "A")).apply(math.log)
            if abs(rise.value) < 1.5 and abs((step := rise / slope).value) < MAX_REACH:
                bend = abs(step.value * rise.value) / 2  # as if the current grew only linearly
                return near.card_volts - step.widened("bend of the current against Vcc", bend)
    return None


def _span_in_doubt(samples: list[Sample], dark_current: float) -> Reading:
    dark = max((s.card_volts.low for s in samples if s.amps.high < dark_current), default=0.0)
    lit = [s.card_volts.high for s in samples if s.amps.low > dark_current]
    finer = "a finer meter, or a finer readback of Vcc, would settle it"
    advice = next((s.amps.advice for s in samples if s.amps.advice), finer)
    if not lit:
        return Reading(max(s.card_volts.value for s in samples), math.inf, "V", advice)
    onset = Reading((dark + min(lit)) / 2, abs(min(lit) - dark) / 2, "V", advice)
    return onset.named("span from surely dark to surely lit")
