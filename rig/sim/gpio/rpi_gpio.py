"""The `RPi.GPIO` module: callbacks come late, bring no time, and merge edges that crowd them."""

import random
from collections import deque
from collections.abc import Callable

from drivers.clock import Clock
from rig.sim.gpio.header import Header, RemoteHeader


class CallbackClock:
    """Runs callbacks during a sleep, each seeing the time at which its thread would have run."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.during_sleep: Callable[[], None] = lambda: None
        self.pretend_ns: int | None = None

    def now_ns(self) -> int:
        return self._clock.now_ns() if self.pretend_ns is None else self.pretend_ns

    def sleep(self, seconds: float) -> None:
        self._clock.sleep(seconds)
        try:
            self.during_sleep()
        finally:
            self.pretend_ns = None


class RpiGpio:
    VERSION = "0.7.1 (simulated)"
    LOW, HIGH, OUT, IN, BOARD, BCM, RISING, FALLING, BOTH = 0, 1, 0, 1, 10, 11, 31, 32, 33
    PUD_OFF = 20

    def __init__(self, header: Header | RemoteHeader, clock: CallbackClock, seed: int) -> None:
        self._header, self._clock = header, clock
        self._latency = random.Random(f"seed {seed} RPi.GPIO")
        self._mode: int | None = None
        self._directions: dict[int, int] = {}
        self._watches: dict[int, tuple[int, int, Callable[[int], None]]] = {}
        self._level_in_callback: dict[int, int] = {}
        clock.during_sleep = self._call_back

    def setmode(self, mode: int) -> None:
        if self._mode not in (None, mode):
            raise ValueError("A different mode has already been set!")
        self._mode = mode

    def setwarnings(self, wanted: bool) -> None:
        pass

    def setup(
        self, channel: int, direction: int, pull_up_down: int = PUD_OFF, initial: int | None = None
    ) -> None:
        if self._mode is None:
            raise RuntimeError(
                "Please set pin numbering mode using GPIO.setmode(GPIO.BOARD) or "
                "GPIO.setmode(GPIO.BCM)"
            )
        if not 0 <= channel <= 53:
            raise ValueError("The channel sent is invalid on a Raspberry Pi")
        if direction == self.IN and initial is not None:
            raise ValueError("initial parameter is not valid for inputs")
        if direction == self.OUT:
            self._header.drive(channel, initial or self.LOW)  # the latch is low after a boot
        else:
            self._header.drive(channel, None)
        self._directions[channel] = direction

    def output(self, channel: int, level: int) -> None:
        if self._directions.get(channel) != self.OUT:
            raise RuntimeError("The GPIO channel has not been set up as an OUTPUT")
        self._header.drive(channel, level)

    def input(self, channel: int) -> int:
        if channel not in self._directions:
            raise RuntimeError("You must setup() the GPIO channel first")
        if channel in self._level_in_callback:
            return self._level_in_callback[channel]
        return int(self._header.level(channel))

    def add_event_detect(self, channel: int, edge: int, callback: Callable[[int], None]) -> None:
        if self._directions.get(channel) != self.IN:
            raise RuntimeError("You must setup() the GPIO channel as an input first")
        if channel in self._watches:
            raise RuntimeError("Conflicting edge detection already enabled for this GPIO channel")
        self._watches[channel] = self._header.watch([channel]), edge, callback

    def cleanup(self, channels: list[int]) -> None:
        for channel in channels:
            if self._directions.pop(channel, None) == self.OUT:
                self._header.drive(channel, None)
            if channel in self._watches:
                self._header.forget(self._watches.pop(channel)[0])

    def _call_back(self) -> None:
        for channel, (watch, edge, callback) in self._watches.items():
            changes = deque(self._header.take(watch))
            while changes:
                at_ns, _, level = changes.popleft()
                if edge in (self.BOTH, self.RISING if level else self.FALLING):
                    self._clock.pretend_ns = at_ns + self._latency.randrange(60_000, 260_000)
                    while changes and changes[0][0] <= self._clock.pretend_ns:
                        level = changes.popleft()[2]
                    self._level_in_callback = {channel: level}
                    callback(channel)
                    self._level_in_callback = {}
