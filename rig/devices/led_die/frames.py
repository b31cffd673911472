"""A capture of a spinning die, as the pattern that each frame showed."""

from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Self

import numpy as np

from drivers.edges import Traces
from drivers.errors import BoardFault
from drivers.reading import Reading, rectangular
from rig.devices.led_die.faces import CHANNELS, complement_of, face_of
from rig.devices.led_die.probe import lit_channels
from rig.devices.led_die.pulses import Pulses, frame_starts

WATCH_LONGER = "watch for longer"
_ENDS = "frames at the ends of the capture"


@dataclass(frozen=True)
class Frames:
    patterns: list[str]
    period: float
    """Seconds a frame."""
    slot: float
    """Seconds for which a lit channel is on in its frame."""
    first_tick: float = 0.0
    """When the first of these frames began, in the capture's ticks."""

    @classmethod
    def of(cls, traces: Traces) -> Self:
        """The first and last frames are left out, since the capture may have cut them."""
        channels = list(lit_channels(traces).values())
        pulses, tick = [Pulses.of(edges) for edges in channels], float(channels[0].tick)
        widths = np.concatenate([p.widths[p.rose & p.fell] for p in pulses])
        slot = float(np.median(widths)) if len(widths) else 1.0
        starts, lit = frame_starts(pulses, slot)
        numbers = np.cumsum(np.rint(np.diff(starts, prepend=starts[:1]) / slot / len(CHANNELS)))
        if not len(numbers) or numbers[-1] < 3:
            raise BoardFault(
                "no channel is being scanned; check the probe, then the pins", code="no_scan"
            )
        bits = np.zeros(int(numbers.max()) + 1, int)
        np.bitwise_or.at(bits, numbers.astype(int).clip(0), 0b10000 >> lit)
        period = (starts[-1] - starts[0]) / numbers[-1]
        patterns = [f"{frame:05b}" for frame in bits[1:-1].tolist()]
        return cls(patterns, period * tick, slot * tick, starts[0] + period)

    def stays(self) -> list[tuple[str, int]]:
        """Each pattern in turn with its number of frames, less the two that the capture cut."""
        return [(pattern, len(list(same))) for pattern, same in groupby(self.patterns)][1:-1]

    @property
    def bad_frames(self) -> int:
        """Those that show neither a face nor a face's complement."""
        return sum(not (face_of(p)[0] or face_of(complement_of(p))[0]) for p in self.patterns)

    @property
    def held_face(self) -> int:
        """The face that every frame shows, or else 0."""
        return face_of(self.patterns[0])[0] if len(set(self.patterns)) == 1 else 0

    def faces_per_second(self) -> Reading:
        """How often a real face arrives, in hertz. Complements do not count."""
        arrivals = [n for n in self._changes() if face_of(self.patterns[n])[0]]
        return self._rate(arrivals, 1 / self.period, "Hz")

    def entries_per_frame(self) -> Reading:
        """The speed as a share of 256, whatever the die's clock. A complement is an entry too."""
        return self._rate(self._changes(), 1, "")

    def duty(self, channel: str) -> Reading:
        """The channel's duty in the long run, of which the capture is a sample.

        Its ends may each have parted a face from its complement, and at most speeds the two do not
        last for the same number of frames.
        """
        frames = Reading(len(self._lit_in(channel)), rectangular(2), "", WATCH_LONGER).named(_ENDS)
        lasted = np.diff(self._changes())
        uneven = float(np.sqrt(np.sum((lasted - lasted.mean()) ** 2))) if len(lasted) else 0.0
        return frames.widened("uneven turns", uneven) * self.slot / self.period / len(self.patterns)

    def longest_dark(self, channel: str) -> float:
        """Seconds from one flash to the next."""
        flashes = [-1, *self._lit_in(channel), len(self.patterns)]
        return max(after - before for before, after in pairwise(flashes)) * self.period

    def cycle(self, expected: int = 0) -> list[str]:
        """The shortest stretch that the rest repeats, if it was seen twice. Otherwise none.

        One of the `expected` number of frames need only be seen to begin again.
        """
        seen = self.patterns
        if 0 < expected < len(seen) and seen[expected:] == seen[:-expected]:
            return seen[:expected]
        return repeating(seen)

    def _changes(self) -> list[int]:
        return [n for n, (a, b) in enumerate(pairwise(self.patterns), start=1) if a != b]

    def _lit_in(self, channel: str) -> list[int]:
        bit = CHANNELS.index(channel)
        return [n for n, pattern in enumerate(self.patterns) if pattern[bit] == "1"]

    def _rate(self, events: list[int], scale: float, unit: str) -> Reading:
        """An event waits for the next frame, so the span between two is good to one frame."""
        if len(events) < 2:
            frames = len(self.patterns)
            return Reading(len(events) * scale / frames, scale / frames, unit, WATCH_LONGER)
        span = events[-1] - events[0]
        rate = (len(events) - 1) * scale / span
        return Reading(rate, rectangular(rate / span), unit, WATCH_LONGER).named(_ENDS)


def repeating(patterns: list[str]) -> list[str]:
    """The shortest stretch that the rest repeats, if it is there twice. Otherwise none."""
    seen = bytes(int(pattern, 2) for pattern in patterns)
    lengths = (n for n in range(1, len(seen) // 2 + 1) if seen.startswith(seen[n:]))
    return patterns[: next(lengths, 0)]
