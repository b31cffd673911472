"""Runs the machine's own controller for the plans."""

from dataclasses import dataclass

from drivers.errors import BoardFault
from drivers.reading import Reading
from rig.bench.bench import Bench
from rig.devices.dice_o_matic.controller import Controller, Trouble
from rig.devices.dice_o_matic.drive import Drive
from rig.devices.dice_o_matic.roller import Figures, Roller
from rig.devices.dice_o_matic.specification import specification_of
from rig.devices.dice_o_matic.vision.frame_result import Reader

RELAY_SECONDS = 0.05
"""The most that we allow from a command to its contacts."""
PATIENCE_PERIODS = 9.6


def roll_for(seconds: float, bench: Bench, read: Reader) -> tuple[list[int], Figures]:
    """Runs the whole machine, and gives its rolls and figures. They go to no bank."""
    controller, rolls = Controller(specification=specification_of(bench)), []
    roller = Roller(bench, controller, bench.camera, read)
    with roller.rolling():
        while not controller.trouble and roller.figures.seconds < seconds:
            rolls += roller.turn()
    _raise_if_halted(controller)
    return rolls, roller.figures


@dataclass(frozen=True)
class JamStop:
    noticed: bool
    motor_off: Reading
    """The time to the motor's stop, from the last pulse that the controller was shown."""
    buckets_after: int
    """Those that really passed the gate after it."""


def feign_jam(after: float, bench: Bench) -> JamStop:
    """Hides the sync pulses from the controller, `after` seconds on. Nothing blocks the chain."""
    controller = Controller(specification=specification_of(bench))
    drive = _MaskedDrive(bench, controller)
    with drive.running(keep=True):
        drive.look_for(round(after * 1e9))
        _raise_if_halted(controller)
        drive.masked = True
        drive.look_for(round(PATIENCE_PERIODS * controller.specification.period * 1e9))
    delay = (drive.stopped_at - drive.last_shown) / 1e9 + RELAY_SECONDS / 2
    motor_off = Reading(delay, RELAY_SECONDS / 2, "s")
    return JamStop(controller.trouble is Trouble.JAM, motor_off, len(drive.hidden))


def _raise_if_halted(controller: Controller) -> None:
    if controller.trouble:
        raise BoardFault(controller.explain(), code=controller.trouble.name.lower())


class _MaskedDrive(Drive):
    def __init__(self, bench: Bench, controller: Controller) -> None:
        super().__init__(bench, controller)
        self.masked = False
        self.hidden: list[int] = []
        self.last_shown = self.stopped_at = 0

    def look_for(self, nanoseconds: int) -> None:
        end = self.now + nanoseconds
        while not self._controller.trouble and self.now < end:
            self.last_shown = max(self.look(), default=self.last_shown)

    def _stop(self) -> None:
        self.stopped_at, _ = self._bench.timed(super()._stop)
        self._new_pulses()

    def _new_pulses(self) -> list[int]:
        pulses = super()._new_pulses()
        if self.masked:
            self.hidden += pulses
        return [] if self.masked else pulses
