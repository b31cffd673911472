"""What a simulated scope's probes touch: a board's nodes, or its logic signals."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol, runtime_checkable

import numpy as np

from rig.bench.tables import Table
from rig.sim.elements import Floats, Resistor
from rig.sim.tap import Tap
from rig.sim.world import Net, World

LOGIC_VOLTS = 3.3
NOISE_VOLTS = 0.03


@runtime_checkable
class HasLevels(Protocol):
    """A part with signals that are not plain logic, such as a pin that may float."""

    levels: dict[str, tuple[list[Net], Callable[[], float]]]
    """By table and channel: the nets at whose edges it changes, and what gives its volts."""


class BoardProbe:
    """A passive probe, which attenuates by `ratio` whatever the scope has been told."""

    def __init__(self, tap: Tap, ratio: float) -> None:
        self.tap, self.ratio = tap, ratio
        tap.present(Resistor(1e6 * ratio))


class Probe:
    def __init__(
        self, world: World, name: str, nets: list[Net], volts: Callable[[], float]
    ) -> None:
        self._world, self._nets, self._volts = world, nets, volts
        self._noise = np.random.default_rng(world.noise(name).getrandbits(64))
        self._history = [(world.now_ns, 0.0)]

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._history = [(self._world.now_ns, self._volts())]
        for net in self._nets:
            net.watchers.append(self._note)
        try:
            yield
        finally:
            for net in self._nets:
                net.watchers.remove(self._note)

    def volts_at(self, times_ns: Floats) -> Floats:
        changes, volts = np.array(self._history).T
        held: Floats = volts[np.maximum(0, np.searchsorted(changes, times_ns, side="right") - 1)]
        return held + self._noise.normal(0, NOISE_VOLTS, len(held))

    def _note(self, at_ns: int, level: int) -> None:
        self._history.append((at_ns, self._volts()))


def probes_of(world: World, table: Table) -> dict[str, Probe | BoardProbe]:
    """The table's probes, by the number of the scope's channel."""
    if table.role == "scope":
        ratios = table.key("probes", {})
        return {
            str(n): BoardProbe(world.taps[f"{table.name}.{name}"], ratios.get(name, 10))
            for name, n in table.channels.items()
        }
    return {str(n): _probe(world, table.name, name) for name, n in table.channels.items()}


def _probe(world: World, table: str, name: str) -> Probe:
    for part in world.parts:
        if isinstance(part, HasLevels) and (signal := part.levels.get(f"{table}.{name}")):
            return Probe(world, name, *signal)
    net = world.nets[f"{table}.{name}"]
    return Probe(world, name, [net], lambda: LOGIC_VOLTS * net.level)
