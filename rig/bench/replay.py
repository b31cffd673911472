"""Plays a run's wire log and captures back to the real drivers: `--replay RUN`."""

from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from drivers.captures.role import CaptureFunction
from drivers.clock import VirtualClock
from drivers.connections import Connections
from drivers.edges import Traces
from drivers.errors import BenchError, InputError
from drivers.links.port import Port
from drivers.links.wire_log import Entry, Event, read_wire_log, wire_log_version
from drivers.settings import LinkSettings
from reports.run_record import RunRecord
from rig.bench.file import BenchFile
from rig.bench.host import CLOCK, Host
from rig.bench.instruments import CAPTURES, TEST, WIRE_LOG
from rig.bench.roles.capture import CaptureTable, log_name
from rig.bench.tables import Table

VERBS = {
    Event.OPENED: "connects",
    Event.SENT: "sends",
    Event.RECEIVED: "reads",
    Event.SILENCE: "reads",
    Event.CAPTURED: "captures",
    Event.TIMED: "times a step",
}


class Script:
    """What each instrument said and was told, in order."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._entries: defaultdict[str, deque[Entry]] = defaultdict(deque)
        self._difference = ""
        self._tests: list[tuple[int, str]] = []
        """Each test of the original, after the line at which it began."""
        self._at = -1
        self._left_out: list[range] = []
        self.opening = False
        """A driver that is being opened may be greeted by a test that is left out."""
        for entry in read_wire_log(path):
            if entry.instrument == TEST:
                self._tests.append((entry.line, entry.data.decode(errors="replace")))
            elif entry.event is not Event.NOTE:
                self._entries[entry.instrument].append(entry)

    def next(self, name: str, event: Event, data: bytes = b"") -> Entry:
        """The next entry, which must be this event or its failure."""
        if self._difference:
            raise BenchError(self._difference)
        entries = self._entries[name]
        while entries and self._is_left_out(entries[0]):
            if self.opening and _fits(entries[0], event, data):
                break
            entries.popleft()
        if entries and _fits(entries[0], event, data):
            return entries.popleft()
        now = f"now it {_action(event, data)}"
        self._difference = (
            f"the replay first differs at {self._where(entries[0])}; {now}"
            if entries
            else f"the replay first differs after the last line of {name} in {self._path}; {now}"
        )
        if self._left_out:
            self._difference += "; a test that is left out may have set it up, so replay them all"
        raise BenchError(self._difference)

    def begin(self, test: str) -> None:
        """Goes on to this test. What was said during those in between is left out."""
        later = range(self._at + 1, len(self._tests))
        if (at := next((n for n in later if self._tests[n][1] == test), None)) is not None:
            if at > later.start:
                self._left_out.append(range(self._tests[later.start][0], self._tests[at][0]))
            self._at = at

    def pass_over(self) -> None:
        """Leaves out all that was said during the present test."""
        if 0 <= self._at < len(self._tests) - 1:
            self._left_out.append(range(self._tests[self._at][0], self._tests[self._at + 1][0]))

    def leave_out(self, name: str) -> None:
        self._entries.pop(name, None)

    def problems(self) -> list[str]:
        if self._difference:
            return [self._difference]
        left = sorted(
            e for some in self._entries.values() for e in some if not self._is_left_out(e)
        )
        return [f"the replay ended before {self._where(entry)}" for entry in left[:1]]

    def _is_left_out(self, entry: Entry) -> bool:
        return any(entry.line in lines for lines in self._left_out)

    def _where(self, entry: Entry) -> str:
        then = _action(entry.event, entry.data if entry.event is Event.SENT else b"")
        return f"line {entry.line} of {self._path}, where the driver of {entry.instrument} {then}"


def _fits(entry: Entry, event: Event, data: bytes) -> bool:
    if entry.event is Event.FAILED:
        return True
    return VERBS[entry.event] == VERBS[event] and (event is not Event.SENT or entry.data == data)


def _action(event: Event, data: bytes) -> str:
    return VERBS.get(event, "fails") + (f" {str(data)[1:]}" if data else "")


class ReplayedPort:
    def __init__(self, name: str, script: Script) -> None:
        self._name, self._script = name, script
        self._play(Event.OPENED)

    def write(self, data: bytes) -> None:
        self._play(Event.SENT, data)

    def read(self, timeout: float) -> bytes:
        return self._play(Event.RECEIVED)

    def close(self) -> None:
        pass

    def _play(self, event: Event, data: bytes = b"") -> bytes:
        entry = self._script.next(self._name, event, data)
        if entry.event is Event.FAILED:
            raise OSError(entry.data.decode(errors="replace"))
        return entry.data


class ReplayedCapture:
    def __init__(self, name: str, identity: str | None, script: Script, folder: Path) -> None:
        self.identity = identity
        self._name, self._script, self._folder = name, script, folder

    def capture(self, seconds: float, max_silence: float | None = None) -> Traces:
        from drivers.recordings import read_recording

        entry = self._script.next(log_name(self._name), Event.CAPTURED)
        text = entry.data.decode(errors="replace")
        if entry.event is Event.FAILED:
            raise BenchError(text)
        return read_recording(self._folder / CAPTURES / Path(text).name)

    def watch(self) -> AbstractContextManager[CaptureFunction]:
        return nullcontext(self.capture)


class ReplayHost(Host):
    outlives_run = False

    def __init__(self, folder: Path) -> None:
        self.clock = VirtualClock()
        self.original = RunRecord.read(folder)
        self._facts = self.original.model_extra or {}
        if self._facts.get("bench_file") in (None, "--recording"):
            raise InputError(f"{folder} used no instruments, so there is nothing to replay")
        if not (folder / WIRE_LOG).is_file():
            raise InputError(f"{folder} has no {WIRE_LOG}; replay needs the whole run folder")
        self.source = "simulated" if self.original.source == "simulated" else "recorded"
        self._folder, self._script = folder, Script(folder / WIRE_LOG)
        self.wire_version = wire_log_version(folder / WIRE_LOG)

    def bench_file(self) -> BenchFile:
        return BenchFile.of(self._facts["bench"], f"the bench of {self._folder}")

    def open_driver(self, table: Table, connections: Connections) -> Any:
        if not isinstance(table, CaptureTable):
            self._script.opening = True
            try:
                return super().open_driver(table, connections)
            finally:
                self._script.opening = False
        self._script.leave_out(table.name)
        identity = self.original.instruments.get(table.name, {}).get("identity")
        return ReplayedCapture(table.name, identity, self._script, self._folder)

    def open_port(self, name: str, settings: LinkSettings) -> Port:
        return ReplayedPort(name, self._script)

    def timed(self, action: Callable[[], object]) -> tuple[int, int]:
        action()
        start, _, end = self._script.next(CLOCK, Event.TIMED).data.partition(b" ")
        if not (start.isdigit() and end.isdigit()):
            raise BenchError(f"a time in {self._folder / WIRE_LOG} is damaged")
        return int(start), int(end)

    def module(self, name: str) -> Any:
        raise BenchError(f"what went through {name} is not in the wire log, so cannot be replayed")

    def lacks(self, table: Table) -> str:
        if table.role != "camera":
            return ""
        self._script.pass_over()  # which is about to be skipped
        return "a run keeps no pictures to replay"

    def mark(self, test: str) -> None:
        self._script.begin(test)

    def describe(self) -> dict[str, Any]:
        return {"seed": self._facts.get("seed"), "replay_of": self.original.run_id}

    def problems(self) -> list[str]:
        return self._script.problems()
