"""`rig learn`"""

from pathlib import Path
from typing import Annotated

import typer

from reports.errors import ReportError, writing
from reports.terminal import as_json, counted, paragraphs
from rig.cli.options import JsonOption


def learn(
    runs: Annotated[list[Path], typer.Argument(help="Runs of known-good boards, or their folder.")],
    coverage: Annotated[float, typer.Option(help="The share of good boards to pass.")] = 0.999,
    output: Annotated[Path | None, typer.Option(help="A new file for the limits.")] = None,
    include_failed: Annotated[
        bool, typer.Option("--include-failed", help="Also learn from runs that failed.")
    ] = False,
    json: JsonOption = False,
) -> None:
    """Propose a limits file from known-good boards."""
    from reports.analysis.learning import learn_limits  # loads pandas and SciPy

    if output and output.exists():
        raise ReportError(f"{output} exists already; name a new file, and compare the two")
    proposal = learn_limits(runs, coverage, include_failed=include_failed)
    if output:
        with writing(output):
            output.write_text(proposal.toml(), encoding="utf-8")
    if json:
        typer.echo(as_json({key: value for key, value in vars(proposal).items() if key != "kept"}))
    elif output:
        sizes = counted(len(proposal.limits), "limit"), counted(proposal.boards, "board")
        typer.echo(f"Wrote {sizes[0]} from {sizes[1]} to {output}. Read its comments before use.")
    else:
        typer.echo(proposal.toml(), nl=False)
    loosened = [f"LOOSENED {line}" for line in proposal.loosened]
    for line in paragraphs(proposal.notes, loosened):  # apart from a file that is being piped
        typer.echo(line, err=json or not output)
