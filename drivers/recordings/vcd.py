"""Value change dumps (IEEE 1364), parsed by pywellen, or on Windows by pyvcd."""

import mmap
import os
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from importlib import import_module
from itertools import repeat
from pathlib import Path
from typing import IO, Any

import numpy as np

from drivers.edges import Edges, Level
from drivers.errors import InputError
from drivers.recordings.options import Options
from drivers.recordings.recording import (
    MAX_EDGES,
    MAX_TEXT_BYTES,
    Channels,
    Samples,
    Timeline,
    check_size,
    cut_short,
    numbered,
)
from drivers.recordings.units import hertz
from drivers.recordings.vcd_note import Note

_PARSER = "drivers.recordings.vcd_tokens" if sys.platform == "win32" else "pywellen"
_BLOCK_CHANGES = 512
_ON_THE_HEADERS_LINE = re.compile(rb"\$enddefinitions\s+\$end[ \t\r]+\S")  # pywellen skips these
_TIME = re.compile(rb"\s#(\d{1,30})\s")
# Plain numbers for each `Level`, which NumPy takes far faster. `l` and `h` are VHDL's weak levels.
_LEVELS = {0: 0, 1: 1, "l": 0, "h": 1, "z": Level.FLOATING.value}
_UNKNOWN = Level.UNKNOWN.value


class Vcd:
    """A dump's one-bit and real variables."""

    def __init__(self, path: Path, options: Options) -> None:
        check_size(path.stat().st_size, MAX_TEXT_BYTES, "bytes")
        self._options = options
        self._header, self._first_time, self._last_time = _outline(path)
        self._note = Note.find(self._header)
        parser = import_module(_PARSER)
        with _complaints_raised():
            self._dump = parser.Waveform(str(path))
        variables = [each for each in self._dump.all_vars() if each.is_1bit or each.is_real]
        self._variables = self._note.named(variables) if self._note else _named(variables)
        self.names = list(self._variables)

    def read(self, names: Sequence[str]) -> Channels:
        timeline = self._timeline()
        with _complaints_raised():
            signals = {name: self._variables[name].signal for name in names}
        check_size(sum(map(len, signals.values())), MAX_EDGES, "edges")
        channels: dict[str, Edges | Samples] = {}
        for name, signal in signals.items():
            real = self._variables[name].is_real and len(signal)
            channels[name] = _waveform(signal) if real else _edges(signal, timeline)
            self._options.progress(len(channels) / len(signals))
        if self._note:  # the rig's own captures hold logic alone
            logic = {name: each for name, each in channels.items() if isinstance(each, Edges)}
            channels |= self._note.restore(logic)
        return channels, timeline

    def _timeline(self) -> Timeline:
        scale = self._dump.timescale
        exponent = scale.unit.to_exponent() if scale else None
        unit = None if exponent is None else scale.factor * Fraction(10) ** exponent
        tick = self._options.unit(unit)
        # sigrok writes finer times than it sampled, and gives the true rate in a comment.
        stated = re.search(r"Acquisition with \S+ channels at (.+Hz)", self._header)
        rate = self._options.rate(hertz(stated[1]) if stated else None)
        step = max(float(tick), 1 / float(rate) if rate else 0)
        return Timeline(
            start=self._first_time, stop=self._last_time, tick=tick, stamp_error=step / 2
        )


def _edges(signal: Any, timeline: Timeline) -> Edges:
    ticks, levels = np.empty(len(signal), np.int64), np.empty(len(signal), np.int8)
    for block in _blocks(signal):
        times, values = zip(*signal[block], strict=True)
        ticks[block] = np.fromiter(times, np.int64)
        levels[block] = np.fromiter(map(_LEVELS.get, values, repeat(_UNKNOWN)), np.int8)
    if len(ticks) and ticks[0] > timeline.start:
        ticks, levels = np.insert(ticks, 0, 0), np.insert(levels, 0, Level.UNKNOWN)
    return timeline.edges(ticks, levels)


def _waveform(signal: Any) -> Samples:
    pair = [("tick", np.int64), ("volts", float)]
    changes = np.concatenate([np.array(signal[block], pair) for block in _blocks(signal)])
    return Samples(changes["volts"], changes["tick"], held=True)


def _blocks(signal: Any) -> list[slice]:
    """Changes arrive as Python objects, which would take too much room all at once."""
    starts = range(0, len(signal), _BLOCK_CHANGES)
    return [slice(at, min(at + _BLOCK_CHANGES, len(signal))) for at in starts]


def _outline(path: Path) -> tuple[str, int, int]:
    """The header, and the first and last times. pywellen offers none, and accepts a cut file."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        if (body := text.find(b"$enddefinitions")) < 0:
            raise cut_short("its header has no end")
        if _ON_THE_HEADERS_LINE.match(text, body):
            raise InputError(
                "its changes begin on the line of $enddefinitions, where they would be lost; "
                "begin a new line there, and save it with LF or CRLF line ends"
            )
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
    """The variables by bare name.

    Where different signals share one, all but the outermost take their scope.
    """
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
