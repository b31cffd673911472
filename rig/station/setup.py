"""What a station tests, on which bench, and where its runs go."""

import re
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from drivers.errors import InputError
from rig.bench.choice import choose_file
from rig.bench.file import BenchFile

MAX_TEXT = 100
"""Characters in a serial or a name."""
MIN_FREE_BYTES = 20_000_000
BARCODE = re.compile(r"0\d+|\d{6,}")


@dataclass(frozen=True)
class Setup:
    """The station's options."""

    title: str
    plans: list[str]
    """pytest's arguments that select the plans."""
    bench: str
    """The bench file, or `sim`."""
    limits: Path | None
    report_dir: Path
    serial_pattern: re.Pattern[str] | None = None

    @cached_property
    def file(self) -> BenchFile:
        """The bench file as it was when the station started."""
        return choose_file(self.bench)

    @property
    def source(self) -> str:
        """What its runs are stored as. It is read afresh, so that no screen mistakes the bench."""
        return "simulated" if choose_file(self.bench).options.simulated else "measured"

    def arguments(self, *more: str) -> list[str]:
        """The arguments for pytest.

        Each value is joined to its option, so that none can pass for another.
        """
        limits = [f"--limits={self.limits}"] if self.limits else []
        places = [f"--bench={self.bench}", f"--report-dir={self.report_dir}", *limits]
        return ["-p", "fixtures.plugin", *self.plans, *places, "--require-complete", "-qq", *more]

    def check_serial(self, serial: str) -> None:
        """Raises InputError for a label that cannot be a board's."""
        check_text(serial, "serial")
        if self.serial_pattern and not self.serial_pattern.fullmatch(serial):
            raise InputError(f"{serial} is not the serial of this product. Scan the right label.")

    def check_name(self, name: str) -> None:
        """Raises InputError for a board's label, which has a digit: a pattern may fit any word."""
        check_text(name, "name")
        if self.serial_pattern and self.serial_pattern.fullmatch(name) and re.search(r"\d", name):
            raise InputError(f"{name} is a board's serial. Type your name first.")

    def check_number(self, answer: str, serial: str) -> None:
        """Raises InputError if a typed measurement could be a label, while `serial` is tested.

        Speed cannot tell them apart, since a gauge that acts as a keyboard is as fast as a
        scanner.
        """
        fits = self.serial_pattern and answer.isalnum() and self.serial_pattern.fullmatch(answer)
        if fits or _shape(answer) == _shape(serial) or BARCODE.fullmatch(answer):
            raise InputError(
                f"{answer[:MAX_TEXT]} looks like a label. If it is the measurement, type it with "
                "a decimal point or its unit."
            )

    def check_disk(self) -> None:
        """Raises InputError if a run's results could not be stored."""
        try:
            self.report_dir.mkdir(parents=True, exist_ok=True)
            free = shutil.disk_usage(self.report_dir).free
        except OSError as error:
            raise InputError(
                f"Results cannot be stored in {self.report_dir}: {error.strerror}."
            ) from None
        if free < MIN_FREE_BYTES:
            raise InputError(f"The disk is full. Free some space in {self.report_dir}, and retry.")

    def faults(self, devices: list[str]) -> dict[str, str]:
        """The description of each fault that the next simulated board may be given, by its name."""
        options = self.file.options
        if not options.simulated or options.simulator.address:
            return {}
        from rig.sim import bench_faults

        if options.simulator.board:
            from rig.sim.board.design import Design

            found = {each.name: each.description for each in Design.of(self.file).faults.values()}
        else:
            from rig.sim.faults import DEVICE_FAULTS

            ours = (fault for fault, home in DEVICE_FAULTS.items() if home.device in devices)
            found = {fault.name: fault.description for fault in ours}
        return found | {each.name: f"Bench: {each.description}" for each in bench_faults.FAULTS}


def _shape(text: str) -> str:
    return re.sub(r"\d", "0", text.casefold())


def check_text(text: str, what: str) -> None:
    """Raises InputError unless it is one short line."""
    if not text:
        raise InputError(f"Enter the {what} first.")
    if len(text) > MAX_TEXT or not text.isprintable():
        raise InputError(f"That {what} is too long, or has characters that cannot be printed.")
