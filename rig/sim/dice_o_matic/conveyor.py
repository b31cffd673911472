"""The motor, and the two-slot disc that it turns through the infra-red gate.

Position is counted in buckets: the disc turns half a turn, and gives one pulse, for each.
"""

import math
from collections import deque

from rig.bench.file import BenchFile
from rig.sim.world import World

BUCKETS_PER_SECOND = 12 / 3.75  # inches a second, over the bucket pitch
SLOT_WIDTH = 0.1
SPIN_UP, COAST = 0.25, 0.08  # time constants in seconds; a worm drive stops quickly
STEP_NS = 20_000_000


class Conveyor:
    def __init__(self, world: World, file: BenchFile) -> None:
        spread = world.spread("conveyor")
        self.full_speed = BUCKETS_PER_SECOND * spread.uniform(0.98, 1.02)
        self.slot_error_degrees = spread.uniform(-0.15, 0.15)
        self.bounce_chance = 0.0
        self.drop_every = 0
        self.position, self.speed = 0.5, 0.0
        self._motor, self._gate = world.nets["motor"], world.nets["ir_sync.sync"]
        self._noise = world.noise("conveyor")
        self._load = 1.0
        self._slots = 0
        self._edges: deque[float] = deque()
        """Positions at which the gate will change."""

    def advance(self, from_ns: int, until_ns: int) -> None:
        for start in range(from_ns, until_ns, STEP_NS):
            if not self._motor.level and self.speed < 1e-3:
                self.speed = 0.0
                return
            self._step(start, min(STEP_NS, until_ns - start))

    def _step(self, start_ns: int, span_ns: int) -> None:
        seconds = span_ns / 1e9
        goal, lag = (self.full_speed * self._load, SPIN_UP) if self._motor.level else (0, COAST)
        closed = -math.expm1(-seconds / lag)
        travel = goal * seconds - (goal - self.speed) * lag * closed
        self.speed += (goal - self.speed) * closed
        while self._next_edge() < self.position + travel:
            fraction = (self._edges.popleft() - self.position) / travel
            self._gate.set(start_ns + round(span_ns * fraction), 1 - self._gate.level)
        self.position += travel

    def _next_edge(self) -> float:
        while not self._edges:
            self._slots += 1
            self._load = self._noise.gauss(1, 0.001)  # each bucket ploughs up its own share
            if not (self.drop_every and self._slots % self.drop_every == 0):
                self._edges.extend(self._edges_of(self._slots))
        return self._edges[0]

    def _edges_of(self, slot: int) -> list[float]:
        opens = slot + slot % 2 * self.slot_error_degrees / 180 + self._noise.gauss(0, 0.0003)
        bounce = [opens + 0.002, opens + 0.004] if self._noise.random() < self.bounce_chance else []
        return [opens, *bounce, opens + SLOT_WIDTH]
