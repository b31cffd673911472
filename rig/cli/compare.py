"""`rig compare`"""

from pathlib import Path
from typing import Annotated

import typer

from reports.analysis.comparing import compare_runs
from reports.terminal import as_json
from rig.cli.options import JsonOption


def compare(
    before: Annotated[Path, typer.Argument(help="The folder of the earlier run.")],
    after: Annotated[Path, typer.Argument(help="The folder of the later run.")],
    json: JsonOption = False,
) -> None:
    """Show what moved by more than its uncertainty. Exits 1 if a value moved or went missing."""
    comparison = compare_runs(before, after)
    typer.echo(as_json(comparison) if json else "\n".join(comparison.lines()))
    raise typer.Exit(1 if comparison.differs else 0)
