"""The whole machine on the simulated bench, with the pictures' readings taken from the world."""

import csv
import gc
import sqlite3
import sys
from array import array
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from drivers.errors import InputError
from reports.run import Run
from rig.bench.bench import Bench
from rig.bench.choice import choose_file
from rig.bench.host import Scenario, host_for
from rig.devices.dice_o_matic.bank.courier import Courier
from rig.devices.dice_o_matic.bank.file import BankFile
from rig.devices.dice_o_matic.bank.spool import Spool
from rig.devices.dice_o_matic.bank.terms import Block, Take
from rig.devices.dice_o_matic.controller import Band, Controller
from rig.devices.dice_o_matic.logbook import LIMITS, Logbook
from rig.devices.dice_o_matic.machine import Machine
from rig.devices.dice_o_matic.roller import Roller
from rig.devices.dice_o_matic.specification import specified_in
from rig.sim.dice_o_matic.buckets import Buckets
from rig.sim.dice_o_matic.conveyor import Conveyor
from tests.rig.devices.dice_o_matic.banked import banked_in
from tests.rig.devices.dice_o_matic.camera_shortcut import Shortcut

RELAYS = ("lights", "camera_trigger", "motor")


class Works:
    """A machine, with the simulator's truth beside it."""

    def __init__(self, stack, file, band, faults):
        host = host_for(file, Scenario(faults))
        self.bench = stack.enter_context(Bench(file, host).start())
        self.world = host.simulation.world
        self.bank = stack.enter_context(closing(BankFile(Path("bank"), simulated=True)))
        self.spool = stack.enter_context(closing(Spool(Path("spool"), simulated=True)))
        self.courier, controller = (
            Courier(self.spool, self.bank),
            Controller(band, specified_in(file.tables)),
        )
        eye = Shortcut(self.world)
        roller = Roller(self.bench, controller, eye, eye.see)
        self.machine = Machine(self.bench.clock, controller, roller, self.spool, self.courier)
        self.switched = []
        for name in RELAYS:
            self.world.nets[name].watchers.append(
                lambda at, on, name=name: self.switched.append((name, bool(on), at / 1e9))
            )

    @property
    def seconds(self):
        return self.bench.clock.now_ns() / 1e9

    def run(self, seconds, each_turn=lambda: None):
        def carry_on():
            each_turn()
            self.courier.deliver()
            return self.seconds < end

        end = self.seconds + seconds
        self.machine.run(carry_on)
        self.courier.deliver()


@pytest.fixture
def works(bench_file):
    with ExitStack() as stack:

        def build(*faults, band=(9000, 9000), **changes):
            file = choose_file(bench_file("relays", "ir_sync", **changes))
            return Works(stack, file, Band(*band), faults)

        yield build


def test_the_motor_is_last_on_and_first_off(works):
    rig = works(band=(1000, 1000))
    rig.run(90)
    ons, offs = [(name, True) for name in RELAYS], [(name, False) for name in RELAYS]
    assert [change[:2] for change in rig.switched] == ons + offs[::-1]
    assert rig.bank.level().level == 1000


@pytest.mark.parametrize(
    ("faults", "driver"), [((), "gpiod"), (("sync_bounce",), "gpiod"), ((), "rpi_gpio")]
)
def test_the_bank_gets_each_buckets_dice_once_and_in_order(works, faults, driver):
    rig, loads = works(*faults, ir_sync={"driver": driver}), {}
    buckets = rig.world.part(Buckets)
    load = buckets.load
    buckets.load = lambda number: loads.setdefault(number, load(number))
    rig.run(75)
    truth = [cube.value for n in sorted(loads) for cube in loads[n] if not cube.cocked]
    banked = bytes(banked_in("bank"))
    assert len(banked) == 1000
    assert 0 <= bytes(truth).find(banked) <= 18  # the run-up's buckets are let go


def test_a_jam_stops_the_motor_within_four_periods(works):
    rig, pulses = works("conveyor_jam"), []
    rig.world.nets["ir_sync.sync"].watchers.append(lambda at, up: up and pulses.append(at / 1e9))
    rig.run(60)
    (off,) = [at for name, on, at in rig.switched if name == "motor" and not on]
    assert 3 * 0.3125 < off - pulses[-1] < 4 * 0.3125


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("conveyor_jam", "jam"),
        ("clutch_slipping", "slipping clutch"),
        ("hopper_starved", "starved hopper"),
        ("lights_failed", "failed lights"),
        ("frames_dropped", "dropped frames"),
        ("dice_loaded", "biased rolls: face 6"),
    ],
)
def test_a_trouble_halts_it_and_a_new_program_leaves_it_off(works, fault, words):
    first = works(fault)
    first.run(100)
    assert first.spool.halt.startswith(words)
    assert not any(first.world.nets[name].level for name in RELAYS)
    assert first.bank.level().level == 0
    second = works()
    second.run(10)
    assert not second.switched


@pytest.mark.parametrize("period", [0.15, 0.6, 2.0])
def test_a_machine_of_another_speed_rolls_and_its_jam_is_noticed(works, period):
    interlock = {"capture": "ir_sync", "silence_seconds": 6.0, "start_seconds": 7.0}
    relays = {"needs_pulses": {"motor": interlock}} if period > 1 else {}
    rig = works(dice_o_matic={"period": period, "dice_per_bucket": 3}, relays=relays)
    rig.world.part(Conveyor).jams_after = 60
    rig.run(10 + 80 * period)
    assert rig.spool.halt.startswith("jam: the sync pulses stopped")
    assert rig.machine.roller.figures.buckets >= 55
    assert (rig.machine.roller.figures.dropped, max(rig.machine.roller.figures.yields)) == (0, 3)


def test_a_period_that_the_interlock_would_take_for_a_stop_is_refused(works):
    with pytest.raises(InputError, match="silence_seconds = 6, start_seconds = 7"):
        works(dice_o_matic={"period": 2})


def test_a_shallow_ramp_halts_it_within_50_000_rolls(works):
    rig = works("ramp_shallow", band=(50_000, 50_000))
    rig.run(3600)
    print(rig.spool.halt, rig.bank.level())
    assert rig.spool.halt.startswith("dice that do not tumble: rolls 1")
    assert rig.spool.count(held=True) == 1


def test_a_chain_that_never_moves_is_a_jam(works):
    rig = works()
    rig.world.part(Conveyor).jams_after = 0
    rig.run(30)
    assert rig.spool.halt.startswith("jam")
    assert not any(rig.world.nets[name].level for name in RELAYS)


def test_an_exception_switches_everything_off_and_latches_nothing(works):
    def interrupt():
        if rig.seconds > 8:
            raise KeyboardInterrupt

    rig = works()
    with pytest.raises(KeyboardInterrupt):
        rig.run(30, interrupt)
    assert next(name for name, on, _ in rig.switched if not on) == "motor"
    assert not any(rig.world.nets[name].level for name in RELAYS)
    assert not rig.spool.halt


@pytest.mark.study
def test_it_holds_the_bank_in_its_band(works, study_size):
    """Two hours of a small bank. In full, it is a fortnight of the real one."""
    band, days = study_size(((9500, 10_000), 2 / 24), ((920_000, 1_000_000), 14))
    rig, objects = works(band=band), []
    levels = array("q")  # a list of them would count as the machine's growth
    for number in range(band[1] // 1000):
        rig.bank.add(Block(id=f"old-{number}", simulated=True, rolls="1" * 1000))

    def each_turn():
        logbook.keep_up()
        if logbook.seconds >= 108 * len(levels):  # 80,000 a day
            rig.bank.take(Take(id=str(len(levels)), count=100))
            levels.append(rig.bank.level().level)
            if len(levels) % study_size(20, 800) == 0:
                gc.collect()
                objects.append(sys.getallocatedblocks())

    with Run(rig.bench, limits=LIMITS, html=False) as run:
        logbook = Logbook(run, rig.machine)
        rig.run(days * 86400, each_turn)
        logbook.write()
    with (run.folder / "measurements.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    hours = sum(float(row["value"]) for row in rows if row["name"] == "running_time") / 3600
    rolls = sum(int(row["value"]) for row in rows if row["name"] == "rolls")
    kept = sum(path.stat().st_size for path in run.folder.rglob("*") if path.is_file())
    print(f"level {min(levels)} to {max(levels)}; {hours / days:.3f} h a day; {rolls} rolls")
    print(f"allocated blocks {objects}; {kept} bytes in the run's folder")
    with closing(sqlite3.connect("spool")) as db:
        (loose,) = db.execute("SELECT length(loose) FROM machine").fetchone()
    assert sum(rig.bank.level().model_dump(include={"level", "dealt"}).values()) == (
        band[1] + rolls - loose
    )
    assert band[0] - 200 <= min(levels) <= max(levels) < band[1] + 1000
    assert sum(int(row["value"]) for row in rows if row["name"] == "face_count") == rolls
    assert 1.2 < hours / days < 1.6
    assert objects[-1] - objects[1] < 2000
    assert kept < 30_000 + 15_000 * days
    assert run.close().verdict == "PASS"
