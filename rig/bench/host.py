"""Where the drivers' wires end. This one is the real world; the others stand in for it."""

import importlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from drivers.clock import Clock, SystemClock
from drivers.connections import Connections
from drivers.errors import BenchError, InputError
from drivers.links import wire_log
from drivers.links.port import Port
from drivers.settings import LibrarySettings, LinkSettings
from rig.bench.file import BenchFile
from rig.bench.stand_in import without_address
from rig.bench.tables import Table

CLOCK = "(clock)"
"""Stands in the wire log where an instrument's name would."""

NO_OWN_CONNECTION = (
    "a simulation or a replay gives a driver no real address, so talk through connections.link"
)

EXTRAS = {"gpiod": "pi", "RPi.GPIO": "rpi-gpio", "hid": "hid", "cv2": "vision"}
"""The extra of this package that installs each optional hardware library."""
SIMULATOR = "rig.sim.hosts:open_host"
"""Found by name, as drivers are: the simulator is built on the bench, not the bench on it."""


def check_serial(serial: str) -> None:
    """Bytes that are no UTF-8 could be in any code page, and a guess might name another unit."""
    try:
        str(serial).encode()
    except UnicodeEncodeError:
        raise InputError(
            f"--serial {os.fsencode(serial)!r} is not UTF-8; "
            "set the scanner or the terminal to UTF-8, or type the number"
        ) from None


@dataclass(frozen=True)
class Scenario:
    """What a simulated world is to be like."""

    faults: Sequence[str] = ()
    seed: int = 0
    """Picks the instruments' errors and noise."""
    serial: str = ""
    """Picks the unit."""
    firmware: Path | None = None
    repetition: int = 0
    """Picks fresh noise, for the same unit on the same instruments."""

    def __post_init__(self) -> None:
        check_serial(self.serial)

    def refuse_for(self, bench: str) -> None:
        if self.faults or self.seed or self.firmware:
            raise InputError(f"--fault, --sim-seed and --firmware cannot apply to {bench}")


HEALTHY = Scenario()


class Host:
    source = "measured"
    outlives_run = True
    """Whether outputs stay on when this process dies, and can be reached by another."""
    takes_stimulus = True
    """False for recordings, which show what they show."""
    simulates_operator = False
    remarks: Sequence[tuple[str, str]] = ()
    """What was set aside in reading a table's recording, by the table."""
    wire_version = wire_log.VERSION
    """Lower when an older log is replayed, which knows nothing of the checks added since."""

    def __init__(self) -> None:
        self.clock: Clock = SystemClock()

    def open_driver(self, table: Table, connections: Connections) -> object:
        settings = table.settings if self.reaches(table) else without_address(table.settings)
        try:
            return table.driver(settings, connections)
        except OSError as error:
            hint = "" if settings is table.settings else f"; {NO_OWN_CONNECTION}"
            raise BenchError(f"{table.name}: {error}{hint}") from error

    def reaches(self, table: Table) -> bool:
        """Whether the table's address is where its wire should end. If not, no driver sees it."""
        return self.source == "measured"

    def is_there(self) -> bool:
        """False once a served simulator has gone, whose addresses may soon be another's."""
        return True

    def open_port(self, name: str, settings: LinkSettings) -> Port:
        if isinstance(settings, LibrarySettings):
            return settings.open_through(self.module, name)
        return settings.open_port()

    def timed(self, action: Callable[[], object]) -> tuple[int, int]:
        start = self.clock.now_ns()
        action()
        return start, self.clock.now_ns()

    def module(self, name: str) -> Any:
        try:
            return importlib.import_module(name)
        except ImportError:
            extra = f"'.[{EXTRAS[name]}]' in dice-rig's folder" if name in EXTRAS else name
            raise BenchError(f"{name} is not installed; run pip install {extra}") from None
        except RuntimeError as error:  # RPi.GPIO, anywhere but on a Pi
            raise BenchError(f"{name}: {error}") from None

    def lacks(self, table: Table) -> str:
        """Why it cannot stand in for this instrument. A real one that is missing is an error."""
        return ""

    def mark(self, test: str) -> None:
        """Is told that a test begins."""

    def answer(self, name: str, about: dict[str, Any]) -> str | None:
        """What a simulated operator says to a question, if anything."""
        return None

    def describe(self) -> dict[str, Any]:
        """Keys for run.json."""
        return {"seed": None}

    def problems(self) -> list[str]:
        """Reasons, known only at the end, to distrust the run."""
        return []

    def close(self) -> None:
        pass


def host_for(file: BenchFile, scenario: Scenario = HEALTHY) -> Host:
    if not file.options.simulated:
        scenario.refuse_for(f"{file.origin}, which is a real bench")
        return Host()
    host: Host = resolve_name(SIMULATOR)(file, scenario)
    return host
