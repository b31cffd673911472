"""What the readers of all formats have in common."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import IO, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from drivers.edges import Edges, Level, Ticks
from drivers.errors import InputError

MAX_EDGES = 50_000_000
MAX_SAMPLES = 100_000_000
MAX_TEXT_BYTES = 2 * 10**9

Volts = NDArray[np.floating[Any]]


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
        """The edges in levels that may repeat. The first is the starting level, and no edge."""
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
    overloads: NDArray[np.int8] | None = None
    """1 for each sample above the instrument's range and -1 for each below, if any were."""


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


def check_size(size: int, limit: int, what: str) -> None:
    """Refuses a file that holds more than `limit` of `what`."""
    if size > limit:
        raise InputError(
            f"it holds more than the limit of {limit:,} {what}; save a shorter part of the capture"
        )


def fraction_read(file: IO[str]) -> float:
    """How far a text file has been read. Only its descriptor tells, while it is iterated over."""
    return os.lseek(file.fileno(), 0, os.SEEK_CUR) / os.fstat(file.fileno()).st_size


def cut_short(sign: str) -> InputError:
    """The refusal of a damaged file, with the sign that gave it away."""
    return InputError(f"it is cut short or damaged ({sign}); copy or export it again")
