"""`rig faults`"""

import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, TypeVar

import typer
from rich.console import Console
from rich.progress import track

from drivers.errors import InputError
from reports.terminal import as_json
from rig.bench.choice import choose_file
from rig.cli.options import BenchOption, JsonOption
from rig.cli.run import has_own_plans

T = TypeVar("T")
LOG_SECONDS = 60.0


def faults(
    names: Annotated[list[str] | None, typer.Argument(help="By default, every fault.")] = None,
    bench: BenchOption = None,
    plans: Annotated[
        Path | None, typer.Option(help="Your plans. By default, those beside the bench file.")
    ] = None,
    limits: Annotated[Path | None, typer.Option(help="Overrides your plans' limits.")] = None,
    answers: Annotated[
        Path | None, typer.Option(help="Answers your plans' questions, as for a sound board.")
    ] = None,
    save: Annotated[
        bool, typer.Option("--save", help="Keep a dictionary, by which failing runs are diagnosed.")
    ] = False,
    units: Annotated[
        int, typer.Option(min=10, max=10_000, help="How many sound boards to try.")
    ] = 40,
    output: Annotated[
        Path | None, typer.Option(help="Where the page goes; else reports/runs/faults.html.")
    ] = None,
    all_plans: Annotated[
        bool, typer.Option("--all-plans", help="For the dice: run the other devices' plans too.")
    ] = False,
    list_: Annotated[bool, typer.Option("--list", help="Describe them, and run nothing.")] = False,
    json: JsonOption = False,
) -> None:
    """Show which plan catches which fault, of the bench file's `board` or else of the dice.

    It always simulates, and touches no real instrument.

    Only a FAIL is a catch, and it exits with 1 if a fault escapes. For the dice, `--json` gives
    `faults`, each with `name`, `description`, `caught_by`, `diagnosis` and `candidates`.
    """
    needs_a_board = plans or limits or answers or save or output
    try:
        file = choose_file(bench)
    except InputError:
        if bench or needs_a_board or has_own_plans():
            raise
        file = choose_file("sim")  # the dice's faults need no bench file
    if file.options.simulator.board:
        from rig.cli.faults_of_board import list_faults, survey_board

        if list_:
            return list_faults(file, names or [], json)
        return survey_board(
            file,
            names or [],
            plans,
            limits,
            answers,
            save=save,
            units=units,
            page=output,
            json=json,
        )
    if needs_a_board:
        raise InputError(
            f"{file.origin} names no board of your own; "
            'add [simulator] board = "board.cir", or "module:Class"'
        )
    from rig.cli.faults_of_dice import survey_dice

    return survey_dice(names or [], all_plans, list_, json)


def print_list(descriptions: Mapping[str, str], json: bool) -> None:
    """Prints each fault's name and what it is."""
    listed = [{"name": name, "description": text} for name, text in descriptions.items()]
    lines = [f"{name:22} {text}" for name, text in descriptions.items()]
    typer.echo(faults_as_json(listed) if json else "\n".join(lines))


def faults_as_json(faults: object) -> str:
    """A list of faults, as `--json` prints it."""
    return as_json({"version": 1, "source": "simulated", "faults": faults})


def with_progress(items: Iterable[T], title: str, total: int) -> Iterable[T]:
    """Shows a bar while they come. A log gets a line a minute, or CI takes the job for hung."""
    if (console := Console(stderr=True)).is_terminal:
        yield from track(items, title, total, console=console, transient=True)
        return
    told = time.monotonic()
    for count, item in enumerate(items, 1):
        if time.monotonic() >= told + LOG_SECONDS:
            told = time.monotonic()
            typer.echo(f"{title}: {count} of {total}", err=True)
        yield item
