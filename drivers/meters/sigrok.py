"""Any handheld meter that the sigrok-cli program reads. It is told which, and never scans.

The program stands where a port would, so what it prints is in the wire log and can be replayed.
"""

import math
import re
import subprocess
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field

from drivers.connections import Connections
from drivers.errors import BenchError, InputError
from drivers.links.link import LinkFault
from drivers.links.port import Port
from drivers.meters.handheld import (
    DIALS,
    FUNCTIONS,
    Display,
    Handheld,
    HandheldSettings,
    read_display,
)
from drivers.meters.ranges import AC_VOLTS
from drivers.meters.role import Range
from drivers.settings import LibrarySettings, Seconds

PROGRAM = "sigrok-cli"
SAMPLES = 4  # over a second or two, in which the display settles; the last one counts
END = b"\0"
LINE = re.compile(r"(?P<channel>\S+): (?P<number>-?(?:[\d.,]+|inf)) (?P<unit>\S*)(?P<flags>.*)")
HARMLESS_FLAGS = {"AC", "DC", "RMS", "AUTO"}  # HOLD, REL, MAX and their like give no live value
MAX_ASKS = 3


class SigrokProgram:
    """Each write runs the program with those arguments. Its output is the reply, up to `END`."""

    def __init__(self, run: Callable[..., Any], timeout: float) -> None:
        self._run, self._timeout, self._output = run, timeout, b""

    def write(self, data: bytes) -> None:
        command = [PROGRAM, *data.decode().split()]
        try:
            done = self._run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=self._timeout,
            )
        except FileNotFoundError:
            raise OSError(
                f"{PROGRAM} is missing; install it, as with apt install {PROGRAM}"
            ) from None
        except subprocess.TimeoutExpired:
            raise OSError("the meter sends nothing; switch its data output on") from None
        # Its exit status says little: version 0.7.2 gives 1 after printing good readings.
        if not done.stdout.strip():
            raise OSError(f"{PROGRAM} says {' '.join(done.stderr.split())!r}")
        self._output = done.stdout.encode() + END

    def read(self, timeout: float) -> bytes:
        output, self._output = self._output, b""
        return output

    def close(self) -> None:
        pass


class SigrokMeter(Handheld):
    class Settings(HandheldSettings, LibrarySettings):
        meter: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]*$")]
        """sigrok's name for its driver, such as uni-t-ut61e-ser."""
        conn: Annotated[str, Field(pattern=r"^[^:=\s]+$")]
        """Its serial port, or its cable's USB ids, such as 1a86.e008."""
        timeout: Seconds = 15.0

        @property
        def device(self) -> str:
            return f"{self.meter}:conn={self.conn}"

        def claims(self) -> list[str]:
            return [f"sigrok {self.device}"]

        def open_through(self, module: Callable[[str], Any], name: str) -> Port:
            return SigrokProgram(module("subprocess").run, self.timeout)

    def __init__(self, settings: Settings, connections: Connections) -> None:
        super().__init__(settings, connections.name)
        self._link, self._operator = connections.link(settings), connections.operator
        self._device = settings.device
        self._look()
        self.identity = f"{settings.device} through {PROGRAM}"

    def read(self) -> tuple[float, Range]:
        dial = DIALS[self._unit]
        for asks_left in reversed(range(MAX_ASKS + 1)):
            if shown := self._display(line := self._look()):
                try:
                    return self._on_its_range(shown)
                except InputError as error:
                    raise BenchError(f"{error}; add that range to `ranges`") from None
            if asks_left:
                text = f"Turn {self._name} to {dial}, with HOLD, REL, MIN and MAX off."
                self._operator().tell(f"{self._name}_dial", text, of=FUNCTIONS[self._unit])
        shows = line[0].partition(": ")[2]
        raise BenchError(f"{self._name} shows {shows}; turn it to {dial}, with HOLD and REL off")

    def _look(self) -> re.Match[str]:
        """The last line of the main display, which is the first channel by name."""

        def talk() -> re.Match[str]:
            options = f"--dont-scan --driver={self._device} --samples={SAMPLES}"
            self._link.send(f"{options} --output-format=analog".encode())
            output = self._link.read_until(END).decode(errors="replace")
            if not (lines := list(filter(None, map(LINE.fullmatch, output.splitlines())))):
                raise LinkFault(f"{PROGRAM} prints {output[:80]!r}, which is no meter's reading")
            return min(reversed(lines), key=lambda line: line["channel"])

        return self._link.exchange(talk)

    def _display(self, line: re.Match[str]) -> Display | None:
        """None if the meter is not showing a live value of the selected function."""
        flags, overloaded = set(line["flags"].split()), line["number"].endswith("inf")
        number = "0" if overloaded else line["number"].replace(",", ".")
        # On overload the prefix means nothing, and differs between processors.
        unit = re.sub("^[fpnµmkMGT]", "", line["unit"]) if overloaded else line["unit"]
        try:
            shown = read_display(f"{number} {unit}")
        except InputError:
            return None
        function = AC_VOLTS if shown.unit == "V" and "AC" in flags else shown.unit
        mixed = "AC" in flags and (shown.unit == "A" or "DC" in flags)
        if function != self._unit or mixed or flags - HARMLESS_FLAGS:
            return None
        return shown._replace(value=math.inf) if overloaded else shown
