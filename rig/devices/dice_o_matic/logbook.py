"""The machine's figures as an ordinary run, with a test for each hour in which it rolled."""

from pathlib import Path

from drivers.reading import Reading
from reports.run import Run
from reports.verdicts import Verdict
from rig.devices.dice_o_matic.machine import Machine
from rig.devices.dice_o_matic.roller import Figures

PLAN = "dice_roll"
LIMITS = Path(__file__).with_name("logbook_limits.toml")
HOUR = 3600
MIN_BUCKETS = 200
"""An hour with fewer buckets says too little for its shares to be judged."""


class Logbook:
    def __init__(self, run: Run, machine: Machine) -> None:
        self._run, self._machine = run, machine
        self._began, self._hour = machine.clock.now_ns(), 1
        self._rolls_written = 0

    @property
    def seconds(self) -> float:
        return (self._machine.clock.now_ns() - self._began) / 1e9

    @property
    def rolls(self) -> int:
        return self._rolls_written + self._machine.roller.figures.tally.rolls

    def keep_up(self) -> None:
        """Writes the last hour, once it is over, if the machine rolled in it."""
        if (hour := 1 + int(self.seconds // HOUR)) > self._hour:
            if self._machine.roller.figures.seconds:
                self.write()
            self._hour = hour

    def write(self) -> None:
        """Writes the figures since the last time as one test, and starts them afresh."""
        machine, record = self._machine, self._run.record
        self._rolls_written = self.rolls
        figures, machine.roller.figures = machine.roller.figures, Figures()
        self._run.begin_test(PLAN, "hour", {"hour": self._hour})
        record("running_time", Reading(figures.seconds, 0.0, "s"))
        record("rolls", figures.tally.rolls)
        for face in range(1, 7):
            record("face_count", figures.tally.read[face], face=face)
        if figures.buckets >= MIN_BUCKETS:
            self._write_shares(figures)
        if machine.courier.level is not None:
            record("bank_level", machine.courier.level)
        record("blocks_waiting", machine.spool.count())
        record("halts", int(bool(halt := machine.spool.halt)))
        self._run.end_test(Verdict.FAIL if halt else Verdict.PASS, figures.seconds, halt)

    def _write_shares(self, figures: Figures) -> None:
        record, tally = self._run.record, figures.tally
        stated = self._machine.controller.specification
        capacity = Reading(stated.dice_per_bucket / stated.period, 0.0, "Hz")
        record("roll_rate", figures.rate)
        record("capacity_used", figures.rate / capacity)
        record("frames_dropped", figures.dropped / figures.buckets)
        record("pictures_refused", tally.refused / figures.buckets)
        record("buckets_empty", tally.empty / figures.buckets)
        if stated.read_by == "colour":  # only a colour tells what a refused die showed
            record("refusals_even_p", tally.favour_p())
        if warning := tally.favouritism():
            self._run.remark(PLAN, warning)
