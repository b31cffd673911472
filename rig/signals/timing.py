"""All that can be said about the timing of one channel."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from drivers.edges import Edges, Level
from drivers.reading import Reading
from rig.signals.allan import allan_deviation
from rig.signals.beat import Beat, bounces, find_beat, is_periodic
from rig.signals.pulses import PulseTrain, measure_train, timing_floor
from rig.signals.sampling import Floats
from rig.signals.split import JitterSplit, densest, split_beat
from rig.signals.widths import mean_time, pulse_widths


@dataclass(frozen=True)
class Spread:
    """How some times scatter about their mean, in seconds. NaN for fewer than two."""

    rms: float
    peak_to_peak: float
    p50: float
    """Half of them are no further from the mean than this."""
    p95: float
    p99: float


def spread_of(seconds: Floats) -> Spread:
    if len(seconds) < 2:
        return Spread(*[math.nan] * 5)
    percentiles = np.percentile(np.abs(seconds - seconds.mean()), [50, 95, 99])
    return Spread(float(seconds.std(ddof=1)), float(np.ptp(seconds)), *percentiles.tolist())


class Timing:
    """What holds for any signal. Each figure is worked out when it is first asked for."""

    def __init__(self, edges: Edges) -> None:
        self.edges = edges
        self.rising, self.falling = edges.rising, edges.falling
        self.intervals: Floats = np.diff(self.rising) * float(edges.tick)
        """The seconds from each rising edge to the next, with nothing left out."""
        self.floor = timing_floor(edges)

    @cached_property
    def rhythm(self) -> "Rhythm | None":
        """None for a signal that keeps no beat, such as serial data."""
        if not is_periodic(self.rising[~self._bounced]):
            return None
        return Rhythm(self.edges, find_beat(self.edges, self._bounced))

    @cached_property
    def width(self) -> Reading:
        """The mean seconds from a rise to its fall."""
        rises = self.rhythm.beat.ticks if self.rhythm else self.rising
        return mean_time(pulse_widths(self.edges, rises), self.edges)

    @property
    def duty(self) -> Reading | None:
        """The width as a fraction of the period. None with no beat."""
        return self.width / self.rhythm.train.period if self.rhythm else None

    @property
    def unknown_spells(self) -> int:
        """How often the level became unknown: gaps in the capture, or edges missing from a log."""
        return int(np.count_nonzero(self.edges.levels == Level.UNKNOWN))

    @cached_property
    def _bounced(self) -> NDArray[np.bool_]:
        return bounces(self.edges, self.rising)


class Rhythm:
    """What holds for a signal with a beat. Missed and extra pulses are left out of all jitter."""

    def __init__(self, edges: Edges, beat: Beat | None = None) -> None:
        self.beat, self._edges = beat or find_beat(edges), edges
        self.train: PulseTrain = measure_train(self.beat, edges)

    @cached_property
    def split(self) -> JitterSplit:
        return split_beat(self.beat, self._edges)

    @property
    def period_jitter(self) -> Spread:
        return spread_of(self.beat.periods)

    @property
    def cycle_to_cycle(self) -> Spread:
        """The spread of the change from each period to the next, in seconds."""
        return spread_of(np.diff(self.beat.periods)[np.diff(self.beat.period_numbers) == 1])

    @property
    def time_interval_error(self) -> Spread:
        """The spread of the pulses about the steady clock that fits them best, in seconds."""
        return spread_of(self._time_errors)

    @cached_property
    def allan(self) -> dict[float, float]:
        """The overlapping Allan deviation by span in seconds, at 1, 2, 4… periods."""
        stretch = densest(self.beat.numbers, 4 * len(self.beat.numbers))
        numbers = self.beat.numbers[stretch] - self.beat.numbers[stretch][0]
        phase = np.full(numbers[-1] + 1, np.nan)
        phase[numbers] = self._time_errors[stretch]
        factors = [2**power for power in range((len(phase) // 4).bit_length())]
        period = self.train.period.value
        pairs = zip(factors, allan_deviation(phase, period, factors), strict=True)
        return {factor * period: each for factor, each in pairs if not math.isnan(each)}

    @cached_property
    def _time_errors(self) -> Floats:
        beats, ticks = self.beat.numbers - self.beat.numbers.mean(), self.beat.ticks
        times = (ticks - ticks[0]) * float(self._edges.tick)
        errors: Floats = times - times.mean() - beats * (beats * times).sum() / (beats**2).sum()
        return errors
