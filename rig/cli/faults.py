"""`rig faults`"""

from pathlib import Path
from typing import Annotated

import typer

from drivers.errors import InputError
from rig.bench.choice import choose_file
from rig.cli.options import BenchOption, JsonOption
from rig.cli.run import has_own_plans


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
