"""`rig station`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from drivers.errors import InputError
from rig.bench.choice import usual_file
from rig.bench.device import devices
from rig.cli.options import RUNS, BenchOption
from rig.cli.run import PLANS, has_own_plans, installed_plans
from rig.station import server
from rig.station.after import AfterCommand
from rig.station.setup import Setup
from rig.station.station import Station


def station(
    plans: Annotated[
        Path | None,
        typer.Argument(help="A folder of plans. By default this one, or else the rig's own demo."),
    ] = None,
    bench: BenchOption = None,
    limits: Annotated[Path | None, typer.Option(help="Overrides the plans' limits.")] = None,
    report_dir: Annotated[Path, typer.Option(help="Holds the runs.")] = RUNS,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8642,
    serial_pattern: Annotated[
        str | None, typer.Option(help="A regular expression that each whole serial must match.")
    ] = None,
    after: Annotated[
        str | None,
        typer.Option(metavar="COMMAND", help="Is run after each test, with its folder added."),
    ] = None,
) -> None:
    """Serve the page on which an operator tests boards, on this computer alone."""
    if plans is None and (Path("limits.toml").exists() or has_own_plans()):
        plans = Path()
    if plans is None:
        title = next(iter(devices()))
        selection = installed_plans(PLANS / title)
    elif plans.exists():
        title, selection = plans.resolve().stem, [str(plans.resolve())]
    else:
        raise InputError(f"there is no {plans}; name the folder that holds the plans")
    bench, runs = bench or usual_file(plans or Path()), report_dir.absolute()
    setup = Setup(title, selection, bench, limits, runs, _compiled(serial_pattern))
    opened = Station(setup, AfterCommand(after, runs, bench) if after else None)
    with server.listen(port) as listener:
        kind = "SIMULATED bench" if opened.source == "simulated" else "real bench"
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        typer.echo(f"{title} on the {kind} {setup.bench}. Open {address} ; Ctrl-C ends it.")
        server.serve(opened, listener)


def _compiled(pattern: str | None) -> re.Pattern[str] | None:
    try:
        return re.compile(pattern) if pattern else None
    except re.error as error:
        raise InputError(
            f"--serial-pattern {pattern}: {error}; write a regular expression, such as 'SN[0-9]+'"
        ) from None
