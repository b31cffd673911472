"""The die on the bench: the supply feeds its controller and, through the meter, its LED card."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

from drivers.errors import InputError, suggest
from rig.bench.file import BenchFile
from rig.bench.tables import Table
from rig.sim.led_die.circuit import LED_TYPES, Card, Solution, solve
from rig.sim.led_die.controller import Controller, Port
from rig.sim.led_die.model import Model
from rig.sim.led_die.pins import Damage, drives, probe_changes
from rig.sim.led_die.po_wire import PoWire
from rig.sim.led_die.processor import Processor
from rig.sim.world import World

CONTROLLER_OHMS = 5000.0  # 0.6 mA at 3 V, as an AVR at 1 MHz
AVERAGING_NS = 20_000_000  # instruments see the scan's mean current
SECOND_DIE = "second_die"
"""The table of a sound controller with no card, on the same supply, pi and po."""
HOLD_UP_SECONDS = 0.03


class Board:
    def __init__(self, world: World, file: BenchFile) -> None:
        spread, firmware = world.spread("die"), world.scenario.firmware
        self.card = Card.of(_card_kind(file), spread)
        self.damage: Damage | None = None
        self.browns_out = False
        """Whether the controller's Vcc collapses when a pin drives a load."""
        self.po_wire = PoWire(world)
        model = Model(spread.uniform(0.985, 1.015), world.noise("die"))
        self.processor = Processor(world, _load(firmware) if firmware else model, self._set_pins)
        self.processors = {"die": self.processor}
        if SECOND_DIE in file.tables:
            second = Model(1.03, world.noise(SECOND_DIE))
            self.processors[SECOND_DIE] = Processor(world, second, lambda at_ns, port: None)
        self._world, self._supply, self._meter = world, world.outputs["supply"], world.taps["meter"]
        self._ports: deque[tuple[int, Port]] = deque([(world.now_ns, Port())], maxlen=128)
        self._collapsing = False
        self._supply.load = self._supply_amps
        self._meter.amps = lambda: self.mean(lambda state: state.card_amps)
        self._meter.volts = lambda: self.mean(lambda state: state.card_volts)

    @property
    def model(self) -> Model:
        """For faults of the program. They must not pass for harmless when real firmware runs."""
        if not isinstance(self.processor.controller, Model):
            raise InputError(
                "that fault changes the simulator's model of the firmware, so it cannot apply "
                "with --firmware; build the fault into the firmware, or leave one of them out"
            )
        return self.processor.controller

    def advance(self, from_ns: int, until_ns: int) -> None:
        heard = self.po_wire.heard
        sent = [
            p for each in self.processors.values() for p in each.advance(from_ns, until_ns, heard)
        ]
        if heard:
            self.po_wire.carry(from_ns, until_ns, sent)
        else:
            self.po_wire.rest()

    def mean(self, quantity: Callable[[Solution], float]) -> float:
        """Of the card, as it is fed now."""
        return self._mean(self._supply.operating_point().volts, quantity)

    def _set_pins(self, at_ns: int, port: Port) -> None:
        if self.browns_out and port.directions and not self._collapsing:
            self._collapsing = True
            self._world.after(HOLD_UP_SECONDS, self._collapse)
        port, last = self.damage.to(port) if self.damage else port, self._ports[-1][1]
        if port != last:
            for net, level in probe_changes(last, port, self.card.bridged):
                self._world.nets[net].set(at_ns, level)
            self._ports.append((at_ns, port))

    def _collapse(self) -> None:
        self.processor.reset(self._world.now_ns)
        self._collapsing = False

    def _supply_amps(self, vcc: float) -> float:
        def drawn(state: Solution) -> float:
            return state.card_amps + sum(max(0.0, amps) for amps in state.pin_amps)

        return len(self.processors) * vcc / CONTROLLER_OHMS + self._mean(vcc, drawn)

    def _mean(self, vcc: float, quantity: Callable[[Solution], float]) -> float:
        shares: Counter[Port] = Counter()
        end, earliest = self._world.now_ns, self._world.now_ns - AVERAGING_NS
        for start, port in reversed(self._ports):
            shares[port] += end - max(start, earliest)
            if (end := start) <= earliest:
                break
        shares = +shares or Counter([self._ports[-1][1]])
        solved = {port: _solve(self.card, vcc, port, self._meter.ohms) for port in shares}
        return sum(quantity(solved[port]) * ns for port, ns in shares.items()) / shares.total()


def serial_port(world: World, tables: Sequence[Table]) -> Processor:
    board = world.part(Board)
    return board.processors.get(tables[0].name, board.processor)


def _load(file: Path) -> Controller:
    from rig.sim.led_die.firmware.controller import Firmware

    return Firmware(file)


def _card_kind(file: BenchFile) -> str:
    kind = file.heading.simulator.card.lower()
    if kind not in LED_TYPES:
        hint = suggest(kind, LED_TYPES)
        raise InputError(f"{file.origin}: simulator.card: {kind!r} is unknown; {hint}")
    return kind


@lru_cache(maxsize=256)
def _solve(card: Card, vcc: float, port: Port, feed_ohms: float) -> Solution:
    return solve(card, vcc, drives(port, vcc), feed_ohms)
