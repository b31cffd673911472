"""What one table of a bench file holds."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveFloat

from drivers.settings import Settings


def _iso_date(value: object) -> object:
    """The guardian and a replay get the bench file as JSON, in which a date is text."""
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        with suppress(ValueError):
            return date.fromisoformat(value)
    return value


class Rules(Settings):
    """The keys that are the bench's business, whatever the driver."""

    driver: str
    role: str | None = None
    calibration_due: Annotated[date | None, BeforeValidator(_iso_date)] = None


class Envelope(Settings):
    volts: PositiveFloat
    amps: PositiveFloat


class Certified(Settings):
    """±(percent of the value + offset), from a calibration certificate, in volts or amps."""

    percent: NonNegativeFloat
    offset: PositiveFloat
    step: PositiveFloat | None = None


class CertifiedRange(Certified):
    full_scale: PositiveFloat
    unit: Literal["A", "V"]


class SupplyAccuracy(Settings):
    set_volts: Certified | None = None
    set_amps: Certified | None = None
    read_volts: Certified | None = None
    read_amps: Certified | None = None


class SupplyRules(Rules):
    envelope: Envelope
    accuracy: SupplyAccuracy = SupplyAccuracy()


class MeterRules(Rules):
    accuracy: list[CertifiedRange] = Field(default_factory=list)


class DieRules(Rules):
    drive_volts: PositiveFloat = 3.0
    """Above it, a pair of LEDs overloads a pin."""


RULES: dict[str, type[Rules]] = {"supply": SupplyRules, "meter": MeterRules, "die": DieRules}


@dataclass(frozen=True)
class Table:
    name: str
    role: str
    driver: Any
    """The driver's class."""
    rules: Any
    """`Rules`, or the role's own kind of them."""
    settings: Any
    """The driver's `Settings`."""

    @property
    def channels(self) -> dict[str, Any]:
        return dict(getattr(self.settings, "channels", {}))

    @property
    def link_name(self) -> str:
        """Alike for tables that share an address."""
        return str(next(iter(self.settings.claims()), self.name))
