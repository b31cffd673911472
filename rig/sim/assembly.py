"""Builds the world, and an instrument for each address in a bench file."""

from pkgutil import resolve_name

from drivers.clock import Clock
from drivers.settings import AddressSettings, GpioLines
from rig.bench.file import BenchFile
from rig.bench.host import Scenario
from rig.bench.tables import Table
from rig.sim.faults import find_fault
from rig.sim.gpio.header import Header
from rig.sim.gpio.loads import loads_of
from rig.sim.instruments import COUNTERPARTS
from rig.sim.parts import PARTS
from rig.sim.wire import Instrument, Jack
from rig.sim.world import World


class Simulation:
    def __init__(self, file: BenchFile, clock: Clock, scenario: Scenario) -> None:
        self.file = file
        self.world = world = World(clock, scenario)
        for build in PARTS:
            world.parts.append(build(world, file))
        self.jacks = {
            tables[0].name: Jack(_counterpart(world, tables)) for tables in by_address(file)
        }
        """By the first table at each address."""
        self.pins = {
            line: f"{table.name}.{channel}"
            for table in file.tables.values()
            if isinstance(table.settings, GpioLines)
            for channel, line in table.channels.items()
        }
        """The net on each GPIO line."""
        self._loads = loads_of(world, file)
        for fault in map(find_fault, scenario.faults):
            fault.cause(world)
            world.faults.append(fault.name)

    def header(self) -> Header:
        return Header(self.world, self.pins, self._loads)


def by_address(file: BenchFile) -> list[list[Table]]:
    groups: dict[str, list[Table]] = {}
    for table in file.tables.values():
        if isinstance(table.settings, AddressSettings):
            groups.setdefault(table.link_name, []).append(table)
    return list(groups.values())


def _counterpart(world: World, tables: list[Table]) -> Instrument:
    instrument: Instrument = resolve_name(COUNTERPARTS[tables[0].rules.driver.lower()])(
        world, tables
    )
    return instrument
