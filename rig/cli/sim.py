"""`rig sim`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import tomli_w
import typer

from drivers.clock import SystemClock
from drivers.errors import InputError
from reports.run_record import replace_file
from rig.bench import interrupts
from rig.bench.choice import choose_file
from rig.bench.host import Scenario
from rig.sim.assembly import Simulation
from rig.sim.server import Server

MARK = "# Written by `rig sim`. Its addresses hold only while that process runs.\n"


def sim(
    write_bench: Annotated[Path, typer.Option(help="The bench file to write, once it is ready.")],
    bench: Annotated[str, typer.Option(help="Simulate the instruments of this file.")] = "sim",
    fault: Annotated[list[str] | None, typer.Option(help="A fault of the world.")] = None,
    serial: Annotated[str, typer.Option(help="Picks the unit.")] = "",
    sim_seed: Annotated[int, typer.Option(help="Picks the instruments' errors.")] = 0,
    firmware: Annotated[Path | None, typer.Option(help="An ELF file to run as the die.")] = None,
) -> None:
    """Serve the simulated bench in real time, on loopback ports and ptys, until Ctrl-C."""
    _refuse_to_overwrite(write_bench)
    simulation = Simulation(
        choose_file(bench), SystemClock(), Scenario(fault or (), sim_seed, serial, firmware)
    )
    with suppress(KeyboardInterrupt), interrupts.caught(), Server(simulation) as server:
        replace_file(write_bench, MARK + tomli_w.dumps(server.document | {"simulated": True}))
        typer.echo(f"Serving a SIMULATED bench. Use it with --bench {write_bench}")
        server.serve_forever()


def _refuse_to_overwrite(path: Path) -> None:
    with suppress(OSError), path.open("rb") as file:
        if file.readline() not in (MARK.encode(), b""):
            raise InputError(f"{path} was not written by `rig sim`; name another file")
