"""`rig run`: pytest, in a process of its own, on the plans that were installed with the rig."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

PLANS = Path(__file__).resolve().parents[2] / "test_plans"


def installed_plans(folder: Path) -> list[str]:
    """pytest's arguments for a folder of the installed plans, whatever folder it is run in."""
    return [
        *("-p", "no:cacheprovider"),
        *("-c", os.devnull, f"--rootdir={PLANS.parent}", f"--confcutdir={PLANS}"),
        *("-q", "-rN"),  # pytest would name each test by its long path into the installation
        *("--import-mode=importlib", str(folder)),
    ]


def has_own_plans() -> bool:
    """Whether the working folder holds plans."""
    return any(Path().glob("test_*.py"))


def run(
    context: typer.Context,
    repeat: Annotated[int, typer.Option(min=1, help="Make this many runs, one after another.")] = 1,
) -> None:
    """Run the installed plans, from any folder.

    Other arguments go to pytest: --bench FILE, --serial TEXT, -k ghost_glow. `-h` lists them.
    """
    _say_what_is_passed_over(context.args)
    # -P keeps a user's own `fixtures` or `reports` folder from shadowing ours.
    pytest = [sys.executable, "-P", "-m", "pytest", "-p", "fixtures.plugin"]
    command = [*pytest, *installed_plans(PLANS), *map(_find_limits, context.args)]
    if repeat == 1 and os.name == "posix":
        os.execv(sys.executable, command)  # whatever is done to this process is done to the run
    worst = 0
    for number in range(repeat):
        status = _run_once([*command, f"--repetition={number}"])
        worst = max(worst, status)
        if status > 1:  # interrupted, or a usage error
            break
    raise typer.Exit(worst)


def _find_limits(argument: str) -> str:
    """The manual and the diagnoses name the installed limits files as `test_plans/…`."""
    path = Path(name := argument.removeprefix("--limits="))
    is_ours = path.parts[:1] == (PLANS.name,) and path.suffix == ".toml"
    if is_ours and not path.exists() and (installed := PLANS.parent / path).is_file():
        return argument.removesuffix(name) + str(installed)
    return argument


def _say_what_is_passed_over(arguments: list[str]) -> None:
    if has_own_plans():
        typer.echo("Note: this folder's own plans and limits are not used; `pytest .` runs them.")
    elif Path("limits.toml").is_file() and not any(a.startswith("--limits") for a in arguments):
        typer.echo("Note: this folder's limits.toml is not used; give it to --limits.")


def _run_once(command: list[str]) -> int:
    with subprocess.Popen(command) as child:
        for name in ("SIGINT", "SIGTERM"):
            signal.signal(getattr(signal, name), lambda *_: child.terminate())
        status = child.wait()
    return status if status >= 0 else 128 - status
