"""Rohde & Schwarz (once Hameg) HMP2020 to HMP4040, and NGE102 and NGE103.

Commands: those of libsigrok's and PyMeasure's drivers. A command goes to whichever channel is
selected, so each is sent with its selection. A channel is live when it is armed and the master
switch, which all channels share, is on.
"""

from typing import Literal

from drivers.accuracy import Accuracy
from drivers.connections import Connections
from drivers.errors import BenchError
from drivers.links.scpi import Dialect, Scpi
from drivers.settings import VisaSettings
from drivers.supplies.channels import spec_of
from drivers.supplies.role import ALL_ACCURACIES, SupplySpec

HMP = SupplySpec(
    set_volts=Accuracy(0.05, 5e-3, 1e-3),
    read_volts=Accuracy(0.05, 2e-3, 1e-3),
    set_amps=Accuracy(0.1, 5e-3, 1e-3),
    read_amps=Accuracy(0.1, 2e-3, 1e-3),
    rise_seconds=0.1,
    fall_seconds=0.5,
    unconfirmed=ALL_ACCURACIES,
)
NGE = SupplySpec(
    set_volts=Accuracy(0.1, 30e-3, 0.01),
    read_volts=Accuracy(0.1, 20e-3, 0.01),
    set_amps=Accuracy(0.1, 5e-3, 1e-3),
    read_amps=Accuracy(0.1, 5e-3, 1e-3),
    rise_seconds=0.1,
    fall_seconds=0.5,
    unconfirmed=ALL_ACCURACIES,
)
MODELS = {
    "HMP2020": [HMP] * 2,
    "HMP2030": [HMP] * 3,
    "HMP4030": [HMP] * 3,
    "HMP4040": [HMP] * 4,
    "NGE102": [NGE] * 2,
    "NGE103": [NGE] * 3,
}
SWITCH = {"1": True, "0": False}


class RohdeSchwarzHmp:
    class Settings(VisaSettings):
        channel: Literal[1, 2, 3, 4] = 1

    def __init__(self, settings: Settings, connections: Connections) -> None:
        self._whole = Scpi(
            connections.link(settings),
            identity=rf"(HAMEG|ROHDE)[^,]*, *(?P<model>{'|'.join(MODELS)})B? *,",
            kind=f"a Rohde & Schwarz {' or '.join(MODELS)}",
            dialect=Dialect(pause=0.05),  # a selection takes a moment
        )
        self._n = settings.channel
        self.identity = self._whole.identity
        self.spec = spec_of(self._whole, MODELS, self._n)
        self._scpi = self._channel(self._n)

    def set_voltage(self, volts: float) -> None:
        self._scpi.set_up(f"VOLT {volts:.3f}", topic="volts")

    def set_current_limit(self, amps: float) -> None:
        self._scpi.set_up(f"CURR {amps:.3f}", topic="amps")

    def switch_on(self) -> None:
        if not self._whole.choice("OUTP:GEN?", SWITCH):
            self._refuse_if_others_are_armed()
        self._scpi.write("OUTP:SEL 1")
        self._whole.write("OUTP:GEN 1")

    def switch_off(self) -> None:
        self._scpi.write_urgently("OUTP:SEL 0")

    def voltage_setpoint(self) -> float:
        return self._scpi.number("VOLT?")

    def current_limit(self) -> float:
        return self._scpi.number("CURR?")

    def is_on(self) -> bool:
        return self._scpi.choice("OUTP:SEL?", SWITCH) and self._whole.choice("OUTP:GEN?", SWITCH)

    def is_limiting(self) -> bool:
        if self._whole.model.startswith("NGE"):
            return self._seems_to_limit()
        return bool(self._whole.query(f"STAT:QUES:INST:ISUM{self._n}:COND?", int) & 1)

    def voltage(self) -> float:
        return self._scpi.number("MEAS:VOLT?")

    def current(self) -> float:
        return self._scpi.number("MEAS:CURR?")

    def _channel(self, n: int) -> Scpi:
        return self._whole.selecting(f"INST:NSEL {n}")

    def _refuse_if_others_are_armed(self) -> None:
        for n in range(1, len(MODELS[self._whole.model]) + 1):
            if n != self._n and self._channel(n).choice("OUTP:SEL?", SWITCH):
                raise BenchError(
                    f"{self._whole.link.name}: its master switch would also power channel {n}, "
                    "which is armed; disarm that channel, or switch the output on yourself"
                )

    def _seems_to_limit(self) -> bool:
        """An NGE has no bit for it, so look for the full current at too low a voltage."""
        spec, amps = self.spec, self.current_limit()
        if self.current() < amps - spec.set_amps.bound(amps) - spec.read_amps.bound(amps):
            return False
        volts = self.voltage_setpoint()
        return self.voltage() < volts - spec.set_volts.bound(volts) - spec.read_volts.bound(volts)
