"""`rig history`."""

from pathlib import Path
from typing import Annotated

import typer

from drivers.errors import InputError
from reports.analysis.yields import REPLAYED, Attempt
from reports.history import History
from reports.loading import replays_note
from reports.terminal import aligned, as_json, paragraphs
from rig.cli.options import RUNS, JsonOption


def history(
    serial: Annotated[
        str | None, typer.Argument(help="Or a part of one. Without it, the latest shift.")
    ] = None,
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Holds the runs.")] = RUNS,
    json: JsonOption = False,
) -> None:
    """Show every attempt of one unit, or the yield and failures of the latest shift."""
    runs = History(folder)
    runs.refresh()
    if serial and Path(serial).is_dir() and not runs.search(serial):
        runs, serial = History(folder := Path(serial)), None
        runs.refresh()
    if not (latest := runs.latest() or runs.latest(REPLAYED)):
        raise InputError(f"no run in {folder}; name the folder that holds the runs")
    notes = [f"left out: {error}" for error in runs.unreadable]
    if serial:
        if not (attempts := runs.of_serial(serial) or runs.search(serial)):
            raise InputError(f"no run in {folder} has a serial like {serial!r}")
        data: dict[str, object] = {"attempts": attempts[::-1]}
        lines = paragraphs(_table(runs, attempts), notes)
    else:
        shift = runs.shift(latest.operator, latest.source, latest.started)
        if replays := runs.replays(shift.attempts[-1].started):
            notes.append(replays_note(len(replays)))
        data = {"attempts": shift.attempts[::-1], "yield": shift.yield_, "failures": shift.failures}
        failures = [f"{units:4}  {cause}" for cause, units in shift.failures]
        heading = ["Commonest failures, in units:"] if failures else []
        tables = _table(runs, shift.attempts), shift.yield_.lines(), heading + failures
        lines = paragraphs(*tables, notes)
    typer.echo(as_json({"version": 1, **data, "notes": notes}) if json else "\n".join(lines))


def _table(runs: History, attempts: list[Attempt]) -> list[str]:
    rows = [("started", "serial", "operator", "verdict", "run", "failed on")]
    for each in reversed(attempts):
        asides = [each.source] * (each.source != "measured")
        asides += ["not complete"] * (each.outcome == "PASS" and not each.complete)
        word = "STOPPED" if each.outcome == "ABORTED" else each.outcome  # as the station says
        verdict = word + (f" ({', '.join(asides)})" if asides else "")
        started, more = f"{each.started.astimezone():%Y-%m-%d %H:%M}", len(each.causes) - 2
        causes = "; ".join(each.causes[:2]) + (f"; and {more} more" if more > 0 else "")
        folder = str(runs.folder / each.folder)
        rows.append((started, each.serial, each.operator, verdict, folder, causes))
    return aligned(rows)
