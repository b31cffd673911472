"""A trend as plain data: for JSON, and as CSV files beside its page."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from reports.analysis.trending import Characteristic, Trend
from reports.csv_files import cell, decimal
from reports.errors import writing
from reports.pages.trend_page import trend_page
from reports.run_record import replace_file

_INDICES = ("cp", "cpk", "pp", "ppk")


def as_data(trend: Trend) -> dict[str, Any]:
    """The trend as `--json` prints it."""
    populations = [
        vars(population) | {"characteristics": list(map(_flat, population.characteristics))}
        for population in trend.populations
    ]
    return vars(trend) | {"populations": populations}


def _flat(characteristic: Characteristic) -> dict[str, object]:
    cells: dict[str, object] = {}
    for key, value in vars(characteristic).items():
        if key in _INDICES:
            ends = (value.value, value.low, value.high) if value else (None, None, None)
            cells |= zip((key, f"{key}_low", f"{key}_high"), ends, strict=True)
        elif key == "units_out_of_control":
            cells[key] = "; ".join(value)
        elif key not in ("chart", "label"):
            cells[key] = value
    return cells


def write_trend(trend: Trend, folder: Path) -> Path:
    """Returns the path of the page."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    groups = trend.populations
    tables = {
        "capability": [(g.source, _flat(each)) for g in groups for each in g.characteristics],
        "units": [(g.source, asdict(unit)) for g in groups for unit in g.yields.units],
        "pareto": [(g.source, asdict(cause)) for g in groups for cause in g.pareto],
    }
    for name, rows in tables.items():
        replace_file(folder / f"{name}.csv", _csv([{"source": s, **row} for s, row in rows]))
    replace_file(page := folder / "trend.html", trend_page(trend))
    return page


def _csv(rows: list[Mapping[str, object]]) -> str:
    lines: list[Iterable[object]] = [rows[0] if rows else ["source"], *(r.values() for r in rows)]
    return "\ufeff" + "".join(",".join(map(_cell, line)) + "\n" for line in lines)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return decimal(float(value)) if math.isfinite(value) else ""
    return "" if value is None else cell(str(value))
