"""A die under power, whose measurements count only if it ran undisturbed throughout."""

from collections.abc import Callable
from typing import TypeVar

from drivers.errors import BoardFault
from drivers.led_die import DieWasReset
from drivers.units import engineering
from rig.bench.bench import Bench

T = TypeVar("T")

TAKES_EFFECT = 0.005  # seconds: a face begins with the next frame
SETTLES = 0.02  # until a meter or an eye has forgotten what was lit before


class PoweredDie:
    def __init__(self, bench: Bench, vcc: float, amps: float | None = None) -> None:
        """`amps` is the current limit, if it is to be lower than the supply's envelope."""
        self._bench, self._vcc, self._amps = bench, vcc, amps
        self._has_port = "die" in bench

    def while_doing(self, command: Callable[[], None], measure: Callable[[], T]) -> T:
        """A measurement during which the die was reset is thrown away and taken once more."""
        for _ in range(2):
            try:
                return self._try(command, measure)
            except DieWasReset:
                self._bench.supply.voltage()  # if the supply is the cause, this says so
        raise BoardFault(
            f"the die keeps resetting at {engineering(self._vcc, 'V')}", code="keeps_resetting"
        )

    def power(self, *, afresh: bool = False) -> None:
        """Applies Vcc, unless it is there already. `afresh` also renews the current limit."""
        supply = self._bench.supply
        if afresh or supply.setpoint != self._vcc:
            supply.apply(self._vcc, self._amps and min(self._amps, supply.envelope.amps))

    def _try(self, command: Callable[[], None], measure: Callable[[], T]) -> T:
        self.power()
        command()
        self._bench.clock.sleep(TAKES_EFFECT)
        try:
            result = measure()
        except BoardFault:
            if self._bench.supply.setpoint:  # a dark die is to blame only if it was running
                self._confirm_running()
            raise
        self._confirm_running()
        return result

    def _confirm_running(self) -> None:
        self._bench.supply.voltage()  # still on, and out of its current limit
        if self._has_port:
            self._bench.die.confirm()
