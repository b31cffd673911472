"""fault-dictionary.json: the values of sound units, and how they move as each fault grows."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from reports.diagnosis.signature import Signature
from reports.errors import damaged, reading
from reports.run_record import replace_file

FILE_NAME = "fault-dictionary.json"
MAKE_IT_AGAIN = "run `rig faults --save` again"


class Point(BaseModel):
    """One simulated run."""

    growth: float = Field(default=0.0, ge=0, le=1)
    """How far its fault had grown, from 0 to 1."""
    values: list[float | None]
    """The run's values, in the order of the dictionary's `keys`.

    None where it has no such value.
    """
    symptoms: dict[str, str] = {}
    """Those that differ from the nominal unit's."""


class FaultPath(BaseModel):
    """A fault's runs, by rising growth. A part off its value, or a leak, may be of any size."""

    name: str
    part: str
    description: str
    gradual: bool
    """Whether it grows from the nominal unit. A reversed diode does not."""
    points: list[Point] = Field(min_length=1)


class FaultDictionary(BaseModel):
    """It holds for the plans and the board that it was made from, on any bench."""

    model_config = {"allow_inf_nan": False}

    version: Literal[1] = 1
    files: dict[str, str]
    """The SHA-256 of each file of the plans and the board, by its path from the dictionary."""
    settings: dict[str, Any]
    """The sweeps, settings and masks of the limits."""
    keys: list[str]
    nominal: Point
    """A unit with every part at its value. It has all its symptoms."""
    sound: list[Point] = Field(min_length=1)
    faults: list[FaultPath]

    @model_validator(mode="after")
    def _whole(self) -> Self:
        points = [self.nominal, *self.sound, *(p for fault in self.faults for p in fault.points)]
        if any(len(point.values) != len(self.keys) for point in points):
            raise ValueError("a run has not one value for each key")
        return self

    @classmethod
    def read(cls, path: Path) -> Self:
        """Raises ReportError if it is damaged, or of a later version."""
        with reading(path):
            text = path.read_text(encoding="utf-8-sig")
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            raise damaged(path, error, MAKE_IT_AGAIN) from error

    def write(self, path: Path) -> None:
        """Whole, or not at all."""
        replace_file(path, self.model_dump_json() + "\n")

    def change(self, folder: Path, run: Signature, settings: dict[str, Any]) -> str:
        """What has changed since it was saved in `folder`, as far as one run shows; or "".

        A file that is absent is no change: a station needs no copy of the netlist.
        """
        for name, digest in self.files.items():
            if (folder / name).is_file() and digest_of(folder / name) != digest:
                return f"{name} has changed"
        for name, value in settings.items():
            if self.settings.get(name, value) != value:
                return f"{name} has changed in the limits"
        new = (key for key in run.symptoms if "::" in key and key not in self.nominal.symptoms)
        return next((f"the test {key} is new" for key in new), "")


def point_of(
    run: Signature, keys: list[str], nominal: Signature | None, growth: float = 0
) -> Point:
    """A signature as a point, with seven digits, which is more than any meter's."""
    usual = nominal.symptoms if nominal else {}
    return Point(
        growth=round(growth, 4),
        values=[float(f"{run.values[key]:.7g}") if key in run.values else None for key in keys],
        symptoms={key: text for key, text in run.symptoms.items() if text != usual.get(key)},
    )


def digests(files: Iterable[Path], folder: Path) -> dict[str, str]:
    """The digest of each file, by its path from `folder`."""
    return {Path(os.path.relpath(file, folder)).as_posix(): digest_of(file) for file in files}


def digest_of(file: Path) -> str:
    """Line ends do not count, as git changes them."""
    with reading(file):
        return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def find_dictionary(plans: Iterable[Path], root: Path) -> Path | None:
    """The nearest one in a plan's folder or above it, as far up as `root`."""
    folders = (
        f for plan in plans for f in plan.parents if f == plan.parent or f.is_relative_to(root)
    )
    return next((folder / FILE_NAME for folder in folders if (folder / FILE_NAME).is_file()), None)
