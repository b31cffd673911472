"""Keysight 34461A and 34465A.

Commands: Truevolt Operating and Service Guide. Accuracy: one year, 23 °C ± 5 °C.
The 10 A range is left out, because choosing it moves the input to other terminals.
"""

import math

from drivers.connections import Connections
from drivers.links.scpi import Scpi
from drivers.reading import Accuracy
from drivers.roles import Range
from drivers.settings import VisaSettings

FUNCTIONS = {"A": "CURR:DC", "V": "VOLT:DC"}
CYCLES = (1, 10, 100)  # shorter ones add noise that the accuracy figures do not cover
OVERLOAD = 9e37


def _range(unit: str, scale: float, of_reading: float, of_range: float, burden: float = 0) -> Range:
    return Range(unit, scale, Accuracy(of_reading, scale * of_range / 100), burden / scale)


RANGES = {
    "34461A": (
        _range("A", 100e-6, 0.05, 0.025, burden=0.011),
        _range("A", 1e-3, 0.05, 0.006, burden=0.11),
        _range("A", 10e-3, 0.05, 0.02, burden=0.05),
        _range("A", 100e-3, 0.05, 0.005, burden=0.5),
        _range("A", 1, 0.1, 0.01, burden=0.7),
        _range("A", 3, 0.2, 0.02, burden=2.0),
        _range("V", 0.1, 0.005, 0.0035),
        _range("V", 1, 0.004, 0.0007),
        _range("V", 10, 0.0035, 0.0005),
        _range("V", 100, 0.0045, 0.0006),
    ),
    "34465A": (
        _range("A", 1e-6, 0.05, 0.005, burden=0.0011),
        _range("A", 10e-6, 0.05, 0.002, burden=0.011),
        _range("A", 100e-6, 0.05, 0.001, burden=0.11),
        _range("A", 1e-3, 0.05, 0.005, burden=0.11),
        _range("A", 10e-3, 0.05, 0.02, burden=0.027),
        _range("A", 100e-3, 0.05, 0.005, burden=0.27),
        _range("A", 1, 0.08, 0.01, burden=0.7),
        _range("A", 3, 0.2, 0.02, burden=2.0),
        _range("V", 1, 0.0035, 0.0004),
        _range("V", 10, 0.003, 0.0004),
    ),
}


class Keysight344xx:
    Settings = VisaSettings

    def __init__(self, settings: VisaSettings, connections: Connections) -> None:
        self._scpi = Scpi(
            connections.link(settings),
            identity=rf"(Keysight|Agilent)[^,]*, *({'|'.join(RANGES)}) *,",
            kind=f"a Keysight {' or '.join(RANGES)}",
        )
        self.identity = self._scpi.identity
        self.ranges = RANGES[self.identity.split(",")[1].strip().upper()]
        self._timeout = settings.timeout
        self._unit, self._cycles = "A", 10

    def select(self, range_: Range, cycles: float) -> None:
        self._unit = range_.unit
        self._cycles = next((offered for offered in CYCLES if offered >= cycles), CYCLES[-1])
        function = FUNCTIONS[range_.unit]
        self._scpi.write(f"CONF:{function} {range_.full_scale:g}")
        self._scpi.write(f"{function}:NPLC {self._cycles}")  # CONF has just reset it

    def read(self) -> tuple[float, Range]:
        integration = 2 * self._cycles / 50  # autozero doubles it; 50 Hz mains is the slower
        value = self._scpi.number("READ?", timeout=self._timeout + integration)
        by_scale = {each.full_scale: each for each in self.ranges if each.unit == self._unit}
        range_ = self._scpi.query(
            f"{FUNCTIONS[self._unit]}:RANG?", lambda reply: by_scale[float(reply)]
        )
        return (math.inf if abs(value) >= OVERLOAD else value), range_
