"""A controller in its socket: it runs while it has power, and senses pi and the serial line."""

from collections.abc import Callable

from rig.sim.led_die.controller import Controller, Port, Pulses
from rig.sim.led_die.pins import PULL_UP_OHMS
from rig.sim.wire import Hear, Send
from rig.sim.world import World

RESET_VOLTS = 1.7
SENSE_NS = 5_000_000  # how often a moving pi is passed on
STEADY_VOLTS = 0.002
PI_OHMS = 10e3  # between pi and its supply


class Processor:
    def __init__(
        self, world: World, controller: Controller, set_pins: Callable[[int, Port], None]
    ) -> None:
        self.controller = controller
        self.pi_gain, self.pi_offset = 1.0, 0.0
        """What reaches pi of its source's voltage, and the volts that are added to that."""
        self._world, self._set_pins = world, set_pins
        self._vcc, self._pi = world.outputs["supply"], world.outputs["die_input"]
        self._powered = False
        self._send: Send = lambda data, seconds: None
        self._pulses: list[Pulses] | None = None

    def connect(self, send: Send) -> Hear:
        self._send = send
        return self._hear

    def advance(self, from_ns: int, until_ns: int, po_heard: bool) -> list[Pulses]:
        """Returns the pulses on po. They are many, so they are made only if they are heard."""
        self._pulses = [] if po_heard else None
        if self._has_power(until_ns) != self._powered:
            crossing = self._crossing(from_ns, until_ns)
            self._run(from_ns, crossing)
            self._powered, from_ns = not self._powered, crossing
            self.reset(crossing)
        self._run(from_ns, until_ns)
        return self._pulses or []

    def reset(self, at_ns: int) -> None:
        """Floats the pins, and restarts the program if there is power."""
        self._set_pins(at_ns, Port())
        if self._powered:
            self.controller.boot(at_ns)

    def _hear(self, data: bytes) -> None:
        if self._powered:
            self.controller.receive(data)
            if b"F" in data[:2] and self._world.strikes_once("board_resets_once"):
                self._world.after(0.1, lambda: self.reset(self._world.now_ns))

    def _has_power(self, at_ns: int) -> bool:
        return self._vcc.unloaded_volts(at_ns) >= RESET_VOLTS

    def _crossing(self, before: int, after: int) -> int:
        while after - before > 1000:
            middle = (before + after) // 2
            crossed = self._has_power(middle) != self._powered
            before, after = (before, middle) if crossed else (middle, after)
        return after

    def _run(self, now_ns: int, until_ns: int) -> None:
        while self._powered and now_ns < until_ns:
            moving = abs(self._pi_volts(now_ns) - self._pi_volts(until_ns)) > STEADY_VOLTS
            now_ns = min(until_ns, now_ns + SENSE_NS) if moving else until_ns
            self.controller.sense(self._vcc.unloaded_volts(now_ns), self._pi_volts(now_ns))
            self._step(now_ns)

    def _step(self, until_ns: int) -> None:
        for at_ns, port in self.controller.run(until_ns):
            self._set_pins(at_ns, port)
        if self._pulses is not None:
            self._pulses.append(self.controller.po_pulses())
        if sent := self.controller.transmitted():
            self._send(sent, 0)

    def _pi_volts(self, at_ns: int) -> float:
        volts = max(0.0, self._pi.unloaded_volts(at_ns) * self.pi_gain + self.pi_offset)
        if self.controller.pi_pulled_up:
            volts += (self._vcc.unloaded_volts(at_ns) - volts) * PI_OHMS / (PI_OHMS + PULL_UP_OHMS)
        return volts
