"""Keysight E36312A and E36313A.

Commands: those of libsigrok's and PyMeasure's drivers. Each names its channel, as `(@1)`.
"""

from dataclasses import replace
from typing import Literal

from drivers.accuracy import Accuracy
from drivers.connections import Connections
from drivers.errors import BenchError
from drivers.links.scpi import Scpi
from drivers.settings import VisaSettings
from drivers.supplies.channels import spec_of
from drivers.supplies.role import ALL_ACCURACIES, SupplySpec

SIX_VOLTS = SupplySpec(
    set_volts=Accuracy(0.03, 2e-3, 1e-3),
    read_volts=Accuracy(0.04, 2e-3, 1e-3),
    set_amps=Accuracy(0.04, 3e-3, 1e-3),
    read_amps=Accuracy(0.04, 3e-3, 1e-3),
    rise_seconds=0.1,
    fall_seconds=0.5,
    unconfirmed=ALL_ACCURACIES,
)
WIDE = replace(
    SIX_VOLTS, set_volts=Accuracy(0.03, 5e-3, 1e-3), read_volts=Accuracy(0.04, 5e-3, 1e-3)
)
STRONG = replace(WIDE, set_amps=Accuracy(0.05, 4e-3, 1e-3), read_amps=Accuracy(0.05, 5e-3, 1e-3))
MODELS = {"E36312A": (SIX_VOLTS, WIDE, WIDE), "E36313A": (STRONG, STRONG, STRONG)}

CONSTANT_CURRENT, HARDWARE_FAULT = 1, 3


class KeysightE36300:
    class Settings(VisaSettings):
        channel: Literal[1, 2, 3] = 1

    def __init__(self, settings: Settings, connections: Connections) -> None:
        self._scpi = Scpi(
            connections.link(settings),
            identity=rf"Keysight[^,]*, *(?P<model>{'|'.join(MODELS)}) *,",
            kind=f"a Keysight {' or '.join(MODELS)}",
        )
        self._n = settings.channel
        self.identity = self._scpi.identity
        self.spec = spec_of(self._scpi, MODELS, self._n)

    def set_voltage(self, volts: float) -> None:
        self._scpi.set_up(f"VOLT {volts:.3f},(@{self._n})", topic="volts")

    def set_current_limit(self, amps: float) -> None:
        self._scpi.set_up(f"CURR {amps:.3f},(@{self._n})", topic="amps")

    def switch_on(self) -> None:
        self._scpi.write(f"OUTP 1,(@{self._n})")

    def switch_off(self) -> None:
        self._scpi.write_urgently(f"OUTP 0,(@{self._n})")

    def voltage_setpoint(self) -> float:
        return self._scpi.number(f"VOLT? (@{self._n})")

    def current_limit(self) -> float:
        return self._scpi.number(f"CURR? (@{self._n})")

    def is_on(self) -> bool:
        return self._scpi.choice(f"OUTP? (@{self._n})", {"1": True, "0": False})

    def is_limiting(self) -> bool:
        mode = self._scpi.query(f"STAT:QUES:INST:ISUM{self._n}:COND?", int) & 0b11
        if mode == HARDWARE_FAULT:
            raise BenchError(f"{self._scpi.link.name} reports a hardware fault; run its self-test")
        return mode == CONSTANT_CURRENT

    def voltage(self) -> float:
        return self._scpi.number(f"MEAS:VOLT? (@{self._n})")

    def current(self) -> float:
        return self._scpi.number(f"MEAS:CURR? (@{self._n})")
