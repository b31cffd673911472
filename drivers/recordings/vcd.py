"""Value change dumps (IEEE 1364), parsed by pywellen."""

import json
import mmap
import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import IO, Any

import numpy as np
import pywellen  # type: ignore[import-untyped]

from drivers.edges import Edges, Level, Traces
from drivers.errors import InputError
from drivers.recordings.recording import (
    MOST_EDGES,
    Options,
    Timeline,
    check_size,
    cut_short,
    numbered,
)
from drivers.recordings.units import hertz
from drivers.recordings.vcd_writer import NOTE_MARK, NOTE_VERSION

MOST_BYTES = 2 * 10**9
_BLOCK_CHANGES = 1 << 16
_TIME = re.compile(rb"\s#(\d{1,30})\s")
# `h` and `l` are VHDL's weak levels.
_LEVELS = {0: Level.LOW, 1: Level.HIGH, "l": Level.LOW, "h": Level.HIGH, "z": Level.FLOATING}


class Vcd:
    def __init__(self, path: Path, options: Options) -> None:
        check_size(path.stat().st_size, MOST_BYTES, "bytes")
        self._options = options
        self._header, self._first_time, self._last_time = _outline(path)
        self._note = _Note.find(self._header)
        with _complaints_raised():
            self._dump = pywellen.Waveform(str(path))
        variables = [each for each in self._dump.all_vars() if each.is_1bit]
        self._variables = self._note.named(variables) if self._note else _named(variables)
        self.names = list(self._variables)

    def read(self, names: Sequence[str]) -> Traces:
        timeline = self._timeline()
        with _complaints_raised():
            signals = {name: self._variables[name].signal for name in names}
        check_size(sum(map(len, signals.values())), MOST_EDGES, "edges")
        traces = {}
        for done, (name, signal) in enumerate(signals.items()):
            traces[name] = self._edges(signal, timeline)
            self._options.progress((done + 1) / len(signals))
        return self._note.restore(traces) if self._note else traces

    def _timeline(self) -> Timeline:
        scale = self._dump.timescale
        if scale is None or scale.unit.to_exponent() is None or not scale.factor:
            raise InputError("it has no $timescale; give the unit of its times with --time-unit")
        tick = scale.factor * Fraction(10) ** scale.unit.to_exponent()
        # sigrok writes finer times than it sampled, and gives the true rate in a comment.
        stated = re.search(r"Acquisition with \S+ channels at (.+Hz)", self._header)
        rate = (stated and hertz(stated[1])) or self._options.sample_rate
        step = max(tick, 1 / rate) if rate else tick
        return Timeline(
            start=self._first_time, stop=self._last_time, tick=tick, stamp_error=float(step / 2)
        )

    def _edges(self, signal: Any, timeline: Timeline) -> Edges:
        ticks, levels = np.empty(len(signal), np.int64), np.empty(len(signal), np.int8)
        for at in range(0, len(signal), _BLOCK_CHANGES):
            block = slice(at, min(at + _BLOCK_CHANGES, len(signal)))
            changes = signal[block]
            ticks[block] = [time for time, _ in changes]
            levels[block] = [_LEVELS.get(value, Level.UNKNOWN) for _, value in changes]
        if len(ticks) and ticks[0] > timeline.start:
            ticks, levels = np.insert(ticks, 0, 0), np.insert(levels, 0, Level.UNKNOWN)
        return timeline.edges(ticks, levels)


def _outline(path: Path) -> tuple[str, int, int]:
    """The header, and the first and last times. pywellen offers none, and accepts a cut file."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        if (body := text.find(b"$enddefinitions")) < 0:
            raise cut_short("its header has no end")
        if not (text[-1:].isspace() or text[-4:] == b"$end"):
            raise cut_short("its last line has no end")
        if not (first := _TIME.search(text, body)):
            raise cut_short("it holds no times")
        at = len(text)
        while not (last := _TIME.match(text, (at := text.rfind(b"#", 0, at)) - 1)):
            pass
        check_size(int(last[1]), 2**62, "ticks")
        return text[:body].decode(errors="replace"), int(first[1]), int(last[1])


def _named(variables: list[Any]) -> dict[str, Any]:
    """By bare name. Where different signals share one, all but the outermost take their scope."""
    by_name: dict[str, dict[str, Any]] = defaultdict(dict)
    for variable in sorted(variables, key=_depth):
        by_name[variable.name].setdefault(str(variable.signal_id), variable)
    names, kept = [], []
    for name, signals in by_name.items():
        outermost, *others = signals.values()
        alone = not others or _depth(others[0]) > _depth(outermost)
        names += [name if alone else outermost.full_name, *(each.full_name for each in others)]
        kept += [outermost, *others]
    return dict(zip(numbered(names), kept, strict=True))


def _depth(variable: Any) -> int:
    return int(variable.full_name.count("."))


@contextmanager
def _complaints_raised() -> Iterator[None]:
    """pywellen skips what it cannot parse and says so on standard output, or it panics."""
    with tempfile.TemporaryFile() as log:
        try:
            with _diverted(1, log), _diverted(2, log):
                yield
        except BaseException as error:
            if not isinstance(error, RuntimeError) and type(error).__name__ != "PanicException":
                raise
            raise cut_short(" ".join(str(error).split())[:120]) from error
        log.seek(0)
        if warning := re.search(rb"WARN\w*:? *([^.\n]*)", log.read(4096)):
            raise cut_short(warning[1].decode(errors="replace"))


@contextmanager
def _diverted(descriptor: int, file: IO[bytes]) -> Iterator[None]:
    saved = os.dup(descriptor)
    os.dup2(file.fileno(), descriptor)
    try:
        yield
    finally:
        os.dup2(saved, descriptor)
        os.close(saved)


class _Note:
    """The comment that `write_vcd` leaves."""

    def __init__(self, note: dict[str, Any]) -> None:
        if note["version"] != NOTE_VERSION:
            raise InputError("a newer dice-rig wrote it; upgrade to read it")
        self._tick = Fraction(note["tick"])
        self._start, self._stop = int(note["start"]), int(note["stop"])
        self._errors = {
            str(each["name"]): (float(each["stamp_error"]), float(each["timebase_error"]))
            for each in note["channels"]
        }

    @classmethod
    def find(cls, header: str) -> "_Note | None":
        match = re.search(rf"\$comment\s+{NOTE_MARK} ([^$]*)\$end", header)
        try:
            return cls(json.loads(match[1])) if match else None
        except (ValueError, KeyError, TypeError, ZeroDivisionError) as error:
            raise cut_short("its dice-rig comment makes no sense") from error

    def named(self, variables: list[Any]) -> dict[str, Any]:
        if len(variables) != len(self._errors):
            raise cut_short("its channels are not those that its dice-rig comment lists")
        return dict(zip(self._errors, variables, strict=True))

    def restore(self, traces: Traces) -> Traces:
        return {name: self._restored(edges, *self._errors[name]) for name, edges in traces.items()}

    def _restored(self, edges: Edges, stamp_error: float, timebase_error: float) -> Edges:
        times, over = (edges.tick / self._tick).as_integer_ratio()
        if -(-edges.stop * times // over) < self._stop - self._start:
            raise cut_short("it ends before the capture did")
        # The writer rounded down, so round up: in Python's integers, which cannot overflow.
        ticks = edges.ticks if times == over else -(-edges.ticks.astype(object) * times // over)
        return replace(
            edges,
            ticks=ticks.astype(np.int64) + self._start,
            start=self._start,
            stop=self._stop,
            tick=self._tick,
            stamp_error=stamp_error,
            timebase_error=timebase_error,
        )
