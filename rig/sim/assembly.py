"""Builds the world, and an instrument for each address in a bench file."""

from collections.abc import Sequence
from itertools import chain
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from drivers.clock import Clock
from drivers.errors import InputError, suggest
from drivers.settings import AddressSettings
from rig.bench.device import devices
from rig.bench.file import BenchFile
from rig.bench.host import Scenario
from rig.bench.tables import Table
from rig.sim.fault import Fault
from rig.sim.gpio.header import Header
from rig.sim.gpio.wiring import Wiring
from rig.sim.instruments import COUNTERPARTS
from rig.sim.own_model import OwnModel
from rig.sim.wire import Instrument, RearPort
from rig.sim.world import World

if TYPE_CHECKING:
    from rig.sim.board.unit import Unit


class Simulation:
    def __init__(self, file: BenchFile, clock: Clock, scenario: Scenario) -> None:
        self.file = file
        self.world = world = World(clock, scenario)
        self.unit: Unit | None = None
        """The user's own board, if the file names one. Otherwise the dice are on the bench."""
        faults = self._place_own_board() if file.options.simulator.board else self._place_dice()
        self.rear_ports = {
            tables[0].name: RearPort(self._counterpart(tables)) for tables in by_address(file)
        }
        """Each instrument's socket, by the first table at its address."""
        self._wiring = Wiring(world, file)
        for fault in faults:
            fault.cause(world)
            world.faults.append(fault.name)
        if self.unit:
            self.unit.check()

    def header(self) -> Header:
        return Header(self.world, self._wiring)

    def close(self) -> None:
        """Ends any program that the board needed."""
        if self.unit:
            self.unit.close()

    def _place_dice(self) -> list[Fault]:
        """Builds each device that the file has an instrument for, or that is to have a fault."""
        faults, tables = _find_faults(self.world.scenario.faults), self.file.tables
        roles = {table.role for table in tables.values()}
        for name, device in devices().items():
            wired = roles & set(device.simulated.roles) or tables.keys() & device.tables.keys()
            if wired or name in faults.values():
                for part in device.simulated.parts:
                    self.world.parts.append(resolve_name(part)(self.world, self.file))
        return list(faults)

    def _place_own_board(self) -> list[Fault]:
        from rig.sim.board import unit

        scenario = self.world.scenario
        if scenario.firmware:
            raise InputError(
                f"--firmware is the LED die's, and {self.file.origin} has its own board"
            )
        self.unit = unit.Unit(self.world, self.file)
        return list(map(self.unit.find_fault, dict.fromkeys(scenario.faults)))

    def _counterpart(self, tables: list[Table]) -> Instrument:
        if self.unit and tables[0].name in self.unit.ports:
            return self.unit.ports[tables[0].name]
        if ":" in (own := self.file.options.simulator.models.get(tables[0].name, "")):
            return OwnModel(own, tables[0].name, self.file.origin)
        family, model = self._family_and_model(tables)
        instrument: Instrument = family(self.world, tables, *([model] if model else []))
        return instrument

    def _family_and_model(self, tables: list[Table]) -> tuple[Any, str | None]:
        models, first = self.file.options.simulator.models, tables[0]
        for table in tables:
            if table.name in models:
                return self._family_of(table.name, model := models[table.name].upper()), model
        of_devices = (device.simulated.counterparts.items() for device in devices().values())
        counterparts = COUNTERPARTS | ({} if self.unit else dict(chain(*of_devices)))
        if (driver := first.role_settings.driver).lower() not in counterparts:
            raise InputError(
                f"{self.file.origin}: the simulator has no instrument for {driver}; "
                f'name one that speaks alike, as in [simulator] models.{first.name} = "DP832", '
                'or your own as "module:Class"'
            )
        family = resolve_name(counterparts[driver.lower()])
        return family, next(iter(getattr(family, "MODELS", ())), None)

    def _family_of(self, table: str, model: str) -> Any:
        families = map(resolve_name, COUNTERPARTS.values())
        by_model = {name: family for family in families for name in getattr(family, "MODELS", ())}
        if model not in by_model:
            raise InputError(
                f"{self.file.origin}: simulator.models.{table}: {model!r} is not simulated; "
                + suggest(model, by_model)
            )
        return by_model[model]


def _find_faults(names: Sequence[str]) -> dict[Fault, str]:
    """Each fault, and the device that has it. For a fault of the bench, that is empty."""
    if not names:
        return {}
    from rig.sim.faults import DEVICE_OF, find_fault

    return {f: DEVICE_OF.get(f, "") for f in map(find_fault, names)}


def by_address(file: BenchFile) -> list[list[Table]]:
    """The tables of each instrument, as one supply may serve several."""
    groups: dict[str, list[Table]] = {}
    for table in file.tables.values():
        if isinstance(table.settings, AddressSettings):
            groups.setdefault(table.link_name, []).append(table)
    return list(groups.values())
