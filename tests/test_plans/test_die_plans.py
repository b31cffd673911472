"""The die's plans on sound boards, on other benches, and when the bench itself misbehaves."""

import csv
import math
import re
import tomllib
from itertools import product
from pathlib import Path

import pytest
import tomli_w

from rig.sim.led_die.board import Board
from rig.sim.led_die.circuit import solve
from rig.sim.led_die.model import ARGUMENTS
from rig.sim.led_die.pins import drives
from tests.test_manual_benches import bench_under

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "test_plans/led_die"
PLANS = sorted(path.stem.removeprefix("test_") for path in FOLDER.glob("test_*.py"))
STATIC = ["ghost_glow", "wiring"]
FEED_METER = {"role": "meter", "driver": "keysight_344xx"}
BARE = {"driver": "bare_card", "channels": {"p0": 5, "p1": 6, "p2": 13}}
BARE_LIMITS = f"--limits={FOLDER}/cards/bare.toml"
CARDS = ["green", "red", "white", "resistor", "ingan"]
PIN_RATING = 40e-3


def unpassed(result):
    return [(t["plan"], t["test"], t["reason"]) for t in result.tests() if t["outcome"] != "PASS"]


def values(result):
    return [(r["plan"], r["name"], r["conditions"], r["value"]) for r in result.rows()]


def unit(seed):
    return f"--sim-seed={seed}", f"--serial=unit {seed}"


@pytest.fixture
def from_the_manual(tmp_path):
    """Gives the bench file under a heading of the page on wiring, simulated."""

    def write(heading, without=(), **changes):
        document = bench_under("wiring", heading) | changes
        path = tmp_path / "manual.toml"
        path.write_text(tomli_w.dumps({k: v for k, v in document.items() if k not in without}))
        return f"--bench={path}"

    return write


@pytest.fixture
def worst_pin_amps(monkeypatch):
    """The most that a pin passes in each state, however brief.

    The supply's current limit gets no credit, since its output capacitor comes first.
    """
    advance, set_pins, found = Board.advance, Board._set_pins, {}

    def note(board, at_ns):
        vcc, port = math.ceil(100 * board._supply.unloaded_volts(at_ns)) / 100, board._ports[-1][1]
        if (state := (id(board.card), vcc, port)) not in found:
            amps = solve(board.card, vcc, drives(port, vcc)).pin_amps
            found[state] = max(map(abs, amps)), board.card  # which keeps its id from being reused

    def switched(board, at_ns, port):
        set_pins(board, at_ns, port)
        note(board, at_ns)

    def watched(board, from_ns, until_ns):
        advance(board, from_ns, until_ns)
        note(board, until_ns)

    monkeypatch.setattr(Board, "_set_pins", switched)
    monkeypatch.setattr(Board, "advance", watched)
    return lambda: max(amps for amps, _ in found.values())


@pytest.mark.study
def test_sound_dice_pass(run_plans, study_size):
    runs = (run_plans(*unit(seed), plans=PLANS) for seed in range(study_size(1, 200)))
    assert [(run.record["serial"], unpassed(run)) for run in runs if run.status] == []


def typed(result):
    answers = tomllib.loads((result.folder / "answers.toml").read_text(encoding="utf-8"))
    del answers["version"]
    return sum(len(each) if isinstance(each, list) else 1 for each in answers.values())


@pytest.mark.study
@pytest.mark.parametrize("board", ["A bare card on a Raspberry Pi", "A die on a cheap bench"])
def test_a_korad_and_a_handheld_pass_sound_boards(run_plans, from_the_manual, study_size, board):
    options = from_the_manual(board), *[BARE_LIMITS] * ("bare" in board)
    for seed in range(study_size(1, 50)):
        result = run_plans(*options, *unit(seed), plans=STATIC)
        assert result.record["verdict"] == "PASS", result.output
        assert typed(result) <= 25


@pytest.mark.study
@pytest.mark.parametrize("board", ["A bare card on a Raspberry Pi", "A die on a cheap bench"])
def test_a_korad_and_a_handheld_catch_open_leds(run_plans, from_the_manual, study_size, board):
    options = from_the_manual(board), *[BARE_LIMITS] * ("bare" in board)
    for led in study_size([7], range(1, 10)):
        result = run_plans(*options, *unit(led), f"--fault=led{led}_open", plans=["wiring"])
        assert result.record["verdict"] == "FAIL"
        assert f"led{led}_open" in result.record["diagnosis"]["candidates"], result.output
        assert f"LED {led} is dark but should be lit" in result.output


def test_the_handheld_may_be_read_through_sigrok(run_plans, from_the_manual):
    meter = bench_under("wiring", "A die on a cheap bench")["meter"]
    meter |= {"driver": "sigrok", "meter": "uni-t-ut61e-ser", "conn": "/dev/ttyUSB0"}
    result = run_plans(from_the_manual("A die on a cheap bench", meter=meter), plans=STATIC)
    assert (result.status, unpassed(result)) == (0, []), result.output


def test_a_die_with_no_test_port_is_watched(run_plans, from_the_manual):
    bench = from_the_manual("A die with no test port")
    sound = run_plans(bench, "-k", "not test_fairness", plans=PLANS)
    assert sound.record["verdict"] == "PASS", sound.output
    assert {row["plan"] for row in sound.rows()} == set(PLANS) - {"ghost_glow", "bynase"}
    assert len(sound.rows(name="wrong_channels")) == 12
    lingers = run_plans(bench, "--fault=face_lingers", "-k", "slow_spin", plans=["shuffle"])
    assert lingers.rows(name="dwell", conditions="face=6", verdict="FAIL")
    for led in (2, 5):
        shorted = run_plans(bench, f"--fault=led{led}_shorted", plans=["faces"])
        assert "look for a short" in shorted.output
        assert not shorted.rows(plan="faces")


def test_with_only_a_probe_the_resting_face_is_timed(run_plans, from_the_manual):
    bench = from_the_manual("A die with no test port", without=["die_input"])
    result = run_plans(bench, "--fault=slow_clock", plans=["multiplex_timing"])
    assert [row["verdict"] for row in result.rows(name="frame_period")] == ["FAIL"]


@pytest.mark.parametrize("meters", [{}, {"feed_meter": FEED_METER}])
def test_with_only_a_probe_a_shorted_middle_led_stops_the_run(run_plans, bench_file, meters):
    file = bench_file("supply", "die_probe", **meters)
    result = run_plans(f"--bench={file}", "--fault=led5_shorted", plans=["faces"])
    assert [test["test"] for test in result.tests(outcome="FAIL")] == ["test_no_short"]
    assert (result.record["verdict"], result.rows(plan="faces")) == ("FAIL", [])
    assert result.record["diagnosis"]["candidates"] == ["led5_shorted"]


@pytest.mark.parametrize(
    "tables",
    [
        "die",
        "die feed_meter",
        pytest.param("die_probe die_input meter", marks=pytest.mark.slow),
        pytest.param("die_probe die_input feed_meter", marks=pytest.mark.slow),
    ],
)
def test_red_leds_are_stopped_with_no_knee_to_see(run_plans, bench_file, worst_pin_amps, tables):
    def run(card, *options):
        feed = {"feed_meter": FEED_METER} if "feed_meter" in tables else {}
        others = tables.replace("feed_meter", "").split()
        file = bench_file("supply", *others, **feed, simulator={"card": card})
        return run_plans(f"--bench={file}", "-k", "no_short or centre", *options, plans=["wiring"])

    assert run("red").record["diagnosis"]["text"].endswith("cards/red.toml")
    for sound in run("green"), run("red", f"--limits={FOLDER}/cards/red.toml"):
        assert sound.tests(test="test_no_overload", outcome="PASS"), sound.output
    assert worst_pin_amps() < PIN_RATING


def test_a_bench_that_cannot_tell_red_leds_names_their_limits(run_plans, bench_file):
    file = bench_file("supply", "die_probe", simulator={"card": "red"})
    assert "cards/red.toml" in run_plans(f"--bench={file}", plans=["faces"]).output


@pytest.mark.study
def test_no_pin_is_ever_driven_into_a_short(run_plans, bench_file, worst_pin_amps, study_size):
    """Each short, on each card, with each plan picked alone. Half have the wrong card's limits."""
    cases = list(product(range(1, 10), CARDS, PLANS))
    for n, (led, card, plan) in study_size(list(enumerate(cases))[::47], enumerate(cases)):
        file = bench_file("supply", "meter", "die", "die_probe", simulator={"card": card})
        options = [f"--bench={file}", *[f"--limits={FOLDER}/cards/{card}.toml"] * (n % 2)]
        result = run_plans(*options, *unit(n), f"--fault=led{led}_shorted", plans=[plan])
        assert result.record["verdict"] == "FAIL", result.output
        assert f"led{led}_shorted" in result.record["diagnosis"]["candidates"], result.output
        assert not result.rows(name="check_current")
        assert worst_pin_amps() < PIN_RATING, (led, card, plan)


@pytest.mark.study
def test_nor_with_no_meter_or_a_cheap_one(
    run_plans, bench_file, from_the_manual, worst_pin_amps, study_size
):
    benches = f"--bench={bench_file('supply', 'die')}", from_the_manual("A die on a cheap bench")
    for led, bench in product(study_size([4], range(1, 10)), benches):
        result = run_plans(bench, *unit(led), f"--fault=led{led}_shorted", plans=["wiring"])
        assert f"led{led}_shorted" in result.record["diagnosis"]["candidates"], result.output
        assert worst_pin_amps() < PIN_RATING


@pytest.mark.study
def test_nor_do_bridged_pins_overload_each_other(run_plans, bench_file, worst_pin_amps, study_size):
    cases = list(product(["red", "green"], ["p0_p1", "p0_p2", "p1_p2"]))
    for card, pins in study_size(cases[:1], cases):
        file = bench_file("supply", "meter", "die", "die_probe", simulator={"card": card})
        options = f"--bench={file}", f"--limits={FOLDER}/cards/{card}.toml"
        result = run_plans(*options, f"--fault={pins}_bridged", plans=["wiring", "faces"])
        assert result.record["verdict"] == "FAIL"
        assert worst_pin_amps() < PIN_RATING, (card, pins)


def test_older_firmware_is_tested_with_a_warning(run_plans, monkeypatch, worst_pin_amps):
    monkeypatch.delitem(ARGUMENTS, "P")
    sound = run_plans(plans=["wiring"])
    assert sound.record["verdict"] == "PASS"
    assert "lacks the command P" in sound.output
    assert run_plans("--fault=led1_shorted", plans=["faces"]).record["verdict"] == "FAIL"
    assert worst_pin_amps() < PIN_RATING
    shorted = run_plans("--fault=led5_shorted", plans=["faces"])
    assert shorted.record["diagnosis"]["candidates"] == ["led5_shorted"]
    assert worst_pin_amps() == pytest.approx(1.9 / 26, rel=0.02)


def test_a_readback_in_steps_of_10_ma_fails_no_sound_die(run_plans, bench_file):
    coarse = {"supply": {"driver": "siglent_spd3303x"}}
    file = bench_file("supply", "die", **coarse, simulator={"models": {"supply": "SPD3303X-E"}})
    result = run_plans(f"--bench={file}", plans=["wiring"])
    assert result.record["verdict"] == "INCONCLUSIVE"
    assert "add a [feed_meter]" in result.output


def test_no_plan_overloads_a_pin_on_the_card_that_draws_most(run_plans, bench_file, worst_pin_amps):
    tables = "supply", "meter", "die", "die_probe", "die_input", "die_output"
    options = f"--bench={bench_file(*tables, simulator={'card': 'red'})}", "-k", "not fairness"
    result = run_plans(*options, f"--limits={FOLDER}/cards/red.toml", plans=PLANS)
    assert result.record["verdict"] == "PASS", result.output
    assert 30e-3 < worst_pin_amps() < PIN_RATING


def test_the_die_is_not_left_on_for_another_device_s_plan(run_plans):
    result = run_plans("-k", "3.3 or trigger", plans=["ghost_glow", "trigger_jitter"])
    before, _, after = (result.folder / "wire.log").read_text().partition("trigger_jitter")
    assert re.findall(r"OUTP CH1,(\w+)", before)[-2:] == ["ON", "OFF"]
    assert before.count("OUTP CH1,ON") == 1
    assert "OUTP CH1,ON" not in after


def test_reversed_meter_leads_are_the_bench_s_error(run_plans):
    result = run_plans("--fault=meter_reversed", plans=STATIC)
    assert (result.record["verdict"], result.tests(outcome="FAIL")) == ("ERROR", [])
    assert "its leads are reversed" in result.output


def typing(tmp_path, readings):
    path = tmp_path / "typed.toml"
    path.write_text(tomli_w.dumps({"version": 1, "meter of=current": readings}), "utf-8")
    return f"--answers={path}"


@pytest.mark.parametrize("refused", ["-31.02 mA", pytest.param("OL", marks=pytest.mark.slow)])
def test_a_refused_reading_is_not_held_against_the_card(
    run_plans, from_the_manual, tmp_path, refused
):
    readings = ["-0.2 uA", "-0.2 uA", "1.97 mA", "1.49 mA", refused, "31.02 mA", "3.3 uA"]
    bench = from_the_manual("A die on a cheap bench")
    result = run_plans(bench, typing(tmp_path, readings), plans=STATIC)
    assert (result.record["verdict"], result.tests(outcome="FAIL")) == ("ERROR", [])
    assert "diagnosis" not in result.record


def test_a_handheld_left_on_milliamps_is_inconclusive(run_plans, from_the_manual, tmp_path):
    readings = [f"{ma:.2f} mA" for ma in (0, 0, 1.97, 1.49, 0, 29.12, 0, 32.12, 0, 0, 0.06, 1.09)]
    bench = from_the_manual("A die on a cheap bench")
    result = run_plans(bench, typing(tmp_path, readings), plans=["ghost_glow"])
    assert result.record["verdict"] == "INCONCLUSIVE"
    assert re.search("glow_onset.*on its finest range", result.output)
    assert typed(result) == len(readings)


def test_the_operator_is_not_timed_as_a_meter(run_plans, from_the_manual, worst_pin_amps):
    bench = from_the_manual("A die on a cheap bench")
    result = run_plans(bench, "--fault=led5_shorted", plans=["rig_timing"])
    timed = {row["conditions"] for row in result.rows(name="command_latency")}
    assert timed == {"instrument=supply", "instrument=die"}
    assert worst_pin_amps() < PIN_RATING


def test_a_face_that_stays_thirty_times_too_long_is_a_failure(run_plans):
    result = run_plans("--fault=p1_p2_bridged", "-k", "slow_spin", plans=["shuffle"])
    assert result.record["verdict"] == "FAIL"
    assert max(float(row["value"]) for row in result.rows(name="dwell")) > 10


def test_four_dice_are_summed_on_one_wire(run_plans, bench_file):
    more = {f"die_{n}": {"role": "die", "driver": "led_die"} for n in (3, 4)}
    analyser = {"driver": "sigrok", "analyser": "fx2lafw", "channels": {"po": "D0"}}
    file = bench_file("supply", "die", "second_die", die_output=analyser, **more)
    result = run_plans(f"--bench={file}", "-k", "two_dice", plans=["bynase"])
    assert result.record["verdict"] == "PASS", result.output
    assert result.value("totals_misread", conditions="dice=4") == 0


def test_a_replay_gives_every_value_again_with_the_same_answers(run_plans):
    brief = "-k", "not (fairness or two_dice or brightness)"
    first = run_plans("--fault=led4_open", *brief, plans=PLANS)
    again = run_plans(f"--replay={first.folder}", *brief, plans=PLANS)
    assert again.record["errors"] == []
    assert values(again) == values(first)
    assert again.value("seen_lit", conditions="case=D;led=4") == 0


def test_the_speed_that_the_design_notes_call_the_worst_is_reported_as_loaded(run_plans):
    result = run_plans(plans=["shuffle"])
    assert result.value("time_spread", conditions="speed=192") > 0.02
    assert "Speed 192 loads the die" in result.output
    assert "Speed 112" not in result.output


@pytest.mark.slow
@pytest.mark.parametrize("card", CARDS)
def test_each_card_passes_its_own_limits_and_is_told_of_them(
    run_plans, bench_file, worst_pin_amps, card
):
    file = bench_file("supply", "meter", "die", feed_meter=FEED_METER, simulator={"card": card})
    own = run_plans(f"--bench={file}", f"--limits={FOLDER}/cards/{card}.toml", plans=STATIC)
    assert (own.status, unpassed(own)) == (0, []), own.output
    other = [f"--limits={FOLDER}/cards/white.toml"] * (card == "green")
    wrong = run_plans(f"--bench={file}", *other, plans=STATIC)
    assert wrong.record["diagnosis"]["text"].endswith(f"cards/{card}.toml"), wrong.output
    assert worst_pin_amps() < PIN_RATING


def test_a_coarse_readback_cannot_vouch_for_a_white_card_and_says_so(run_plans, bench_file):
    file = bench_file("supply", "meter", "die", simulator={"card": "white"})
    result = run_plans(f"--bench={file}", f"--limits={FOLDER}/cards/white.toml", plans=["wiring"])
    assert result.record["verdict"] == "INCONCLUSIVE"
    assert "add a [feed_meter]" in result.output


@pytest.mark.parametrize(("fault", "verdict"), [([], "PASS"), (["--fault=led5_open"], "FAIL")])
def test_a_bare_card_gets_the_static_plans_only(run_plans, bench_file, fault, verdict):
    supply = {"envelope": {"volts": 3.3, "amps": 0.1}}
    file = bench_file("supply", "meter", "die_output", supply=supply, die=BARE)
    result = run_plans(f"--bench={file}", BARE_LIMITS, *fault, plans=PLANS)
    assert result.record["verdict"] == verdict, result.output
    assert {row["plan"] for row in result.rows()} == set(STATIC)
    assert result.record["skipped"]["bynase"][0].startswith("die")


def test_a_bare_card_is_told_its_limits_file(run_plans, from_the_manual):
    result = run_plans(from_the_manual("A bare card on a Raspberry Pi"), plans=["wiring"])
    assert "Diagnosis: the card looks bare" in result.output
    assert result.record["diagnosis"]["text"].endswith("cards/bare.toml")


@pytest.mark.slow
@pytest.mark.parametrize("card", ["ingan", "white"])
def test_a_bright_bare_card_is_told_of_limits_that_it_passes(run_plans, from_the_manual, card):
    bench = from_the_manual("A bare card on a Raspberry Pi", simulator={"card": card})
    wrong = run_plans(bench, BARE_LIMITS, plans=STATIC)
    assert wrong.record["diagnosis"]["text"].endswith(f"cards/bare_{card}.toml"), wrong.output
    own = run_plans(bench, f"--limits={FOLDER}/cards/bare_{card}.toml", plans=STATIC)
    assert own.record["verdict"] == "PASS", own.output


def test_with_no_meter_nothing_fails(run_plans, bench_file):
    result = run_plans(f"--bench={bench_file('supply', 'die')}", plans=STATIC)
    assert result.record["verdict"] == "INCONCLUSIVE"
    assert result.rows(name="high_pairs_mismatch", verdict="PASS")


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["supply_trips", "board_resets_once", "gpio_events_lost"])
def test_a_fault_of_the_bench_never_fails_a_sound_die(run_plans, fault):
    result = run_plans(f"--fault={fault}", "-k", "not (fairness or two_dice)", plans=PLANS)
    assert not result.tests(outcome="FAIL"), result.output


def test_the_timing_diagram_has_every_channel(run_plans):
    result = run_plans(plans=["multiplex_timing"])
    with max((result.folder / "series").iterdir()).open(encoding="utf-8-sig") as file:
        assert {row["lane"] for row in csv.DictReader(file)} == set("ABCDE")
