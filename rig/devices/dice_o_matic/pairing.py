"""Gives each sync pulse its own picture, by their time stamps alone."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from drivers.cameras.role import Frame
from drivers.reading import Reading
from rig.signals import mean_of

MAX_DELAY = 0.48
"""Periods from a pulse to its picture: well past any readout, and short of the next bucket."""


class Pairing:
    def __init__(self, period: float) -> None:
        self._max_delay_ns = round(MAX_DELAY * period * 1e9)
        self._pulses: deque[int] = deque()
        self._frames: deque[Frame] = deque()

    def add(self, pulses: Iterable[int], frames: Iterable[Frame]) -> None:
        self._pulses.extend(pulses)
        self._frames.extend(frames)

    def settle(self, now: int) -> Iterator[Frame | None]:
        """Each pulse's frame, or None if it has none. All that came until `now` must be in.

        A frame with no pulse of its own is dropped, since it could show any bucket.
        """
        while self._pulses:
            self._drop_before(self._pulses[0])
            latest = self._pulses[0] + self._max_delay_ns
            paired = bool(self._frames) and self._frames[0].arrived_ns <= latest
            if not paired and now <= latest:
                return
            self._pulses.popleft()
            yield self._frames.popleft() if paired else None
        self._drop_before(now)

    def _drop_before(self, time: int) -> None:
        while self._frames and self._frames[0].arrived_ns < time:
            self._frames.popleft()


@dataclass
class FrameSync:
    """How well pictures follow their pulses. For a plan, it counts what `Pairing` drops."""

    missing: int = 0
    extra: int = 0
    delays: list[float] = field(default_factory=list)

    def add(self, pulses_ns: Sequence[int], arrivals_ns: Sequence[int]) -> None:
        """Counts one watch. A pulse owns what arrives before the next, so the last is left out."""
        firsts = np.searchsorted(arrivals_ns, pulses_ns).tolist()
        for pulse, first, after in zip(pulses_ns, firsts, firsts[1:], strict=False):
            if first == after:
                self.missing += 1
            else:
                self.extra += after - first - 1
                self.delays.append((arrivals_ns[first] - pulse) / 1e9)

    @property
    def delay(self) -> Reading:
        """The mean time from a pulse to its picture."""
        return mean_of(self.delays, "s")
