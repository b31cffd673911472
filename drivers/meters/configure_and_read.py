"""The commands of the HP 34401A, which its successors and their rivals have kept."""

from collections.abc import Sequence

from drivers.links.scpi import Scpi, parse_number
from drivers.meters.ranges import AC_VOLTS, in_its_band, unless_overloaded
from drivers.meters.role import Range

FUNCTIONS = {"A": "CURR:DC", "V": "VOLT:DC", AC_VOLTS: "VOLT:AC", "Ω": "RES"}
FILTER_SECONDS = 3.0  # for the AC filter to settle, and the counter to pick its range


class ConfigureAndRead:
    def __init__(
        self, scpi: Scpi, ranges: Sequence[Range], cycles: Sequence[int], timeout: float
    ) -> None:
        """`cycles` start at 1, for shorter ones add noise that the accuracy does not cover."""
        self.identity, self.ranges = scpi.identity, ranges
        self._scpi, self._offered, self._timeout = scpi, cycles, timeout
        self._unit, self._cycles = "A", 10

    def select(self, range_: Range, cycles: float) -> None:
        self._unit = range_.unit
        self._cycles = next((n for n in self._offered if n >= cycles), self._offered[-1])
        if range_.unit == "Hz":
            self._scpi.set_up("CONF:FREQ", "FREQ:VOLT:RANG:AUTO ON")
            return
        function = FUNCTIONS[range_.unit]
        commands = [f"CONF:{function} {range_.full_scale:.9g}"]
        if range_.unit != AC_VOLTS:
            commands.append(f"{function}:NPLC {self._cycles}")  # CONF has just reset it
        self._scpi.set_up(*commands)

    def read(self) -> tuple[float, Range]:
        """The range is asked for afterwards, since a Siglent leaves a fixed one that is too low."""
        integration = 2 * self._cycles / 50  # autozero doubles it; 50 Hz mains is the slower
        seconds = FILTER_SECONDS if self._unit in (AC_VOLTS, "Hz") else integration
        value = self._scpi.number("READ?", timeout=self._timeout + seconds)
        if self._unit == "Hz":
            return in_its_band(value, self.ranges)
        by_scale = {each.full_scale: each for each in self.ranges if each.unit == self._unit}
        range_ = self._scpi.query(
            f"{FUNCTIONS[self._unit]}:RANG?", lambda reply: by_scale[parse_number(reply)]
        )
        return unless_overloaded(value, range_), range_
