"""Turns times written as decimal numbers into whole ticks, and finds how fine they really are."""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from drivers.edges import Ticks
from drivers.recordings.recording import Timeline, cut_short

MIN_ROUNDED_STEPS = 20
"""Rounded times must step this often to give away their sample interval."""

_FLOAT_DIGITS = 15
# What logic analysers offer, slowest first.
_RATES = sorted(
    rate
    for digits in (10, 12, 12.5, 15.625, 16, 20, 24, 25, 31.25, 32, 40, 48, 50, 62.5, 80)
    for power in range(3, 9)
    if (rate := digits * 10**power) >= 25e3
)


def whole_ticks(times: NDArray[np.float64]) -> tuple[Ticks, Fraction]:
    """Counts of the largest power of ten that loses no digit, and that power."""
    largest = float(np.abs(times).max()) or 1.0
    if not 1e-30 < largest < 1e30:
        raise cut_short(f"it holds a time of {largest:g}")
    finest = _FLOAT_DIGITS - 1 - math.floor(math.log10(largest))
    counts = np.rint(times * 10.0**finest).astype(np.int64)
    shared, spare = int(np.gcd.reduce(counts)), 0
    while spare < finest and shared % 10 ** (spare + 1) == 0:
        spare += 1
    return counts // 10**spare, Fraction(10) ** (spare - finest)


def unrounded(ticks: Ticks) -> tuple[float, Fraction] | None:
    """The first time and the interval, in ticks, of even samples whose times have too few digits.

    Wherever the written time steps, the true one passed halfway between the two within that
    sample. None unless one straight line meets all those points.
    """
    gaps = np.diff(ticks)
    steps = np.flatnonzero(gaps)
    if (gaps < 0).any() or min(len(steps), len(gaps) - len(steps)) < MIN_ROUNDED_STEPS:
        return None
    places, halfway = steps + 0.5, ticks[steps] + gaps[steps] / 2
    slope = np.polyfit(places, halfway, 1)[0]

    def misfit(interval: float) -> float:
        """In samples. Rounding explains one, so of the intervals within that the roundest wins."""
        return max(1.001, float(np.ptp(halfway / interval - places)))

    interval = min((float(f"{slope:.{digits}g}") for digits in range(1, 9)), key=misfit)
    firsts = halfway - interval * places
    first = float(firsts.min() + firsts.max()) / 2
    # The rows beyond the outermost steps must still round to what is written there.
    ends = np.abs(first + interval * np.array([0, len(gaps)]) - ticks[[0, -1]])
    if misfit(interval) > 1.5 or ends.max() > 5 * gaps.max() + interval:
        return None
    return first, Fraction(str(interval))


def breaks(gaps: Ticks) -> NDArray[np.intp]:
    """Where samples that are otherwise evenly spaced leave some out. A simulator's never are."""
    usual = np.median(gaps) if len(gaps) else 1
    uneven = np.flatnonzero(np.abs(gaps - usual) > usual / 2)
    return uneven[gaps[uneven] > 2.5 * usual] if len(uneven) < len(gaps) / 20 else uneven[:0]


def timeline_of_samples(ticks: Ticks, tick: Fraction) -> Timeline:
    """The timeline of a file that has a row at every sample."""
    step = float(np.median(np.diff(ticks))) if len(ticks) > 1 else 1
    return _timeline(ticks, tick, step * float(tick))


def timeline_of_changes(ticks: Ticks, tick: Fraction, rate: Fraction | None) -> Timeline:
    """The timeline of a file with a row at every change.

    Such files write more digits than their sample rate earns.
    """
    if rate:
        return _timeline(ticks, tick, float(1 / rate))
    # The first and last rows are where the export was cut, which may be between samples.
    gaps = np.diff(ticks[1:-1][:2000])
    fitting = (1 / each for each in _RATES if _all_multiples(gaps, 1 / (each * float(tick))))
    return _timeline(ticks, tick, max(float(tick), next(fitting, 0.0)))


def _all_multiples(gaps: Ticks, step: float) -> bool:
    """Allows for times rounded to a tick, where the step is too long for chance to do that."""
    slack = max(1.01, step * 1e-4) if step >= 8 else 1e-3
    return bool((np.abs(gaps - np.rint(gaps / step) * step) <= slack).all())


def _timeline(ticks: Ticks, tick: Fraction, step: float) -> Timeline:
    return Timeline(start=int(ticks[0]), stop=int(ticks[-1]), tick=tick, stamp_error=step / 2)
