"""No value passes unless its stimulus held, whoever measured it and whenever it is recorded."""

from contextlib import suppress
from pathlib import Path

import pytest

from reports.stored_run import StoredRun
from rig import BenchError, BoardFault, InputError, Run

pytestmark = pytest.mark.device("led_die")  # it is what the meter measures

LIMITS = 'version = 1\n[script.amps]\nhigh = "1 A"\n[script.volts]\nlow = "1 V"\n'


@pytest.fixture
def lab(open_lab, bench_file):
    aux = {"role": "supply", "driver": "korad", "envelope": {"volts": 5.0, "amps": 1.0}}
    return open_lab(file=bench_file("supply", "meter", aux=aux, relays=RELAYS))


RELAYS = {"driver": "lcus", "channels": {"short": 1}}


@pytest.fixture
def run(lab):
    Path("limits.toml").write_text(LIMITS)
    lab.bench.supply.apply(3.0)
    return Run(lab.bench, limits="limits.toml", html=False)


def trip(lab):
    """As the supply's own protection does it, with no word on the wire."""
    instrument = lab.simulation.rear_ports["supply"].instrument
    lab.world.chances["supply_trips"] = 1e-12
    instrument.channels["1"]._trip()


def overload(lab, amps=1.0):
    lab.world.outputs["supply"].load = lambda volts: amps * volts


def stored(run):
    verdict = run.close().verdict
    return verdict, [row.verdict for row in StoredRun(run.folder).rows()]


def questions(run):
    return (run.folder / "wire.log").read_text().count("\tsupply\t>")


def test_a_value_under_a_trip_is_stored_as_an_error(lab, run):
    run.record("amps", lab.bench.meter.current())
    trip(lab)
    for name, value in (("amps", lab.bench.meter.current()), ("volts", 0.0)):
        with pytest.raises(BenchError, match="switched its output off"):
            run.record(name, value)
    assert stored(run) == ("ERROR", ["PASS", "ERROR", "ERROR"])


def change(bench, how):
    {
        "off": bench.supply.off,
        "make_safe": bench.make_safe,
        "close": bench.close,
        "asked": bench.supply.voltage,
        "apply": lambda: bench.supply.apply(2.0),
        "relay": lambda: bench.relays.off("short"),
    }[how]()


@pytest.mark.parametrize("how", ["off", "make_safe", "close", "asked"])
@pytest.mark.parametrize("tripped", [False, True])
def test_a_value_may_be_recorded_after_the_supply_went_off(lab, run, how, tripped):
    if tripped:
        trip(lab)
    with suppress(BenchError):
        change(lab.bench, how)
    with suppress(BenchError):
        run.record("amps", 0.0)  # from something that the bench cannot see
    assert stored(run)[1] == ["ERROR" if tripped else "PASS"]


@pytest.mark.parametrize("ends_it", ["apply", "relay", "make_safe", "close"])
def test_a_limit_is_seen_before_the_next_step_ends_it(lab, run, ends_it):
    lab.bench.relays.on("short")
    lab.bench.clock.sleep(0.1)
    lab.world.outputs["supply"].load = lambda v: lab.world.nets["short"].level * (v > 2.5)
    amps = lab.bench.meter.current()
    with pytest.raises(BoardFault, match="current limit"):  # noqa: PT012
        change(lab.bench, ends_it)
        lab.bench.clock.sleep(0.1)
        run.record("amps", amps)
    assert "PASS" not in stored(run)[1]


def test_another_supplys_reading_counts_too(lab, run):
    lab.bench.aux.apply(3.0)
    trip(lab)
    with pytest.raises(BenchError, match="supply switched"):
        run.record("volts", lab.bench.aux.voltage())


def test_rows_from_an_unseen_source_are_withdrawn(lab, run):
    run.record("amps", 0.1)
    trip(lab)
    run.record("amps", 0.0, note='a, "b"')
    run.record("volts", 0.0)
    assert stored(run) == ("ERROR", ["PASS", "ERROR", "ERROR"])
    assert "stimulus did not hold" in list(StoredRun(run.folder).rows())[1].message


def test_one_proof_serves_a_batch(lab, run):
    values = [lab.bench.meter.current() for _ in range(3)] + [lab.bench.meter.voltage()]
    before = questions(run)
    run.record("volts", values.pop())
    for_one = questions(run) - before
    for value in values * 100:
        run.record("amps", value)
    assert 0 < for_one == questions(run) - before
    assert stored(run)[0] == "PASS"


def test_a_script_may_catch_a_trip_and_try_again(lab, run):
    trip(lab)
    with pytest.raises(BenchError):
        lab.bench.supply.voltage()
    lab.simulation.rear_ports["supply"].instrument.channels["1"].tripped = False
    lab.bench.supply.apply(3.0)
    assert run.record("amps", lab.bench.meter.current()).verdict == "PASS"


@pytest.mark.parametrize("how", ["off", "make_safe", "close", "asked"])
def test_a_driver_that_raises_an_error_of_its_own_is_still_switched_off(lab, run, how):
    lab.bench.supply._driver.is_limiting = lambda: bool(int("garbled"))
    with suppress(ValueError):
        change(lab.bench, how)
    assert not lab.switched_on()
    with pytest.raises(BenchError, match="supply: its driver raised ValueError"):
        run.record("amps", 0.0)
    assert stored(run) == ("ERROR", ["ERROR"])


def test_a_caught_overload_may_be_recorded_if_nothing_was_measured_under_it(lab, run):
    overload(lab)
    with pytest.raises(BoardFault):
        lab.bench.supply.voltage()
    assert run.record("amps", 0.1).verdict == "PASS"


def test_an_overload_on_purpose(lab, run):
    supply = lab.bench.supply
    with supply.allow_overload():
        overload(lab)
        assert supply.apply(3.0, 0.05).value < 0.1
        assert supply.is_limiting()
        amps = supply.current()
        assert amps.value == pytest.approx(0.05, abs=0.01)
        run.record("amps", amps)
    assert not lab.switched_on()
    assert run.record("amps", amps).verdict == "PASS"


@pytest.mark.parametrize("allowed", [False, True])
def test_a_trip_must_be_allowed_by_name(lab, run, allowed):
    with suppress(BenchError), lab.bench.supply.allow_overload(trip=allowed):
        trip(lab)
    with suppress(BenchError):
        run.record("amps", 0.0)
    assert stored(run)[1] == ["PASS" if allowed else "ERROR"]


def test_a_kept_supply_outlasts_make_safe_and_no_more(lab):
    bench = lab.bench
    with bench.keep("supply"):
        bench.supply.apply(3.0)
        bench.aux.apply(3.0)
        bench.make_safe()
        bench.prove_kept()
        assert lab.switched_on() == {"supply"}
    assert not lab.switched_on()


@pytest.mark.parametrize("how", ["off", "drop", "trip"])
def test_a_kept_supply_that_went_off_is_missed(lab, how):
    bench = lab.bench
    with bench.keep("supply"):
        bench.prove_kept()  # it is not on yet, which is no loss
        bench.supply.apply(3.0)
        {"off": bench.supply.off, "drop": bench.drop_kept, "trip": lambda: trip(lab)}[how]()
        assert not lab.switched_on()
        with pytest.raises(BenchError, match="off"):
            bench.prove_kept()


def test_closing_switches_off_what_is_kept(lab):
    with lab.bench.keep("supply"):
        lab.bench.supply.apply(3.0)
        lab.bench.close()
        assert not lab.switched_on()


@pytest.mark.parametrize(
    ("table", "words"),
    [("suply", "did you mean 'supply'"), ("pumps", "drives a motor"), ("pin", "without supply")],
)
def test_what_cannot_be_kept(open_lab, bench_file, table, words):
    pin = {"role": "supply", "driver": "korad", "envelope": {"volts": 5.0, "amps": 1.0}}
    file = bench_file(
        "supply",
        pin=pin | {"never_above": "supply"},
        pumps={"role": "relays", **RELAYS, "needs_pulses": {"short": {"capture": "flow"}}},
        flow={"role": "capture", "driver": "gpiod", "channels": {"pulse": 4}},
    )
    with pytest.raises(InputError, match=words), open_lab(file=file).bench.keep(table):
        pass
