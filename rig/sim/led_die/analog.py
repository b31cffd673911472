"""The model's two analog pins: pi, which sets the speed, and po, which sends the face."""

import math
import random

import numpy as np

from rig.sim.led_die.controller import Pulses

SAMPLES = 32
PULSES_IN_SLOT = np.linspace(0.24, 0.96, 12)  # when: the scan takes the first part of each slot
WANDER = 0.015  # of a slot. Senders in lock step would share a wire unevenly.


class SpeedInput:
    """The mean of each block of readings, taken one a slot."""

    def __init__(self) -> None:
        self.speed = self._level = 0
        self._block: list[int] = []

    def sense(self, vcc: float, pi: float) -> None:
        self._level = min(255, int(1023 * pi / vcc) >> 2) if vcc else 0

    def sample(self, slots: int) -> None:
        """Reads pi in each of so many slots."""
        self._block += [self._level] * min(slots, 2 * SAMPLES + slots % SAMPLES)
        while len(self._block) >= SAMPLES:
            self.speed = sum(self._block[:SAMPLES]) // SAMPLES
            del self._block[:SAMPLES]


class Sender:
    """Bynase: brief pulses, each high with the probability that is being sent."""

    def __init__(self, noise: random.Random) -> None:
        self.levels = {face: (face - 1) / 5 for face in range(1, 7)}
        self._rng = np.random.default_rng(noise.getrandbits(64))
        self._sent = [(0, math.nan)]

    def send(self, from_ns: int, face: int | None) -> None:
        """Puts a face's level on the pin. With no face, the pin floats."""
        self._sent.append((from_ns, self.levels[face] if face else math.nan))

    def forget_before(self, at_ns: int) -> None:
        """Drops the levels that were no longer in force by then."""
        past = sum(since_ns <= at_ns for since_ns, _ in self._sent)
        del self._sent[: max(0, past - 1)]

    def pulses(self, from_ns: int, until_ns: int, slot_ns: int) -> Pulses:
        """Those sent after one time, and up to the other."""
        slots = np.arange(from_ns // slot_ns, until_ns // slot_ns + 1)
        when = np.add.outer(slots, PULSES_IN_SLOT).ravel()
        times = ((when + self._rng.uniform(-WANDER, WANDER, len(when))) * slot_ns).astype(np.int64)
        since, levels = map(np.array, zip(*self._sent, strict=True))
        chances = levels[np.searchsorted(since, times, side="right") - 1]
        sent = (times > from_ns) & (times <= until_ns) & ~np.isnan(chances)
        return times[sent], (self._rng.random(sent.sum()) < chances[sent]).astype(np.int8)
