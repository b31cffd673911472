"""What can be recorded: anything with a value, an uncertainty and a unit, or a plain number."""

import math
from numbers import Integral, Real
from typing import Any, Protocol

from reports.errors import ReportError


class Measured(Protocol):
    """It may also have `advice`: what would narrow the uncertainty."""

    @property
    def value(self) -> float: ...
    @property
    def uncertainty(self) -> float: ...
    @property
    def unit(self) -> str: ...


def unpack(name: str, value: Any) -> tuple[float, float | None, str, str]:
    """The value, uncertainty, unit and advice."""
    if hasattr(value, "uncertainty"):
        number = math.nan if value.value is None else float(value.value)
        spread = math.inf if value.uncertainty is None else float(value.uncertainty)
        spread = spread if spread >= 0 else math.inf
        return number, spread, value.unit, getattr(value, "advice", "")
    if value is None:
        return math.nan, None, "", ""
    if isinstance(value, Integral) or getattr(value, "dtype", None) == "bool":
        return int(value), 0, "", ""
    if isinstance(value, Real):
        return float(value), None, "", ""
    raise ReportError(f"cannot record {name}: give a reading or a number, not {value!r:.60}")
