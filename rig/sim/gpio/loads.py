"""What hangs on the GPIO lines that the host drives."""

from collections.abc import Callable
from functools import partial

from drivers.settings import PinSettings
from rig.bench.file import BenchFile
from rig.bench.tables import Table
from rig.sim.world import World

Load = Callable[[int | None], None]
"""It is told each new level, and None when the line floats."""


def loads_of(world: World, file: BenchFile) -> dict[int, Load]:
    return {
        line: partial(_relay_input, world, table, name)
        for table in file.tables.values()
        if isinstance(table.settings, PinSettings) and table.role == "relays"
        for name, line in table.channels.items()
    }


def _relay_input(world: World, table: Table, name: str, level: int | None) -> None:
    """A floating input drifts low, which closes an active-low relay."""
    closed = bool(level) == (table.settings.active == "high")
    if table.name == "pulse_out":  # a bare line, with no relay to wait for
        world.nets[name].set(world.now_ns, closed)
    else:
        world.move_contact(name, closed)
