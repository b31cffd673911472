"""Finds the beat of a pulse train: which rising edges are on it, and which beats went missing."""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from drivers.edges import Edges, Ticks
from rig.signals.sampling import Floats

MIN_PERIODS = 4

_RESTLESS = 0.1
"""A rise is bounce if the line rested before it for under this part of its usual rest..."""
_CHATTER = 0.03
"""...and went through a whole cycle in under this part of a period."""
_OFF_BEAT = 0.25
"""An edge further than this part of a period from a beat may be no pulse at all."""
_MIN_STALL = 0.02
"""A stall shifts the beat by at least this part of a period, and by far more than the jitter."""
_NEIGHBOURS = np.array([-4, -3, -2, -1, 1, 2, 3, 4])


@dataclass(frozen=True, eq=False)
class Beat:
    """The pulses of a train that keep its beat, and a count of those that do not."""

    ticks: Ticks
    """The times of the true pulses, in ticks."""
    numbers: NDArray[np.int64]
    """The beat that each fell on, from 0. A missed pulse leaves its number out."""
    periods: Floats
    """The times between pulses on neighbouring beats, in seconds."""
    period_numbers: NDArray[np.int64]
    """The beat that each period began on."""
    missed: int
    extra: int
    bounces: int
    """Extra edges that came hard on another. The rest are glitches."""
    stalled: NDArray[np.bool_]
    """Which periods ran long and left the beat shifted, as no missed or late pulse does."""

    @property
    def stalls(self) -> int:
        """How many periods stalled."""
        return int(np.count_nonzero(self.stalled))

    def without_stalls(self) -> "Beat":
        """The beat without its stalls, which would pose as tones in a search for patterns."""
        if not self.stalls:
            return self
        kept = ~self.stalled
        periods, numbers = self.periods[kept], self.period_numbers[kept]
        return replace(self, periods=periods, period_numbers=numbers, stalled=self.stalled[kept])


def is_periodic(rises: Ticks) -> bool:
    """Whether enough intervals are near the usual one for missed and extra pulses to mean much."""
    gaps = np.diff(rises).astype(float)
    if len(gaps := gaps[gaps > 0]) < MIN_PERIODS:
        return False
    in_step = np.count_nonzero(np.abs(gaps / _usual_period(gaps)[0] - 1) < _OFF_BEAT)
    return bool(in_step >= max(MIN_PERIODS, 0.6 * len(gaps)))


def find_beat(edges: Edges, bounced: NDArray[np.bool_] | None = None) -> Beat:
    """Sorts the rises into pulses and extras. `bounced` is the result of `bounces`, if at hand."""
    rising = edges.rising
    ticks = (rising - rising[:1]).astype(float)
    settled = ~(bounces(edges, rising) if bounced is None else bounced)
    gaps = np.diff(ticks[settled])
    if not (gaps := gaps[gaps > 0]).size:
        first, extra = rising[:1], len(rising[1:])
        return Beat(first, np.zeros_like(first), gaps, rising[:0], 0, extra, extra, gaps > 0)
    period, scatter = _usual_period(gaps)
    kept = _Follower(ticks / period, settled, scatter / period).true_pulses()
    spans = np.diff(ticks[kept])
    steps = np.maximum(1, np.rint(spans / period)).astype(np.int64)
    stamps = 4 * edges.stamp_error / float(edges.tick)
    stalled = _stalled(spans, steps, period, scatter, stamps)
    steps[stalled] = 1
    single = steps == 1
    numbers = np.concatenate([[0], np.cumsum(steps)])
    # A train that stops for good has missed pulses too, though no later pulse shows it.
    silences = int(rising[kept][0]) - edges.start, edges.stop - int(rising[kept][-1])
    at_ends = sum(max(0, math.floor(silence / period - _OFF_BEAT)) for silence in silences)
    return Beat(
        ticks=rising[kept],
        numbers=numbers,
        periods=spans[single] * float(edges.tick),
        period_numbers=numbers[:-1][single],
        missed=int((steps - 1).sum()) + at_ends,
        extra=len(ticks) - len(numbers),
        bounces=int(np.count_nonzero(~kept & ~settled)),
        stalled=stalled[single],
    )


def _stalled(
    spans: Floats, steps: NDArray[np.int64], period: float, scatter: float, stamps: float
) -> NDArray[np.bool_]:
    """Which spans are long by other than whole periods, with no short one beside them to make up.

    Each is held to the periods around it, so that a lasting change of speed is no stall.
    """
    stalled = np.zeros(len(spans), bool)
    slack = min(max(2 * scatter + stamps, _MIN_STALL * period), _OFF_BEAT * period)
    odd = np.flatnonzero((spans > period + slack) & (np.abs(spans - steps * period) > slack))
    if not len(odd):
        return stalled
    around = np.pad(spans / steps, 4, "reflect")[odd[:, None] + 4 + _NEIGHBOURS]
    local = np.median(around, axis=1)
    shift = spans[odd] - steps[odd] * local
    with_a_neighbour = shift[:, None] + around[:, 3:5] - local[:, None]
    # Over a dropout the jitter of each missed period adds up, and the period itself is less sure.
    allowed = np.maximum(slack, steps[odd] * min(slack, scatter + stamps) / 2)
    comes_back = np.abs(with_a_neighbour).min(axis=1) <= np.minimum(slack, np.abs(shift) / 2)
    stalled[odd] = (np.abs(shift) > allowed) & (spans[odd] > local) & ~comes_back
    return stalled


def bounces(edges: Edges, rising: Ticks) -> NDArray[np.bool_]:
    """Which rises follow hard on another edge, as when a contact closes or opens."""
    if len(rising) < 2 or _shortest_cycle(edges.ticks) >= _CHATTER * np.diff(rising).max():
        return np.zeros(len(rising), bool)
    around = np.concatenate([[-np.inf], edges.ticks - edges.start, [np.inf]])
    rises = (rising - edges.start).astype(float)
    before = around[np.searchsorted(around, rises) - 1]
    after = around[np.searchsorted(around, rises, side="right")]
    quiet, gaps = rises - before, np.diff(rises, prepend=-np.inf)
    period = _usual_length(gaps[1:])
    # A short rest alone is not enough: a signal of high duty has one before every pulse.
    hurried = np.minimum(gaps, after - before) < _CHATTER * period
    bounced: NDArray[np.bool_] = hurried & (quiet < _RESTLESS * _usual_length(quiet[1:]))
    return bounced


def _shortest_cycle(ticks: Ticks) -> int:
    return int((ticks[2:] - ticks[:-2]).min()) if len(ticks) > 2 else 0


def _usual_length(lengths: Floats) -> float:
    """The median by time taken, which bounce cannot move. The longest few, dropouts, are capped.

    Between many long stops the plain median holds, if most are like it, and too slow for bounce.
    """
    ordered = np.sort(lengths)
    dropouts = min(max(2, len(ordered) // 50), len(ordered) // 4)
    ordered = np.minimum(ordered, ordered[-1 - dropouts])
    elapsed = np.cumsum(ordered)
    by_time = float(ordered[np.searchsorted(elapsed, elapsed[-1] / 2)])
    median = float(ordered[len(ordered) // 2])
    low, high = np.searchsorted(ordered, [median * (1 - _OFF_BEAT), median * (1 + _OFF_BEAT)])
    steady = high - low >= 0.8 * len(ordered) and (high - low) * median > 0.15 * elapsed[-1]
    return median if steady and by_time > 2 * median else by_time


def _usual_period(gaps: Floats) -> tuple[float, float]:
    """The period, and how far from it a true one may well be. Both in ticks."""
    plausible = gaps
    if gaps.min() <= _OFF_BEAT * gaps.max():
        plausible = gaps[gaps > _OFF_BEAT * _usual_length(gaps)]
    median = np.quantile(plausible, 0.5, method="lower")
    single = plausible[np.abs(plausible / median - 1) < _OFF_BEAT]
    scatter = 5 * float(np.quantile(np.abs(single - median), 0.75)) + 2
    # Where periods alternate the median is one of the two, and would miscount a long dropout.
    period = float(single[np.abs(single - median) <= scatter].mean())
    return period, min(scatter, _OFF_BEAT * period)


class _Follower:
    """Walks from pulse to pulse, and picks the edge that keeps the beat. Times are in periods."""

    def __init__(self, times: Floats, settled: NDArray[np.bool_], scatter: float) -> None:
        self._scatter = scatter
        self._count = len(times)
        plain = (np.abs(np.diff(times) - 1) < _OFF_BEAT) & settled[1:]
        self._doubtful: list[int] = np.flatnonzero(~plain).tolist()
        self._times: list[float] = times.tolist() if self._doubtful else []
        self._settled: list[bool] = settled.tolist() if self._doubtful else []

    def true_pulses(self) -> NDArray[np.bool_]:
        if not self._doubtful:
            return np.ones(self._count, bool)
        kept = np.zeros(self._count, bool)
        at: int | None = self._first()
        while at is not None:
            until = self._end_of_plain_run(at)
            kept[at : until + 1] = True
            at = self._next(until)
        return kept

    def _first(self) -> int:
        """The capture may open on a stray edge: a true pulse has another a period later."""
        early = bisect_left(self._times, 0.9)
        settled = (at for at in range(self._count) if self._settled[at])
        first = next(settled)
        candidates = [first, *(at for at in range(first + 1, early) if self._settled[at])]
        leads = (at for at in candidates if any(self._on_beat(at, beats) for beats in (1, 2, 3)))
        return next(leads, first)

    def _end_of_plain_run(self, at: int) -> int:
        """Stops an edge short of the next doubtful gap, since either end of it may be at fault."""
        index = bisect_left(self._doubtful, at)
        if index == len(self._doubtful):
            return self._count - 1
        return max(at, self._doubtful[index] - 1)

    def _next(self, last: int) -> int | None:
        at = bisect_left(self._times, self._times[last] + 0.5, last)
        while at < self._count:
            beats = math.floor(self._times[at] - self._times[last] + 0.5)
            end = bisect_left(self._times, self._times[last] + beats + 0.5, at + 1)
            if (
                pulse := self._on_beat(last, beats) or self._near(last, beats, at, end)
            ) is not None:
                return pulse
            at = end
        return None

    def _on_beat(self, last: int, beats: int) -> int | None:
        """The first edge that comes when it is due. Any after it are its bounce."""
        due = self._times[last] + beats
        at = bisect_left(self._times, due - self._scatter, last + 1)
        while at < self._count and self._times[at] <= due + self._scatter:
            if self._settled[at] or self._follows_a_stray(at, due):
                return at
            at += 1
        return None

    def _follows_a_stray(self, at: int, due: float) -> bool:
        """A true pulse looks like the bounce of a stray one just before it."""
        return self._settled[at - 1] and 2 * self._scatter < due - self._times[at - 1] < _OFF_BEAT

    def _near(self, last: int, beats: int, first: int, end: int) -> int | None:
        """The nearest edge, unless it is far off and the old beat goes on without it."""
        due = self._times[last] + beats
        settled = [at for at in range(first, end) if self._settled[at]]
        nearest = min(settled, key=lambda at: abs(self._times[at] - due), default=None)
        if nearest is None or abs(self._times[nearest] - due) < _OFF_BEAT:
            return nearest
        stray = end == self._count or any(self._on_beat(last, beats + more) for more in (1, 2, 3))
        # After a stall of half a period, two pulses of the new beat are as near as each other.
        return None if stray else next((at for at in settled if self._on_beat(at, 1)), nearest)
