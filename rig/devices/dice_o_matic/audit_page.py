"""The machine's part of the run's page, kept fresh while it rolls."""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from drivers.errors import RigError
from reports.pages.live_page import REFRESH_SECONDS, write_live_page
from reports.panel import Gallery, Panel, Share
from reports.terminal import counted
from rig.devices.dice_o_matic.album import EMPTY, FOLDER, READ, SAMPLE_EVERY, Album
from rig.devices.dice_o_matic.background import in_thread
from rig.devices.dice_o_matic.machine import Machine
from rig.devices.fairness.judging import RISK, TOLERANCE, face_shares

WAIT_SECONDS = 0.1
TITLES = {READ: "Read in full", EMPTY: "Empty buckets"}


class AuditPage:
    def __init__(self, run_folder: Path, machine: Machine, album: Album) -> None:
        self._folder, self._machine, self._album = run_folder, machine, album
        self._ending = threading.Event()

    @contextmanager
    def kept_fresh(self) -> Iterator[None]:
        """Has a thread write the pictures and the page, until the block ends."""
        self._refresh()  # loads what it needs before anything moves
        try:
            with in_thread(self._keep_up, self._ending):
                yield
        finally:
            with suppress(RigError):  # the run's own closing reports a failing disk
                self._panel(running=False).write(self._folder)

    def _keep_up(self) -> None:
        due = time.monotonic() + REFRESH_SECONDS
        while self._album.store_next(WAIT_SECONDS) or not self._ending.is_set():
            if time.monotonic() >= due:
                self._refresh()
                due = time.monotonic() + REFRESH_SECONDS

    def _refresh(self) -> None:
        with suppress(RigError):  # the page says how old it is
            panel = self._panel(running=True)
            panel.write(self._folder)
            write_live_page(self._folder, panel)

    def _panel(self, running: bool) -> Panel:
        machine, album = self._machine, self._album
        counts = Counter(dict(album.counts))  # a copy, for the control loop goes on counting
        rolls = tuple(album.faces[face] for face in range(1, 7))
        halt, level = machine.spool.halt, machine.courier.level
        facts = {
            "Machine": "halted" if halt else machine.controller.state if running else "stopped",
            "This run": f"{counted(sum(rolls), 'roll')} from {counted(counts.total(), 'picture')}",
            "Bank": f"{'unknown' if level is None else f'{level:,}'} of "
            f"{machine.controller.band.full:,}, and {counted(machine.spool.count(), 'block')} "
            "on the way",
            "Held back": counted(held, "block") if (held := machine.spool.count(held=True)) else "",
            "Link": machine.courier.outage,
            "Pictures": f"up to {album.max_bytes / 1e6:g} MB in {FOLDER}/: each with a refusal, "
            f"and 1 in {SAMPLE_EVERY} of the rest" + (f"; {album.trouble}" * bool(album.trouble)),
        }
        return Panel(
            title="Dice-O-Matic",
            alert=f"Halted by {halt}." if halt else "",
            facts={name: text for name, text in facts.items() if text},
            shares_of="Face",
            shares=[
                Share(label=str(f.face), count=f.count, value=f.share, low=f.low, high=f.high)
                for f in (face_shares(rolls) if any(rolls) else [])
            ],
            band=(1 / 6 - TOLERANCE, 1 / 6 + TOLERANCE),
            shares_note=f"The intervals hold all at once {100 * (1 - RISK):g} % of the time, and "
            f"narrow as rolls come in. The band is {100 * TOLERANCE:g} points either side of even.",
            galleries=[
                self._gallery(reason, counts)
                for reason in sorted(counts, key=lambda each: (each in TITLES, -counts[each]))
            ],
        )

    def _gallery(self, reason: str, counts: Counter[str]) -> Gallery:
        share = 100 * counts[reason] / counts.total()
        return Gallery(
            title=TITLES.get(reason, f"Refused: {reason}"),
            note=f"{counted(counts[reason], 'picture')}, or {share:.1f} % of all; "
            f"{self._album.kept(reason):,} kept.",
            pictures=list(self._album.latest[reason]),
        )
