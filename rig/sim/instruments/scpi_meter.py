"""A meter with the HP 34401A's commands, on 50 Hz mains."""

import math
from collections.abc import Sequence
from functools import partial

from rig.sim.instruments.meter_input import MeterInput
from rig.sim.instruments.scpi import Handler, ScpiInstrument, Slow, boolean, number, one_of
from rig.sim.world import World


class ScpiMeter(ScpiInstrument):
    def __init__(
        self, world: World, identity: str, terminals: MeterInput, offered_cycles: Sequence[float]
    ) -> None:
        self.input, self._offered = terminals, offered_cycles
        self._cycles, self._autozero = 10.0, True
        commands: dict[str, Handler] = {
            "*CLS": lambda: self.errors.clear(),
            "*OPC?": lambda: "1",
            "READ?": self._read,
            "[:SENSe]:FUNCtion": self._set_function,
            "[:SENSe]:FUNCtion?": lambda: f'"{self.input.function[:4]}"',
        }
        for function in terminals.ranges:
            commands |= {
                f"CONFigure:{function}[:DC]": partial(self._configure, function),
                f"[:SENSe]:{function}[:DC]:NPLCycles": self._set_cycles,
                f"[:SENSe]:{function}[:DC]:NPLCycles?": lambda: f"{self._cycles:+.8E}",
                f"[:SENSe]:{function}[:DC]:ZERO:AUTO": self._set_autozero,
                f"[:SENSe]:{function}[:DC]:RANGe": partial(self._set_range, function),
                f"[:SENSe]:{function}[:DC]:RANGe?": lambda: f"{self.input.scale:+.8E}",
            }
        super().__init__(world, identity, commands)

    def sample(self) -> float:
        return self.input.sample()

    def _configure(self, function: str, expected: str) -> None:
        self._set_range(function, expected)
        self._cycles, self._autozero = 10.0, True

    def _set_function(self, quoted: str) -> None:
        functions = {
            f'"{name[:4]}{end}"': name for name in self.input.ranges for end in ("", ":DC")
        }
        self.input.choose(functions[one_of(quoted, functions)], math.inf)

    def _set_range(self, function: str, expected: str) -> None:
        self.input.choose(function, number(expected, 0, max(self.input.ranges[function])))

    def _set_cycles(self, cycles: str) -> None:
        wanted = number(cycles, self._offered[0], self._offered[-1])
        self._cycles = min(offered for offered in self._offered if offered >= wanted)

    def _set_autozero(self, state: str) -> None:
        self._autozero = boolean(state)

    def _read(self) -> Slow:
        return Slow(f"{self.sample():+.8E}", self._cycles / 50 * (2 if self._autozero else 1))
