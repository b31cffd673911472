"""Binary exports of Saleae Logic 2, one channel to a file.

Format: "Binary Export Format - Logic 2" (version 0) and "Binary and CSV Export Formats - 2025
Update" (version 1), at https://support.saleae.com.
"""

import struct
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from drivers.edges import Level
from drivers.errors import InputError
from drivers.recordings.options import Options
from drivers.recordings.recording import (
    MAX_EDGES,
    MAX_SAMPLES,
    Channels,
    Samples,
    Timeline,
    check_size,
    cut_short,
)
from drivers.recordings.times import timeline_of_changes, whole_ticks

_DIGITAL, _ANALOG = 0, 1


class SaleaeBinary:
    """One digital or analog channel, which takes the name of its file."""

    def __init__(self, path: Path, options: Options) -> None:
        check_size(path.stat().st_size, max(8 * MAX_EDGES, 4 * MAX_SAMPLES), "bytes")
        self._path, self._options = path, options
        self.names = [path.stem]

    def read(self, names: Sequence[str]) -> Channels:
        self._rest = memoryview(self._path.read_bytes())
        _, version, kind = self._fields("8sii")
        if kind == _DIGITAL and version in (0, 1):
            return self._digital(version)
        if kind == _ANALOG and version == 0:
            return self._analog()
        raise InputError(f"Saleae's format {version}, type {kind} is not supported; export as CSV")

    def _digital(self, version: int) -> Channels:
        """Version 1 comes in chunks, with nothing known in the gaps between them."""
        all_times: list[ArrayLike] = []
        all_levels, stated = [], None
        for _ in range(self._fields("Q")[0] if version else 1):
            initial, *rate, begin, end, count = self._fields("IdddQ" if version else "IddQ")
            all_times += [[begin], self._numbers("<f8", count), [end]]
            all_levels += [(np.arange(count + 1) + bool(initial)) % 2, [Level.UNKNOWN]]
            stated = Fraction(rate[0]) if rate and 0 < rate[0] < 1e15 else stated
        times = np.concatenate(all_times or [[np.nan]])
        if not np.isfinite(times).all() or (times[1:] < times[:-1]).any():
            raise cut_short("its times are not in order")
        ticks, tick = whole_ticks(times)
        timeline = timeline_of_changes(ticks, tick, self._options.rate(stated))
        return {
            self.names[0]: timeline.edges(ticks[:-1], np.concatenate(all_levels)[:-1])
        }, timeline

    def _analog(self) -> Channels:
        begin, rate, downsample, count = self._fields("dQQQ")
        if not rate or not downsample:
            raise cut_short("its sample rate is 0")
        tick = self._options.interval(Fraction(rate, downsample))
        timeline = Timeline(
            start=0, stop=count, tick=tick, stamp_error=float(tick / 2), origin=begin
        )
        wave = Samples(self._numbers("<f4", count))
        return {self.names[0]: wave}, timeline

    def _fields(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f"<{layout}", self._take(struct.calcsize(f"<{layout}")))

    def _numbers(self, kind: str, count: int) -> NDArray[Any]:
        return np.frombuffer(self._take(count * np.dtype(kind).itemsize), kind)

    def _take(self, size: int) -> memoryview:
        if size > len(self._rest):
            raise cut_short("it holds less than its header says")
        taken, self._rest = self._rest[:size], self._rest[size:]
        return taken
