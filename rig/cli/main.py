"""The `rig` command. Only the module of the subcommand that was asked for is imported."""

import sys
from collections.abc import Callable
from io import TextIOWrapper
from pkgutil import resolve_name
from typing import cast

import typer

from drivers.errors import InputError, RigError
from reports.errors import ONE_LIMITS_FILE
from rig.bench.device import Command, devices

COMMANDS = {
    "run": "Run the installed plans, from any folder.",
    "init": "Start a project: a bench file, limits and one plan.",
    "station": "Serve the page on which an operator tests boards.",
    "doctor": "Check each instrument, and say how to mend it.",
    "safe": "Switch everything off.",
    "hold": "Keep the board powered for probing, until Ctrl-C.",
    "sim": "Serve the simulated bench in real time, on loopback.",
    "faults": "Show which plan catches which fault.",
    "timing": "Measure the period and jitter of a recording.",
    "report": "Rebuild a run's page and tables.",
    "judge": "Judge stored runs again, under new limits.",
    "learn": "Propose limits from known-good boards.",
    "compare": "Show what really moved between two runs.",
    "trend": "Show yield, capability and drift over many runs.",
    "history": "Show every attempt of one unit, or the latest shift.",
    "gauge": "Measure repeatability and reproducibility.",
}
"""The rig's own. Each is a function, or a Typer group, in the module of the same name."""

SUMMARY = "A test rig whose verdicts carry their uncertainty."
BAD_INPUT_OR_BENCH = 2


def main() -> None:
    """Runs the command line. A RigError ends it in one line, with the status 2."""
    for stream in (sys.stdout, sys.stderr):  # results hold µ, and may be saved as a limits file
        cast(TextIOWrapper, stream).reconfigure(encoding="utf-8", errors="replace")
    try:
        if [word.partition("=")[0] for word in sys.argv].count("--limits") > 1:
            raise InputError(ONE_LIMITS_FILE)
        _application(sys.argv[1:])(prog_name="rig")
    except RigError as error:
        typer.echo(f"rig: {error}", err=True)
        sys.exit(BAD_INPUT_OR_BENCH)


def commands() -> dict[str, Command]:
    """The rig's own commands and each device's, by their words."""
    own = {name: Command(summary, f"rig.cli.{name}:{name}") for name, summary in COMMANDS.items()}
    return own | {name: c for device in devices().values() for name, c in device.commands.items()}


def _application(arguments: list[str]) -> typer.Typer:
    groups = {"": _group(SUMMARY)}
    for command, declared in commands().items():
        group, _, name = command.rpartition(" ")
        if not declared.function:
            groups[command] = _group(declared.summary)
            groups[group].add_typer(groups[command], name=name)
        elif arguments[: len(words := command.split())] == words:
            _add(groups[group], name, resolve_name(declared.function))
        else:
            groups[group].command(name, help=declared.summary)(lambda: None)
    return groups[""]


def _group(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )


def _add(group: typer.Typer, name: str, command: typer.Typer | Callable[..., None]) -> None:
    if isinstance(command, typer.Typer):
        group.add_typer(command, name=name)
    else:
        passes_on = {"allow_extra_args": True, "ignore_unknown_options": True}
        group.command(name, context_settings=passes_on if name == "run" else None)(command)
