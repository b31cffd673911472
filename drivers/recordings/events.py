"""Lists of events: logs of libgpiod's `gpiomon`, and bare timestamps."""

import re
from array import array
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from drivers.edges import NANOSECOND, Edges, Level, Ticks
from drivers.errors import InputError
from drivers.recordings.options import Options
from drivers.recordings.recording import (
    MAX_TEXT_BYTES,
    Channels,
    Timeline,
    check_size,
    cut_short,
    fraction_read,
)

_KERNEL_STAMP_ERROR = 20e-6  # the kernel stamps an edge only once it takes the interrupt
_TIME = r"(?P<seconds>\d{1,10}|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)\.(?P<nanoseconds>\d{9})Z?"
_VERSION_1 = re.compile(
    rf"event: +(?P<edge>RISING|FALLING) EDGE offset: (?P<line>\d+) timestamp: \[ *{_TIME}\]"
)
_VERSION_2 = re.compile(rf'{_TIME}\s+(?P<edge>rising|falling)\s+(?P<line>[^"]*"[^"]+"|[^"]+)')


def is_gpiomon(head: str) -> bool:
    """Whether the top of a file holds an event as `gpiomon` prints it."""
    return any(_event(line) for line in head.splitlines())


def _event(line: str) -> re.Match[str] | None:
    return _VERSION_1.fullmatch(line := line.strip()) or _VERSION_2.fullmatch(line)


class GpiomonLog:
    """The events that `gpiomon` printed, with a channel for each GPIO line."""

    def __init__(self, path: Path, options: Options) -> None:
        check_size(path.stat().st_size, MAX_TEXT_BYTES, "bytes")
        self._times: dict[str, array[int]] = defaultdict(lambda: array("q"))
        self._rises: dict[str, array[int]] = defaultdict(lambda: array("b"))
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            for number, line in enumerate(file, 1):
                self._take(line, number)
                if number % 100_000 == 0:
                    options.progress(fraction_read(file))
        self.names = list(self._times)

    def read(self, names: Sequence[str]) -> Channels:
        timeline = Timeline(
            start=min(times[0] for times in self._times.values()),
            stop=max(times[-1] for times in self._times.values()),
            tick=NANOSECOND,
            stamp_error=_KERNEL_STAMP_ERROR,
        )
        return {
            name: from_events(np.array(self._times[name]), np.array(self._rises[name]), timeline)
            for name in names
        }, timeline

    def _take(self, line: str, number: int) -> None:
        if not (event := _event(line)):
            # A prompt or a comment may stand above the events, and Ctrl-C below them.
            if self._times and line.strip() not in ("", "^C"):
                raise cut_short(f"line {number} is no whole gpiomon event")
            return
        name = event["line"].rstrip('"').rpartition('"')[2]
        if not line.endswith("\n") and name not in self._times:
            raise cut_short(f"line {number} is no whole gpiomon event")
        time, times = _nanoseconds(event, number), self._times[name]
        if times and time < times[-1]:
            raise InputError(f"time runs backwards at line {number}; keep each run in its own file")
        times.append(time)
        self._rises[name].append(event["edge"].lower() == "rising")


def _nanoseconds(event: re.Match[str], number: int) -> int:
    text = event["seconds"]
    try:
        seconds = int(text if text.isdigit() else np.datetime64(text, "s").astype(int))
    except ValueError:
        seconds = -1
    if not 0 <= seconds < 9 * 10**9:
        raise cut_short(f"line {number} holds no real time")
    return seconds * 10**9 + int(event["nanoseconds"])


def from_events(ticks: Ticks, rises: NDArray[np.int8], timeline: Timeline) -> Edges:
    """Every event is an edge, even two of a kind in a row.

    The edge between those was lost or never logged. The level goes back by way of UNKNOWN, so
    that no edge is made up for it.
    """
    before = 1 - rises
    repeats = np.diff(rises, prepend=before[0]) == 0
    levels = np.stack([np.full_like(rises, Level.UNKNOWN), before, rises], axis=1)
    kept = np.stack([repeats, repeats, np.ones_like(repeats)], axis=1)
    kept[0, 1] = True
    return timeline.edges(np.repeat(ticks, kept.sum(axis=1)), levels[kept])
