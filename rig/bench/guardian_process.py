"""The guardian. If its run dies, or freezes with the motor on, it makes the bench safe."""

import json
import os
import queue
import signal
import sys
import threading
import time
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from drivers.errors import RigError
from rig.bench.file import BenchFile
from rig.bench.guardian import BEAT_SECONDS, DONE, READY
from rig.bench.host import Host, host_for
from rig.bench.instruments import Instruments
from rig.bench.locks import BenchInUse, Locks
from rig.bench.safety import unsafe, warning

MISSED_BEATS = 10
PREDECESSOR_SECONDS = 30.0
EXIT_SECONDS = 0.5
LOG = "guardian.log"


class Run:
    """The run, as seen through the pipe."""

    def __init__(self) -> None:
        self._messages: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        self._parent = os.getppid()
        threading.Thread(target=self._listen, daemon=True).start()
        self.facts = self._messages.get() or {}

    def watch(self) -> str | None:
        """Waits for the run's end, and says what was wrong with it."""
        missed = 0  # counted, not timed, so that a suspended computer is no frozen run
        while not self.facts.get(DONE):
            try:
                message = self._messages.get(timeout=BEAT_SECONDS)
            except queue.Empty:
                missed += 1
                if self._is_gone():  # a child that it forked may keep the pipe open
                    return "the run died"
                if self.facts.get("motor") and missed >= MISSED_BEATS:
                    os.kill(self.facts["run"], getattr(signal, "SIGKILL", signal.SIGTERM))
                    return "the run froze with the motor on, so it was ended"
            else:
                if message is None:
                    return "the run died"
                self.facts, missed = self.facts | message, 0
        return None

    def wait_until_gone(self) -> None:
        """Its ports are free only then."""
        deadline = time.monotonic() + EXIT_SECONDS
        while not self._is_gone() and time.monotonic() < deadline:
            time.sleep(0.005)

    def _is_gone(self) -> bool:
        return os.getppid() != self._parent

    def _listen(self) -> None:
        # A file of its own: Python cannot exit while a thread is reading sys.stdin.
        with suppress(ValueError), os.fdopen(os.dup(0), "rb") as pipe:
            for line in pipe:
                self._messages.put(json.loads(line))
        self._messages.put(None)


def main() -> None:
    # At shutdown the system signals every process. The run may need us a little longer.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    run = Run()
    if not run.facts:
        return
    with ExitStack() as stack:
        try:
            file = BenchFile.of(run.facts["bench"], run.facts["origin"])
            host = host_for(file)
            _take_over(stack, file)
        except RigError as error:
            _answer(str(error))
            return
        _answer(READY)
        if cause := run.watch():
            run.wait_until_gone()
            _report(_make_safe(file, host, cause), run.facts.get("folder"))


def _take_over(stack: ExitStack, file: BenchFile) -> None:
    deadline = time.monotonic() + PREDECESSOR_SECONDS
    while time.monotonic() < deadline:
        with suppress(BenchInUse):
            stack.enter_context(Locks(file, "guardian"))
            return
        time.sleep(0.05)
    raise BenchInUse("the guardian of an earlier run is still making the bench safe; try again")


def _answer(line: str) -> None:
    with suppress(OSError):
        os.write(1, f"{line}\n".encode())


def _make_safe(file: BenchFile, host: Host, cause: str) -> str:
    instruments = Instruments(file, host)
    outcomes = instruments.make_safe(recheck=True)
    instruments.close()
    lines = [f"dice-rig guardian: {cause}", *(f"  {outcome}" for outcome in outcomes)]
    return "\n".join([*lines, warning(unsafe(outcomes))] if unsafe(outcomes) else lines)


def _report(text: str, folder: str | None) -> None:
    if folder:
        with suppress(OSError):
            now = datetime.now(UTC).isoformat(timespec="milliseconds")
            Path(folder, LOG).write_text(f"{now} {text}\n", encoding="utf-8")
    with suppress(OSError):
        print(f"\n{text}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    main()
