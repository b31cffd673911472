"""A healthy board on a bench whose wires misbehave."""

import random

import pytest

from rig.sim.assembly import Simulation
from rig.sim.bench_faults import WIRE_FAULTS

NAMES = [fault.name for fault in WIRE_FAULTS]
RIDDEN_OUT = [name for name in NAMES if name.startswith(("reply_", "connection_", "board_"))]
PLANS = ("ghost_glow", "multiplex_timing", "trigger_jitter")
BAD_BOARDS = ("leaky_led", "slow_clock", "disc_slot_misaligned")
TABLES = ("supply", "meter", "die", "die_probe", "relays", "ir_sync")


@pytest.fixture
def run(run_plans, bench_file):
    file = bench_file(*TABLES)
    return lambda seed, *faults, luck=0, plans=PLANS: run_plans(
        *(f"--bench={file}", f"--sim-seed={seed}", f"--repetition={luck}"),
        *(f"--fault={fault}" for fault in faults),
        plans=plans,
    )


@pytest.fixture(scope="module")
def clean_runs():
    return {}


def may_be(verdict, result):
    """An overload that lasts sends the meter to a range that is right, but may be too coarse."""
    return {verdict, *["INCONCLUSIVE"] * ("kept overloading" in result.output)}


def failed_tests(result):
    return {test["test"] + test["conditions"] for test in result.tests(outcome="FAIL")}


def wrong_values(result, clean):
    """Those that differ from the same unit's on the same instruments, with sound wires."""
    expected = {(row["name"], row["conditions"]): row for row in clean}
    for row in result.rows():
        if row["verdict"] == result.record["verdict"] == "ERROR":
            continue  # its stimulus could not be proven, so it is kept but not believed
        twin = expected[row["name"], row["conditions"]]
        allowed = 2 * (float(row["uncertainty"] or 0) + float(twin["uncertainty"] or 0))
        # Another stretch of pulses has other extremes, so only its verdict can be compared.
        differs = abs(float(row["value"]) - float(twin["value"])) > allowed
        differs &= row["plan"] != "trigger_jitter"
        if differs or row["verdict"] not in may_be(twin["verdict"], result):
            yield row


@pytest.mark.study(seeds=(len(NAMES), 1000))
def test_each_reading_is_right_or_an_error(run, clean_runs, record_property, seed):
    rng = random.Random(seed)
    faults = [NAMES[seed % len(NAMES)], *rng.sample(NAMES, rng.randrange(4))]
    plan, bad_board = rng.choice(list(zip(PLANS, BAD_BOARDS, strict=True)))
    world = rng.randrange(2), *([bad_board] if seed % 5 == 0 else [])
    if (plan, world) not in clean_runs:
        clean = run(*world, plans=[plan])  # its folder goes when this test ends
        clean_runs[plan, world] = clean.rows(), failed_tests(clean), clean.record["verdict"]
    rows, failed, verdict = clean_runs[plan, world]
    result = run(*world, *faults, luck=seed, plans=[plan])
    assert not list(wrong_values(result, rows)), result.output
    assert failed_tests(result) <= failed
    assert result.record["verdict"] in {*may_be(verdict, result), "ERROR"}
    assert "Traceback" not in result.output
    record_property("verdicts", f"{verdict} to {result.record['verdict']}")


@pytest.mark.slow(but=["board_resets_once"])
@pytest.mark.parametrize("fault", RIDDEN_OUT)
def test_a_passing_mishap_is_retried_and_logged_and_costs_no_result(run, fault):
    result = run(1, fault)
    log = (result.folder / "wire.log").read_text()
    assert "try 1 of 3" in log or "!RESET" in log
    assert result.record["verdict"] == "PASS", result.output


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("setpoint_refused", "supply refused"),
        ("supply_trips", "supply switched its output off"),
        ("gpio_events_lost", "edges: the kernel's buffer overflowed"),
        ("relay_welded", "relays.motor MAY STILL BE ON"),
        ("uart_backfeed", "supply MAY STILL BE ON"),
    ],
)
def test_a_fault_of_the_bench_is_an_error_that_names_the_instrument(run, fault, words):
    result = run(1, fault)
    assert (result.status, result.record["verdict"]) == (1, "ERROR")
    assert words in result.output
    assert not result.tests(outcome="FAIL")


@pytest.fixture
def no_supply(monkeypatch):
    build = Simulation.__init__

    def with_no_supply(simulation, *arguments):
        build(simulation, *arguments)
        simulation.rear_ports["supply"].unplugged = True

    monkeypatch.setattr(Simulation, "__init__", with_no_supply)


def outcomes(result):
    return {(test["plan"], test["outcome"]) for test in result.tests()}


@pytest.mark.usefixtures("no_supply")
def test_when_the_supply_is_gone_for_good_the_other_plans_run(run, tmp_path):
    plan = tmp_path / "test_rail.py"
    plan.write_text("def test_vcc(supply, record):\n    record('vcc', supply.apply(3))")
    plan.with_name("limits.toml").write_text("version = 1\nrail.vcc.low = '2 V'")
    result = run(0, plans=[plan, "trigger_jitter"])
    assert outcomes(result) == {("rail", "ERROR"), ("trigger_jitter", "PASS")}
    assert result.record["safe_state"]["relays.motor"] == "confirmed off"
    assert result.record["safe_state"]["supply"] == "MAY STILL BE ON"


@pytest.mark.usefixtures("no_supply")
def test_a_gate_that_loses_its_supply_lets_nothing_run(run):
    result = run(0)
    assert (outcomes(result), result.record["verdict"]) == ({("wiring", "ERROR")}, "ERROR")
    assert result.record["safe_state"]["supply"] == "MAY STILL BE ON"
