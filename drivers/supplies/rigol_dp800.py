"""Rigol DP832 and DP832A.

Commands: DP800 Programming Guide. Figures: DP800 User's Guide, chapter 5, at 25 °C ± 5 °C.
Every command names its channel, so the front panel's selection neither matters nor changes.
"""

from typing import Literal

from drivers.connections import Connections
from drivers.links.scpi import Scpi
from drivers.reading import Accuracy
from drivers.roles import SupplySpec
from drivers.settings import VisaSettings

COMMAND_SECONDS = 0.118


def _spec(channel: int) -> SupplySpec:
    """With the steps of a unit that lacks the high-resolution option, which `*IDN?` hides."""
    low_volts = channel == 3
    return SupplySpec(
        set_volts=Accuracy(0.1, 5e-3, 0.01) if low_volts else Accuracy(0.05, 20e-3, 0.01),
        read_volts=Accuracy(0.1, 5e-3, 0.01) if low_volts else Accuracy(0.05, 10e-3, 0.01),
        set_amps=Accuracy(0.2, 5e-3, 1e-3),
        read_amps=Accuracy(0.15, 5e-3, 1e-3),
        rise_seconds=COMMAND_SECONDS + (0.015 if low_volts else 0.05),
        fall_seconds=COMMAND_SECONDS + (0.1 if low_volts else 0.4),
    )


class RigolDp800:
    class Settings(VisaSettings):
        channel: Literal[1, 2, 3] = 1

    def __init__(self, settings: Settings, connections: Connections) -> None:
        self._scpi = Scpi(
            connections.link(settings), identity=r"RIGOL[^,]*, *DP832A? *,", kind="a Rigol DP832"
        )
        self._n = settings.channel
        self.identity = self._scpi.identity
        self.spec = _spec(settings.channel)

    def set_voltage(self, volts: float) -> None:
        self._scpi.write(f":SOUR{self._n}:VOLT {volts:.3f}")

    def set_current_limit(self, amps: float) -> None:
        self._scpi.write(f":SOUR{self._n}:CURR {amps:.3f}")

    def switch_on(self) -> None:
        self._scpi.write(f":OUTP CH{self._n},ON")

    def switch_off(self) -> None:
        self._scpi.write_urgently(f":OUTP CH{self._n},OFF")

    def voltage_setpoint(self) -> float:
        return self._scpi.number(f":SOUR{self._n}:VOLT?")

    def current_limit(self) -> float:
        return self._scpi.number(f":SOUR{self._n}:CURR?")

    def is_on(self) -> bool:
        return self._scpi.choice(f":OUTP? CH{self._n}", {"ON": True, "OFF": False})

    def is_limiting(self) -> bool:
        return self._scpi.choice(f":OUTP:MODE? CH{self._n}", {"CC": True, "CV": False, "UR": False})

    def voltage(self) -> float:
        return self._scpi.number(f":MEAS:VOLT? CH{self._n}")

    def current(self) -> float:
        return self._scpi.number(f":MEAS:CURR? CH{self._n}")
