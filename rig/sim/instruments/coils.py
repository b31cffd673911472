"""The relays of any simulated board, between its commands and the world."""

from collections.abc import Sequence

from rig.bench.tables import Table
from rig.sim.world import World

SIZES = (4, 8, 16, 32, 64)


class Coils:
    """They count from 1. The board is the smallest on sale that has all that are wired."""

    def __init__(self, world: World, tables: Sequence[Table]) -> None:
        self._world = world
        self._wired = {n: name for table in tables for name, n in table.channels.items()}
        count = next(size for size in SIZES if size >= max(self._wired))
        self.states = dict.fromkeys(range(1, count + 1), False)

    def switch(self, number: int, on: bool) -> None:
        if number in self.states:
            self.states[number] = on
            self._world.move_contact(self._wired.get(number, f"spare relay {number}"), on)
