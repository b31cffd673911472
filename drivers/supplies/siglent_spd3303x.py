"""Siglent SPD3303X and SPD3303X-E, also sold by RS PRO.

Commands: SPD3303X Quick Start, chapter 3. The third channel can be neither set nor measured.
"""

from typing import Literal

from drivers.accuracy import Accuracy
from drivers.connections import Connections
from drivers.errors import BenchError
from drivers.links.scpi import Dialect, Scpi
from drivers.settings import VisaSettings
from drivers.supplies.role import ALL_ACCURACIES, SupplySpec

# Read too soon after a query it times out, and hurried it drops the connection.
DIALECT = Dialect(pause=0.05, error_queue="blank when empty")
INDEPENDENT = 1


def _spec(volts: Accuracy, amps: Accuracy) -> SupplySpec:
    return SupplySpec(
        set_volts=volts,
        read_volts=volts,
        set_amps=amps,
        read_amps=amps,
        rise_seconds=0.2,
        fall_seconds=0.6,
        unconfirmed=ALL_ACCURACIES,
    )


MODELS = {
    "SPD3303X": _spec(Accuracy(0.03, 10e-3, 1e-3), Accuracy(0.3, 10e-3, 1e-3)),
    "SPD3303X-E": _spec(Accuracy(0.5, 20e-3, 0.01), Accuracy(0.5, 20e-3, 0.01)),
}


class SiglentSpd3303x:
    class Settings(VisaSettings):
        channel: Literal[1, 2] = 1

    def __init__(self, settings: Settings, connections: Connections) -> None:
        self._scpi = Scpi(
            connections.link(settings),
            identity=r"(?P<model>SPD3303X(-E)?) *,",  # a rebrand names no maker
            kind=f"a Siglent {' or '.join(MODELS)}",
            dialect=DIALECT,
        )
        self._n = settings.channel
        self.identity = self._scpi.identity
        self.spec = MODELS[self._scpi.model]

    def set_voltage(self, volts: float) -> None:
        self._refuse_if_coupled()
        self._scpi.set_up(f"CH{self._n}:VOLT {volts:.3f}", topic="volts")

    def set_current_limit(self, amps: float) -> None:
        self._refuse_if_coupled()
        self._scpi.set_up(f"CH{self._n}:CURR {amps:.3f}", topic="amps")

    def switch_on(self) -> None:
        self._refuse_if_coupled()
        self._scpi.write(f"OUTP CH{self._n},ON")

    def switch_off(self) -> None:
        self._scpi.write_urgently(f"OUTP CH{self._n},OFF")

    def voltage_setpoint(self) -> float:
        return self._scpi.number(f"CH{self._n}:VOLT?")

    def current_limit(self) -> float:
        return self._scpi.number(f"CH{self._n}:CURR?")

    def is_on(self) -> bool:
        return bool(self._status() >> (self._n + 3) & 1)

    def is_limiting(self) -> bool:
        return bool(self._status() >> (self._n - 1) & 1)

    def voltage(self) -> float:
        return self._scpi.number(f"MEAS:VOLT? CH{self._n}")

    def current(self) -> float:
        return self._scpi.number(f"MEAS:CURR? CH{self._n}")

    def _status(self) -> int:
        return self._scpi.query("SYST:STAT?", lambda reply: int(reply, 16))

    def _refuse_if_coupled(self) -> None:
        """Coupled, a command reaches both channels, and the volts or the amps are doubled."""
        if self._status() >> 2 & 0b11 != INDEPENDENT:
            raise BenchError(
                f"{self._scpi.link.name} has its channels in series or in parallel; "
                "release the Ser or Para key"
            )
