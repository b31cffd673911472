"""Recognises a recording by its content, and picks the channels asked for."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from drivers.edges import Traces
from drivers.errors import InputError, suggest
from drivers.recordings.analog import digitise
from drivers.recordings.events import GpiomonLog, is_gpiomon
from drivers.recordings.options import Options
from drivers.recordings.recording import Recording, Samples
from drivers.recordings.saleae import SaleaeBinary
from drivers.recordings.sigrok import SigrokSession
from drivers.recordings.vcd import Vcd


def read_recording(
    path: str | PathLike[str],
    channels: Sequence[str] | None = None,
    *,
    three_level: bool = False,
    threshold: float | None = None,
    time_unit: str | None = None,
    sample_rate: float | None = None,
    progress: Callable[[float], None] = Options.progress,
    remark: Callable[[str], None] = Options.remark,
) -> Traces:
    """The named channels, in that order, or all of them.

    Analog channels switch at `threshold` volts, by default halfway between their levels. With
    `three_level` they are pins that mostly float, at `threshold` if given. `time_unit` (such as
    "ms") and `sample_rate` (in hertz) are for files that do not state theirs. `progress` is
    called with the fraction read so far, and `remark` with whatever was set aside, taken for noise
    or given to no effect.
    """
    options = Options(
        three_level=three_level,
        threshold=threshold,
        time_unit=time_unit,
        sample_rate=sample_rate,
        progress=progress,
        remark=remark,
    )
    with _naming(path):
        recording = _open(Path(path), options)
        traces = digitise(*recording.read(_chosen(channels, recording.names)), options)
    options.remark_on_unused()
    return traces


@dataclass(frozen=True, eq=False)
class AnalogTrace:
    """One analog channel as it was sampled."""

    seconds: NDArray[np.float64]
    """Each sample's time: from the trigger, where the file says when that was."""
    values: NDArray[np.float64]
    unit: str
    clipped: NDArray[np.bool_]
    """Which samples were past the instrument's range."""
    held: bool
    """Each value lasts until the next, as in a VCD."""


def read_samples(
    path: str | PathLike[str],
    channel: str | None = None,
    *,
    time_unit: str | None = None,
    sample_rate: float | None = None,
    remark: Callable[[str], None] = Options.remark,
) -> AnalogTrace:
    """An analog channel in SI units. It need not be named if it is the file's only one."""
    with _naming(path):
        options = Options(
            time_unit=time_unit, sample_rate=sample_rate, as_volts=True, remark=remark
        )
        recording = _open(Path(path), options)
        names = _chosen(None if channel is None else [channel], recording.names)
        if len(names) > 1:
            raise InputError(f"it has several channels; choose from: {', '.join(names)}")
        channels, timeline = recording.read(names)
        if not isinstance(samples := channels[names[0]], Samples):
            raise InputError(f"{names[0]} is a logic channel, and holds no voltages")
    options.remark_on_unused()
    count = len(samples.volts)
    ticks = timeline.start + np.arange(count) if samples.ticks is None else samples.ticks
    clipped = np.zeros(count, bool) if samples.overloads is None else samples.overloads != 0
    seconds = timeline.origin + ticks * float(timeline.tick)
    return AnalogTrace(seconds, samples.volts.astype(float), samples.unit, clipped, samples.held)


def channel_names(path: str | PathLike[str]) -> list[str]:
    """The names that `read_recording` accepts for this file."""
    with _naming(path):
        return _open(Path(path), Options()).names


@contextmanager
def _naming(path: str | PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror or error}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _open(path: Path, options: Options) -> Recording:
    """Whatever is nothing else is tried as a table. Only that reader loads pandas."""
    with path.open("rb") as file:
        head = file.read(4096)
    text = head.decode("utf-8-sig", errors="replace")
    if not text.strip():
        raise InputError("the file is empty")
    if head.startswith(b"PK"):
        return SigrokSession(path, options)
    if head.startswith(b"<SALEAE>"):
        return SaleaeBinary(path, options)
    if "\0" in text:
        raise InputError(
            "it is neither UTF-8 text nor a binary recording that the rig knows; "
            "export the capture as CSV (UTF-8), VCD or sigrok .sr"
        )
    if re.match(r"\s*\$(date|version|comment|timescale|scope|var)\s", text):
        return Vcd(path, options)
    if is_gpiomon(text):
        return GpiomonLog(path, options)
    from drivers.recordings.table import Table

    return Table(path, options)


def _chosen(wanted: Sequence[str] | None, names: list[str]) -> Sequence[str]:
    if not names:
        raise InputError("it has no one-bit or analog channel")
    for name in wanted or ():
        if name not in names:
            raise InputError(_why_unknown(name, names))
    if wanted and len(set(wanted)) < len(wanted):
        raise InputError(f"a channel is named twice in {', '.join(wanted)}")
    return names if wanted is None else wanted


def _why_unknown(name: str, names: list[str]) -> str:
    alike = [each for each in names if each.startswith(f"{name}#") or each.endswith(f".{name}")]
    if len(alike) > 1:
        return f"several channels are named {name!r}; choose from: {', '.join(alike)}"
    return f"it has no channel {name!r}; {suggest(name, alike or names)}"
