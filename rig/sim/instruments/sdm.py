"""Siglent's SDM meters, which leave a fixed current range when the input exceeds it."""

from collections.abc import Sequence
from typing import ClassVar

from rig.bench.tables import Table
from rig.sim.instruments import meter_input
from rig.sim.instruments.meter_input import AMPS, OVERLOAD, MeterInput
from rig.sim.instruments.scpi_meter import ScpiMeter
from rig.sim.world import World


class Sdm(ScpiMeter):
    MODELS: ClassVar = {
        "SDM3055": (meter_input.COMMON_FIVE_DIGITS, (0.3, 1, 10)),
        "SDM3065X": (meter_input.COMMON_SIX_DIGITS, (0.005, 0.05, 0.5, 1, 10, 100)),
    }
    has_error_queue = False

    def __init__(self, world: World, tables: Sequence[Table], model: str) -> None:
        ranges, cycles = self.MODELS[model]
        identity = f"Siglent Technologies,{model},SDM35000000001,1.01.01.20R2"
        super().__init__(world, identity, MeterInput(world, tables[0].name, ranges), cycles)

    def sample(self) -> float:
        terminals = self.input
        while (value := terminals.sample()) == OVERLOAD and terminals.function == AMPS:
            if terminals.scale == max(terminals.ranges[AMPS]):
                break
            terminals.choose(AMPS, terminals.scale * 2)
        return value
