"""`--after`: hands each finished run to another program, such as a label printer's."""

import hashlib
import os
import platform
import shlex
import shutil
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from drivers.errors import InputError
from reports.errors import ReportError
from reports.run_record import replace_file
from rig.station.pipe import STOP_SECONDS

MAX_SECONDS = 60
CUT_SHORT = "the station ended while the command ran, so it may have worked"


class Pending(BaseModel):
    """A run on which the command has not yet worked."""

    serial: str
    cause: str = ""
    """Why it has not. It is empty until the command is first started."""


class PendingFile(BaseModel):
    """What is kept beside the runs."""

    version: Literal[1] = 1
    runs: dict[str, Pending] = {}
    """By the name of each run's folder."""


class AfterCommand:
    """Runs the command on one folder at a time, in order, and never through a shell.

    What is pending is kept beside the runs, so that it outlasts the station. Each computer and
    bench has a file of its own, since several stations may share the folder.
    """

    def __init__(self, command: str, report_dir: Path, bench: str) -> None:
        self._words = _words_of(command)
        station = hashlib.sha256(os.fsencode(f"{platform.node()} {Path(bench).absolute()}"))
        self._file = report_dir / f".after-{station.hexdigest()[:8]}.json"
        self._pending = _read(self._file)
        self._failed = [name for name, run in self._pending.items() if run.cause]
        self.on_change: Callable[[], None] = lambda: None
        self._lock, self._queue = threading.Lock(), ThreadPoolExecutor(1)

    @property
    def failures(self) -> list[Pending]:
        """The runs that wait for the operator to try again, or to give up."""
        with self._lock:
            return [self._pending[name] for name in self._failed]

    def resume(self) -> None:
        """Hands over the runs that an earlier station did not live to hand over."""
        for name in [name for name, run in self._pending.items() if not run.cause]:
            self._queue.submit(_wait_for_page, self._file.with_name(name))
            self._queue.submit(self._run, name)

    def expect(self, folder: Path, serial: str) -> None:
        """Notes a run that has begun."""
        with self._lock:
            self._pending[folder.name] = Pending(serial=serial)
            self._store()

    def hand_over(self, folder: Path) -> None:
        """Queues an expected run that has ended, and returns at once."""
        self._queue.submit(self._run, folder.name)

    def try_again(self) -> None:
        """Queues again each run on which it failed."""
        with self._lock:
            while self._failed:
                self._queue.submit(self._run, self._failed.pop(0))

    def give_up(self) -> None:
        """Forgets each run on which it failed."""
        with self._lock:
            while self._failed:
                del self._pending[self._failed.pop()]
            self._store()

    def finish(self) -> None:
        """Waits for what is queued."""
        self._queue.shutdown()

    def _run(self, name: str) -> None:
        with self._lock:
            self._pending[name].cause = CUT_SHORT
            self._store()
        cause = _failure_of([*self._words, str(self._file.with_name(name))])
        with self._lock:
            if cause:
                self._pending[name].cause = cause[:200]
                self._failed.append(name)
            else:
                del self._pending[name]
            self._store()
        self.on_change()

    def _store(self) -> None:
        with suppress(ReportError):  # a full disk must not keep the command from running
            replace_file(self._file, PendingFile(runs=self._pending).model_dump_json())


def _words_of(command: str) -> list[str]:
    try:
        words = [word.strip('"') for word in shlex.split(command, posix=os.name == "posix")]
    except ValueError as error:
        raise InputError(f"--after {command}: {error}") from None
    if not words or not shutil.which(words[0]):
        raise InputError(f"--after: there is no program {' '.join(words[:1])!r}; give its path")
    return words


def _read(file: Path) -> dict[str, Pending]:
    try:
        return PendingFile.model_validate_json(file.read_bytes()).runs if file.exists() else {}
    except (OSError, ValidationError):
        raise InputError(
            f"cannot read {file}, which lists the runs that --after has yet to get; it is damaged "
            "or of a later release, so delete it or upgrade the rig"
        ) from None


def _wait_for_page(folder: Path) -> None:
    """The run of a killed station may still be ending. It writes its page after its verdict."""
    deadline = time.monotonic() + STOP_SECONDS
    while not (folder / "report.html").exists() and time.monotonic() < deadline:
        time.sleep(0.1)


def _failure_of(command: list[str]) -> str:
    """Runs the command, and returns why it failed, or nothing."""
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=MAX_SECONDS
        )
    except subprocess.TimeoutExpired:
        return f"it took over {MAX_SECONDS} s"
    except OSError as error:
        return str(error.strerror)
    said = (done.stderr or done.stdout).decode(errors="replace").strip().splitlines()
    return (said or [f"exit status {done.returncode}"])[-1] if done.returncode else ""
