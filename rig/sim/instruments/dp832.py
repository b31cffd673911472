"""A Rigol DP832 without the high-resolution option."""

from collections.abc import Sequence
from dataclasses import replace

from rig.bench.tables import Table
from rig.sim.instruments.scpi import ScpiError, ScpiInstrument, boolean, number
from rig.sim.instruments.supply_channel import Rating, SupplyChannel
from rig.sim.world import World

WIDE = Rating(
    volts=32,
    amps=3.2,
    set_volts=(0.05, 0.020, 0.01),
    set_amps=(0.2, 0.005, 0.001),
    read_volts=(0.05, 0.010, 0.01),
    read_amps=(0.15, 0.005, 0.001),
    delay=0.1,
    rise=0.007,
    fall=0.06,
)
NARROW = replace(
    WIDE,
    volts=5.3,
    set_volts=(0.1, 0.005, 0.01),
    read_volts=(0.1, 0.005, 0.01),
    rise=0.002,
    fall=0.015,
)
LEVEL = "[:LEVel][:IMMediate][:AMPLitude]"


class Dp832(ScpiInstrument):
    undefined_header = "Undefined header; keyword cannot be found"

    def __init__(self, world: World, tables: Sequence[Table]) -> None:
        wired = {table.settings.channel: table.name for table in tables}
        self._channels = {
            str(n): SupplyChannel(world, wired.get(n, f"{tables[0].name} CH{n}"), rating)
            for n, rating in enumerate((WIDE, WIDE, NARROW), start=1)
        }
        self._selected = "1"
        at = self._channel
        super().__init__(
            "RIGOL TECHNOLOGIES,DP832,DP8C000000001,00.01.14",
            {
                "*CLS": lambda: self.errors.clear(),
                "*OPC?": lambda: "1",
                ":INSTrument:NSELect": self._select,
                f"[:SOURce<n>]:VOLTage{LEVEL}": self._set_volts,
                f"[:SOURce<n>]:VOLTage{LEVEL}?": lambda n: f"{at(n).volts:.3f}",
                f"[:SOURce<n>]:CURRent{LEVEL}": self._set_amps,
                f"[:SOURce<n>]:CURRent{LEVEL}?": lambda n: f"{at(n).amps:.4f}",
                ":OUTPut[:STATe]": self._switch,
                ":OUTPut[:STATe]?": lambda ch=None: "ON" if at(ch).on else "OFF",
                ":OUTPut:MODE?": lambda ch=None: "CC" if at(ch).is_limiting() else "CV",
                ":MEASure[:VOLTage][:DC]?": lambda ch=None: f"{at(ch).measure_volts():.4f}",
                ":MEASure:CURRent[:DC]?": lambda ch=None: f"{at(ch).measure_amps():.4f}",
            },
        )

    def _channel(self, word: str | None) -> SupplyChannel:
        key = (word or self._selected).upper().removeprefix("CH")
        if key not in self._channels:
            raise ScpiError(-224, "Illegal parameter value")
        return self._channels[key]

    def _select(self, n: str) -> None:
        self._channel(n)
        self._selected = n

    def _set_volts(self, n: str | None, volts: str) -> None:
        channel = self._channel(n)
        if not channel.set_volts(number(volts, 0, channel.rating.volts)):
            raise ScpiError(-221, "Settings conflict")

    def _set_amps(self, n: str | None, amps: str) -> None:
        self._channel(n).set_amps(number(amps, 0, self._channel(n).rating.amps))

    def _switch(self, first: str, second: str | None = None) -> None:
        channel, state = (first, second) if second else (None, first)
        self._channel(channel).switch(boolean(state))
