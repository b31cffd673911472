"""The bench that plans and scripts hold: safe when it opens, and safe however it ends."""

import atexit
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from pydantic_core import to_jsonable_python

from drivers.connections import Person
from drivers.errors import BenchError, InputError
from reports.batch import Batch
from reports.bench_closing import note_bench_closed
from reports.safe_state import IN_USE
from rig.bench import calibration, interrupts
from rig.bench.choice import choose_file
from rig.bench.file import BenchFile
from rig.bench.guard import Guard
from rig.bench.guardian import BY_RIG_SAFE, Guardian
from rig.bench.host import Host, host_for
from rig.bench.instruments import Instruments
from rig.bench.keeping import Kept
from rig.bench.replay import ReplayHost
from rig.bench.safe_state import SafeState
from rig.bench.safety import Outcome, State, unsafe, warning

if TYPE_CHECKING:
    from rig.bench.roles.meter import GuardedMeter
    from rig.bench.roles.relays import GuardedRelays
    from rig.bench.roles.supply import GuardedSupply

FORCE_SECONDS = 3.0
BY_SIGNAL = [interrupts.reason_of(number) for number in interrupts.SIGNALS]
"""No error in themselves: a logging script may well be ended by Ctrl-C."""
STIMULUS_ROLES = ("supply", "load", "generator", "relays")
SOURCES = {
    "measured": "Real bench",
    "recorded": "RECORDED bench, with no instruments",
    "simulated": "SIMULATED bench, with no hardware",
}


class Bench:
    """The instruments of one bench file. Each table is an attribute, or `bench["name"]`.

    `"meter" in bench` tells whether it has that table, and leaving its `with` block closes it.
    `clock` is the bench's time, and `source` is "measured", "simulated" or "recorded".
    """

    def __init__(self, file: BenchFile, host: Host, *, by_force: bool = False) -> None:
        """Takes the bench for this process, and sends nothing yet. Programs use `open`.

        `by_force` stops the run that has the bench, and does without what cannot be had.
        """
        self.clock, self.source = host.clock, host.source
        self.takes_stimulus = host.takes_stimulus
        self.simulates_operator, self.simulated_answer = host.simulates_operator, host.answer
        self._file, self._host = file, host
        self._guardian = Guardian(file)
        self._instruments = Instruments(file, host, self._guardian.motor_running, self._operator)
        self._find_operator: Callable[[], Person] | None = None
        self._safe = SafeState(self._instruments, host)
        self._kept = Kept(file, self._instruments)
        self._folder: Path | None = None
        self._closed, self._owner = False, os.getpid()
        with ExitStack() as stack:
            stack.enter_context(interrupts.caught(self._safe.stop, self._safe.wait_until_commanded))
            stack.callback(host.close)
            if host.outlives_run:
                self._safe.stand_by(self._guardian.switched_off)
                stack.callback(self._safe.end)
                self._take(stack, by_force)
            stack.callback(self._instruments.close)
            self._release = stack.pop_all()
        atexit.register(self.shut_down)

    @classmethod
    def open(cls, file: str | Path | None = None) -> Self:
        """Opens a bench: by default RIG_BENCH, then bench.toml here, else the simulator."""
        chosen = choose_file(file)
        return cls(chosen, host_for(chosen)).start()

    def start(self) -> Self:
        """Makes the bench safe, whatever was left on. If it cannot, it lets go and raises."""
        if failed := unsafe(self.make_safe()):
            self.shut_down()
            raise BenchError("; ".join(map(str, failed)))
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind:
            self.shut_down()
        else:
            self.close()

    def __contains__(self, name: str) -> bool:
        return name in self._file.tables

    def __getitem__(self, name: str) -> Any:
        return self.guard_of(name).instrument

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self:
            raise AttributeError(f"this bench has no table named {name!r}")
        return self[name]

    @property
    def title(self) -> str:
        """One line that says which bench this is, and whether it is real."""
        return f"{SOURCES[self.source]}: {self._file.origin}"

    @property
    def supply(self) -> "GuardedSupply":
        """The table [supply]."""
        return cast("GuardedSupply", self["supply"])

    @property
    def meter(self) -> "GuardedMeter":
        """The table [meter]."""
        return cast("GuardedMeter", self["meter"])

    @property
    def relays(self) -> "GuardedRelays":
        """The table [relays]."""
        return cast("GuardedRelays", self["relays"])

    def guard_of(self, name: str) -> Guard:
        """A table's guard, even where plans are handed the driver itself."""
        if self._closed:
            raise InputError("the bench is closed; open it again")
        if name not in self:
            raise InputError(f"this bench has no {name}; add [{name}] to {self._file.origin}")
        return self._instruments.guard(name)

    def lacks(self, table: str) -> str:
        """Why a table of the bench file cannot be had in a simulation or a replay, if so."""
        return self._host.lacks(self._file.tables[table])

    def ask_through(self, operator: Callable[[], Person]) -> None:
        """Names who reads the instruments that have no wire. By default, it is the terminal."""
        self._find_operator = operator

    def mark(self, test: str) -> None:
        """Notes in the wire log that a test begins."""
        self._instruments.mark(test)
        if not self._closed:
            self._instruments.begin_test()

    def timed(self, action: Callable[[], object]) -> tuple[int, int]:
        """When `action` began and ended, in the clock's nanoseconds. A replay gives the same."""
        return self._instruments.timed(action)

    def make_safe(self, recheck: bool = False) -> list[Outcome]:
        """Switches off all that is not kept, and says how far each thing is known to be off."""
        with interrupts.held():
            self._safe.reach(recheck, keep=self._kept.tables)
        return self._outcomes()

    @contextmanager
    def keep(self, *tables: str) -> Iterator[Self]:
        """Keeps these tables on inside the block, between tests and through `make_safe`.

        At the block's end the bench is made safe. Any stop, and closing the bench, still switches
        them off. A motor cannot be kept.
        """
        try:
            with self._kept.keeping(tables):
                yield self
        finally:
            failed = [] if self._closed else unsafe(self.make_safe())
        if failed := [outcome for outcome in failed if outcome.table in tables]:
            raise BenchError("; ".join(map(str, failed)))

    @property
    def kept(self) -> set[str]:
        """The tables that `keep` leaves on."""
        return self._kept.tables

    @property
    def switched_on(self) -> set[str]:
        """The supplies, loads, generators and relays that were used since they last went off."""
        tables, instruments = self._file.tables, self._instruments
        known = (name for name in instruments.opened if tables[name].role in STIMULUS_ROLES)
        return {name for name in known if not self._closed and instruments.safe_steps(name, False)}

    def warn_of_motors(self, warn: Callable[[str], None]) -> None:
        """`warn` is given the name of each motor's relay just before that closes."""
        self._instruments.before_motor = warn

    def prove_kept(self) -> None:
        """Raises unless all that is kept is still on and regulating."""
        self._kept.prove()

    def drop_kept(self) -> list[Outcome]:
        """`make_safe`, for what is kept too. Until its `keep` ends, `prove_kept` then raises."""
        self._kept.drop()
        return self.make_safe()

    def batch(self, *, afresh: bool = False) -> Batch:
        """Proves the stimulus for a value that is recorded now, unless that is done already."""
        return self._instruments.stimulus.batch(afresh=afresh)

    def close(self) -> None:
        """Makes the bench safe and lets go of it. Raises if anything may still be on."""
        if failed := unsafe(self.shut_down()):
            raise BenchError("; ".join(map(str, failed)))

    def shut_down(self) -> list[Outcome]:
        """`close`, with a warning on the terminal in place of the exception."""
        with interrupts.held():
            if self._closed or os.getpid() != self._owner:  # a forked child leaves the bench alone
                return []
            self._closed = True
            atexit.unregister(self.shut_down)
            self.mark("closing")
            with self._instruments.latch.closing(), self._release:
                self._safe.end()
                outcomes = self.make_safe(recheck=True)
                still_on = {outcome.table for outcome in unsafe(outcomes)}
                self._guardian.leave(still_on, self._instruments.opened)
                # In a replay nothing can be on, and a warning would only cry wolf.
                if unsafe(outcomes) and not isinstance(self._host, ReplayHost):
                    with suppress(OSError):  # after a hang-up there is no terminal
                        print(warning(unsafe(outcomes)), file=sys.stderr, flush=True)
            if self._folder:
                note_bench_closed(self._folder, self._states(), self.problems())
        return outcomes

    def log_to(self, folder: Path) -> None:
        """From now on, keeps the wire log and the captures in this run's folder."""
        self._folder = folder
        self._instruments.log_to(folder)
        self._guardian.log_to(folder)

    def describe(self) -> dict[str, Any]:
        """Keys for run.json."""
        return {
            "bench_file": self._file.origin,
            "bench": to_jsonable_python(self._file.document),
            "instruments": self._instruments.describe(),
            "safe_state": self._states(),
            **self._host.describe(),
        }

    def problems(self) -> list[str]:
        """Reasons to distrust a run on this bench."""
        overdue = calibration.errors(self._file)
        return [*self._host.problems(), *self._trouble(), *self._instruments.problems(), *overdue]

    def _take(self, stack: ExitStack, by_force: bool) -> None:
        from rig.bench.locks import WAY_OUT, Locks  # a simulation takes none

        locks = Locks(self._file, "run")
        if not by_force:
            stack.enter_context(locks)
            stack.enter_context(self._guardian)
            return
        self._instruments.latch.set(BY_RIG_SAFE)
        try:
            if locks.take("stop", FORCE_SECONDS):
                print("dice-rig: the run that had the bench was stopped", file=sys.stderr)
            stack.push(locks)
            self._guardian.patience = FORCE_SECONDS
            stack.enter_context(self._guardian)
        except (BenchError, OSError) as error:
            cause = str(error).removesuffix(WAY_OUT)  # that advice is being followed
            print(f"dice-rig: switching off all the same, although {cause}", file=sys.stderr)

    def _states(self) -> dict[str, str]:
        """What was confirmed a moment ago must not stand as the last word if we are killed now."""
        outcomes = self._outcomes()
        states = {outcome.what: outcome.state.value for outcome in outcomes}
        if self._host.outlives_run and not self._closed:
            states = dict.fromkeys(states or self._instruments.safe_links, IN_USE)
        return states | {outcome.what: outcome.state.value for outcome in unsafe(outcomes)}

    def _trouble(self) -> list[str]:
        reason, told = self._instruments.latch.reason, self._host.problems()
        stops = [f"the run was {reason}"] if reason and reason not in BY_SIGNAL else []
        return stops + [str(o) for o in unsafe(self._outcomes()) if o.reason not in told]

    def _outcomes(self) -> list[Outcome]:
        order = list(self._file.tables)
        outcomes = sorted(self._safe.outcomes, key=lambda outcome: order.index(outcome.table))
        if isinstance(self._host, ReplayHost):
            return [replace(o, state=State.UNREPLAYED) if unsafe([o]) else o for o in outcomes]
        return outcomes

    def _operator(self) -> Person:
        from rig.bench.operator import Operator

        return self._find_operator() if self._find_operator else Operator(self)
