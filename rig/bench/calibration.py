"""What a bench file says of an instrument's calibration: its date, and its certified accuracy."""

from dataclasses import replace
from datetime import date
from typing import Any, TypeVar

from pydantic import NonNegativeFloat, PositiveFloat

from drivers.accuracy import Accuracy
from drivers.generators.role import GeneratorSpec
from drivers.loads.role import LoadSpec
from drivers.settings import Settings
from drivers.supplies.role import SupplySpec
from rig.bench.file import BenchFile
from rig.bench.tables import Table

Spec = TypeVar("Spec", SupplySpec, LoadSpec, GeneratorSpec)


class Certified(Settings):
    """±(percent of the value + offset), from a calibration certificate, in the value's unit."""

    percent: NonNegativeFloat
    offset: PositiveFloat
    step: PositiveFloat | None = None

    def in_place_of(self, old: Accuracy) -> Accuracy:
        """The certificate's accuracy, with the data sheet's step unless it states its own."""
        return Accuracy(self.percent, self.offset, old.step if self.step is None else self.step)


class Certificate(Settings):
    """Its keys, each `Certified` or absent, are the names of the accuracies in a driver's spec."""

    def in_place_of(self, spec: Spec) -> Spec:
        """The data sheet's figures, but for those that are certified."""
        figures: dict[str, Any] = {
            name: figure.in_place_of(getattr(spec, name)) for name, figure in self if figure
        }
        return replace(spec, **figures, unconfirmed=spec.unconfirmed - figures.keys())


def is_overdue(table: Table) -> bool:
    due = table.role_settings.calibration_due
    return bool(due and due < date.today())


def errors(file: BenchFile) -> list[str]:
    return [
        f"{table.name}: calibration was due on {table.role_settings.calibration_due}, and "
        f"{file.origin} makes that an error; have it calibrated"
        for table in file.tables.values()
        if is_overdue(table) and file.options.overdue_calibration == "error"
    ]


def describe(table: Table) -> dict[str, Any]:
    """Keys for run.json."""
    due = table.role_settings.calibration_due
    return {
        "calibration_due": due and due.isoformat(),
        "calibration_certificate": table.role_settings.calibration_certificate,
        "calibration_overdue": is_overdue(table),
    }
