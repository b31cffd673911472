"""What `rig faults` prints alike for a user's board and for the dice."""

import time
from collections.abc import Iterable, Mapping
from typing import TypeVar

import typer
from rich.console import Console
from rich.progress import track

from reports.terminal import as_json

T = TypeVar("T")
LOG_SECONDS = 60.0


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
