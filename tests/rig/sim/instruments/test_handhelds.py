"""Handheld meters, read by the simulated operator or through the simulated sigrok-cli."""

import math

import pytest

import rig
from drivers.errors import BenchError, InputError
from rig.bench.doctor.contract import try_contract
from rig.bench.file import BenchFile
from rig.bench.host import host_for
from rig.sim.tap import Ripple
from tests.rig.sim.instruments.test_contracts import covers, world_of


def test_it_keeps_the_harmless_contract(bench_of, a_handheld):
    file = BenchFile.read(bench_of(meter=a_handheld))
    findings, _ = try_contract(file, host_for(file))
    assert [each.status for each in findings] == ["ok"] * 3


def test_its_readings_cover_the_truth(bench_of, a_handheld):
    file, covered = bench_of(meter=a_handheld), []
    for seed in range(10):
        with rig.sim.bench(file, seed=seed) as bench:
            meter, tap = bench.meter, world_of(bench).taps["meter"]
            tap.volts, tap.resistance, tap.ripple = (
                lambda: -3.3,
                lambda: 4700,
                lambda: Ripple(1, 50),
            )
            readings = meter.voltage(), meter.resistance(), meter.ac_voltage(), meter.frequency()
            covered += map(covers, readings, (-3.3, 4700, 1, 50))
            for amps in (57e-6, 0.03):
                tap.amps = lambda amps=amps: amps
                covered += [covers(current := meter.current(), amps), covers(meter.shunt, tap.ohms)]
                assert current.uncertainty < amps / 50
            tap.resistance = lambda: math.inf
            assert meter.resistance().value == 6e6
    assert sum(covered) >= 0.95 * len(covered)


def test_the_operator_is_asked_once_for_each_reading(bench_of, choices):
    with rig.sim.bench(bench_of(meter=choices["a_handheld"]["by_hand"])) as bench:
        asked, answer = [], bench.simulated_answer
        bench.simulated_answer = lambda name, about: asked.append(about) or answer(name, about)
        for measure in (bench.meter.current, bench.meter.voltage, bench.meter.resistance):
            measure()
    assert asked == [{"of": "current"}, {"of": "voltage"}, {"of": "resistance"}]


def test_a_function_that_is_not_listed_is_not_guessed_at(bench_of, a_handheld):
    keys = a_handheld | {"ranges": [each for each in a_handheld["ranges"] if each["unit"] == "A"]}
    with rig.sim.bench(bench_of(meter=keys)) as bench:
        assert bench.meter.current().unit == "A"
        with pytest.raises(InputError, match="no range in V; add it to `ranges`"):
            bench.meter.voltage()


def test_an_open_circuit_is_not_read_as_a_few_kilohms(bench_of, a_handheld):
    keys = a_handheld | {"ranges": [r for r in a_handheld["ranges"] if r["full_scale"] <= 6000]}
    with rig.sim.bench(bench_of(meter=keys)) as bench:
        world_of(bench).taps["meter"].resistance = lambda: math.inf
        with pytest.raises(BenchError, match="more than 6 kΩ, which may be an open circuit"):
            bench.meter.resistance()
