"""Options that several commands share."""

from typing import Annotated

import typer

BenchOption = Annotated[
    str | None,
    typer.Option(
        "--bench",
        metavar="FILE",
        help="The bench file, or sim. By default RIG_BENCH, then bench.toml, else sim.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, in SI units.")]
