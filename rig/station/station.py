"""The station's state. Pages only show it, so a reload or a second tab starts nothing."""

import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Literal

from drivers.errors import InputError, RigError
from reports.analysis.yields import Attempt
from reports.history import History, Shift
from reports.verdicts import Verdict
from rig.station.after import AfterCommand
from rig.station.panel import Panel
from rig.station.pipe import Message, Worker
from rig.station.progress import Progress
from rig.station.setup import MAX_TEXT, Setup, check_text
from rig.station.verdict import Ending, Power, cause_in, ending_of, power_after

Phase = Literal["checking", "blocked", "ready", "retest", "rescan", "running", "verdict", "panel"]
BETWEEN_BOARDS: tuple[Phase, ...] = ("ready", "retest", "rescan", "verdict")

RUN_WORKER, PANEL_WORKER = "fixtures.station", "rig.station.panel_worker"
WATCH_SECONDS = 0.25
MAX_PROBLEMS = 12


class Station:
    """Any thread may call it. A command that does not fit the phase does nothing."""

    def __init__(self, setup: Setup, after: AfterCommand | None = None) -> None:
        self.setup, self._after = setup, after
        self.version = 0
        """It grows whenever `shown` may have changed."""
        self.source = setup.source
        with suppress(OSError):  # the first scan explains it
            setup.report_dir.mkdir(parents=True, exist_ok=True)
        self.history = History(setup.report_dir)
        self.panel = Panel()
        self._lock, self._closed = threading.RLock(), threading.Event()
        self._counting = threading.Lock()
        """Keeps a slow count from replacing a later one."""
        self._phase: Phase = "checking"
        self._operator = self._fault = self._notice = ""
        self._stop_at_failure = False
        self._fault_given = ""
        self._failed_before = 0
        """How many earlier attempts of the board under test failed."""
        self._faults: dict[str, str] = {}
        self._problems: list[str] = []
        self._earlier: Attempt | None = None
        self._progress = Progress("")
        self._ending: Ending | None = None
        self._power = Power([], [])
        self._watched: Path | None = None
        """The run whose guardian may yet confirm that the power is off."""
        self._shift: Shift | None = None
        self._worker: Worker | None = None
        self._standby: Worker | None = None
        self._switching_off = False
        if after:
            after.on_change = self._touch

    def open(self) -> None:
        """Checks the plans against the bench, and reads the runs. It returns at once."""
        if self._after:
            self._after.resume()
        threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        """Stops any run, and waits until the bench is let go."""
        self._closed.set()
        with self._lock:
            workers = [each for each in (self._worker, self._standby) if each]
        for worker in workers:
            worker.stop()
        for worker in workers:
            worker.finish()
        if self._after:
            self._after.finish()

    def shown(self) -> Message:
        """All that a page shows."""
        with self._lock:
            phase, ending = self._phase, self._ending
            ignored = self._progress.ignored if phase in ("running", "verdict") else ""
            return {
                "phase": phase,
                "title": self.setup.title,
                "simulated": self.source == "simulated",
                "operator": self._operator,
                "faults": self._faults,
                "fault": self._fault,
                "notice": self._notice or ignored,
                "failed_before": self._failed_before,
                "stop_at_failure": self._stop_at_failure,
                "problems": self._problems,
                "power": asdict(self._power),
                "switching_off": self._switching_off,
                "after": self._after.failures if self._after else [],
                "shift": _figures(self._shift) if self._shift else None,
                "earlier": self._earlier if phase == "retest" else None,
                "run": self._progress.shown() if phase in ("running", "rescan") else None,
                "verdict": _verdict(ending) if ending and phase == "verdict" else None,
                "panel": self.panel.shown() if phase == "panel" else None,
            }

    def check(self) -> None:
        """Finds out, with nothing opened, whether this bench can give a complete run."""
        with self._changing("checking", "blocked") as fits:
            if fits and not self._worker:
                self._phase = "blocked"  # which offers to check again, if no worker starts
                self._launch(Progress(""), self._checked, "--collect-only")
                self._phase = "checking"

    def sign_in(self, name: str) -> None:
        """An empty name signs the operator out."""
        with self._changing(*BETWEEN_BOARDS) as fits:
            if fits:
                if name := name.strip():
                    self.setup.check_name(name)
                self._operator, self._phase = name, "ready"
        self._count_shift()

    def choose(self, fault: str, stop_at_failure: bool) -> None:
        """Sets the next board's simulated fault, and whether its run stops at a failure."""
        with self._changing():
            self._fault = fault if fault in self._faults else ""
            self._stop_at_failure = stop_at_failure

    def scan(self, serial: str) -> None:
        """Starts a test, unless the serial was tested before: that waits for `retest`.

        The label that `retest` asked for starts at once, and a simulated board keeps its fault.
        """
        with self._changing(*BETWEEN_BOARDS) as fits:
            if fits:
                check_text(self._operator, "operator's name")
                awaited = self._progress.serial if self._phase == "rescan" else None
                self._phase = "ready"  # a refused label must not leave the last board's PASS
                self.setup.check_serial(serial := serial.strip())
                attempts = self._attempts_of(serial)
                self._earlier = next(iter(attempts), None)
                self._progress = Progress(self._earlier.serial if self._earlier else serial)
                if self._progress.serial == awaited:
                    self._start(self._fault or self._fault_given, attempts)
                elif self._earlier:
                    self._phase = "retest"
                else:
                    self._start(self._fault, [])

    def ignore(self, text: str) -> None:
        """Tells of a label that was begun during a run, lest it be taken for the one tested."""
        with self._changing():
            serial, text = self._progress.serial, text.strip()
            if self._phase in ("running", "verdict") and text.casefold() != serial.casefold():
                told = f"{text[:MAX_TEXT]!r} was ignored: it came during the test of {serial}."
                self._progress.ignored = told

    def retest(self) -> None:
        """Tests again the serial that was just scanned.

        After a verdict it asks for the label first, since the board may have been swapped.
        """
        with self._changing("retest", "verdict"):
            if self._phase == "verdict":
                self._phase = "rescan"
            elif self._phase == "retest":
                self._start(self._fault, self._attempts_of(self._progress.serial))

    def next(self) -> None:
        """Goes on to the next board."""
        with self._changing(*BETWEEN_BOARDS) as fits:
            if fits:
                self._phase = "ready"

    def answer(self, number: int, answer: str) -> None:
        """Answers the question of this number, if it is still the open one."""
        with self._changing("running") as fits:
            question = self._progress.question
            if fits and self._worker and question and question["number"] == number:
                if question["is_number"]:
                    self.setup.check_number(answer.strip(), self._progress.serial)
                self._progress.question = None
                self._worker.send({"number": number, "answer": answer.strip()})

    def stop(self) -> None:
        """Stops the run or closes the panel, which switches everything off."""
        with self._changing("running", "panel") as fits:
            if fits and self._worker:
                self._progress.stopping = self.panel.closing = True
                self._progress.question = None
                self._worker.stop()

    def open_panel(self) -> None:
        """Takes the bench for an engineer, between units."""
        with self._changing(*BETWEEN_BOARDS, "blocked") as fits:
            if fits and not self._worker:
                self._refuse_if_maybe_on()
                self._hold_bench(panel := Panel(), force=False)
                self._phase, self.panel = "panel", panel

    def command_panel(self, command: Message) -> None:
        """Hands a setting to the worker that holds the bench."""
        with self._changing("panel") as fits:
            if fits and self._worker:
                self.panel.trouble = ""
                self._worker.send(command)

    def readings_csv(self) -> str:
        """The strip chart of the panel that is open, or was open last."""
        with self._lock:
            return self.panel.as_csv(self.source)

    def switch_off(self) -> None:
        """Does what `rig safe` does, while something may still be on."""
        with self._changing():
            if self._power.maybe_on and not self._worker:
                self._hold_bench(Panel(), force=True)
                self._switching_off = True

    def hand_over_again(self) -> None:
        """Runs the command of --after again on each run on which it failed."""
        with self._changing():
            if self._after:
                self._after.try_again()

    def give_up_handing_over(self) -> None:
        """Forgets the runs on which the command of --after failed."""
        with self._changing():
            if self._after:
                self._after.give_up()

    @contextmanager
    def _changing(self, *phases: Phase) -> Iterator[bool]:
        """Whether the phase is one of these. A refusal becomes the notice on the screen."""
        with self._lock:
            if fits := self._phase in phases:
                self._notice = ""
            with self._telling_errors():
                yield fits
            self.version += 1

    @contextmanager
    def _telling_errors(self) -> Iterator[None]:
        """An error that ended a thread would leave its phase on the screen for good."""
        try:
            yield
        except RigError as error:
            self._notice = str(error)
        except OSError as error:
            self._notice = f"The station cannot go on: {error.strerror or error}."
        except Exception as error:
            traceback.print_exc()
            self._notice = f"The station itself is at fault: {error!r}. Call an engineer."

    def _touch(self) -> None:
        with self._lock:
            self.version += 1

    def _attempts_of(self, serial: str) -> list[Attempt]:
        self.history.refresh()
        return [each for each in self.history.of_serial(serial) if each.source == self.source]

    def _start(self, fault: str, earlier: list[Attempt]) -> None:
        self._refuse_if_maybe_on()
        self.setup.check_disk()
        self.source, serial = self.setup.source, self._progress.serial
        options = [f"--serial={serial}", f"--operator={self._operator}"]
        options += [f"--fault={fault}"] * bool(fault) + ["-x"] * self._stop_at_failure
        self._launch(Progress(serial), self._ended, *options)
        self._phase, self._fault, self._ending = "running", "", None
        self._fault_given = fault
        self._failed_before = sum(each.outcome == Verdict.FAIL for each in earlier)

    def _refuse_if_maybe_on(self) -> None:
        if self._power.maybe_on:
            raise InputError("Nothing starts until the bench is known to be off.")

    def _launch(self, progress: Progress, on_end: Callable[[int, str], None], *more: str) -> None:
        ready, self._standby = self._standby, None
        worker = ready if ready and ready.is_alive else Worker(RUN_WORKER)
        self._progress = progress
        self._begin(worker, self._take, on_end, {"arguments": self.setup.arguments(*more)})

    def _take(self, message: Message) -> None:
        self._progress.take(message)
        if self._after and message["kind"] == "begun":
            self._after.expect(Path(message["folder"]), self._progress.serial)

    def _begin(
        self,
        worker: Worker,
        take: Callable[[Message], None],
        on_end: Callable[[int, str], None],
        order: Message,
    ) -> None:
        def on_message(message: Message) -> None:
            with self._changing():
                take(message)

        def ended(status: int, output: str) -> None:
            with self._changing():
                self._worker = None
                on_end(status, output)
                if not (self._standby or self._closed.is_set()):
                    self._standby = Worker(RUN_WORKER)
            self._count_shift()

        self._worker, worker.on_message, worker.on_end = worker, on_message, ended
        worker.begin(order)

    def _checked(self, status: int, output: str) -> None:
        planned, self._phase = self._progress.planned, "blocked"
        gaps = [f"This bench would leave unchecked: {gap}" for gap in planned["unchecked"]]
        told = self._progress.troubles or gaps or [cause_in(output, status)]
        more = [f"And {len(told) - MAX_PROBLEMS} more."] * (len(told) > MAX_PROBLEMS)
        self._problems = told[:MAX_PROBLEMS] + more if status else []
        if not status:
            self._faults, self._phase = self.setup.faults(planned["devices"]), "ready"

    def _ended(self, status: int, output: str) -> None:
        ending = Ending(self._progress.serial, Verdict.ERROR, [], folder=self._progress.folder)
        with self._telling_errors():
            ending = ending_of(self._progress, status, output)
        self._phase, self._ending = "verdict", ending
        self._watch_power(ending.folder)
        if self._after and ending.folder:
            self._after.hand_over(ending.folder)

    def _hold_bench(self, panel: Panel, *, force: bool) -> None:
        def let_go(status: int, output: str) -> None:
            if panel.was_opened:
                self._power, self._watched = Power(panel.maybe_on, []), None
            if not panel.closing:
                self._notice = panel.trouble or (cause_in(output, status) if status else "")
            self._switching_off = False
            if self._phase == "panel":
                self._phase = "blocked" if self._problems else "ready"

        order = {"bench": self.setup.bench, "force": force}
        self._begin(Worker(PANEL_WORKER), panel.take, let_go, order)

    def _watch_power(self, folder: Path | None) -> None:
        if folder:
            self._power, self._watched = Power(["the bench"], []), None  # unless the run says
            with self._telling_errors():
                self._power = power_after(folder, list(self.setup.file.tables))
                self._watched = folder if self._power.maybe_on else None

    def _count_shift(self) -> None:
        with self._counting, self._telling_errors():
            self.history.refresh()
            self._shift = self.history.shift(self._operator, self.source)
        self._touch()

    def _watch(self) -> None:
        with self._telling_errors():
            self.history.refresh()
        with self._changing():
            if latest := self.history.latest(self.source):  # an earlier station may have died
                self._watch_power(self.setup.report_dir / latest.folder)
        self.check()
        while not self._closed.wait(WATCH_SECONDS):
            with self._lock:
                if self._phase == "panel" and self.panel.is_abandoned and not self.panel.closing:
                    self.stop()
                    self._notice = "The panel's page had gone, so the bench was switched off."
                if self._watched and not self._worker:
                    self._watch_power(self._watched)
                    self.version += 1


def _verdict(ending: Ending) -> Message:
    return asdict(ending) | {
        "meaning": ending.meaning,
        "folder": ending.folder and ending.folder.name,
    }


def _figures(shift: Shift) -> Message:
    counted = shift.yield_
    return {
        "units": len(counted.units),
        "first_pass": counted.first_pass,
        "final": counted.final,
        "not_counted": sum(counted.not_counted.values()),
        "failures": shift.failures,
        "recent": shift.attempts[:20],
    }
