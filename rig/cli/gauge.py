"""`rig gauge`"""

from pathlib import Path
from typing import Annotated

import typer

from reports.errors import ReportError
from reports.terminal import as_json
from rig.cli.options import JsonOption


def gauge(
    study: Annotated[
        list[Path], typer.Argument(help="Runs, or one CSV file with part, operator and value.")
    ],
    tolerance: Annotated[
        str | None,
        typer.Option(help="For a CSV file: the high limit less the low, as in its cells."),
    ] = None,
    json: JsonOption = False,
) -> None:
    """Show repeatability and reproducibility, by ANOVA and by average and range."""
    from reports.analysis.gauging import gauge_runs, gauge_table  # loads pandas and SciPy

    is_table = len(study) == 1 and not study[0].is_dir()
    if tolerance is not None and not is_table:
        raise ReportError("--tolerance is for a CSV file; runs have limits")
    found = gauge_table(study[0], tolerance) if is_table else gauge_runs(study)
    typer.echo(as_json(found) if json else "\n".join(found.lines()))
