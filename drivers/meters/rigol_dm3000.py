"""Rigol DM3058, DM3058E and DM3068, in Rigol's own command set.

Commands: DM3058 Programming Guide. A range goes by its place in the list, from 0.
"""

import re

from drivers.connections import Connections
from drivers.links.scpi import Dialect, Scpi, parse_number
from drivers.meters.ranges import AC_VOLTS, FIVE_DIGITS, SIX_DIGITS, in_its_band, unless_overloaded
from drivers.meters.role import Range
from drivers.settings import VisaSettings

MODELS = {"DM3058": FIVE_DIGITS, "DM3068": SIX_DIGITS}
FUNCTIONS = {"A": "CURR:DC", "V": "VOLT:DC", AC_VOLTS: "VOLT:AC", "Ω": "RES", "Hz": "FREQ"}
SECONDS_A_READING = {"M": 1 / 20, "S": 1 / 2.5}
FILTER_SECONDS = 2.0  # for the AC filter to settle, and the counter to pick its range


class RigolDm3000:
    Settings = VisaSettings

    def __init__(self, settings: VisaSettings, connections: Connections) -> None:
        link = connections.link(settings)
        line_end = "\r\n" if settings.is_rs232 and link.version >= 2 else "\n"
        self._scpi = Scpi(
            link,
            identity=rf"Rigol[^,]*, *(?P<model>{'|'.join(MODELS)})E? *,",
            kind=f"a Rigol {' or '.join(MODELS)}",
            # Another command set outlives a power cycle.
            dialect=Dialect(greeting="CMDSET RIGOL", line_end=line_end),
        )
        self.identity, self.ranges = self._scpi.identity, MODELS[self._scpi.model]
        self._unit, self._rate = "A", "S"

    def select(self, range_: Range, cycles: float) -> None:
        self._unit, self._rate = range_.unit, "M" if cycles <= 1 else "S"
        function = FUNCTIONS[range_.unit]
        ranging = (
            [":MEAS AUTO"]  # a counter's range is that of its input's volts
            if range_.unit == "Hz"
            else [
                f":MEAS:{function} {self._listed().index(range_)}",
                f":RATE:{function} {self._rate}",
            ]
        )
        self._scpi.set_up(
            f":FUNC:{function}",
            ":CALC:FUNC NONE",  # REL, left on, would shift every reading
            *ranging,
            settle=self._settling_seconds(),
        )

    def read(self) -> tuple[float, Range]:
        self._scpi.link.clock.sleep(self._settling_seconds())
        function = FUNCTIONS[self._unit]
        value = self._scpi.query(f":MEAS:{function}?", _number_in_block)
        if self._unit == "Hz":
            return in_its_band(value, self.ranges)
        places = {str(place): each for place, each in enumerate(self._listed())}
        range_ = self._scpi.choice(f":MEAS:{function}:RANG?", places)
        return unless_overloaded(value, range_), range_

    def _settling_seconds(self) -> float:
        """It runs freely, so the reading under way may have begun before the last change."""
        filtered = self._unit in (AC_VOLTS, "Hz")
        return 2 * SECONDS_A_READING[self._rate] + (FILTER_SECONDS if filtered else 0)

    def _listed(self) -> list[Range]:
        return [each for each in self.ranges if each.unit == self._unit]


def _number_in_block(reply: str) -> float:
    """Over USB, some units put a block's header first."""
    return parse_number(re.sub(r"^#9\d{9}", "", reply).strip())
