"""The die on the bench: the supply feeds its controller and, through the meter, its LED card."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import cycle
from pathlib import Path
from typing import Any

from drivers.errors import InputError, suggest
from drivers.settings import PinSettings
from rig.bench.file import BenchFile
from rig.bench.tables import Table
from rig.sim.gpio.wiring import PinLoad
from rig.sim.led_die.card import LED_TYPES, Card
from rig.sim.led_die.circuit import Drive, Solution, solve
from rig.sim.led_die.controller import Controller, Port
from rig.sim.led_die.model import Model
from rig.sim.led_die.pins import READS_HIGH, Damage, drives, probe_changes, shorted_lines
from rig.sim.led_die.po_wire import PoWire
from rig.sim.led_die.processor import Processor
from rig.sim.world import Net, World

CONTROLLER_OHMS = 5000.0  # 0.6 mA at 3 V, as an AVR at 1 MHz
AVERAGING_NS = 20_000_000  # instruments see the scan's mean current
OTHER_CLOCKS = (1.03, 0.97, 1.05, 0.95)
"""The clock rate of each further table of the role `die`.

Each is a sound controller with no card, on the same po.
"""
HOLD_UP_SECONDS = 0.03
MAX_STEPS = 30
LIT_AMPS = 200e-6  # what an operator would call lit, and not a glow
GPIO_VOLTS = 3.3
SERIES_OHMS = 330.0 + 40.0  # a bare card's resistor, and the line's own driver
PULL_DOWN = Drive(0.0, 50e3)  # as most lines are after a boot
DRIVEN_SHARE = 0.25  # of Vcc, to either side of the middle: a loaded pin stops short of the rails


class Board:
    """The card, its controllers and the wire on po, as one part of the world."""

    def __init__(self, world: World, file: BenchFile) -> None:
        spread, firmware = world.spread("die"), world.scenario.firmware
        self.card = Card.of(_card_kind(file), spread)
        self.damage: Damage | None = None
        self.browns_out = False
        """Whether the controller's Vcc collapses when a pin drives a load."""
        self.host_drives: list[Drive | None] | None = None
        """For a bare card: what the host's own pins do, in place of the controller's."""
        self.pins: dict[str, PinLoad] = {}
        for table in file.tables.values():
            if table.role == "die" and isinstance(table.settings, PinSettings):
                self.host_drives = [PULL_DOWN] * 3
                self.pins[table.name] = partial(_drive_from_host, self.host_drives)
        self.levels = {f"die_probe.p{pin}": _pin_level(world, pin) for pin in range(3)}
        self.po_wire = PoWire(world)
        ports = [name for name, table in file.tables.items() if table.role == "die"]
        has_port = bool(ports) or "die_probe" not in file.tables
        model = Model(spread.uniform(0.985, 1.015), world.noise("die"), has_port=has_port)
        controller = _load(firmware, needs_port=bool(ports)) if firmware else model
        controller.held_low = self._held_low
        self.processor = Processor(world, controller, self._set_pins)
        self.processors = {"die": self.processor}
        others = [name for name in ports if name != "die"] if "die" in ports else []
        for name, clock in zip(others, cycle(OTHER_CLOCKS), strict=False):
            other = Model(clock, world.noise(name))
            self.processors[name] = Processor(world, other, lambda at_ns, port: None)
        self._world, self._supply, self._meter = world, world.outputs["supply"], world.taps["meter"]
        self._ports: deque[tuple[int, Port]] = deque([(world.now_ns, Port())], maxlen=128)
        self._collapsing = False
        self._probed_card, self._held_lines = self.card, shorted_lines(self.card)
        self._feed_meter = world.taps["feed_meter"]
        self._feed_meter.amps = lambda: self._supply.operating_point().amps
        self._supply.load = lambda volts: self._board_amps(self._past_feed_meter(volts))
        self._meter.amps = lambda: self._now(lambda state: state.card_amps)
        self._meter.volts = lambda: self._now(lambda state: state.card_volts)

    @property
    def model(self) -> Model:
        """The program's model, for its faults.

        They must not pass for harmless when real firmware runs.
        """
        if not isinstance(self.processor.controller, Model):
            raise InputError(
                "that fault changes the simulator's model of the firmware, so it cannot apply "
                "with --firmware; build the fault into the firmware, or leave one of them out"
            )
        return self.processor.controller

    def advance(self, from_ns: int, until_ns: int) -> None:
        if self.card is not self._probed_card:
            self._probed_card, self._held_lines = self.card, shorted_lines(self.card)
            for net, level in self._held_lines.items():
                self._world.nets[net].set(from_ns, level)
        heard = self.po_wire.heard
        sent = [
            p for each in self.processors.values() for p in each.advance(from_ns, until_ns, heard)
        ]
        if heard:
            self.po_wire.carry(from_ns, until_ns, sent)
        else:
            self.po_wire.rest()

    def answer(self, name: str, about: dict[str, Any]) -> str | None:
        """What an operator sees lit."""
        if name != "lit_leds":
            return None
        return " ".join(str(n) for n in range(1, 10) if self._shines(n)) or "none"

    def _shines(self, number: int) -> bool:
        """Current that leaks or shorts past an LED makes no light."""
        led = self.card.leds[number - 1]
        sound = not (led.open or led.shorted or led.reversed)
        amps = self._now(lambda state: state.led_amps[number - 1])
        return sound and amps - self._vcc() / led.leak_ohms > LIT_AMPS

    def _vcc(self) -> float:
        return self._past_feed_meter(self._supply.operating_point().volts)

    def _past_feed_meter(self, volts: float) -> float:
        """The secant method. The load is smooth, and rises with the voltage."""
        if not (ohms := self._feed_meter.ohms):
            return volts
        last, here = volts, max(volts / 2, volts - ohms * self._board_amps(volts))
        for _ in range(MAX_STEPS):
            if abs(here - last) < 1e-5:
                break
            before, now = (v + ohms * self._board_amps(v) - volts for v in (last, here))
            last, here = here, max(0.0, min(volts, here - now * (here - last) / (now - before)))
        return here

    def _now(self, quantity: Callable[[Solution], float]) -> float:
        return self._mean(self._vcc(), quantity)

    def _set_pins(self, at_ns: int, port: Port) -> None:
        if self.browns_out and port.directions and not self._collapsing:
            self._collapsing = True
            self._world.after(HOLD_UP_SECONDS, self._collapse)
        port, last = self.damage.to(port) if self.damage else port, self._ports[-1][1]
        if port != last:
            for net, level in probe_changes(last, port, self.card.bridged):
                self._world.nets[net].set(at_ns, self._held_lines.get(net, level))
            self._ports.append((at_ns, port))

    def _held_low(self) -> int:
        vcc, port = self._supply.unloaded_volts(self._world.now_ns), Port(values=0b111)
        pins = tuple(drives(self.damage.to(port) if self.damage else port, vcc))
        volts = _solve(self.card, vcc, pins, self._meter.ohms).pin_volts
        return sum(1 << pin for pin in range(3) if volts[pin] < READS_HIGH * vcc)

    def _collapse(self) -> None:
        self.processor.reset(self._world.now_ns)
        self._collapsing = False

    def _board_amps(self, vcc: float) -> float:
        if self.host_drives is not None:
            return self._mean(vcc, lambda state: state.card_amps)

        def drawn(state: Solution) -> float:
            return state.card_amps + sum(max(0.0, amps) for amps in state.pin_amps)

        return len(self.processors) * vcc / CONTROLLER_OHMS + self._mean(vcc, drawn)

    def _mean(self, vcc: float, quantity: Callable[[Solution], float]) -> float:
        if self.host_drives is not None:
            return quantity(_solve(self.card, vcc, tuple(self.host_drives), self._meter.ohms))
        shares: Counter[Port] = Counter()
        end, earliest = self._world.now_ns, self._world.now_ns - AVERAGING_NS
        for start, port in reversed(self._ports):
            shares[port] += end - max(start, earliest)
            if (end := start) <= earliest:
                break
        shares = +shares or Counter([self._ports[-1][1]])
        ohms = self._meter.ohms
        solved = {port: _solve(self.card, vcc, tuple(drives(port, vcc)), ohms) for port in shares}
        return sum(quantity(solved[port]) * ns for port, ns in shares.items()) / shares.total()


def serial_port(world: World, tables: Sequence[Table]) -> Processor:
    """The controller at the far end of a die's table."""
    board = world.part(Board)
    return board.processors.get(tables[0].name, board.processor)


def _pin_level(world: World, pin: int) -> tuple[list[Net], Callable[[], float]]:
    value, driven = (world.nets[f"die_probe.{bit}{pin}"] for bit in "vd")

    def volts() -> float:
        vcc = world.outputs["supply"].unloaded_volts(world.now_ns)
        return vcc * (0.5 + driven.level * DRIVEN_SHARE * (1 if value.level else -1))

    return [value, driven], volts


def _drive_from_host(pins: list[Drive | None], pin: str, level: int | None) -> None:
    pins[int(pin[1])] = None if level is None else Drive(GPIO_VOLTS * level, SERIES_OHMS)


def _load(file: Path, *, needs_port: bool) -> Controller:
    from rig.sim.led_die.firmware.controller import Firmware

    return Firmware(file, needs_port=needs_port)


def _card_kind(file: BenchFile) -> str:
    kind = file.options.simulator.card.lower()
    if kind not in LED_TYPES:
        hint = suggest(kind, LED_TYPES)
        raise InputError(f"{file.origin}: simulator.card: {kind!r} is unknown; {hint}")
    return kind


_solve = lru_cache(maxsize=256)(solve)
