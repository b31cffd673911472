"""Saves captures as value change dumps (IEEE 1364) that any viewer opens.

Times in the dump count from the start of the capture, in a power of ten of a second. A comment
holds what VCD has no place for, so that reading the file gives back exactly what was written.
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from os import PathLike
from pathlib import Path

import numpy as np

from drivers.edges import Edges, Traces
from drivers.recordings.vcd_note import comment_for

_SYMBOLS = "01zx"  # in the order of `Level`
_TIMESCALES = {
    Fraction(factor, 1000**power): f"{factor} {unit}"
    for power, unit in enumerate(["s", "ms", "us", "ns", "ps", "fs"])
    for factor in (100, 10, 1)
}


def write_vcd(path: str | PathLike[str], traces: Traces) -> None:
    """Saves channels that were captured together."""
    first = next(iter(traces.values()))
    timescale = _timescale(first.tick)
    with Path(path).open("w", encoding="ascii", newline="\n") as file:
        file.write(comment_for(traces))
        file.writelines(_header(traces, timescale))
        file.writelines(_changes(first, traces, first.tick / timescale))


def _timescale(tick: Fraction) -> Fraction:
    """The coarsest that counts ticks exactly, or else to a hundredth of one."""
    return next(scale for scale in _TIMESCALES if tick % scale == 0 or tick >= 100 * scale)


def _header(traces: Traces, timescale: Fraction) -> Iterator[str]:
    yield f"$timescale {_TIMESCALES[timescale]} $end\n$scope module rig $end\n"
    for index, name in enumerate(traces):
        label = re.sub(r"\W", "_", name, flags=re.ASCII) or "_"
        yield f"$var wire 1 {_code(index)} {label} $end\n"
    yield "$upscope $end\n$enddefinitions $end\n#0\n$dumpvars\n"
    for index, edges in enumerate(traces.values()):
        yield f"{_SYMBOLS[edges.initial]}{_code(index)}\n"
    yield "$end\n"


def _code(index: int) -> str:
    """a to z, then ba, bb and so on. Letters cannot be mistaken for a time or a keyword."""
    more, letter = divmod(index, 26)
    return (_code(more) if more else "") + chr(ord("a") + letter)


def _changes(first: Edges, traces: Traces, per_tick: Fraction) -> Iterator[str]:
    lines = [f"{symbol}{_code(index)}\n" for index in range(len(traces)) for symbol in _SYMBOLS]
    ticks = np.concatenate([edges.ticks for edges in traces.values()]) - first.start
    picks = np.concatenate(
        [edges.levels.astype(int) + 4 * index for index, edges in enumerate(traces.values())]
    )
    order = np.argsort(ticks, kind="stable")
    times, over = per_tick.as_integer_ratio()
    now = 0
    for tick, pick in zip(ticks[order].tolist(), picks[order].tolist(), strict=True):
        yield lines[pick] if tick == now else f"#{tick * times // over}\n{lines[pick]}"
        now = tick
    # A last time shows viewers how long the capture went on, and readers that the file is whole.
    yield f"#{max(now, int(first.stop - first.start)) * times // over}\n"
