"""Brings an open bench to its safe state, holds it there after a stop, and knows how far it got."""

import os
import queue
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress

from rig.bench.host import Host
from rig.bench.instruments import Instruments
from rig.bench.safety import Outcome, unsafe
from rig.bench.switch_off import SwitchOff

BREAK_IN_SECONDS = 0.06  # a relay board loses a frame that follows another at once
COMMAND_SECONDS = 2.0
UNWIND_SECONDS = 1.0
"""The wait between a stop's commands and their confirmation.

Most programs reach that first, by closing.
"""


def persistence_seconds() -> float:
    """How long an instrument that cannot be switched off is tried."""
    with suppress(KeyError, ValueError):
        return float(os.environ["RIG_GUARDIAN_MINUTES"]) * 60
    return 10 * 60


class SafeState:
    def __init__(self, instruments: Instruments, host: Host) -> None:
        """Unless the host outlives the run, everything happens in the caller's thread."""
        self._instruments, self._latch = instruments, instruments.latch
        self._clock, self._in_real_time = host.clock, host.outlives_run
        self._known: dict[str, list[Outcome]] = {table: [] for table in instruments.safe_links}
        self._wake: queue.SimpleQueue[bool] = queue.SimpleQueue()  # safe in a signal's handler
        self._commanded = threading.Event()
        self._ended = False

    @property
    def outcomes(self) -> list[Outcome]:
        """The last that is known of each thing, in the safe order."""
        return [outcome for outcomes in self._known.values() for outcome in outcomes]

    def reach(self, recheck: bool = False, keep: Collection[str] = ()) -> None:
        """Switches off and confirms. The tables in `keep` are left on, unless the latch shuts."""
        with self._latch.turn():
            self._instruments.prove_before_safe_state()
            steps = self.steps(recheck)
            steps.is_kept = lambda table: table in keep and not self._latch.is_shut
            steps.run()

    def steps(self, recheck: bool) -> SwitchOff:
        """A go at the safe state, ready to run, whose outcomes are kept here."""
        return SwitchOff(
            links=self._instruments.safe_links,
            steps_of=lambda table, again: self._instruments.safe_steps(table, recheck or again),
            note=self._note,
            in_real_time=self._in_real_time,
            retries=lambda table: bool(self._latch.reason),
            in_each_thread=self._latch.switching_off,
        )

    def stand_by(self, on_off: Callable[[], None]) -> None:
        """Starts the thread that switches off at a stop, whatever the others are doing.

        It calls `on_off` once every instrument has taken its command.
        """
        self._latch.on_late_command = lambda: self._wake.put(True)
        threading.Thread(target=self._hold_off, args=[on_off], name="stop", daemon=True).start()

    def stop(self, reason: str) -> None:
        """Sets the latch and starts switching off. It returns at once, in any thread."""
        if not self._latch.reason:
            self._latch.set(reason)
            self._wake.put(False)

    def wait_until_commanded(self) -> None:
        """After a stop, gives the off commands a moment to go out."""
        if self._in_real_time and self._latch.reason:
            self._commanded.wait(COMMAND_SECONDS)

    def end(self) -> None:
        """The bench is closing, and takes the last steps itself."""
        self._ended = True
        self._commanded.set()
        self._wake.put(False)

    def _hold_off(self, on_off: Callable[[], None]) -> None:
        while True:
            recheck = self._wake.get()
            while not self._wake.empty():
                recheck |= self._wake.get()
            if self._ended:
                return
            self._clock.sleep(BREAK_IN_SECONDS)
            self._try(recheck, confirms=False)
            self._commanded.set()
            deadline, pause = time.monotonic() + persistence_seconds(), UNWIND_SECONDS
            if unsafe(self.outcomes):
                pause = 0
            else:
                on_off()
            while self._sleep(pause):
                self._try(recheck, confirms=True, until=deadline)
                if not unsafe(self.outcomes):
                    on_off()
                    break
                if time.monotonic() > deadline:
                    break
                pause = BREAK_IN_SECONDS

    def _sleep(self, seconds: float) -> bool:
        """False if there is news, which comes first."""
        with suppress(queue.Empty):
            self._wake.put(self._wake.get(timeout=seconds))
            return False
        return True

    def _try(self, recheck: bool, confirms: bool, until: float = 0.0) -> None:
        with self._latch.turn():
            if self._ended:
                return
            steps = self.steps(recheck)
            steps.confirms = confirms
            steps.persists = lambda: (
                time.monotonic() < until and self._wake.empty() and not self._latch.turn_is_wanted
            )
            steps.run()
            # The bench may stay open for long, and `rig safe` needs its ports.
            if confirms and not (self._ended or self._latch.turn_is_wanted):
                self._instruments.hang_up()

    def _note(self, fresh: list[Outcome]) -> None:
        if fresh:
            table = fresh[0].table
            replaced = {table, *(outcome.what for outcome in fresh)}
            self._known[table] = [o for o in self._known[table] if o.what not in replaced] + fresh
