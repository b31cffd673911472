"""A Keysight 34461A on 50 Hz mains, whose shunt is in series with whatever it measures."""

from collections.abc import Sequence
from functools import partial

from rig.bench.tables import Table
from rig.sim.instruments.imperfection import Imperfection
from rig.sim.instruments.scpi import Handler, ScpiInstrument, Slow, boolean, number
from rig.sim.world import World

# Full scale: (percent of reading, percent of range, ohms with the fuse and wiring).
RANGES = {
    "CURRent": {
        1e-4: (0.05, 0.025, 100.4),
        1e-3: (0.05, 0.006, 100.4),
        1e-2: (0.05, 0.020, 2.4),
        1e-1: (0.05, 0.005, 2.4),
        1.0: (0.10, 0.010, 0.5),
        3.0: (0.20, 0.020, 0.5),
    },
    "VOLTage": {
        0.1: (0.0050, 0.0035, 0.5),
        1.0: (0.0040, 0.0007, 0.5),
        10.0: (0.0035, 0.0005, 0.5),
        100.0: (0.0045, 0.0006, 0.5),
    },
}
OVERRANGE = 1.2


class Truevolt(ScpiInstrument):
    no_error = '+0,"No error"'

    def __init__(self, world: World, tables: Sequence[Table]) -> None:
        self._world, self._tap = world, world.taps[tables[0].name]
        self._errors = {
            (function, scale): Imperfection(
                world, f"{tables[0].name} {function} {scale}", of_reading, scale * of_range / 100
            )
            for function, ranges in RANGES.items()
            for scale, (of_reading, of_range, _) in ranges.items()
        }
        self._configure("VOLTage", "10")
        commands: dict[str, Handler] = {
            "*CLS": lambda: self.errors.clear(),
            "*OPC?": lambda: "1",
            "READ?": self._read,
        }
        for function in RANGES:
            commands |= {
                f"CONFigure:{function}[:DC]": partial(self._configure, function),
                f"[:SENSe]:{function}[:DC]:NPLCycles": self._set_cycles,
                f"[:SENSe]:{function}[:DC]:ZERO:AUTO": self._set_autozero,
                f"[:SENSe]:{function}[:DC]:RANGe?": lambda: f"{self._scale:+.8E}",
            }
        super().__init__(
            "Keysight Technologies,34461A,MY00000001,A.03.03-03.15-03.03-00.52-04-03", commands
        )

    def _configure(self, function: str, expected: str) -> None:
        ranges = RANGES[function]
        wanted = number(expected, 0, max(ranges))
        self._function, self._scale = function, min(s for s in ranges if s >= wanted)
        self._cycles, self._autozero = 10.0, True
        self._tap.ohms = ranges[self._scale][2]

    def _set_cycles(self, cycles: str) -> None:
        wanted = number(cycles, 0.02, 100)
        self._cycles = min(offered for offered in (0.02, 0.2, 1, 10, 100) if offered >= wanted)

    def _set_autozero(self, state: str) -> None:
        self._autozero = boolean(state)

    def _read(self) -> Slow:
        truth = self._tap.amps() if self._function == "CURRent" else self._tap.volts()
        value = self._errors[self._function, self._scale].reading(truth)
        if abs(value) > self._scale * OVERRANGE or self._world.strikes("meter_overload"):
            value = 9.9e37
        return Slow(f"{value:+.8E}", self._cycles / 50 * (2 if self._autozero else 1))
