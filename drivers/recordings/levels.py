"""Finds the low and the high level of an analog trace, and tells a signal from noise."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from drivers.recordings.comparator import HYSTERESIS, compare
from drivers.recordings.recording import Volts

_LOGIC_SWING = 1.0  # volts: no logic family has less, and hardly any scope has more noise
_OUTERMOST = 0.01  # of the samples, at each end of the range, may be strays or overshoot
_TRANSIENT = 0.1  # of the samples, at each end, may belong to an inrush or a start-up
_STRAY = 0.5  # of the swing, beyond a level
_DWELL = 0.05  # of the swing, to either side of a level
_MAX_SURVEYED = 1 << 18


@dataclass(frozen=True)
class Levels:
    """The voltages between which a trace switches."""

    low: float
    high: float

    @property
    def swing(self) -> float:
        """The volts between the two levels."""
        return self.high - self.low

    @property
    def middle(self) -> float:
        """The volts halfway between the two levels."""
        return (self.low + self.high) / 2

    def beyond(self, volts: Volts) -> NDArray[np.bool_]:
        """Which samples lie far outside the levels."""
        return np.asarray(np.abs(volts - self.middle) > (0.5 + _STRAY) * self.swing)


def find_levels(volts: Volts) -> Levels:
    """Where the trace dwells. On a side where it does not, as a sine, that is its peak."""
    whole = Levels(float(volts.min()), float(volts.max()))
    survey = volts
    if len(volts) > _MAX_SURVEYED:  # at random, since a stride could fall in step with the signal
        survey = volts[np.random.default_rng(0).integers(len(volts), size=_MAX_SURVEYED)]
    ordered = np.sort(survey)
    if steady := _beside_a_transient(volts, ordered):
        return steady
    outermost = max(int(len(ordered) * _OUTERMOST), int(len(ordered) >= 20))
    bulk = Levels(float(ordered[outermost]), float(ordered[-1 - outermost]))
    outside = bulk.beyond(volts)
    if outside.any() and not _bulk_is_the_signal(volts, bulk, int(outside.sum()), whole):
        return _of_narrow_pulses(volts[outside], float(np.median(survey)), whole)
    inside = volts[~outside]
    peaks = Levels(float(inside.min()), float(inside.max()))
    for split in (bulk.middle, float(survey.mean())):
        low, high = (_dwelling(side, bulk) for side in _parted(ordered, split))
        if low is not None and high is not None and high - low > bulk.swing / 4:
            return Levels(low, high)
    return peaks


def _beside_a_transient(volts: Volts, ordered: Volts) -> Levels | None:
    """The levels of a trace that switches often, and seldom goes far outside them."""
    cut = int(len(ordered) * _TRANSIENT)
    inner = Levels(float(ordered[cut]), float(ordered[-1 - cut]))
    if inner.swing < _LOGIC_SWING or not inner.beyond(ordered[[0, -1]]).any():
        return None
    low, high = (_dwelling(side, inner) for side in _parted(ordered, inner.middle))
    if low is None or high is None:
        return None
    spells = np.count_nonzero(np.diff(inner.beyond(volts), prepend=False, append=False)) // 2
    edges = len(compare(volts, inner.middle, HYSTERESIS * inner.swing).places)
    switches = edges >= 2 + 4 * spells and not is_noise(np.clip(volts, inner.low, inner.high))
    return Levels(low, high) if switches else None


def _bulk_is_the_signal(volts: Volts, bulk: Levels, outside: int, whole: Levels) -> bool:
    """Otherwise it is the rest between pulses that are too narrow to count among it."""
    if bulk.swing < min(_LOGIC_SWING, whole.swing / 4) and outside > 2:
        return False
    return not is_noise(np.clip(volts, bulk.low, bulk.high))


def _of_narrow_pulses(tips: Volts, rest: float, whole: Levels) -> Levels:
    side = max(_parted(np.sort(tips), rest), key=lambda tips: np.abs(tips - rest).sum())
    farthest = np.abs(side - rest)
    tip = float(np.median(side[farthest >= np.quantile(farthest, 0.75, method="lower") / 2]))
    # Tips that are only the tail of the noise tell nothing.
    return Levels(*sorted((rest, tip))) if abs(tip - rest) > whole.swing / 20 else whole


def _parted(ordered: Volts, split: float) -> tuple[Volts, Volts]:
    at = int(np.searchsorted(ordered, split))
    return ordered[:at], ordered[at:]


def _dwelling(ordered: Volts, bulk: Levels) -> float | None:
    if not len(ordered):
        return None
    median = float(ordered[len(ordered) // 2])
    return median if np.mean(np.abs(ordered - median) <= _DWELL * bulk.swing) >= 0.5 else None


def lone_strays(
    volts: Volts, levels: Levels, clipped: NDArray[np.bool_] | None
) -> NDArray[np.intp]:
    """The places of single samples far outside the levels. Longer spells are the signal's own.

    An overload may be any way out, so it is a stray unless the trace has other pulses as short.
    """
    far = levels.beyond(volts)
    if clipped is not None:
        high = volts > levels.middle
        spikes = _lone(high) | _lone(~high)
        spikes[[0, -1]] = False
        if clipped[spikes].all() and np.count_nonzero(np.diff(high)) > 2 * spikes.sum():
            return np.flatnonzero(_lone(far) | spikes)
    return np.flatnonzero(_lone(far))


def _lone(marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    padded = np.pad(marked, 1)
    return np.asarray(marked & ~padded[:-2] & ~padded[2:])


def count_runts(volts: Volts, levels: Levels) -> int:
    """How many pulses leave a level by a third of the swing, and turn back before the middle.

    Those much shorter than the trace's own pulses are ringing or noise, and are not counted.
    """
    volts = np.ascontiguousarray(volts[:: 1 + len(volts) // _MAX_SURVEYED])
    band = HYSTERESIS * levels.swing
    edges = compare(volts, levels.middle, band)
    spells = np.diff([0, *edges.places, len(volts)])
    usual = min(np.median(spells[first::2]) for first in range(min(2, len(spells))))
    count = 0
    for is_high, quarters in enumerate((1, 3)):
        part = compare(volts, levels.low + levels.swing * quarters / 4, band)
        places = part.places[int(part.starts_high != is_high) :]
        leaves, returns = places[:-1:2], places[1::2]
        uncrossed = np.searchsorted(edges.places, leaves) == np.searchsorted(edges.places, returns)
        count += int(np.count_nonzero(uncrossed & (returns - leaves >= max(3, usual / 4))))
    return count


def is_noise(volts: Volts) -> bool:
    """Noise keeps no beat, and is bell-shaped, rough, or the flicker of a converter's last bits."""
    if not (swing := float(np.ptp(volts))):
        return True
    middle = float(volts.min()) + swing / 2
    periods = np.diff(compare(volts, middle, HYSTERESIS * swing).places[::2])
    if len(periods) >= 4 and periods.std() < 0.15 * periods.mean():
        return False
    if len(periods) >= 20 and np.mean(np.abs(periods / np.median(periods) - 1) < 0.1) > 0.75:
        return False  # a beat with gaps, as of bursts or a modulated carrier
    from_middle = np.abs(volts - middle) / swing
    large = swing >= max(_LOGIC_SWING, abs(middle) / 20)  # a high voltage is seen in coarse steps
    if large and np.mean(from_middle < HYSTERESIS) < 0.15:
        return False
    steps = swing / np.sqrt(np.mean(np.diff(volts) ** 2))  # from sample to sample, in the swing
    central = np.mean(from_middle <= 0.25) > 0.6  # of a sine, a third is; of a ramp, a half
    bell_shaped = central and len(periods) >= 2 and swing < 12 * volts.std()
    smooth = steps > (25 if swing >= _LOGIC_SWING else 50)
    flicker = not large and len(np.unique(volts)) <= 5
    return bool((bell_shaped and not smooth) or steps < 8 or flicker)
