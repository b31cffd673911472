"""`rig timing`"""

import json
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from drivers.errors import InputError
from rig.cli.options import JsonOption

_QUIET_SECONDS = 0.5  # a shorter read shows no progress bar


def timing(
    file: Annotated[Path, typer.Argument(help="What a logic analyser, scope or gpiomon saved.")],
    channel: Annotated[
        str | None, typer.Option(help="The channel to analyse. Without it, they are listed.")
    ] = None,
    to: Annotated[
        str | None, typer.Option(help="Also measure the delay from --channel to this channel.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(help="Volts at which analog channels switch; else halfway up.")
    ] = None,
    time_unit: Annotated[
        str | None, typer.Option(help="s, ms, us, ns or ps, for a file that does not say.")
    ] = None,
    sample_rate: Annotated[
        float | None, typer.Option(help="In hertz, for a file that does not say.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(help="Draw the analysis in this PNG, SVG or PDF file.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Measure the period and jitter of a recording, and say what the jitter is made of."""
    from drivers.recordings import read_recording
    from rig.cli import timing_figures, timing_text
    from rig.signals.timing import Timing

    if channel is None and (plot or to):
        raise InputError("--plot and --to need a --channel; run without them to list the channels")
    remarks: list[str] = []
    with _ProgressBar(file.name) as bar:
        traces = read_recording(
            file,
            None if channel is None else [channel, *([to] if to else [])],
            threshold=threshold,
            time_unit=time_unit,
            sample_rate=sample_rate,
            progress=bar.advance,
            remark=remarks.append,
        )
    if channel is None:
        figures, lines = timing_figures.of_channels(traces), timing_text.channel_list
    else:
        found = Timing(traces[channel])
        figures, lines = timing_figures.of_channel(channel, found), timing_text.table
        if to:
            figures |= timing_figures.of_delay(traces[channel], to, traces[to])
        if plot:
            from rig.cli.timing_plot import draw

            draw(found, f"{file.name}: {channel}", plot)
    figures["remarks"] = remarks
    text = (
        json.dumps(timing_figures.plain(figures), indent=2)
        if as_json
        else "\n".join(lines(figures))
    )
    typer.echo(text)


class _ProgressBar(ExitStack):
    """Shows itself only on a terminal, and only once the read has proved to be long."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._name, self._started = name, time.monotonic()
        self._show: Callable[[float], None] | None = None

    def advance(self, fraction: float) -> None:
        if sys.stderr.isatty() and time.monotonic() - self._started > _QUIET_SECONDS:
            self._show = self._show or self._open()
            self._show(fraction)

    def _open(self) -> Callable[[float], None]:
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        bar = self.enter_context(Progress(console=Console(stderr=True), transient=True))
        task = bar.add_task(f"Reading {escape(self._name)}", total=1)
        return lambda fraction: bar.update(task, completed=fraction)
