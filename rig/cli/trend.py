"""`rig trend`"""

from pathlib import Path
from typing import Annotated

import typer

from reports.terminal import as_json
from rig.cli.options import RUNS, JsonOption


def trend(
    folder: Annotated[Path, typer.Argument(help="A folder that holds runs, at any depth.")] = RUNS,
    subgroup: Annotated[
        int, typer.Option(min=1, max=25, help="Chart the means of this many units in a row.")
    ] = 1,
    output: Annotated[
        Path | None, typer.Option(help="Where the page and CSV files go; else FOLDER/trend.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Show yield, failures, capability and drift over many runs, as a table, CSV and a page."""
    from reports.analysis.trend_files import as_data, write_trend  # loads pandas
    from reports.analysis.trending import trend_of

    found = trend_of([folder], subgroup)
    page = write_trend(found, output or folder / "trend")
    lines = [*found.lines(), "", f"Page, with CSV files beside it: {page}"]
    typer.echo(as_json(as_data(found)) if json else "\n".join(lines))
