"""The die's plans pass our firmware, and each fails a build with a mistake that it is there for."""

import hashlib

import pytest

RELEASE = "    DDRB &= ~LED_PINS | (drive.direction & ~(PORTB ^ drive.value));\n"
SET_VALUE = "    PORTB = (PORTB & ~LED_PINS) | drive.value;\n"

# The change to the source, the plan and the test in it that must fail, and the quantity to blame.
BROKEN_BUILDS = {
    "slots of 1.25 ms": (
        ("scan.c", "SLOTS_PER_SECOND 1000", "SLOTS_PER_SECOND 800"),
        ("multiplex_timing", "test_scan", "slot_width"),
    ),
    "a pin changes before it is released": (
        ("scan.c", RELEASE + SET_VALUE, SET_VALUE + "    DDRB &= ~LED_PINS;\n"),
        ("multiplex_timing", "test_scan", "stray_pulses"),
    ),
    "the slots run backwards": (
        ("scan.c", "CHANNEL_A ? channels[slot]", "1 << 2 * slot ? channels[4 - slot]"),
        ("multiplex_timing", "test_scan", "slots_out_of_order"),
    ),
    "the turned three is upright": (
        ("faces.c", "0b10001", "0b00101"),
        ("faces", "test_face", "wrong_channels"),
    ),
    "the speed is added twice": (
        ("scan.c", "spin(order.argument)", "spin(2 * order.argument)"),
        ("spin", "test_rate", "faces_per_second"),
    ),
    "the table has one more one": (
        ("faces.c", '#include "table.inc"', '1,\n#include "table.inc"'),
        ("shuffle", "test_rules", "imbalance"),
    ),
    "no padding": (
        ("faces.c", "speed >= PADDING_SPEED", "false"),
        ("flicker", "test_even_brightness", "duty"),
    ),
    "pi cannot stop the die": (
        ("bynase.c", "sum / SAMPLES", "sum / SAMPLES | 4"),
        ("roll", "test_button", "face_at_rest"),
    ),
    "pi is left pulled up": (
        ("bynase.c", "    ADMUX =", "    PORTC |= _BV(PC3);\n    ADMUX ="),
        ("roll", "test_button", "face_at_rest"),
    ),
    "a six lingers at low speeds": (
        (
            "faces.c",
            "    phase += speed;",
            "    phase += speed >>= speed < 16 && FACE_OF(table[place]) == 6 ? 2 : 0;",
        ),
        ("shuffle", "test_slow_spin", "dwell"),
    ),
    "a level on po is off": (
        ("bynase.c", "102, 153", "102, 128"),
        ("bynase", "test_level", "po_level"),
    ),
    "p0 is left pulled up": (
        ("scan.c", SET_VALUE, SET_VALUE + "    PORTB |= P0 & ~drive.direction;\n"),
        ("wiring", "test_ghost_paths", "ghost_paths_mismatch"),
    ),
    "p0 is driven low when it should float": (
        ("scan.c", "(struct drive){0, 0}", "(struct drive){0, P0}"),
        ("wiring", "test_undriven", "floating_current"),
    ),
}


def failures(run):
    return {(row["plan"], row["name"]) for row in run.rows(verdict="FAIL")}


def test_our_firmware_passes(run_plans, elf, pytestconfig):
    plans = sorted(pytestconfig.rootpath.glob("test_plans/led_die/test_*.py"))
    run = run_plans("--firmware", elf, plans=plans)
    assert (run.status, run.record["verdict"]) == (0, "PASS"), run.output
    assert {f"test_{row['plan']}" for row in run.rows(verdict="PASS")} == {p.stem for p in plans}
    assert "LED-DIE,1,1.1" in str(run.record)
    assert run.record["firmware"]["sha256"] == hashlib.sha256(elf.read_bytes()).hexdigest()


@pytest.mark.slow(but=["p0 is left pulled up"])
@pytest.mark.parametrize("mistake", BROKEN_BUILDS)
def test_a_broken_build_fails_its_plan(run_plans, build, mistake):
    patch, (plan, test, quantity) = BROKEN_BUILDS[mistake]
    run = run_plans("--firmware", build(patch), "-k", test, plans=[plan])
    assert run.record["verdict"] == "FAIL", run.output
    assert (plan, quantity) in failures(run)


def test_the_attiny_s_build_is_watched_unless_the_bench_has_a_test_port(
    run_plans, build, bench_file, pytestconfig
):
    tiny, file = build(chip="attiny85"), bench_file("supply", "die_probe", "die_input")
    plans = sorted(pytestconfig.rootpath.glob("test_plans/led_die/test_*.py"))
    run = run_plans("--firmware", tiny, f"--bench={file}", "-k", "not fairness", plans=plans)
    assert run.record["verdict"] == "PASS", run.output
    assert {"slot_width", "dwell", "imbalance", "slowing"} <= {row["name"] for row in run.rows()}
    run = run_plans("--firmware", tiny)
    assert run.status == pytest.ExitCode.USAGE_ERROR
    assert "no serial test port" in run.output


def test_a_fault_of_the_model_is_refused_and_one_of_the_card_still_shows(run_plans, elf):
    refused = run_plans("--firmware", elf, "--fault", "slow_clock")
    assert refused.status == pytest.ExitCode.USAGE_ERROR
    leaky = run_plans("--firmware", elf, "--fault", "leaky_led", plans=["ghost_glow"])
    assert ("ghost_glow", "ghost_current") in failures(leaky)
    shorted = run_plans("--firmware", elf, "--fault", "led5_shorted", plans=["faces"])
    assert failures(shorted) == {("wiring", "pull_up_level")}


def test_a_program_that_hangs_is_a_silent_die(run_plans, build):
    hangs = build(("main.c", "    sei();\n", "    for (;;) {}\n"))
    run = run_plans("--firmware", hangs, "-x", plans=["multiplex_timing"])
    assert run.record["verdict"] == "ERROR"
    assert "the die or its cable" in run.output
