"""Siglent's SPD3303X: a short command list, no chains, no CR, and no patience with haste."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from rig.bench.tables import Table
from rig.sim.instruments.scpi import Handler, one_of
from rig.sim.instruments.scpi_supply import ScpiSupply
from rig.sim.instruments.supply_channel import Rating
from rig.sim.world import World

FINE = Rating(
    volts=32,
    amps=3.2,
    set_volts=(0.03, 0.010, 0.001),
    set_amps=(0.3, 0.010, 0.001),
    read_volts=(0.03, 0.010, 0.001),
    read_amps=(0.3, 0.010, 0.001),
    delay=0.05,
    rise=0.015,
    fall=0.07,
)
ROUGH = (0.5, 0.020, 0.01)
COARSE = replace(FINE, set_volts=ROUGH, set_amps=ROUGH, read_volts=ROUGH, read_amps=ROUGH)
TRACK_BITS = {"0": 0b01, "1": 0b11, "2": 0b10}  # independent, series, parallel


class Spd3303x(ScpiSupply):
    MODELS: ClassVar = {"SPD3303X": FINE, "SPD3303X-E": COARSE}
    no_error = "0  No Error"
    deaf_seconds = 0.02

    def __init__(self, world: World, tables: Sequence[Table], model: str) -> None:
        identity = f"Siglent Technologies,{model},SPD3X000000001,1.01.01.01.02,V3.0"
        self._track = "0"
        super().__init__(world, tables, identity, [self.MODELS[model]] * 2, self._table())

    def commands_in(self, line: str) -> list[str]:
        return [] if line.endswith("\r") else [line]

    def _table(self) -> dict[str, Handler]:
        at = self.channel
        return {
            "CH<n>:VOLTage": self.set_volts,
            "CH<n>:VOLTage?": lambda n: f"{at(n).volts:.3f}",
            "CH<n>:CURRent": self.set_amps,
            "CH<n>:CURRent?": lambda n: f"{at(n).amps:.3f}",
            "OUTPut": lambda ch, state: self.switch(ch[2:] or ch, state),
            "OUTPut:TRACK": self._set_track,
            "MEASure:VOLTage?": lambda ch="": f"{at(ch[2:]).measure_volts():.3f}",
            "MEASure:CURRent?": lambda ch="": f"{at(ch[2:]).measure_amps():.3f}",
            "SYSTem:STATus?": self._status,
        }

    def _set_track(self, mode: str) -> None:
        self._track = one_of(mode, TRACK_BITS)

    def _status(self) -> str:
        word = TRACK_BITS[self._track] << 2
        for place, channel in enumerate(self.channels.values()):
            word |= channel.is_limiting() << place | channel.on << (4 + place)
        return hex(word)
