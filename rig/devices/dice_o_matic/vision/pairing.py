"""Pairs pictures with the sync pulses that triggered them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from drivers.reading import Reading
from rig.signals import mean_of


@dataclass
class Pairing:
    missing: int = 0
    extra: int = 0
    delays: list[float] = field(default_factory=list)

    def add(self, pulses_ns: Sequence[int], arrivals_ns: Sequence[int]) -> None:
        """A pulse owns what arrives before the next, so the last of a watch is not judged."""
        firsts = np.searchsorted(arrivals_ns, pulses_ns).tolist()
        for pulse, first, after in zip(pulses_ns, firsts, firsts[1:], strict=False):
            if first == after:
                self.missing += 1
            else:
                self.extra += after - first - 1
                self.delays.append((arrivals_ns[first] - pulse) / 1e9)

    @property
    def delay(self) -> Reading:
        return mean_of(self.delays, "s")
