"""Rigol DS1054Z and its four-channel kin: one single shot, read from deep memory in chunks.

Commands: MSO1000Z/DS1000Z Programming Guide. The probes' attenuation is left as the user set it.
"""

import math
from fractions import Fraction
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from drivers.clock import Deadline
from drivers.connections import Connections
from drivers.edges import Traces
from drivers.errors import BenchError
from drivers.recordings.analog import digitise
from drivers.recordings.options import Options
from drivers.recordings.recording import Samples, Timeline, Volts
from drivers.scopes import ds1000z_memory as memory
from drivers.scopes.ds1000z_memory import DIVISIONS
from drivers.settings import VisaSettings

SCALES = [digit * 10.0**power for power in range(-3, 2) for digit in (1, 2, 5)]
POLL_SECONDS = 0.1
PINS = {"p0", "p1", "p2"}
STATES = {state: state for state in ("TD", "WAIT", "RUN", "AUTO", "STOP")}


class RigolDs1000z:
    class Settings(VisaSettings):
        channels: Annotated[dict[str, Literal[1, 2, 3, 4]], Field(min_length=1)]
        depth: Literal[30_000, 300_000, 3_000_000] = 300_000
        """Points to a channel. More resolve finer, and take longer to fetch."""

    def __init__(self, settings: Settings, connections: Connections) -> None:
        self._scpi = memory.connect(connections.link(settings))
        self._name, self._clock = connections.name, connections.clock
        self._channels, self._depth = settings.channels, settings.depth
        self.identity = self._scpi.identity

    def capture(self, seconds: float, max_silence: float | None = None) -> Traces:
        scale = self._scale_for(seconds)
        self._set_up(scale)
        self._shoot(DIVISIONS * scale)
        rate = round(self._scpi.number(":ACQ:SRAT?"))
        points = 16 * math.ceil(seconds * rate / 16)
        waves = {name: Samples(self._volts(n, points)) for name, n in self._channels.items()}
        timeline = Timeline(start=0, stop=points, tick=Fraction(1, rate), stamp_error=0.5 / rate)
        return digitise(waves, timeline, Options(three_level=waves.keys() == PINS))

    def _scale_for(self, seconds: float) -> float:
        if seconds > DIVISIONS * SCALES[-1]:
            raise BenchError(f"{self._name} holds {DIVISIONS * SCALES[-1]:g} s; capture for less")
        return next(scale for scale in SCALES if DIVISIONS * scale >= seconds)

    def _set_up(self, scale: float) -> None:
        commands = [":RUN", ":TIM:MODE MAIN", ":ACQ:TYPE NORM", f":TIM:MAIN:SCAL {scale:g}"]
        commands += [f":CHAN{n}:DISP ON" for n in (1, 2, 3, 4)]  # the depths on offer go by these
        for n in self._channels.values():  # from -2 V to 6 V
            commands += [f":CHAN{n}:{each}" for each in ("COUP DC", "INV OFF", "SCAL 1", "OFFS -2")]
        self._scpi.set_up(*commands, f":ACQ:MDEP {self._depth}")

    def _shoot(self, window: float) -> None:
        self._scpi.write(":SING")
        self._scpi.set_up()  # sent again from here on, it would start the scope running
        stale, too_late = Deadline(self._clock, window + 1), Deadline(self._clock, 2 * window + 5)
        begun = False
        while too_late.remaining():
            self._clock.sleep(max(POLL_SECONDS, window / 50))
            state = self._scpi.choice(":TRIG:STAT?", STATES)
            if state == "WAIT":
                self._scpi.write(":TFOR")
            if state == "STOP" and (begun or not stale.remaining()):  # or it is the last shot's
                return
            begun |= state != "STOP"
        raise BenchError(f"{self._name} does not finish its shot; press Default on it, and retry")

    def _volts(self, channel: int, points: int) -> Volts:
        preamble = memory.select(self._scpi, channel)
        codes = memory.read_codes(self._scpi, 0, points)
        return (codes.astype(np.float32) - preamble.zero) * preamble.step
