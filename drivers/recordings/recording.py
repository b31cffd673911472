"""What the readers of all formats have in common."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import IO, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from drivers.edges import Edges, Level, Ticks
from drivers.errors import InputError

MAX_EDGES = 50_000_000
MAX_TEXT_BYTES = 2 * 10**9

Volts = NDArray[np.floating[Any]]


@dataclass(frozen=True, kw_only=True)
class Options:
    """What a file may not say about itself. `read_recording` describes each."""

    three_level: bool = False
    threshold: float | None = None
    time_unit: str | None = None
    sample_rate: float | None = None
    as_volts: bool = False
    """Whether a column of zeros is a dead analog channel, and not a logic channel that is low."""
    progress: Callable[[float], None] = lambda fraction: None
    remark: Callable[[str], None] = lambda text: None
    used: set[str] = field(default_factory=set)
    """The options that a reader has acted on, so that no other is ignored in silence."""

    def __post_init__(self) -> None:
        if self.sample_rate is not None and not 1e-6 <= self.sample_rate <= 1e15:
            raise InputError(f"the sample rate must be a positive number, not {self.sample_rate}")
        if self.threshold is not None and not abs(self.threshold) < 1e9:
            raise InputError(f"the threshold must be a voltage, not {self.threshold}")


@dataclass(frozen=True, kw_only=True)
class Timeline:
    """The time axis that the channels of one file share."""

    start: int
    stop: int
    tick: Fraction
    stamp_error: float
    origin: float = 0.0
    """The seconds from the trigger to tick 0."""

    def edges(self, ticks: Ticks, levels: NDArray[Any]) -> Edges:
        """The edges in levels that may repeat.

        The first is the starting level, and so is no edge.
        """
        changes = np.flatnonzero(levels[1:] != levels[:-1]) + 1
        return Edges(
            ticks=ticks[changes],
            levels=levels[changes].astype(np.int8),
            initial=Level(int(levels[0])) if len(levels) else Level.UNKNOWN,
            start=self.start,
            stop=self.stop,
            tick=self.tick,
            stamp_error=self.stamp_error,
        )


@dataclass(frozen=True, eq=False)
class Samples:
    """An analog channel, in SI units."""

    volts: Volts
    ticks: Ticks | None = None
    """When each sample was taken, unless that is once a tick from the start."""
    held: bool = False
    """Each value lasts until the next, as in a VCD, so a crossing is not interpolated."""
    unit: str = "V"
    clipped: NDArray[np.bool_] | None = None
    """Which samples were past the instrument's range, if any were."""


Channels = tuple[Mapping[str, Edges | Samples], Timeline]


class Recording(Protocol):
    """A file of one format."""

    @property
    def names(self) -> list[str]:
        """Its channels."""

    def read(self, names: Sequence[str]) -> Channels:
        """The named channels, as the file holds them."""


def numbered(names: Sequence[str]) -> list[str]:
    """Tells channels of one name apart, as `NC#1` and `NC#2`."""
    total, seen = Counter(names), Counter[str]()
    unique = []
    for name in names:
        seen[name] += 1
        unique.append(f"{name}#{seen[name]}" if total[name] > 1 else name)
    return unique


def check_size(size: int, most: int, what: str) -> None:
    if size > most:
        raise InputError(
            f"it holds more than the limit of {most:,} {what}; save a shorter part of the capture"
        )


def fraction_read(file: IO[str]) -> float:
    """A text file that is being iterated over will not tell its place, but its descriptor does."""
    return os.lseek(file.fileno(), 0, os.SEEK_CUR) / os.fstat(file.fileno()).st_size


def cut_short(sign: str) -> InputError:
    return InputError(f"it is cut short or damaged ({sign}); copy or export it again")
