"""The whole Dice-O-Matic: it does what its controller decides, and spools the rolls."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from drivers.clock import Clock
from rig.devices.dice_o_matic.bank.courier import Courier
from rig.devices.dice_o_matic.bank.spool import Spool
from rig.devices.dice_o_matic.controller import Controller, State
from rig.devices.dice_o_matic.roller import Roller

REST_SECONDS = 5.0


@dataclass
class Machine:
    clock: Clock
    controller: Controller
    roller: Roller
    spool: Spool
    courier: Courier

    def run(self, carry_on: Callable[[], bool]) -> None:
        """Runs until it halts, or `carry_on` says no.

        That is asked at every turn, so must be quick.
        """
        for module in ("scipy.fft", "scipy.special"):  # too slow to load while the motor runs
            import_module(module)
        self._take_stock()
        while not self.spool.halt and carry_on():
            if self.controller.state is State.ROLLING:
                self._roll(carry_on)
            else:
                self.clock.sleep(REST_SECONDS)
                self._take_stock()

    def _roll(self, carry_on: Callable[[], bool]) -> None:
        with self.roller.rolling():
            self._latch()
            while self.controller.state is State.ROLLING and carry_on():
                if rolls := self.roller.turn():
                    self.spool.add(rolls)
                self._take_stock()

    def _take_stock(self) -> None:
        self._latch()
        if rolls := self.spool.unsealed():
            trusted = self.controller.see_block(rolls)
            self.spool.seal(halt="" if trusted else self.controller.explain())
        self.controller.see_stock(self.courier.stock())

    def _latch(self) -> None:
        """Stores the halt before the motor goes off.

        That takes a second to confirm: time enough for a kill.
        """
        if self.controller.trouble:
            self.spool.latch(self.controller.explain())
