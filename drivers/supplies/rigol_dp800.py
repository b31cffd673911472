"""Rigol DP832, DP832A, DP831A and DP821A.

Commands: DP800 Programming Guide. Figures: DP800 User's Guide, chapter 5, and Performance
Verification Manual, at 25 °C ± 5 °C; where they differ, the wider.
Every command names its channel, so the front panel's selection neither matters nor changes.
No pause follows a command: its error check waits for it, and each setting is read back.
"""

from dataclasses import replace
from typing import Literal

from drivers.accuracy import Accuracy
from drivers.connections import Connections
from drivers.errors import BenchError
from drivers.links.scpi import Dialect, Scpi
from drivers.settings import VisaSettings
from drivers.supplies.channels import spec_of
from drivers.supplies.role import SupplySpec

COMMAND_SECONDS = 0.118

# With the steps of a unit that lacks the high-resolution option, which `*IDN?` hides.
DP832 = SupplySpec(
    set_volts=Accuracy(0.05, 20e-3, 0.01),
    read_volts=Accuracy(0.05, 10e-3, 0.01),
    set_amps=Accuracy(0.2, 10e-3, 1e-3),
    read_amps=Accuracy(0.15, 5e-3, 1e-3),
    rise_seconds=COMMAND_SECONDS + 0.05,
    fall_seconds=COMMAND_SECONDS + 0.4,
)
DP832_CH3 = replace(
    DP832,
    set_volts=Accuracy(0.1, 5e-3, 0.01),
    read_volts=Accuracy(0.1, 5e-3, 0.01),
    rise_seconds=COMMAND_SECONDS + 0.015,
    fall_seconds=COMMAND_SECONDS + 0.1,
)
DP832A = replace(
    DP832,
    set_volts=Accuracy(0.05, 20e-3, 1e-3),
    read_volts=Accuracy(0.05, 10e-3, 1e-4),
    set_amps=Accuracy(0.2, 5e-3, 1e-3),
    read_amps=Accuracy(0.15, 5e-3, 1e-4),
)
DP832A_CH3 = replace(
    DP832A, set_volts=Accuracy(0.1, 5e-3, 1e-3), read_volts=Accuracy(0.1, 5e-3, 1e-4)
)
VOLTS = frozenset({"set_volts", "read_volts"})
DP831A_CH1 = replace(
    DP832A_CH3,
    set_amps=Accuracy(0.2, 10e-3, 1e-3),
    read_amps=Accuracy(0.2, 10e-3, 1e-4),
    unconfirmed=VOLTS,
)
DP831A_CH2 = replace(DP832A, read_amps=Accuracy(0.1, 5e-3, 1e-4), unconfirmed=VOLTS)
DP821A = replace(
    DP831A_CH1,
    set_volts=Accuracy(0.1, 25e-3, 1e-3),
    read_volts=Accuracy(0.1, 25e-3, 1e-3),
    read_amps=Accuracy(0.15, 10e-3, 1e-3),
)
MODELS = {
    "DP832": (DP832, DP832, DP832_CH3),
    "DP832A": (DP832A, DP832A, DP832A_CH3),
    "DP831A": (DP831A_CH1, DP831A_CH2),  # its third channel is negative
    "DP821A": (DP821A, DP821A),
}
TRACKING_PAIRS = {"DP832": (1, 2), "DP832A": (1, 2), "DP831A": (2, 3)}
SWITCH = {"ON": True, "OFF": False}


class RigolDp800:
    class Settings(VisaSettings):
        channel: Literal[1, 2, 3] = 1

    def __init__(self, settings: Settings, connections: Connections) -> None:
        self._scpi = Scpi(
            connections.link(settings),
            identity=rf"RIGOL[^,]*, *(?P<model>{'|'.join(MODELS)}) *,",
            kind=f"a Rigol {' or '.join(MODELS)}",
            dialect=Dialect(line_end="\r\n" if settings.is_rs232 else "\n"),
        )
        self._n = settings.channel
        self.identity = self._scpi.identity
        self.spec = spec_of(self._scpi, MODELS, self._n)
        self._uncoupled_at: int | None = None

    def set_voltage(self, volts: float) -> None:
        self._refuse_if_coupled()
        self._scpi.set_up(f":SOUR{self._n}:VOLT {volts:.3f}", topic="volts")

    def set_current_limit(self, amps: float) -> None:
        self._scpi.set_up(f":SOUR{self._n}:CURR {amps:.3f}", topic="amps")

    def switch_on(self) -> None:
        self._refuse_if_coupled()
        self._scpi.write(f":OUTP CH{self._n},ON")

    def switch_off(self) -> None:
        self._scpi.write_urgently(f":OUTP CH{self._n},OFF")

    def voltage_setpoint(self) -> float:
        return self._scpi.number(f":SOUR{self._n}:VOLT?")

    def current_limit(self) -> float:
        return self._scpi.number(f":SOUR{self._n}:CURR?")

    def is_on(self) -> bool:
        return self._scpi.choice(f":OUTP? CH{self._n}", SWITCH)

    def is_limiting(self) -> bool:
        return self._scpi.choice(f":OUTP:MODE? CH{self._n}", {"CC": True, "CV": False, "UR": False})

    def voltage(self) -> float:
        return self._scpi.number(f":MEAS:VOLT? CH{self._n}")

    def current(self) -> float:
        return self._scpi.number(f":MEAS:CURR? CH{self._n}")

    def _refuse_if_coupled(self) -> None:
        """Once for each connection, since remote control locks the front panel."""
        pair = TRACKING_PAIRS.get(self._scpi.model, ())
        if self._n not in pair or self._uncoupled_at == self._scpi.link.resyncs:
            return
        couplings = {f":OUTP:TRAC? CH{n}": f"Track on channel {n}" for n in pair}
        for query, coupling in (couplings | {":SYST:ONOFFS?": "On/Off Sync"}).items():
            if self._scpi.self_check(query, SWITCH.__getitem__, since=2):
                raise BenchError(
                    f"{self._scpi.link.name} has {coupling} switched on, so channels {min(pair)} "
                    f"and {max(pair)} would move together; switch that off on its front panel"
                )
        self._uncoupled_at = self._scpi.link.resyncs
