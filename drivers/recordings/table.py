"""CSV exports of scopes and logic analysers, and plain columns of timestamps."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from drivers.edges import Edges, Level, Ticks
from drivers.errors import InputError
from drivers.recordings.cells import Column, check_end, chunks, times_of, top_lines
from drivers.recordings.events import from_events
from drivers.recordings.layout import Layout
from drivers.recordings.options import Options
from drivers.recordings.recording import MAX_TEXT_BYTES, Channels, Samples, Timeline, check_size
from drivers.recordings.times import (
    breaks,
    timeline_of_changes,
    timeline_of_samples,
    unrounded,
    whole_ticks,
)
from drivers.recordings.units import SECONDS
from drivers.units import engineering

TIMESTAMPS = "events"
"""The name of the one channel in a column of timestamps."""

_Values = NDArray[np.float32]


class Table:
    """A text file with a row for each sample, change or event."""

    def __init__(self, path: Path, options: Options) -> None:
        check_size(path.stat().st_size, MAX_TEXT_BYTES, "bytes")
        self._options = options
        self._layout = layout = Layout(top_lines(path))
        if layout.header.segments > 1:
            raise InputError(
                f"it holds a sequence of {layout.header.segments:,} sweeps; export one of them"
            )
        self._columns = {name: Column() for name in layout.channels}
        self._load(path)
        self.names = self._usable() if self._columns else [TIMESTAMPS]
        interval = layout.header.interval
        self._stated_rate = 1 / interval if interval else None

    def read(self, names: Sequence[str]) -> Channels:
        """The named channels, in SI units."""
        ticks, step = whole_ticks(self._times)
        paired = bool(self._columns) and _in_pairs(ticks)
        ticks, first = ticks[::2] if paired else ticks, 0.0
        if self._columns and (line := unrounded(ticks)):
            self._options.remark(
                "its times have too few digits to tell the samples apart, so these were spaced "
                "evenly, at the interval that fits them"
            )
            ticks, step, first = np.arange(len(ticks)), step * line[1], line[0] / line[1]
        ticks, tick, origin = self._time_axis(self._advancing(ticks, paired), step)
        origin += first * float(tick)
        if not self._columns:
            timeline = self._timeline_of_changes(ticks, tick)
            return {
                TIMESTAMPS: from_events(ticks, np.ones(len(ticks), np.int8), timeline)
            }, timeline
        values = {name: self._values(name) for name in names}
        timeline = replace(self._timeline(ticks, tick, list(values.values())), origin=origin)
        if paired:
            ticks, timeline = _halved(ticks, timeline)
            values = {name: _in_order(each) for name, each in values.items()}
        return {
            name: self._channel(name, each, ticks, timeline) for name, each in values.items()
        }, timeline

    def _load(self, path: Path) -> None:
        layout, times, lines = self._layout, [], []
        for chunk in chunks(path, layout, check_end(path, layout), self._options):
            lines.append(chunk.index.to_numpy(np.int32))
            if layout.axis is not None:
                times.append(times_of(chunk, layout))
            for name, channel in layout.channels.items():
                self._columns[name].take(chunk[channel.column], layout.decimal)
        self._lines = np.concatenate(lines)
        if not len(self._lines):
            raise InputError("it holds no samples; export the capture again")
        self._times = np.concatenate(times) if times else np.arange(float(len(self._lines)))

    def _usable(self) -> list[str]:
        """The columns that hold a signal. The others do not bear on a waveform."""
        buses = [name for name, channel in self._layout.channels.items() if channel.is_bus]
        found = [name for name, each in self._columns.items() if each.has_numbers]
        found = [name for name in found if name not in buses]
        for name, column in self._columns.items():
            if name in found or not (column.fault or column.has_numbers):
                continue
            holds = "several logic channels as one number" if name in buses else "no plain numbers"
            if not found:
                if column.fault and name not in buses:
                    raise column.fault
                raise InputError(f"{name} holds {holds}; export a column for each")
            if not self._options.as_volts:
                self._options.remark(f"the column {name} holds {holds}, and was set aside")
        return found

    def _advancing(self, ticks: Ticks, paired: bool) -> Ticks:
        """Owon's software counts the time down, beside an index that gives the true order."""
        if self._layout.index_column is not None and len(ticks) > 1 and (np.diff(ticks) < 0).all():
            self._options.remark("its times count down, so the samples were taken in index order")
            return -ticks
        if len(stuck := np.flatnonzero(np.diff(ticks) <= 0)):
            at = stuck[0] + 1
            cause = (
                "it has too few digits; export it again with more, and not through a spreadsheet"
                if ticks[at] == ticks[at - 1]
                else "it goes back; keep each capture in a file of its own, and do not sort it"
            )
            raise InputError(f"time does not advance at line {self._lines[at << paired]}: {cause}")
        return ticks

    def _time_axis(self, ticks: Ticks, step: Fraction) -> tuple[Ticks, Fraction, float]:
        """The ticks, the seconds in one, and those from the trigger to tick 0."""
        layout, options, rate = self._layout, self._options, self._stated_rate
        if layout.time_column is None:
            rated = rate or options.sample_rate or layout.index_is_headed
            if layout.index_column is None or rated or not options.time_unit:
                return ticks, step * options.interval(rate), float(layout.header.start or 0)
            options.remark(
                "its first column counts up by one, and was taken for times as --time-unit asks; "
                "if it numbers the samples, give --sample-rate instead"
            )
        if layout.header.truncates_interval and rate:
            return ticks // _truncated_interval(rate), step / rate, 0.0
        stated = layout.time_unit or self._unit_that_fits(ticks, step)
        return ticks, step * options.unit(stated), 0.0

    def _unit_that_fits(self, ticks: Ticks, step: Fraction) -> Fraction | None:
        """The unit in which the times step by the sample interval of the header."""
        if not self._stated_rate or len(ticks) < 2:
            return None
        samples = int(ticks[-1] - ticks[0]) * step * self._stated_rate / (len(ticks) - 1)
        return next((unit for unit in SECONDS.values() if abs(samples * unit - 1) < 0.01), None)

    def _values(self, name: str) -> _Values:
        values = self._columns[name].values(self._lines)
        scale = self._layout.channels[name].scale
        return values if scale == 1 else values * np.float32(scale)

    def _timeline(self, ticks: Ticks, tick: Fraction, values: list[_Values]) -> Timeline:
        gaps = np.diff(ticks)
        even = len(gaps) > 2 and gaps.max() < 1.5 * gaps.min()
        # Even rows that all bring a change are a steady clock's changes, not its samples.
        repeats = any((each[1:-1] == each[:-2]).any() for each in values)
        if not (even and repeats) and all(map(_is_logic, values)):
            return self._timeline_of_changes(ticks, tick)
        if even:
            self._options.rate(len(gaps) / (int(gaps.sum()) * tick))
        elif len(jumps := breaks(gaps)):
            line = self._lines[(jumps[0] + 1) * (len(self._lines) // len(ticks))]
            seconds = engineering(float(gaps[jumps[0]] * tick), "s", 3)
            self._options.remark(
                f"samples are missing before line {line}, for {seconds}"
                f"{f', and at {len(jumps) - 1:,} more lines' * (len(jumps) > 1)}; a straight line "
                "stands in for them, so cut the file there to time only what was captured"
            )
        return timeline_of_samples(ticks, tick)

    def _timeline_of_changes(self, ticks: Ticks, tick: Fraction) -> Timeline:
        return timeline_of_changes(ticks, tick, self._options.rate(self._stated_rate))

    def _channel(
        self, name: str, values: _Values, ticks: Ticks, timeline: Timeline
    ) -> Edges | Samples:
        if _is_logic(values) and not (self._options.as_volts and not np.nansum(values)):
            return timeline.edges(ticks, np.nan_to_num(values, nan=Level.UNKNOWN))
        known, finite = ~np.isnan(values), values[np.isfinite(values)]
        places = np.flatnonzero(known)
        if unread := int(places[-1] - places[0]) + 1 - len(places):
            self._options.remark(
                f"{name} has no value in {unread:,} of its rows; they were skipped"
            )
        if over := int(np.isinf(values).sum()):
            self._options.remark(
                f"{name} is past the instrument's range in {over:,} of its rows, taken as its "
                "highest or lowest value; for the true ones, capture on a wider range"
            )
        volts = np.clip(values[known], finite.min(), finite.max()) if len(finite) else finite
        unit = self._layout.channels[name].unit
        overloads = (np.sign(values) * np.isinf(values))[known].astype(np.int8) if over else None
        return Samples(volts, ticks[known], unit=unit, overloads=overloads)


def _truncated_interval(rate: Fraction) -> int:
    """In the coarsest of s, ms, µs and so on in which a sample lasts at least 1."""
    return next(int(whole) for power in range(20) if (whole := 1000**power // rate))


def _is_logic(values: _Values) -> bool:
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())


def _in_pairs(ticks: Ticks) -> bool:
    """Peak detection writes each time twice: with the least and the most in that interval."""
    return len(ticks) >= 8 and len(ticks) % 2 == 0 and np.array_equal(ticks[::2], ticks[1::2])


def _halved(ticks: Ticks, timeline: Timeline) -> tuple[Ticks, Timeline]:
    """Times for both samples of each pair, half an interval apart."""
    doubled = np.repeat(2 * ticks, 2)
    doubled[1::2] += int(np.diff(ticks).min())
    start, stop = int(doubled[0]), int(doubled[-1])
    return doubled, replace(timeline, start=start, stop=stop, tick=timeline.tick / 2)


def _in_order(values: _Values) -> _Values:
    """Orders each pair of values so that the one nearer to the last interval comes first."""
    pairs = np.sort(values.reshape(-1, 2), axis=1)
    middles = pairs.mean(axis=1)
    falls = np.diff(middles, prepend=middles[0]) < 0
    return np.where(falls[:, None], pairs[:, ::-1], pairs).ravel()
