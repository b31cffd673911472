"""The machine's live status: a panel in a terminal, and a line at each change in a log."""

import queue
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from rich.console import Console
from rich.live import Live
from rich.text import Text

from reports.terminal import aligned, counted, paragraphs
from rig.devices.dice_o_matic.controller import State
from rig.devices.dice_o_matic.logbook import Logbook
from rig.devices.dice_o_matic.machine import REST_SECONDS, Machine

REFRESH_SECONDS = 0.5
BACKLOG = 100


class Status:
    """Shows the status from a thread, since a paused terminal must not hold up the controller."""

    def __init__(self, title: str, machine: Machine, logbook: Logbook, endless: bool) -> None:
        self._title, self._machine, self._logbook = title, machine, logbook
        self._endless = endless
        self._console = Console(stderr=True)
        self._texts: queue.Queue[str | None] = queue.Queue(BACKLOG)
        self._news = ""
        self._refreshed = self._turned = 0.0

    @contextmanager
    def shown(self) -> Iterator[None]:
        writer = threading.Thread(target=self._write, name="status", daemon=True)
        writer.start()
        try:
            yield
            self._show()
        finally:
            self._send(None)
            writer.join(timeout=2)

    def refresh(self) -> None:
        self._pace()
        if time.monotonic() - self._refreshed >= REFRESH_SECONDS:
            self._refreshed = time.monotonic()
            self._show()

    def _show(self) -> None:
        if self._console.is_terminal:
            self._send("\n".join(paragraphs(aligned(self._rows()))))
        else:
            self._log()

    def _pace(self) -> None:
        """A simulator's rest takes no time, and an endless one would spin the processor."""
        if self._endless and self._machine.controller.state is State.RESTING:
            time.sleep(max(0, self._turned + REST_SECONDS - time.monotonic()))
        self._turned = time.monotonic()

    def _log(self) -> None:
        machine = self._machine
        news = "; ".join(filter(None, [machine.controller.state, machine.courier.outage]))
        if news != self._news:
            self._news = news
            self._send(f"{datetime.now():%Y-%m-%d %H:%M:%S} {news}; bank: {self._bank()}")

    def _rows(self) -> list[tuple[str, str]]:
        controller, figures = self._machine.controller, self._machine.roller.figures
        rolling = controller.state is State.ROLLING
        speed = f", {1 / controller.period:.2f} buckets/s" if rolling and controller.period else ""
        since = timedelta(seconds=round(self._logbook.seconds))
        return [
            ("Machine", f"{controller.state}{speed}"),
            ("Rolls", f"{self._logbook.rolls:,} in {since}"),
            (
                "This hour",
                f"{counted(figures.buckets, 'bucket')}: {figures.tally.empty:,} empty, "
                f"{figures.tally.refused:,} refused, {figures.dropped:,} with no picture",
            ),
            ("Bank", self._bank()),
            ("Link", self._machine.courier.outage or "working"),
        ]

    def _bank(self) -> str:
        level, spool = self._machine.courier.level, self._machine.spool
        known = "unknown" if level is None else f"{level:,}"
        text = f"{known} of {self._machine.controller.band.full:,}"
        held = f", {count:,} held back" if (count := spool.count(held=True)) else ""
        return f"{text}, {counted(spool.count(), 'block')} waiting{held}"

    def _send(self, text: str | None) -> None:
        with suppress(queue.Full):
            self._texts.put_nowait(text)

    def _write(self) -> None:
        with suppress(OSError):  # after a hang-up there is no terminal
            self._console.out(self._title, highlight=False)
            texts = iter(self._texts.get, None)
            (self._draw if self._console.is_terminal else self._print)(texts)

    def _print(self, texts: Iterator[str]) -> None:
        for text in texts:
            self._console.out(text, highlight=False)

    def _draw(self, texts: Iterator[str]) -> None:
        with Live(console=self._console, auto_refresh=False, redirect_stderr=False) as live:
            for text in texts:
                live.update(Text(text), refresh=True)
