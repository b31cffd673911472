"""An analog signal as samples in time, whose figures are readings."""

import copy
import math
import warnings
from os import PathLike
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from drivers.accuracy import Accuracy, ErrorSources
from drivers.errors import InputError
from drivers.reading import COVERAGE_FACTOR, Reading, rectangular
from drivers.transitions import Floats, Trace, Transitions, missing

RISE_BY_BANDWIDTH = 0.35
"""A scope's own rise time, from 10 % to 90 %, times its bandwidth."""
ASSUMED_GAIN_PERCENT, ASSUMED_OFFSET = 3, 0.01
"""What is usual for an 8-bit scope, for a file that states no accuracy. The offset is a fraction of
the largest value."""
MIN_STEPS = 32
"""Values that lie further apart than 1/32 of the largest are no converter's steps."""
CLIPPED = "the signal leaves the range: capture it on a wider one"


class Waveform:
    """Values at rising times in seconds, joined by straight lines.

    `uncertainty` is the expanded uncertainty of each value, as one number or as many, or else the
    `Accuracy` of the range that they were taken on, whose gain and offset all of them share. No
    averaging narrows it. Values that are readings bring their own unit and uncertainty. `clipped`
    marks the samples at an end of that range. `timebase_error` bounds the clock's rate as a
    fraction, and `bandwidth` is in hertz. A guard also gives its instrument's `sources` and
    `range_`, so that the errors are shared with its other readings.

    A single step runs from the first value to the mean of the record's last tenth, so capture until
    it has settled. Pulses run between their flat levels, and other shapes between their extremes. A
    figure that the record does not show, such as the rise time of a flat line, is NaN, and its
    `advice` says why. One that rests on clipped samples has an infinite uncertainty.
    """

    times: Floats
    values: Floats
    unit: str

    def __init__(
        self,
        times: ArrayLike,
        values: ArrayLike,
        uncertainty: ArrayLike | Accuracy = 0.0,
        unit: str = "V",
        *,
        clipped: ArrayLike | None = None,
        timebase_error: float = 100e-6,
        bandwidth: float = math.inf,
        sources: ErrorSources | None = None,
        range_: str = "",
    ) -> None:
        if readings := _readings_in(values):
            unit = readings[0].unit
            values = [each.to(unit).value for each in readings]
            if not isinstance(uncertainty, Accuracy) and not np.any(uncertainty):
                uncertainty = [each.to(unit).uncertainty for each in readings]
        self.times, self.values, self.unit = (
            _column(times, "times"),
            _column(values, "values"),
            unit,
        )
        _check(self.times, self.values)
        self.clipped = self._for_each(False if clipped is None else clipped, "clipped") != 0
        self._accuracy = uncertainty if isinstance(uncertainty, Accuracy) else Accuracy(0, 0)
        self._stated = self._for_each(
            0.0 if isinstance(uncertainty, Accuracy) else uncertainty, "uncertainty"
        )
        self._timebase_error, self._bandwidth = timebase_error, bandwidth
        self._sources, self._range = sources or ErrorSources("waveform"), range_

    @classmethod
    def read(
        cls,
        path: str | PathLike[str],
        channel: str | None = None,
        uncertainty: float | Accuracy | None = None,
        *,
        time_unit: str | None = None,
        sample_rate: float | None = None,
    ) -> Self:
        """An analog channel of any recording that `rig timing` reads. Raises InputError.

        Without an `uncertainty`, that of a usual 8-bit scope is assumed: 3 % of the value, 1 % of
        the largest value, and the step seen in the samples. `time_unit` (such as "ms") and
        `sample_rate` (in hertz) are for files that do not state theirs. It warns of what it set
        aside or assumed.
        """
        from drivers.recordings import read_samples

        remarks: list[str] = []
        trace = read_samples(
            path, channel, time_unit=time_unit, sample_rate=sample_rate, remark=remarks.append
        )
        for remark in remarks:
            warnings.warn(f"{path}: {remark}", stacklevel=2)
        times, values, clipped = trace.seconds, trace.values, trace.clipped
        if trace.held:
            times, kept = _stairs(times)
            values, clipped = values[kept], clipped[kept]
        sources = ErrorSources("assumed scope" if uncertainty is None else "recording")
        try:
            _check(times, values)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        uncertainty = _assumed(values) if uncertainty is None else uncertainty
        return cls(times, values, uncertainty, trace.unit, clipped=clipped, sources=sources)

    def __len__(self) -> int:
        return len(self.times)

    def __repr__(self) -> str:
        return f"<Waveform of {len(self)} samples, {self.times[0]:g} s to {self.times[-1]:g} s>"

    @property
    def uncertainties(self) -> Floats:
        """The expanded uncertainty of each value. That of a clipped one is infinite."""
        accuracy = self._accuracy
        bounds = np.abs(self.values) * accuracy.percent / 100 + accuracy.offset
        each = rectangular(1) * np.hypot(bounds, accuracy.step / 2) + self._stated
        return np.where(self.clipped, math.inf, each)

    def between(self, start: float = -math.inf, stop: float = math.inf) -> Self:
        """The samples from `start` to `stop`, in seconds. Raises InputError if under two."""
        kept = (float(start) <= self.times) & (self.times <= float(stop))
        if np.count_nonzero(kept) < 2:
            raise InputError(f"{self!r} has no two samples from {start:g} s to {stop:g} s")
        part = copy.copy(self)
        part.times, part.values = self.times[kept], self.values[kept]
        part.clipped, part._stated = self.clipped[kept], self._stated[kept]
        return part

    def maximum(self) -> Reading:
        """The highest value, noise and all."""
        return self._extreme(int(self.values.argmax()))

    def minimum(self) -> Reading:
        """The lowest value, noise and all."""
        return self._extreme(int(self.values.argmin()))

    def peak_to_peak(self) -> Reading:
        """The highest value less the lowest."""
        return self.maximum() - self.minimum()

    def mean(self) -> Reading:
        """The mean over time. For a periodic signal, cut whole periods with `between` first."""
        noise = COVERAGE_FACTOR * self._trace.noise / math.sqrt(len(self))
        mean = self._level(self._average(self.values)).widened("noise on the waveform", noise)
        return self._unless_clipped(mean)

    def rms(self, *, ac: bool = False) -> Reading:
        """The root mean square over time. With `ac`, that of what is left without the mean."""
        mean = self._average(self.values)
        deviation = math.sqrt(self._average((self.values - mean) ** 2))
        varying = (self._level(mean + deviation) - self._level(mean - deviation)) / 2
        # The instrument's own noise cannot be told from the signal's.
        noise = min(deviation, self._trace.noise)
        sampling = COVERAGE_FACTOR * noise / math.sqrt(len(self))
        added = deviation - math.sqrt(deviation**2 - noise**2)
        varying = varying.widened("noise on the waveform", added + sampling)
        if ac:
            return self._unless_clipped(varying)
        steady, whole = self.mean(), math.hypot(mean, deviation)
        return self._unless_clipped(
            (mean * steady + deviation * varying) / whole if whole else steady
        )

    def rise_time(self) -> Reading:
        """Seconds from 10 % to 90 % of the first whole rising edge."""
        return self._edge_time(rising=True)

    def fall_time(self) -> Reading:
        """Seconds from 90 % to 10 % of the first whole falling edge."""
        return self._edge_time(rising=False)

    def overshoot(self) -> Reading:
        """How far the first edge goes past its final level, as a fraction of its height."""
        return self._unless_clipped(self._transitions.overshoot(self._extreme))

    def settling_time(
        self, fraction: float = 0.02, *, band: float | None = None, since: float | None = None
    ) -> Reading:
        """Seconds until the signal stays near its final value.

        Near is within `fraction` of the step's height, or within ± `band` in the waveform's unit.
        The time counts from `since`, or else from when the signal leaves its first value. If the
        band lies within the noise, the uncertainty is infinite.
        """
        if not (0 < fraction < 1 and (band is None or band > 0)):
            raise InputError("give settling_time a fraction such as 0.02, or a band above zero")
        time = self._transitions.settling_time(fraction, band and float(band), since)
        return self._unless_clipped(self._on_timebase(time))

    def frequency(self) -> Reading:
        """The frequency in hertz, over all whole periods.

        That of a ring that dies away is found too.
        """
        period = self._on_timebase(self._transitions.period())
        return missing("Hz", period.advice) if math.isnan(period.value) else 1 / period

    @property
    def _trace(self) -> Trace:
        return Trace(self.times, self.values, self._accuracy.step)

    @property
    def _transitions(self) -> Transitions:
        return Transitions(self._trace, self._level)

    def _level(self, value: float, stated: float | None = None) -> Reading:
        """A value as the instrument gives it. No averaging is trusted to narrow its uncertainty."""
        level = self._sources.unfloored(value, self.unit, self._accuracy, self._range)
        stated = float(self._stated.max()) if stated is None else stated
        return level.widened("stated uncertainty of the samples", stated)

    def _extreme(self, at: int) -> Reading:
        level = self._level(float(self.values[at]), float(self._stated[at]))
        level = level.widened("peak between samples", self._trace.missed_at_peak(at))
        return self._unless_clipped(level, self.values == self.values[at])

    def _average(self, values: Floats) -> float:
        return float(np.trapezoid(values, self.times) / (self.times[-1] - self.times[0]))

    def _edge_time(self, rising: bool) -> Reading:
        time, own = self._transitions.edge_time(rising), RISE_BY_BANDWIDTH / self._bandwidth
        slowed = time.value - math.sqrt(max(0.0, time.value**2 - own**2))
        return self._unless_clipped(self._on_timebase(time.widened("bandwidth", slowed)))

    def _on_timebase(self, time: Reading) -> Reading:
        return time.widened("timebase", rectangular(time.value * self._timebase_error))

    def _unless_clipped(self, figure: Reading, used: NDArray[np.bool_] | bool = True) -> Reading:
        if not (self.clipped & used).any():
            return figure
        return figure.widened("clipping", math.inf).with_advice(CLIPPED)

    def _for_each(self, given: Any, what: str) -> Floats:
        column = _column(np.ravel(given), what)
        if len(column) not in (1, len(self)) or not (column >= 0).all():
            raise InputError(f"a waveform's {what} must be one value or {len(self)}, none negative")
        return np.broadcast_to(column, len(self))


def _assumed(values: Floats) -> Accuracy:
    largest = float(np.abs(values).max())
    step = float(np.diff(np.unique(values)).min(initial=largest / MIN_STEPS))
    return Accuracy(ASSUMED_GAIN_PERCENT, ASSUMED_OFFSET * largest, step)


def _stairs(changes: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """Times for values that last until the next change, and which value each time has."""
    last = np.flatnonzero(np.diff(changes, append=math.inf) > 0)  # of the changes at one time
    times = changes[last]
    ends = times[1:] - np.diff(times) * 1e-6
    return np.insert(times, np.arange(1, len(times)), ends), np.repeat(last, 2)[:-1]


def _readings_in(values: Any) -> list[Reading]:
    """The values, if they are readings, whose uncertainty a plain array would drop."""
    first = next(iter(values), None) if hasattr(values, "__len__") else None
    return list(values) if isinstance(first, Reading) else []


def _column(given: ArrayLike, what: str) -> Floats:
    try:
        column = np.array(given, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"a waveform's {what} must be numbers: {error}") from None
    if column.ndim != 1:
        raise InputError(f"a waveform's {what} must be one column of numbers")
    column.flags.writeable = False
    return column


def _check(times: Floats, values: Floats) -> None:
    if len(times) != len(values) or len(times) < 2:
        raise InputError(
            f"a waveform needs a value for each of two or more times, not {len(values)} for "
            f"{len(times)}"
        )
    if len(bad := np.flatnonzero(~np.isfinite(times + values))):
        raise InputError(f"a waveform's sample {bad[0]} is not a finite number")
    if len(stalls := np.flatnonzero(np.diff(times) <= 0)):
        raise InputError(f"a waveform's times must rise, but do not at sample {stalls[0] + 1}")
