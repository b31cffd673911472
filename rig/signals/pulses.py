"""The period and jitter of a pulse train, with their uncertainties."""

import math
from dataclasses import dataclass

import numpy as np

from drivers.edges import Edges
from drivers.reading import Reading, rectangular
from rig.signals.beat import MIN_PERIODS, Beat, find_beat
from rig.signals.sampling import (
    CAPTURE_LONGER,
    SCATTER,
    STAMPS,
    TIMEBASE,
    Floats,
    deviation_uncertainty,
    range_uncertainty,
    series_mean_uncertainty,
    unknown,
)

CAPTURE_FINER = "capture with finer timestamps: a faster sample rate, or gpiod"
_BETTER_CLOCK = "capture with a calibrated timebase"


@dataclass(frozen=True)
class PulseTrain:
    """A train's period and jitter, less its missed and extra pulses. Stalls stay in the jitter."""

    period: Reading
    """The mean period."""
    jitter_rms: Reading
    """The sample standard deviation of the periods."""
    jitter_pp: Reading
    """The longest period less the shortest."""
    slot_offset: Reading
    """By how much alternate periods are longer and shorter than the mean."""
    missed: int
    """Beats with no pulse."""
    extra: int
    """Bounces and glitches."""
    pulses: int
    """Rising edges that were not extra."""
    stalls: int = 0
    """Periods that ran long and left the beat shifted."""


def analyse_pulses(edges: Edges) -> PulseTrain:
    """The period, jitter and lost pulses of a channel's rising edges.

    With fewer than five pulses in step, the readings are NaN.
    """
    return measure_train(find_beat(edges), edges)


def measure_train(beat: Beat, edges: Edges) -> PulseTrain:
    """`analyse_pulses`, for a beat that was already found."""
    counts = beat.missed, beat.extra, len(beat.ticks), beat.stalls
    if len(beat.periods) < MIN_PERIODS:
        return PulseTrain(unknown("s"), unknown("s"), unknown("s"), unknown("s"), *counts)
    signs = 1.0 - 2 * (beat.period_numbers & 1)
    even = ~beat.stalled
    offset = _alternation(beat.periods[even], signs[even])
    steady = beat.periods - np.nan_to_num(offset) * signs
    residuals = steady - steady.mean()
    return PulseTrain(
        _period(beat, steady, edges),
        rms_jitter(float(beat.periods.std(ddof=1)), deviation_uncertainty(residuals, 2), edges),
        _peak_to_peak(beat.periods, residuals, edges),
        _slot_offset(offset, (steady[even] - steady[even].mean()) * signs[even], edges),
        *counts,
    )


def timing_floor(edges: Edges) -> float:
    """The uncertainty of one period, from its two timestamps. Less jitter cannot be seen."""
    return rectangular(edges.stamp_error, edges.stamp_error)


def rms_jitter(deviation: float, sampling: float, edges: Edges) -> Reading:
    """A standard deviation of periods, whose sampling error is the fraction `sampling` of it."""
    if deviation <= (floor := timing_floor(edges)):
        return Reading(0.0, max(floor, deviation * (1 + sampling)), "s", CAPTURE_FINER)
    # Rounded timestamps add to the variance: at most, the square of their error.
    added = deviation - math.sqrt(deviation**2 - edges.stamp_error**2)
    return combined(deviation, deviation * sampling, added, edges)


def _alternation(periods: Floats, signs: Floats) -> float:
    if abs(signs.sum()) == len(signs):
        return math.nan
    return float(periods[signs > 0].mean() - periods[signs < 0].mean()) / 2


def _period(beat: Beat, steady: Floats, edges: Edges) -> Reading:
    mean = float(beat.periods.mean())
    unpaired = abs(mean - float(steady.mean()))
    # Within an unbroken run, the errors of all timestamps but the first and last cancel.
    runs = 1 + int(np.count_nonzero(np.diff(beat.period_numbers) > 1))
    stamps = timing_floor(edges) * math.sqrt(runs) / len(steady)
    return combined(mean, series_mean_uncertainty(steady) + unpaired, stamps, edges)


def _peak_to_peak(periods: Floats, residuals: Floats, edges: Edges) -> Reading:
    """The jitter from peak to peak, for a capture of this length. A longer one would find more."""
    stamps = 4 * edges.stamp_error  # extremes find the worst case of all four timestamps
    return combined(float(np.ptp(periods)), range_uncertainty(residuals), stamps, edges).floored()


def _slot_offset(offset: float, residuals: Floats, edges: Edges) -> Reading:
    if math.isnan(offset):
        return unknown("s")
    # A period of so many samples and a half alternates by rounding alone.
    stamps = rectangular(edges.stamp_error)
    return combined(abs(offset), series_mean_uncertainty(residuals), stamps, edges).floored()


def combined(seconds: float, sampling: float, stamps: float, edges: Edges) -> Reading:
    """Combines the three sources of uncertainty, with advice on the largest."""
    timebase = rectangular(seconds * edges.timebase_error)
    sources = {CAPTURE_LONGER: sampling, CAPTURE_FINER: stamps, _BETTER_CLOCK: timebase}
    time = Reading(seconds, sampling, "s", max(sources, key=sources.__getitem__)).named(SCATTER)
    return time.widened(STAMPS, stamps).widened(TIMEBASE, timebase)
