"""The three main plans, held to the world's truth and to recordings that others made."""

import math

import pytest
from scipy.optimize import brentq

import rig
from drivers.clock import VirtualClock
from rig.bench.choice import choose_file
from rig.bench.host import Scenario
from rig.devices.led_die.card import Card
from rig.sim.assembly import Simulation
from rig.sim.hosts import InProcessHost
from rig.sim.led_die.board import Board


def values(result):
    return [(r["name"], r["conditions"], r["value"], r["uncertainty"]) for r in result.rows()]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_a_healthy_bench_passes(run_plans, seed):
    result = run_plans(f"--sim-seed={seed}", f"--serial=unit {seed}")
    assert (result.status, result.record["verdict"]) == (0, "PASS"), result.output


def test_one_seed_gives_the_same_values_twice_and_another_does_not(run_plans):
    first, again, other = (values(run_plans(f"--sim-seed={seed}")) for seed in (3, 3, 4))
    assert first == again
    assert first != other


@pytest.mark.slow(but=["channels_overlap-multiplex_timing-slot_overlap"])
@pytest.mark.parametrize(
    ("fault", "plan", "quantity"),
    [
        ("leaky_led", "ghost_glow", "ghost_current"),
        ("card_absent", "ghost_glow", "ghost_current"),
        ("slow_clock", "multiplex_timing", "frame_period"),
        ("channels_overlap", "multiplex_timing", "slot_overlap"),
        ("disc_slot_misaligned", "trigger_jitter", "trigger_slot_offset"),
        ("sync_bounce", "trigger_jitter", "triggers_extra"),
        ("sync_dropout", "trigger_jitter", "triggers_missed"),
    ],
)
def test_each_fault_fails_its_own_plan_and_no_other(run_plans, fault, plan, quantity):
    result = run_plans(f"--fault={fault}")
    assert (result.status, result.record["verdict"]) == (1, "FAIL")
    assert {test["plan"] for test in result.tests() if test["outcome"] != "PASS"} == {plan}
    assert result.rows(name=quantity, verdict="FAIL")
    assert "Traceback" not in result.output
    assert ".py:1" not in result.output


@pytest.mark.parametrize("fault", ["sync_bounce", "sync_dropout"])
def test_missed_and_extra_pulses_are_left_out_of_the_jitter(run_plans, fault):
    result = run_plans(f"--fault={fault}", plans=["trigger_jitter"])
    assert result.rows(name="trigger_jitter_rms", verdict="PASS")


def test_a_slot_3_degrees_out_moves_the_trigger_by_a_sixtieth_of_a_period(run_plans):
    result = run_plans("--fault=disc_slot_misaligned", plans=["trigger_jitter"])
    period = result.value("trigger_period")
    assert result.value("trigger_slot_offset") == pytest.approx(period * 3 / 180, rel=0.03)


def ghost_of(led, vcc):
    """The closed form for eight like LEDs: each has half of Vcc, and a quarter of the current."""

    def excess(log_amps):
        amps = math.exp(log_amps)
        junction = led.ideality * 0.025865 * math.log1p(amps / led.saturation_amps)
        return junction + amps * led.series_ohms - vcc / 2

    return 4 * math.exp(brentq(excess, -60, 0))


def test_the_stated_intervals_cover_the_true_ghost_current_and_onset(bench_file):
    file, covered = choose_file(bench_file("supply", "meter")), []
    for seed in range(40):
        simulation = Simulation(file, VirtualClock(), Scenario(seed=seed))
        board = simulation.world.part(Board)
        board.card = board.card.of("green", None)
        led = board.card.leds[0]
        with rig.Bench(file, InProcessHost(simulation)).start() as bench:
            card = Card(bench, stop_current=0.01)
            truths = [(card.measure_idle(v).amps, ghost_of(led, v)) for v in (2.5, 3.0, 3.3, 3.6)]
            onset = brentq(lambda v, led=led: ghost_of(led, v) - 1e-6, 2, 3.5)
            truths.append((card.find_onset(1e-6), onset))
        covered += [reading.low <= truth <= reading.high for reading, truth in truths]
        assert all(reading.uncertainty < truth / 3 for reading, truth in truths[1:])
    assert sum(covered) / len(covered) >= 0.95


def test_with_no_meter_the_2_volt_point_is_inconclusive_and_asks_for_one(run_plans, bench_file):
    result = run_plans(f"--bench={bench_file('supply')}", plans=["ghost_glow"])
    (row,) = result.rows(name="ghost_current", conditions="vcc=2")
    assert (row["verdict"], float(row["value"])) == ("INCONCLUSIVE", 0)
    assert (result.status, result.record["verdict"]) == (1, "INCONCLUSIVE")
    (line, *_) = [line for line in result.output.splitlines() if "at vcc=2 V" in line]
    assert "add a [meter]" in line


def test_the_sweep_stops_when_the_card_draws_too_much(run_plans, bench_file, tmp_path):
    roomy = {"envelope": {"volts": 5.0, "amps": 1.0}}
    file = bench_file("supply", "meter", supply=roomy, simulator={"card": "red"})
    limits = tmp_path / "to_5_volts.toml"
    limits.write_text("version = 1\n[ghost_glow]\nvcc = [3.0, 3.7, 4.0, 5.0]")
    result = run_plans(f"--bench={file}", f"--limits={limits}", plans=["ghost_glow"])
    log = (result.folder / "wire.log").read_text().splitlines()
    setpoints = [float(line.split()[-1][:-2]) for line in log if ":SOUR1:VOLT " in line]
    assert max(setpoints) <= 3.7
    assert "5 V was not applied" in result.output
    assert result.record["verdict"] == "FAIL"
    assert result.record["safe_state"]["supply"] == "confirmed off"


def test_rpi_gpio_times_the_triggers_with_its_coarser_uncertainty(run_plans, bench_file):
    def spread(driver):
        file = bench_file("relays", "ir_sync", ir_sync={"driver": driver})
        result = run_plans(f"--bench={file}", plans=["trigger_jitter"])
        assert result.status == 0, result.output
        return float(result.rows(name="trigger_jitter_pp")[0]["uncertainty"])

    assert spread("rpi_gpio") > 10 * spread("gpiod")


def test_a_real_analysers_recording_of_an_led_strip(run_plans, outside_data):
    result = run_plans(
        f"--recording=ir_sync:Red={outside_data}/captures/sigrok/led_strip_pwm_v1.sr"
    )
    assert result.value("trigger_period", verdict="FAIL") == pytest.approx(6.838455e-3, abs=5e-10)
    assert result.value("trigger_jitter_rms") == pytest.approx(0.6586e-6, abs=5e-11)
    assert {row["source"] for row in result.rows()} == {"recorded"}
    assert result.status == 1


def test_a_recording_of_somebody_elses_die_firmware(run_plans, outside_data):
    result = run_plans(f"--recording=die_probe={outside_data}/captures/die/attiny85_face5.vcd")
    assert result.value("face_shown", verdict="INFO") == 5
    assert result.value("slot_width") == pytest.approx(1.002e-3, abs=5e-7)
    assert result.value("frame_period") == pytest.approx(5.013e-3, abs=5e-7)
    assert len(result.tests(plan="multiplex_timing")) == 1
    assert result.status == 0


def test_a_runs_own_capture_gives_the_same_values_as_a_recording(run_plans):
    live = run_plans(plans=["trigger_jitter"])
    longest = max(live.folder.glob("captures/*.vcd"), key=lambda path: path.stat().st_size)
    assert values(run_plans(f"--recording=ir_sync={longest}", plans=["trigger_jitter"])) == values(
        live
    )
