"""Every uncertain quantity that the plans record, held to the simulated world's truth.

Each bench has its own instruments, its own unit and its own noise. The truths come from the world's
parts, and never from the code that measures them.
"""

import math
from collections import defaultdict
from functools import cache

import numpy as np
import pytest
from scipy.optimize import brentq

import rig
from drivers.clock import VirtualClock
from reports.run import Run
from rig.bench.choice import choose_file
from rig.devices.led_die.frames import Frames
from rig.devices.puzzle_die.bars import read_bars
from rig.sim.assembly import Simulation
from rig.sim.dice_o_matic import camera, conveyor
from rig.sim.dice_o_matic.buckets import PLACES, Buckets
from rig.sim.led_die.board import CONTROLLER_OHMS, Board
from rig.sim.led_die.circuit import solve
from rig.sim.led_die.model import GAP_NS, STEADY
from rig.sim.led_die.pins import drives
from rig.sim.puzzle_die.printout import Printout
from rig.sim.world import World

PORTS = dict(zip(["none", *"ABCDE", "p2_low"], STEADY, strict=True))
PITCH = 3.75 * 0.0254
STAMP_LATE, STAMP_SPREAD = 13.5e-6, 13e-6
NO_TRUTH = {"edge_blur", "pictures_refused", "dice_with_remainder"}
"""These describe the picture reader, of which the world knows nothing."""


class Die:
    def __init__(self, world, monkeypatch):
        self.world, self.board = world, world.part(Board)
        self.card_volts, self.fed, self.speeds = [], [], []
        self.metered = []
        meter, feed, of = world.taps["meter"], world.taps["feed_meter"], Frames.of
        amps, fed = meter.amps, feed.amps

        def read():
            self.metered.append(amps())
            if self.metered[-1] < 10e-3:  # a ghost's, and no lit pair's
                self.card_volts.append(meter.volts())
            return self.metered[-1]

        def watch(traces):
            self.speeds.append(self.board.model._pi.speed / 256)
            return of(traces)

        meter.amps, feed.amps = read, lambda: self.fed.append(fed()) or self.fed[-1]
        monkeypatch.setattr(Frames, "of", watch)

    def card(self, case, vcc=3.0):
        return solve(self.board.card, vcc, drives(PORTS[case], vcc))

    def whole(self, case, vcc=3.0):
        state = self.card(case, vcc)
        return vcc / CONTROLLER_OHMS + state.card_amps + sum(max(0, a) for a in state.pin_amps)

    def lit(self, case):
        return self.card(case).card_amps if case in "BD" else self.whole(case) - self.whole("none")

    def drawn(self):
        return (self.fed or [self.world.outputs["supply"].operating_point().amps])[-1]

    def sides(self, *sides):
        return mismatch(*(np.mean([self.lit(case) for case in side]) for side in sides))

    def volts(self, table):
        return self.world.outputs[table].operating_point().volts

    def truths(self, plan, vcc=0, case="", pin=0, speed=0, step=0, face=0, **_):
        slot = round(1e6 / self.board.model.clock_ratio) / 1e9
        lit, frame = slot - GAP_NS / 1e9, 5 * slot
        return {
            "vcc_card": lambda: [v for v in self.card_volts if abs(v - vcc) < 0.05][-1],
            "ghost_current": lambda: self.card("none", vcc).card_amps,
            "glow_onset": lambda: brentq(lambda v: self.card("none", v).card_amps - 1e-6, 2, 3.5),
            "ghost_ratio": lambda: self.card("none").card_amps / 2 / self.lit("B"),
            "check_current": lambda: self.drawn(),
            "knee_current": lambda: min(self.card(pair, 1.9).card_amps for pair in "BD"),
            "floating_current": lambda: self.metered[-1],
            "idle_current": lambda: self.whole("none"),
            "lit_current": lambda: self.lit(case),
            "unlit_current": lambda: self.card("p2_low").card_amps,
            "high_pairs_mismatch": lambda: self.sides("A", "C"),
            "low_pairs_mismatch": lambda: self.sides("B", "D"),
            "sides_mismatch": lambda: self.sides("AC", "BD"),
            "centre_mismatch": lambda: self.sides("E", "AC"),
            "ghost_path": lambda: self.card("CA"[pin]).card_amps,
            "ghost_paths_mismatch": lambda: mismatch(*(self.card(c).card_amps for c in "CA")),
            **dict.fromkeys(["slot_width", "slot_shortest", "slot_longest"], lambda: lit),
            **dict.fromkeys(["frame_period", "frame_longest"], lambda: frame),
            "slot_overlap": lambda: 0,
            "duty": lambda: lit / frame / (2 if plan == "flicker" else 1),
            "faces_per_second": lambda: speed / 256 / frame / (2 if speed >= 128 else 1),
            "speed_error": lambda: self.speeds[-1] - self.volts("die_input") / self.volts("supply"),
            "speed_pressed": lambda: self.speeds[-2],
            "slowing": lambda: self.speeds[-8 + step] - self.speeds[-7 + step],
            "po_level": lambda: (face - 1) / 5,
            "servo_pulse": lambda: 1e-3 + 1e-3 * (face - 1) / 5,
        }


def mismatch(first, second):
    return 2 * (first - second) / (first + second)


@cache
def random_jitter():
    """As a share of the period, from an hour of a chain whose slots are in their places."""
    world, rises = World(VirtualClock()), []
    chain = conveyor.Conveyor(world, choose_file("sim"))
    chain.slot_error_degrees, world.nets["motor"].level = 0, 1
    world.nets["ir_sync.sync"].watchers.append(lambda at, level: level and rises.append(at))
    chain.advance(0, 3600 * 10**9)
    periods = np.diff(rises[20:])
    return periods.std() / periods.mean()


class Machine:
    def __init__(self, world, monkeypatch):
        self.world, self.rises, self.moves = world, [], []
        for net, times in (("ir_sync.sync", self.rises), ("motor", self.moves)):
            world.nets[net].watchers.append(
                lambda at, up, net=net, to=times: (up or net == "motor") and to.append(at / 1e9)
            )

    def range_of_periods(self, seconds):
        return np.ptp(np.diff([at for at in self.rises if at > self.world.now_ns / 1e9 - seconds]))

    def truths(self, plan, **_):
        chain, buckets = self.world.part(conveyor.Conveyor), self.world.part(Buckets)
        eye, period = self.world.part(camera.Camera), 1 / chain.full_speed
        slip = chain.slot_error_degrees / 180
        rate = chain.full_speed * PLACES * buckets.fill * (1 - buckets.cocked_chance)
        seen = PITCH * math.cos(math.radians(45))  # the camera looks at a slope
        shown = eye.delay + eye.exposure + camera.READOUT_SECONDS + 0.001 - STAMP_LATE
        return {
            "trigger_period": lambda: period,
            "trigger_jitter_rms": lambda: period * math.hypot(random_jitter(), slip),
            "trigger_jitter_random": lambda: period * random_jitter(),
            "trigger_jitter_pp": lambda: self.range_of_periods(26),
            "trigger_slot_offset": lambda: period * abs(slip),
            "trigger_slot_travel": lambda: PITCH * abs(slip),
            **dict.fromkeys(["trigger_jitter_tone", "trigger_drift"], lambda: 0),
            "chain_speed": lambda: PITCH / period,
            "speed_unevenness": lambda: self.range_of_periods(14) / period,
            "run_up_time": lambda: 0.008 + conveyor.SPIN_UP * math.log(10),
            "motor_off_delay": self.since_last_shown_pulse,
            "stamp_delay": lambda: STAMP_LATE,
            "stamp_jitter_rms": lambda: STAMP_SPREAD / math.sqrt(12),
            "roll_rate": lambda: rate,
            "rolls_a_day": lambda: rate * 86_400,
            "largest_bias": lambda: 0,
            "dice_per_bucket": lambda: PLACES * buckets.fill,
            "dice_cocked": lambda: buckets.cocked_chance,
            "picture_delay": lambda: shown,
            "row_offset": lambda: seen * (slip / 2 + (eye.delay + eye.exposure / 2) / period),
            "row_scatter": lambda: math.hypot(
                seen * slip / 2, seen * 0.0003, 0.15e-3 / math.sqrt(4.7)
            ),
        }

    def since_last_shown_pulse(self):
        """That pulse is the one a second before the stop, give or take half a period."""
        off = self.moves[-1]
        return min((off - at for at in self.rises), key=lambda delay: abs(delay - 1.1))


class Puzzle:
    def __init__(self, world, monkeypatch):
        self.printout = world.part(Printout)

    def sizes(self, part, bars=range(9)):
        return [self.printout._size(str(bar), part) / 1000 for bar in bars]

    def gap(self):
        return (min(self.sizes("length")) - 3 * max(self.sizes("width") + self.sizes("height"))) / 2

    def truths(self, plan, bar=0, **_):
        bumps = self.sizes("bump", [each.name for each in read_bars() if each.bumps])
        drawn = {"length": 0.062, "width": 0.02, "height": 0.02, "recess": 0.005, "bump": 0.005}
        return {
            **{f"{p}_error": lambda p=p: self.sizes(p, [int(bar)])[0] - drawn[p] for p in drawn},
            "gap": self.gap,
            "bump_clearance": lambda: self.gap() + min(self.sizes("recess")) - max(bumps),
        }


FEED_METER = {"role": "meter", "driver": "keysight_344xx"}
STUDIES = {
    "currents": (Die, ["ghost_glow", "wiring"]),
    "currents with a feed meter": (Die, ["ghost_glow", "wiring"]),
    "scan": (Die, ["multiplex_timing", "flicker", "spin", "roll", "bynase"]),
    "conveyor": (Machine, ["trigger_jitter", "conveyor_speed", "jam_stop", "rig_timing"]),
    "camera": (Machine, ["frame_sync", "pip_reading", "throughput", "roll_fairness"]),
    "puzzle": (Puzzle, ["puzzle_fit"]),
}


def assert_held(held, benches):
    """In 90 % of the full study. A quick one can only ask that of all quantities together."""
    shares = {name: np.mean(each) for name, each in held.items()}
    print(f"\n{benches} benches:", ", ".join(f"{k} {share:.1%}" for k, share in shares.items()))
    if benches >= 200:
        assert {name: share for name, share in shares.items() if share < 0.9} == {}
    assert np.mean(list(shares.values())) >= 0.8


@pytest.mark.study
@pytest.mark.parametrize("study", STUDIES)
def test_recorded_intervals_hold_the_truth(study, run_plans, bench_file, study_size, monkeypatch):
    (kind, plans), held, now = STUDIES[study], defaultdict(list), {}
    build, record = Simulation.__init__, Run.record

    def watched(simulation, *arguments):
        build(simulation, *arguments)
        now["world"] = kind(simulation.world, now["patch"])

    def judged(run, name, value, /, **conditions):
        row = record(run, name, value, **conditions)
        if isinstance(value, rig.Reading) and row.uncertainty and name not in NO_TRUTH:
            truth = now["world"].truths(row.plan, **row.conditions)[name]()
            case = row.conditions.get("case", "") if name == "lit_current" else ""
            held[f"{row.plan}.{name} {case}".strip()].append(value.low <= truth <= value.high)
        return row

    monkeypatch.setattr(Simulation, "__init__", watched)
    monkeypatch.setattr(Run, "record", judged)
    options = ["-k", "not test_two_dice and not test_fairness and not test_command_latency"]
    if "feed" in study:
        options.append(f"--bench={bench_file('supply', 'meter', 'die', feed_meter=FEED_METER)}")
    for seed in range(benches := study_size(1, 200)):
        with monkeypatch.context() as now["patch"]:
            result = run_plans(f"--sim-seed={seed}", f"--serial={seed}", *options, plans=plans)
        assert result.record["verdict"] in ("PASS", "INCONCLUSIVE"), result.output
    assert_held(held, benches)


@pytest.mark.study
@pytest.mark.parametrize("supply", ["rigol_dp800", "keysight_e36300", "siglent_spd3303x"])
def test_differences_from_one_instrument_hold_the_truth(supply, bench_file, study_size):
    file, held = bench_file("supply", "meter", supply={"driver": supply}), defaultdict(list)
    for seed in range(benches := study_size(5, 200)):
        with rig.sim.bench(file, seed=seed) as bench:
            world, seen = bench._host.simulation.world, defaultdict(list)
            world.outputs["supply"].load = lambda volts: volts / 50
            world.taps["meter"].volts = lambda w=world: w.outputs["supply"].operating_point().volts
            for volts in (1.5, 3.0, 3.02):
                bench.supply.apply(volts)
                bench.clock.sleep(2)
                true = world.outputs["supply"].operating_point()
                seen["readback"].append((bench.supply.voltage(), true.volts))
                seen["current"].append((bench.supply.current(), true.amps))
                seen["meter"].append((bench.meter.voltage(), true.volts))
        formulas = {
            "small step": lambda a, b, c: c - b,
            "large step": lambda a, b, c: b - a,
            "ratio": lambda a, b, c: a / b,
            "mean": lambda a, b, c: (a + b + c) / 3,
        }
        for name, pairs in seen.items():
            readings, truths = zip(*pairs, strict=True)
            for what, formula in formulas.items():
                found = formula(*readings)
                held[f"{name} {what}"].append(found.low <= formula(*truths) <= found.high)
        small = seen["readback"][2][0] - seen["readback"][1][0]
        assert small.uncertainty < seen["readback"][2][0].uncertainty
    assert_held(held, benches)
