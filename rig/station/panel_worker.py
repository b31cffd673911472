"""The process that holds the bench for the panel. It goes through the same guards as a plan."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from drivers import units
from drivers.errors import InputError, RigError
from drivers.reading import Reading
from rig.bench import interrupts
from rig.bench.bench import Bench
from rig.bench.choice import choose_file
from rig.bench.host import host_for
from rig.bench.roles.load import GuardedLoad
from rig.bench.roles.meter import GuardedMeter
from rig.bench.roles.relays import GuardedRelays
from rig.bench.roles.supply import GuardedSupply
from rig.bench.safety import unsafe
from rig.station.pipe import Message, StationPipe
from rig.station.setup import BARCODE

READ_SECONDS = 0.4
FUNCTIONS = ("voltage", "current", "resistance", "frequency", "ac_voltage")
"""A meter reads nothing until one is chosen, since the wrong one would open or short a circuit."""


class Controls:
    """The supplies, loads, relays and meters of an open bench."""

    def __init__(self, bench: Bench, roles: dict[str, str], pipe: StationPipe) -> None:
        self._bench, self._pipe = bench, pipe
        kinds = ("supply", "load", "relays", "meter")
        self._guards = {name: bench[name] for name, role in roles.items() if role in kinds}
        self._set: dict[str, str] = {}
        """What each supply, load, meter and relay was last told, for all that are not off."""

    def serve(self) -> None:
        """Works the panel until the station stops it."""
        while True:
            self._pipe.send("controls", controls=self._described())
            if command := self._pipe.receive(READ_SECONDS):
                self._attempt(command.get("table", ""), partial(self._obey, command))
            interrupts.raise_if_stopped()
            for name in self._guards:
                self._attempt(name, partial(self._read, name))

    def _attempt(self, name: str, action: Callable[[], None]) -> None:
        try:
            action()
        except InputError as error:  # refused before anything was sent
            self._pipe.send("trouble", text=str(error))
            if isinstance(self._guards.get(name), GuardedMeter):
                self._set.pop(name, None)
        except RigError as error:
            self._pipe.send("trouble", text=f"{error}. Everything was switched off.")
            self._all_off()

    def _all_off(self) -> None:
        self._set.clear()
        if unsafe(self._bench.make_safe()):
            raise KeyboardInterrupt  # closing tells the station, and leaves the guardian trying

    def _obey(self, command: Message) -> None:
        name, value = command.get("table", ""), command.get("value", "").strip()
        guard = self._guards.get(name)
        if guard is None:
            self._all_off()
        elif isinstance(guard, GuardedRelays):
            self._switch(name, guard, command.get("relay", ""), on=bool(value))
        elif not value:
            if not isinstance(guard, GuardedMeter):
                guard.off()
            self._set.pop(name, None)
        elif isinstance(guard, GuardedSupply):
            limit = command.get("amps", "").strip()
            guard.apply(_number(value, "V"), _number(limit, "A") if limit else None)
            self._set[name] = units.engineering(guard.setpoint, "V")
        elif isinstance(guard, GuardedLoad):
            guard.draw(amps := _number(value, "A"))
            self._set[name] = units.engineering(amps, "A") if amps else ""
        elif value in FUNCTIONS:
            self._set[name] = value

    def _switch(self, name: str, board: GuardedRelays, relay: str, *, on: bool) -> None:
        if on and relay in board.motors:
            raise InputError(f"{relay} runs only under a plan, which watches it for a jam")
        (board.on if on else board.off)(relay)
        self._set[f"{name}.{relay}"] = "on" if on else ""

    def _read(self, name: str) -> None:
        guard = self._guards[name]
        if isinstance(guard, GuardedSupply) and not guard.setpoint:
            self._set.pop(name, None)  # an interlock may have switched it off
        functions = []
        if isinstance(guard, GuardedSupply | GuardedLoad):
            functions = ["voltage", "current"]
        elif isinstance(guard, GuardedMeter) and name in self._set:
            functions = [self._set[name]]
        for function in functions:
            reading: Reading = getattr(guard, function)()
            if units.is_number(reading.value):
                facts = {key: getattr(reading, key) for key in ("value", "uncertainty", "unit")}
                label = f"{name} {function}"
                self._pipe.send("reading", name=label, at=time.time(), shown=str(reading), **facts)

    def _described(self) -> list[Message]:
        controls: list[Message] = []
        for name, guard in self._guards.items():
            control = {"table": name, "set": self._set.get(name, "")}
            if isinstance(guard, GuardedSupply | GuardedLoad):
                most = guard.envelope
                envelope = f"up to {most.volts:g} V, {units.engineering(most.amps, 'A')}"
                role = "supply" if isinstance(guard, GuardedSupply) else "load"
                controls.append(control | {"role": role, "envelope": envelope})
            elif isinstance(guard, GuardedMeter):
                controls.append({**control, "role": "meter", "functions": FUNCTIONS})
            elif isinstance(guard, GuardedRelays):
                free = [relay for relay in guard.names if relay not in guard.motors]
                states = {relay: bool(self._set.get(f"{name}.{relay}")) for relay in free}
                controls += [{**control, "role": "relays", "relays": states}] * bool(free)
        return controls


def _number(text: str, unit: str) -> float:
    if BARCODE.fullmatch(text):
        raise InputError(f"{text} looks like a label, so nothing was set")
    value, written = units.parse(text)
    if written not in (None, unit):
        raise InputError(f"{text!r} is in another unit; give it in {unit}")
    return value


def main() -> None:
    """Serves the panel. With `force`, it only takes the bench from its user and switches it off."""
    pipe = StationPipe()
    order = pipe.order()
    try:
        file = choose_file(order["bench"])
        bench = Bench(file, host_for(file), by_force=order["force"])
    except RigError as error:
        return pipe.send("trouble", text=str(error))
    pipe.send("opened")
    try:
        with suppress(KeyboardInterrupt):
            if not order["force"] and not unsafe(bench.make_safe()):
                roles = {name: table.role for name, table in file.tables.items()}
                Controls(bench, roles, pipe).serve()
    except RigError as error:
        pipe.send("trouble", text=str(error))
    finally:
        with suppress(KeyboardInterrupt), interrupts.held():
            pipe.send("closed", maybe_on=[str(each.what) for each in unsafe(bench.shut_down())])


if __name__ == "__main__":
    main()
