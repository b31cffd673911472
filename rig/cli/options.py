"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

RUNS = Path("reports", "runs")
"""The folder of runs, unless another is named."""

BenchOption = Annotated[
    str | None,
    typer.Option(
        "--bench",
        metavar="FILE",
        help="The bench file, or sim. By default RIG_BENCH, then bench.toml, else sim.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, in SI units.")]
