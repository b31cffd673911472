"""The LED card with no controller, its pins on a Raspberry Pi's GPIO lines through resistors."""

from rig.sim.led_die.board import Board
from rig.sim.led_die.circuit import Drive, Solution, solve
from rig.sim.world import World

GPIO_VOLTS = 3.3
SERIES_OHMS = 330.0 + 40.0  # the resistor, and the line's own driver
PULL_DOWN = Drive(0.0, 50e3)  # as most lines are after a boot


class BareCard:
    """It takes the board's card, with its faults, and the board's place on supply and meter."""

    def __init__(self, world: World) -> None:
        self._board, self._meter = world.part(Board), world.taps["meter"]
        self._pins: list[Drive | None] = [PULL_DOWN] * 3
        supply = world.outputs["supply"]
        supply.load = lambda vcc: self._solve(vcc).card_amps
        self._meter.amps = lambda: self._solve(supply.operating_point().volts).card_amps
        self._meter.volts = lambda: self._solve(supply.operating_point().volts).card_volts

    def drive(self, pin: int, level: int | None) -> None:
        self._pins[pin] = None if level is None else Drive(GPIO_VOLTS * level, SERIES_OHMS)

    def _solve(self, vcc: float) -> Solution:
        return solve(self._board.card, vcc, self._pins, self._meter.ohms)
