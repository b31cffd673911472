"""The wire on po, whose capacitance holds the last pulse, and the servo driver that listens."""

import numpy as np
from numpy.typing import NDArray

from rig.sim.led_die.controller import Pulses
from rig.sim.world import World

SERVO_FRAME_NS = 20_000_000
SAMPLES = 100
SAMPLE_NS = SERVO_FRAME_NS // SAMPLES


class PoWire:
    def __init__(self, world: World) -> None:
        self.servo_span_ns = 1_000_000
        """What a level of 100 % adds to the servo's pulse of 1 ms."""
        self._probe, self._servo = world.nets["die_output.po"], world.nets["servo.pulse"]
        self._samples: list[int] = []
        self._servo_edges: list[tuple[int, int]] = []

    @property
    def heard(self) -> bool:
        """Whether any capture watches po or the servo."""
        return bool(self._probe.watchers or self._servo.watchers)

    def carry(self, from_ns: int, until_ns: int, sent: list[Pulses]) -> None:
        """Merges the senders' pulses: the last one sets the level."""
        times = np.concatenate([[from_ns], *(times for times, _ in sent)])
        levels = np.concatenate([[self._probe.level], *(levels for _, levels in sent)])
        order = np.argsort(np.maximum(times, from_ns), kind="stable")
        times, levels = times[order], levels[order]
        changed = np.flatnonzero(np.diff(levels)) + 1
        for at_ns, level in zip(times[changed].tolist(), levels[changed].tolist(), strict=True):
            self._probe.set(at_ns, level)
        self._drive_servo(from_ns, until_ns, times, levels)

    def rest(self) -> None:
        """Nobody is watching, so the servo's driver starts afresh when somebody does."""
        self._samples, self._servo_edges, self._servo.level = [], [], 0

    def _drive_servo(
        self, from_ns: int, until_ns: int, times: NDArray[np.int64], levels: NDArray[np.int64]
    ) -> None:
        moments = np.arange(from_ns // SAMPLE_NS + 1, until_ns // SAMPLE_NS + 1) * SAMPLE_NS
        seen = levels[np.searchsorted(times[1:], moments, side="right")]
        for at_ns, level in zip(moments.tolist(), seen.tolist(), strict=True):
            self._samples.append(level)
            if len(self._samples) == SAMPLES:
                width_ns = 1_000_000 + self.servo_span_ns * sum(self._samples) // SAMPLES
                self._servo_edges += [(at_ns, 1), (at_ns + width_ns, 0)]
                self._samples = []
        while self._servo_edges and self._servo_edges[0][0] <= until_ns:
            self._servo.set(*self._servo_edges.pop(0))
