"""The die on the bench: the supply feeds its controller and, through the meter, its LED card."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from functools import lru_cache

from drivers.errors import InputError, suggest
from rig.bench.file import BenchFile
from rig.bench.tables import Table
from rig.sim.led_die.circuit import LED_TYPES, Card, Drive, Solution, solve
from rig.sim.led_die.controller import Controller, Port
from rig.sim.led_die.model import Model
from rig.sim.wire import Hear, Send
from rig.sim.world import World

RESET_VOLTS = 1.7
CONTROLLER_OHMS = 5000.0  # 0.6 mA at 3 V, as an AVR at 1 MHz
PIN_OHMS = 25.0
AVERAGING_NS = 20_000_000  # instruments see the scan's mean current
SENSE_LINES = {"a": (0, 1), "b": (0, 0), "c": (1, 1), "d": (1, 0), "e": (2, 1)}


class Board:
    def __init__(self, world: World, file: BenchFile) -> None:
        spread = world.spread("die")
        self.card = Card.of(_card_kind(file), spread)
        self.model = Model(clock_ratio=spread.uniform(0.985, 1.015))
        self.controller: Controller = self.model
        self._world, self._supply, self._meter = world, world.outputs["supply"], world.taps["meter"]
        self._powered = False
        self._ports: deque[tuple[int, Port]] = deque([(world.now_ns, Port())], maxlen=128)
        self._send: Send = lambda data, seconds: None
        self._supply.load = self._supply_amps
        self._meter.amps = lambda: self._mean(self._vcc(), lambda state: state.card_amps)
        self._meter.volts = lambda: self._mean(self._vcc(), lambda state: state.card_volts)

    def connect(self, send: Send) -> Hear:
        self._send = send
        return self._hear

    def advance(self, from_ns: int, until_ns: int) -> None:
        if self._has_power(until_ns) != self._powered:
            crossing = self._crossing(from_ns, until_ns)
            self._run(crossing)
            self._powered = not self._powered
            self._reset(crossing)
        self._run(until_ns)

    def _hear(self, data: bytes) -> None:
        if self._powered:
            self.controller.receive(data)
            if b"F" in data[:2] and self._world.strikes_once("board_resets_once"):
                self._world.after(0.1, lambda: self._reset(self._world.now_ns))

    def _has_power(self, at_ns: int) -> bool:
        return self._supply.unloaded_volts(at_ns) >= RESET_VOLTS

    def _crossing(self, before: int, after: int) -> int:
        while after - before > 1000:
            middle = (before + after) // 2
            crossed = self._has_power(middle) != self._powered
            before, after = (before, middle) if crossed else (middle, after)
        return after

    def _reset(self, at_ns: int) -> None:
        self._set_pins(at_ns, Port())
        if self._powered:
            self.controller.boot(at_ns)

    def _run(self, until_ns: int) -> None:
        if self._powered:
            for at_ns, port in self.controller.run(until_ns):
                self._set_pins(at_ns, port)
            if sent := self.controller.transmitted():
                self._send(sent, 0)

    def _set_pins(self, at_ns: int, port: Port) -> None:
        if port != self._ports[-1][1]:
            for net, level in _probe_changes(self._ports[-1][1], port):
                self._world.nets[net].set(at_ns, level)
            self._ports.append((at_ns, port))

    def _vcc(self) -> float:
        return self._supply.operating_point().volts

    def _supply_amps(self, vcc: float) -> float:
        def drawn(state: Solution) -> float:
            return state.card_amps + sum(max(0.0, amps) for amps in state.pin_amps)

        return vcc / CONTROLLER_OHMS + self._mean(vcc, drawn)

    def _mean(self, vcc: float, quantity: Callable[[Solution], float]) -> float:
        shares: Counter[Port] = Counter()
        end = self._world.now_ns
        for start, port in reversed(self._ports):
            start = max(start, self._world.now_ns - AVERAGING_NS)
            shares[port] += end - start
            end = start
        shares = +shares or Counter([self._ports[-1][1]])
        solved = {port: _solve(self.card, vcc, port, self._meter.ohms) for port in shares}
        return sum(quantity(solved[port]) * ns for port, ns in shares.items()) / shares.total()


def serial_port(world: World, tables: Sequence[Table]) -> Board:
    return world.part(Board)


def _card_kind(file: BenchFile) -> str:
    kind = file.heading.simulator.card.lower()
    if kind not in LED_TYPES:
        hint = suggest(kind, LED_TYPES)
        raise InputError(f"{file.origin}: simulator.card: {kind!r} is unknown; {hint}")
    return kind


@lru_cache(maxsize=256)
def _solve(card: Card, vcc: float, port: Port, feed_ohms: float) -> Solution:
    pins = [
        Drive(vcc * (port.values >> n & 1), PIN_OHMS) if port.directions >> n & 1 else None
        for n in range(3)
    ]
    return solve(card, vcc, pins, feed_ohms)


@lru_cache(maxsize=4096)
def _probe_changes(before: Port, after: Port) -> list[tuple[str, int]]:
    return sorted(_probe_levels(after).items() - _probe_levels(before).items(), key=_by_level)


def _by_level(change: tuple[str, int]) -> tuple[int, str]:
    return change[1], change[0]


def _probe_levels(port: Port) -> dict[str, int]:
    """A comparator on each rail of each pin, and the port's own bits."""
    values, directions = ([bits >> n & 1 for n in range(3)] for bits in port)
    levels = {
        line: int(directions[pin] and values[pin] == level)
        for line, (pin, level) in SENSE_LINES.items()
    }
    levels |= {f"v{n}": values[n] for n in range(3)} | {f"d{n}": directions[n] for n in range(3)}
    return {f"die_probe.{line}": level for line, level in levels.items()}
