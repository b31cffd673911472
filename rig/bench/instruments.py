"""Opens each instrument when it is first needed, and wraps it in its role's guard."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from drivers.connections import Connections, Person, nobody
from drivers.edges import Traces
from drivers.links.link import Link
from drivers.links.port import Port
from drivers.links.wire_log import Event, WireLog
from drivers.settings import LinkSettings
from rig.bench import calibration
from rig.bench.file import BenchFile
from rig.bench.guard import BenchContext, Guard
from rig.bench.host import CLOCK, Host
from rig.bench.latched import LatchedPort, cover
from rig.bench.safety import Step
from rig.bench.stimulus import Stimulus
from rig.bench.tables import Table

WIRE_LOG = "wire.log"
CAPTURES = "captures"
TEST = "(test)"


class Instruments:
    def __init__(
        self,
        file: BenchFile,
        host: Host,
        motor_running: Callable[[bool], None] = lambda on: None,
        operator: Callable[[], Person] = nobody,
    ) -> None:
        self._tables, self._host, self._operator = file.tables, host, operator
        self.safe_links = {name: file.tables[name].link_name for name in file.safe_order()}
        """The link of each table that switches something, in the safe order."""
        self._log = WireLog(host.clock, host.wire_version)
        self._links: dict[str, Link] = {}
        self._drivers: dict[str, object] = {}
        self._guards: dict[str, Guard] = {}
        self._motors: set[str] = set()
        self._tell_guardian = motor_running
        self.before_motor: Callable[[str], None] = lambda relay: None
        self._context = BenchContext(
            host.clock,
            self._log,
            lambda name: self.guard(name) if name in self._tables else None,
            self._save_capture,
            self._motor_running,
        )
        self.latch, self.rails = self._context.latch, self._context.rails
        self.stimulus = Stimulus(self._tables, self._guards, self._context)
        self._folder: Path | None = None
        self._captures = 0

    def guard(self, name: str) -> Guard:
        """The table's guard. Its instrument is opened at the first call."""
        if name not in self._guards:
            table = self._tables[name]
            link = partial(self._link, table)
            connections = Connections(
                name, self._host.clock, link, self._host.module, self._operator
            )
            self._drivers[name] = self._host.open_driver(table, connections)
            guard = table.guard(self._drivers[name], self._context)
            if self._may_switch(table):
                cover(guard.instrument, name, self.latch, self.stimulus.using)
            self._guards[name] = guard
        return self._guards[name]

    def safe_steps(self, name: str, recheck: bool) -> list[Step]:
        """The steps that switch a table off. Without `recheck`, what is known off is left alone."""
        guard = self.guard(name)
        if name in self._context.live_sources():  # a value taken under it may be yet to come
            self.stimulus.prove(name)
        return guard.safe_steps(recheck)

    def prove_before_safe_state(self) -> None:
        """Loads and relays go off before the sources, and may end an overload unseen."""
        if not self._motors:  # a motor's stop waits for nothing
            self.stimulus.prove_sources()

    @property
    def opened(self) -> list[str]:
        """The tables whose instruments have been reached."""
        return list(self._guards)

    def hang_up(self) -> None:
        """Frees the ports of what switches. Each is opened again when it is next used."""
        for link in self._links.keys() & self.safe_links.values():
            self._links[link].close()

    def drop(self, name: str) -> None:
        """Closes a table's instrument, with all that share its link. The next use starts afresh."""
        link_name = self._tables[name].link_name
        for table in self._tables.values():
            if table.link_name == link_name:
                self._guards.pop(table.name, None)
                self._close(self._drivers.pop(table.name, None))
        if link := self._links.pop(link_name, None):
            link.retire()

    def mark(self, test: str) -> None:
        """Notes in the wire log that a test, or the closing, begins."""
        self._log.add(TEST, Event.NOTE, test)
        self._host.mark(test)

    def begin_test(self) -> None:
        """Forgets what the next test must not see. It may have to wait for an instrument."""
        for guard in self._guards.values():
            guard.begin_test()
        self.stimulus.begin_test()

    def timed(self, action: Callable[[], object]) -> tuple[int, int]:
        start, end = self._host.timed(action)
        self._log.add(CLOCK, Event.TIMED, f"{start} {end}")
        return start, end

    def log_to(self, folder: Path) -> None:
        self._folder = folder
        self._log.write_to(folder / WIRE_LOG)

    def describe(self) -> dict[str, dict[str, Any]]:
        return {name: self._describe(table) for name, table in self._tables.items()}

    def problems(self) -> list[str]:
        failure = self._log.failure
        return [f"{WIRE_LOG} or {CAPTURES} is incomplete: {failure}"] if failure else []

    def close(self) -> None:
        for driver in self._drivers.values():
            self._close(driver)
        for link in self._links.values():
            link.retire()
        self._log.close()

    def _close(self, driver: object) -> None:
        with suppress(Exception), self.latch.switching_off():
            getattr(driver, "close", lambda: None)()

    def _may_switch(self, table: Table) -> bool:
        """Whether a table may switch anything. A user's own role may, for all that we know."""
        return table.rank is not None or (
            type(table) is Table and ":" in table.role_settings.driver
        )

    def _motor_running(self, relay: str, running: bool) -> None:
        if running and relay not in self._motors:
            self.before_motor(relay)
        self._motors = self._motors | {relay} if running else self._motors - {relay}
        self._tell_guardian(bool(self._motors))

    def _link(self, table: Table, settings: LinkSettings) -> Link:
        if table.link_name not in self._links:
            sharing = [t for t in self._tables.values() if t.link_name == table.link_name]
            open_port: Callable[[], Port] = partial(self._host.open_port, sharing[0].name, settings)
            if any(map(self._may_switch, sharing)):
                open_port = partial(LatchedPort, open_port, sharing[0].name, self.latch)
            self._links[table.link_name] = Link(
                sharing[0].name,
                open_port,
                settings.timeout,
                self._host.clock,
                self._log,
                is_stream=settings.is_stream,
                only_measures=all(t.role == "meter" for t in sharing),
            )
        return self._links[table.link_name]

    def _save_capture(self, name: str, traces: Traces) -> str:
        """Saves a capture, and gives its path in the run. A full disk must not stop a safe step."""
        if not self._folder:
            return ""
        from drivers.recordings import write_vcd

        self._captures += 1
        path = f"{CAPTURES}/{self._captures:03}_{name}.vcd"
        try:
            (self._folder / CAPTURES).mkdir(exist_ok=True)
            write_vcd(self._folder / path, traces)
        except OSError as error:
            self._log.failure = error
        return path

    def _describe(self, table: Table) -> dict[str, Any]:
        driver, guard = self._drivers.get(table.name), self._guards.get(table.name)
        return {
            "driver": table.role_settings.driver,
            "identity": getattr(driver, "identity", None),
            **calibration.describe(table),
            "accuracy_unconfirmed": guard.unconfirmed_accuracy() if guard else [],
        }
