"""The die as it is played with: a supply on pi stands in for a button, a ramp or a knob."""

import random
from collections.abc import Callable, Collection
from functools import partial
from itertools import compress
from typing import TypeVar

from drivers.edges import Level, Traces
from drivers.errors import BoardFault
from drivers.reading import Reading
from rig.bench.bench import Bench
from rig.bench.roles.supply import GuardedSupply
from rig.devices.led_die.faces import CHANNEL_LEDS, CHANNELS
from rig.devices.led_die.frames import Frames
from rig.devices.led_die.powered import PoweredDie
from rig.devices.led_die.probe import lit_channels
from rig.devices.led_die.ratios import ratio

T = TypeVar("T")

FOLLOWS_IN = 0.07  # seconds: the die takes the mean of 32 readings of pi, one a slot
DISCHARGES_IN = 0.3  # from a supply that counts as off, to under one step of the speed
GLANCE = 0.04
LAP = 0.36  # the usual table at full speed. Presses that vary by this much reach every entry.
FULL_SPEED = 255
RAMP_STEPS = 6
MAX_STOPS = 80  # by then, a sound die has missed a given face 5 times in ten million


class Roller(PoweredDie):
    """The die with or without a test port."""

    def __init__(self, bench: Bench, vcc: float, amps: float | None = None) -> None:
        super().__init__(bench, vcc, amps)
        # The die has no randomness of its own. This hand's is seeded, for the sake of replays.
        self._hand = random.Random(0)

    def watch_at(self, volts: float, seconds: float) -> tuple[Frames, Reading]:
        """The spin with this on pi, and pi as a share of Vcc."""

        def measure() -> tuple[Frames, Reading]:
            frames, pi = self._watch_at(volts, seconds), self._pi.voltage()
            return frames, ratio(pi, self._bench.supply.voltage())

        return self._following_pi(measure)

    def press(self, seconds: float, rest_seconds: float) -> tuple[Frames, Frames]:
        """The die while its button is down, and after it is let go."""
        return self._following_pi(
            lambda: (self._watch_at(self._vcc, seconds), self._let_go(rest_seconds))
        )

    def ramp_down(self, step_seconds: float, rest_seconds: float) -> tuple[list[Frames], Frames]:
        """The die at each step of a ramp that falls from Vcc, and after it."""
        steps = [round(self._vcc * n / RAMP_STEPS, 2) for n in range(RAMP_STEPS, 0, -1)]
        return self._following_pi(
            lambda: ([self._watch_at(v, step_seconds) for v in steps], self._let_go(rest_seconds))
        )

    def roll(self, times: int) -> list[int]:
        """The face at rest after each spin at full speed, or 0 if there was none."""
        roll = self._roll_by_port if self._has_port else partial(self._roll, self._vcc)
        return self._following_pi(lambda: [roll() for _ in range(times)])

    def stop_on(self, face: int) -> None:
        """Shows a face. A die with no test port is rolled until it rests there."""
        if self._has_port:
            self._bench.die.show(face)
        elif all(self._roll(self._vcc) != face for _ in range(MAX_STOPS)):
            raise BoardFault(
                f"in {MAX_STOPS} rolls, the die never comes to rest on a {face}",
                code="face_missing",
            )

    def while_resting(self, faces: Collection[int], measure: Callable[[str], T]) -> T | None:
        """Rolls one of `faces`, if pi can. `measure` gets the lit channels. None if they change."""

        def between_looks() -> T | None:
            for _ in range(MAX_STOPS // 2 if "die_input" in self._bench else 0):
                if self._roll(self._vcc) in (0, *faces):
                    break
            if not (before := self._watch(GLANCE)).held_face:
                return None
            pattern = before.patterns[0]
            found = measure("".join(compress(CHANNELS, map(int, pattern))))
            return found if set(self._watch(GLANCE).patterns) == {pattern} else None

        return self._following_pi(between_looks)

    def check_for_short(self) -> None:
        """A short holds its pin at a rail, so its channel stays on, or never comes on."""
        spins = "die_input" in self._bench

        def look() -> Traces:
            if spins:
                self._set_pi(self._vcc)
            return lit_channels(self._capture(2 * GLANCE))

        for channel, edges in self._following_pi(look).items():
            if not len(edges.ticks) and (spins or edges.initial == Level.HIGH):
                how = "never goes off" if edges.initial == Level.HIGH else "never comes on"
                leds = " and ".join(f"LED {led}" for led in CHANNEL_LEDS[channel])
                raise BoardFault(
                    f"the channel of {leds} {how}: look for a short on its pin",
                    code="channel_fixed",
                )

    def _roll_by_port(self) -> int:
        """A supply takes over a second to rise and fall, and the port a fiftieth of that."""
        self._bench.die.spin(FULL_SPEED)
        self._bench.clock.sleep(LAP * self._hand.random())
        self._bench.die.follow_input()
        return self._watch(GLANCE).held_face

    def _roll(self, volts: float) -> int:
        self._pi.apply(volts)
        self._bench.clock.sleep(LAP * self._hand.random())
        return self._let_go(GLANCE).held_face

    def _set_pi(self, volts: float) -> None:
        """To prove its output, the supply waits for a fresh readback. The die follows meanwhile."""
        self._pi.apply(volts)
        self._bench.clock.sleep(max(0.0, FOLLOWS_IN - self._pi.spec.stale_seconds))

    def _watch_at(self, volts: float, seconds: float) -> Frames:
        self._set_pi(volts)
        return self._watch(seconds)

    def _let_go(self, seconds: float) -> Frames:
        """Set to 0 V, a supply may still give the 12 mV that keep a die creeping."""
        self._pi.voltage()  # if it has tripped, the die is not to blame
        self._pi.off()
        self._bench.clock.sleep(DISCHARGES_IN)
        return self._watch(seconds)

    def _watch(self, seconds: float) -> Frames:
        return Frames.of(self._capture(seconds))

    def _capture(self, seconds: float) -> Traces:
        traces: Traces = self._bench.die_probe.capture(seconds)
        return traces

    def _following_pi(self, measure: Callable[[], T]) -> T:
        command = self._bench.die.follow_input if self._has_port else lambda: None
        return self.while_doing(command, measure)

    @property
    def _pi(self) -> GuardedSupply:
        pi: GuardedSupply = self._bench["die_input"]
        return pi


def chi_squared(faces: list[int]) -> float:
    """Pearson's measure of how far the counts of six faces are from equal."""
    expected = len(faces) / 6
    return sum((faces.count(face) - expected) ** 2 / expected for face in range(1, 7))
