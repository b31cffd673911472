"""The times for which each channel was lit, and the frames that they fall in."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from drivers.edges import Edges, Level, Ticks
from rig.devices.led_die.probe import history, with_history


@dataclass(frozen=True)
class Pulses:
    """The times for which a channel was HIGH. One that the capture cut never `rose` or `fell`."""

    starts: Ticks
    widths: Ticks
    rose: NDArray[np.bool_]
    fell: NDArray[np.bool_]

    @classmethod
    def of(cls, edges: Edges) -> Self:
        edges = with_history(edges, edges.ticks, history(edges))
        times = np.concatenate([[edges.start], edges.ticks, [edges.stop]])
        levels = np.pad(history(edges), 1, constant_values=Level.UNKNOWN)
        high = np.flatnonzero(levels[1:-1] == Level.HIGH)
        low = levels == Level.LOW
        return cls(times[high], times[high + 1] - times[high], low[high], low[high + 2])

    def without_glitches(self) -> Self:
        # The upper quartile is a true slot even if each comes with two glitches.
        """Those that last for a tenth of a slot or more, or that the capture cut."""
        slot = np.quantile(self.widths, 0.75, method="lower")
        keep = (self.widths >= slot / 10) | ~(self.rose & self.fell)
        return type(self)(self.starts[keep], self.widths[keep], self.rose[keep], self.fell[keep])

    def waits(self, capture: Edges) -> Ticks:
        """The times from start to start.

        The capture's ends count, or a scan that stops would go unseen.
        """
        return np.diff(self.starts, prepend=capture.start, append=capture.stop)


def frame_starts(pulses: list[Pulses], slot: float) -> tuple[NDArray[np.float64], Ticks]:
    """For each pulse in turn: when its frame began if it is in its own slot, and its channel."""
    starts = np.concatenate([p.starts[p.rose] for p in pulses])
    channels = np.concatenate([np.full(p.rose.sum(), n) for n, p in enumerate(pulses)])
    order = np.argsort(starts, kind="stable")
    return (starts - channels * slot)[order], channels[order]
