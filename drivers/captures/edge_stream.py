"""Collects edges that arrive one by one, and decides when a capture is over."""

from array import array
from bisect import bisect_right
from collections.abc import Mapping

import numpy as np

from drivers.clock import Clock
from drivers.edges import NANOSECOND, Edges, Level, Traces
from drivers.errors import BenchError

MAX_SECONDS_OUTSIDE = 1.0


class EdgeStream:
    """The edges of some GPIO lines, handed out as one capture after another with no gap."""

    def __init__(self, name: str, levels: Mapping[str, int], clock: Clock) -> None:
        """`levels` are those read when the watch began."""
        self._name = name
        self._clock = clock
        self._initial = dict(levels)
        self._ticks = {channel: array("q") for channel in levels}
        self._unchanged = set(levels)
        self._began = self._start = self._end = self._last_edge = clock.now_ns()
        self._max_silence_ns = 0
        self._given_until: int | None = None

    def begin(self, seconds: float, max_silence: float | None) -> None:
        """A capture that starts where the last one stopped, and goes on for `seconds` from now."""
        self._start, now = self._stop(), self._clock.now_ns()
        for channel, ticks in self._ticks.items():
            given = bisect_right(ticks, self._start)
            self._initial[channel] ^= given % 2
            del ticks[:given]
        self._last_edge, self._end = now, now + round(seconds * 1e9)
        self._max_silence_ns = round((max_silence or seconds) * 1e9)

    def remaining(self) -> float:
        """The seconds until this capture ends, unless another edge breaks the silence."""
        return max(0, self._stop() - self._clock.now_ns()) / 1e9

    def add(self, channel: str, stamp_ns: int, level: int) -> None:
        """Takes an edge to `level`. Raises BenchError if the one before it was lost."""
        self._check_stamp(channel, stamp_ns)
        ticks = self._ticks[channel]
        if channel in self._unchanged:  # the level that was read may date from just after this edge
            self._unchanged.remove(channel)
            self._initial[channel] = 1 - level
        if level == self._initial[channel] ^ len(ticks) % 2:
            raise BenchError(
                f"{self._name} lost edges on {channel}: two in a row went the same way. "
                "Its pulses are too short for this input; use a logic analyser"
            )
        if self._given_until is not None:  # stamped before the last capture's end, and queued after
            stamp_ns = max(stamp_ns, self._given_until + 1)
        ticks.append(stamp_ns)
        self._last_edge = max(self._last_edge, stamp_ns)

    def traces(self, stamp_error: float) -> Traces:
        """The capture that has ended. `stamp_error` is in seconds."""
        self._given_until = self._stop()
        return {channel: self._edges(channel, stamp_error) for channel in self._ticks}

    def _check_stamp(self, channel: str, stamp_ns: int) -> None:
        """Such an edge would be left out of the capture, and the board blamed for its silence."""
        early = self._began - stamp_ns
        if (outside := max(early, stamp_ns - self._clock.now_ns()) / 1e9) > MAX_SECONDS_OUTSIDE:
            raise BenchError(
                f"{self._name}: an edge on {channel} is stamped {outside:.3g} s outside its "
                "capture, so the kernel does not stamp by the monotonic clock; use Linux 5.10 or "
                "later, outside any time namespace"
            )

    def _stop(self) -> int:
        return min(self._end, self._last_edge + self._max_silence_ns)

    def _edges(self, channel: str, stamp_error: float) -> Edges:
        ticks = np.array(self._ticks[channel], dtype=np.int64)
        levels = ((self._initial[channel] + np.arange(len(ticks) + 1)) % 2).astype(np.int8)
        first, last = np.searchsorted(ticks, [self._start, self._stop()], side="right")
        return Edges(
            ticks=ticks[first:last],
            levels=levels[first + 1 : last + 1],
            initial=Level(levels[first]),
            start=self._start,
            stop=self._stop(),
            tick=NANOSECOND,
            stamp_error=stamp_error,
        )
