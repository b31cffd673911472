"""The three main plans, unchanged, with each instrument in turn."""

from pathlib import Path

import pytest

import rig
from drivers.errors import InputError
from rig.sim.bench_faults import WIRE_FAULTS
from rig.sim.led_die.board import Board
from rig.sim.led_die.circuit import solve

BARE_LIMITS = Path(__file__).parents[4] / "test_plans/led_die/cards/bare.toml"
BENCHES = 16  # the longest list of models; the shorter ones go round again
OTHERS = {
    "die": {"driver": "led_die"},
    "die_probe": {"driver": "gpiod", "channels": {"a": 5, "b": 6, "c": 13, "d": 19, "e": 26}},
}
TABLES = {
    "supply": "a_supply",
    "meter": "a_meter",
    "relays": "a_relay_board",
    "ir_sync": "a_capture",
}


@pytest.fixture
def nth_bench(bench_of, choices):
    assert max(map(len, choices.values())) <= BENCHES

    def write(n):
        lists = {table: sorted(choices[kind].items()) for table, kind in TABLES.items()}
        return bench_of(
            **{table: each[n % len(each)][1] for table, each in lists.items()}, **OTHERS
        )

    return write


@pytest.fixture
def points(study_size):
    """The options that leave a quick run two of the voltages and one of the faces."""
    Path("few.toml").write_text(
        "version = 1\nghost_glow.vcc = [2.0, 3.3]\nmultiplex_timing.face = [6]"
    )
    return study_size(["--limits=few.toml"], [])


def misses(result, file, seed):
    """The ghost currents whose interval leaves out what the card truly draws."""
    rows = result.rows(name="ghost_current")
    with rig.sim.bench(file, seed=seed) as bench:
        card = bench._host.simulation.world.part(Board).card
    truths = [solve(card, float(row["conditions"][4:]), [None] * 3).card_amps for row in rows]
    return [
        row
        for row, truth in zip(rows, truths, strict=True)
        if abs(float(row["value"]) - truth) > float(row["uncertainty"])
    ]


@pytest.mark.study(seeds=(1, 3))
@pytest.mark.parametrize("n", range(BENCHES))
def test_a_healthy_board_never_fails_and_the_run_replays(
    run_plans, nth_bench, n, seed, points, study_size, record_property
):
    file = nth_bench(n + seed)
    result = run_plans(f"--bench={file}", f"--sim-seed={seed}", *points)
    assert result.record["verdict"] in ("PASS", "INCONCLUSIVE"), result.output
    assert {test["plan"] for test in result.tests(outcome="PASS")} >= {"multiplex_timing"}
    missed = misses(result, file, seed)
    assert len(missed) <= study_size(0, 1)
    record_property("outcome", f"{result.record['verdict']} {len(missed)}")
    if not seed:
        again = run_plans(f"--replay={result.folder}")
        assert again.record["errors"] == []
        assert [row["value"] for row in again.rows()] == [row["value"] for row in result.rows()]


@pytest.mark.study(seeds=(6, 3 * BENCHES))
def test_under_every_wire_fault_no_value_is_wrong_and_none_fails(run_plans, nth_bench, seed):
    lap, n = seed // BENCHES, 3 * seed % BENCHES  # by threes, so that a few span the models
    file = nth_bench(n)
    faults = [f"--fault={f.name}" for f in WIRE_FAULTS if f.name != "port_unplugged" or lap % 2]
    result = run_plans(
        f"--bench={file}",
        f"--repetition={n + lap}",
        *faults,
        plans=["ghost_glow", "trigger_jitter"],
    )
    assert result.tests()
    assert not result.tests(outcome="FAIL"), result.output
    assert not misses(result, file, 0)
    assert "Traceback" not in result.output


def test_a_meter_too_coarse_for_a_limit_is_inconclusive(run_plans, bench_of, choices):
    supply = choices["a_supply"]["E36312A"]
    verdicts = {
        model: run_plans(
            f"--bench={bench_of(supply=supply, meter=choices['a_meter'][model])}",
            "-k2.0",
            plans=["ghost_glow"],
        ).rows(name="ghost_current")[0]["verdict"]
        for model in ("34461A", "34401A")
    }
    assert verdicts == {"34461A": "PASS", "34401A": "INCONCLUSIVE"}


@pytest.mark.parametrize(
    "probe",
    [
        {"driver": "rigol_ds1000z", "channels": {"p0": 1, "p1": 2, "p2": 4}},
        {
            "driver": "sigrok",
            "analyser": "fx2lafw",
            "channels": {c: f"D{n}" for n, c in enumerate("abcde")},
        },
    ],
    ids=["scope", "analyser"],
)
def test_the_scan_is_measured_through_each_kind_of_probe(run_plans, bench_of, choices, probe):
    file = bench_of(supply=choices["a_supply"]["DP832"], die=OTHERS["die"], die_probe=probe)
    result = run_plans(f"--bench={file}", plans=["multiplex_timing"])
    assert result.record["verdict"] == "PASS", result.output
    assert [float(row["value"]) for row in result.rows(name="face_shown")] == [1, 2, 3, 4, 5, 6]


@pytest.fixture(params=["gpiod", "RPi.GPIO"])
def bare_card(request, bench_of):
    def write(volts=3.3):
        return bench_of(
            supply={"driver": "rigol_dp800", "envelope": {"volts": volts, "amps": 0.1}},
            meter={"driver": "keysight_344xx"},
            die={
                "driver": "bare_card",
                "library": request.param,
                "channels": {"p0": 22, "p1": 23, "p2": 24},
            },
        )

    return write


def test_a_bare_card_is_refused_a_supply_that_could_feed_the_pi(bare_card):
    with pytest.raises(InputError, match=r"supply\.envelope: over 3\.3 V.*write volts = 3\.3"):
        rig.sim.bench(bare_card(3.6))
    with rig.sim.bench(bare_card()) as bench, pytest.raises(InputError, match="envelope"):
        bench.supply.apply(3.4)


def test_a_bare_card_lights_a_channel_only_while_it_has_vcc(bare_card):
    with rig.sim.bench(bare_card()) as bench:
        with pytest.raises(InputError, match="no Vcc"):
            bench.die.drive("A")
        bench.supply.apply(3.0)
        assert bench.meter.current().value < 10e-6  # the boot's pull-downs would draw 60 µA
        for channel in "BD":
            bench.die.drive(channel)
            assert bench.meter.current().value == pytest.approx((3.0 - 1.9) / 370, rel=0.1)
        with pytest.raises(InputError, match="only a controller can scan"):
            bench.die.show(5)
        bench.supply.off()
        bench.supply.apply(3.0)
        assert bench.meter.current().value < 10e-6


@pytest.mark.parametrize(("faults", "verdict"), [((), "PASS"), (("--fault=led4_open",), "FAIL")])
def test_the_static_plans_run_on_a_bare_card(run_plans, bare_card, faults, verdict):
    options = f"--bench={bare_card()}", f"--limits={BARE_LIMITS}", *faults
    result = run_plans(*options, plans=["wiring", "ghost_glow"])
    assert result.record["verdict"] == verdict, result.output
