"""Opens each bench file of the manual on the simulator, and uses every table in it.

A block that only adds keys is laid over the tables of the default bench that it names.
"""

import sys
import tomllib
from pathlib import Path

import pytest
import tomli_w

import rig
from rig.bench.choice import default_simulation
from rig.devices.dice_o_matic.specification import specification_of
from tests.test_manual import BLOCK, ROOT, blocks_of, is_bench, pages_with, text_of

SIMULATED_AS = {"my_drivers": ("supply", "DP832"), "pymeasure.": ("awg", "33220A")}
"""The models that the manual gives for drivers that are not the rig's."""
PLANS = {"puzzle_die": "puzzle_fit", "caliper": "puzzle_fit", "rubiks_clock": "clock_twin"}
"""An operator works these tables, so only a plan can use them."""


def simulated(text):
    """The document of a block, made whole, and simulated."""
    document, default = tomllib.loads(text), default_simulation()
    simulator = document.pop("simulator", {})
    wired = [name.partition(".")[0] for name in simulator.get("nodes", ())]
    needed = wired + ["supply"] * bool(simulator or "meter" in document)
    for name in {*needed, *document} - {"version", "simulated"}:
        if "driver" not in (table := document.get(name, {})):
            document[name] = default.get(name, {}) | table
    if "board" in simulator:
        simulator.setdefault("nodes", {"supply": ["vin", "0"]})
    simulator["models"] = dict(model for word, model in SIMULATED_AS.items() if word in text)
    return document | {"version": 1, "simulated": True, "simulator": simulator}


def bench_under(page, heading):
    """The simulated document of the first block under a heading."""
    _, _, section = text_of(page).partition(f"## {heading}\n")
    return simulated(next(text for kind, text in BLOCK.findall(section) if kind == "toml"))


def supply(bench):
    assert bench.supply.apply(3.0).value == pytest.approx(3.0, abs=0.1)


def meter(bench):
    bench.supply.apply(3.0)
    has_volts = any(each.unit == "V" for each in bench.meter.ranges)
    assert (bench.meter.voltage() if has_volts else bench.meter.current()).low > 0


def die(bench):
    bench.supply.apply(3.0)
    dark = bench.meter.current()
    bench.die.drive("B")
    assert bench.meter.current().low > 100 * dark.high


def die_probe(bench):
    bench.supply.apply(3.0)
    assert any(len(edges.rising) > 5 for edges in bench.die_probe.capture(0.1).values())


def die_input(bench):
    bench.supply.apply(3.0)
    assert bench.die_input.apply(1.0).value == pytest.approx(1.0, abs=0.1)


def relays(bench):
    bench.relays.on("lights")
    assert bench.relays.is_on("lights") is not False  # some boards cannot tell


def ir_sync(bench):
    bench.relays.on("motor")
    bench.clock.sleep(3)
    pulses = rig.signals.analyse_pulses(bench.ir_sync.capture(5)["sync"])
    assert pulses.period.value == pytest.approx(specification_of(bench).period, rel=0.05)


def camera(bench):
    if "relays" in bench:
        for relay in ("lights", "camera_trigger", "motor"):
            bench.relays.on(relay)
        assert bench.camera.read(3).image.any()
    else:
        assert bench.camera.read(0.1) is None  # nothing triggers it


def awg(bench):
    bench.awg.frequency = 1e3
    assert bench.awg.frequency == 1e3


USES = {
    use.__name__: use for use in (supply, meter, die, die_probe, die_input, relays, camera, awg)
}
USES |= {"ir_sync": ir_sync, "dice_o_matic": ir_sync}
BENCHES = {
    f"{page} {n}": text
    for page in pages_with("toml")
    for n, (_, text) in enumerate(blocks_of(page, "toml"), start=1)
    if is_bench(text)
}


@pytest.fixture
def the_guides_driver(monkeypatch):
    """It is forgotten afterwards, since other tests have a module of that name."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("my_drivers.py").write_text(blocks_of("adding-a-driver", "python")[0][1], "utf-8")
    yield
    sys.modules.pop("my_drivers", None)


@pytest.mark.usefixtures("the_guides_driver")
@pytest.mark.parametrize("block", BENCHES)
def test_every_table_works(block, run_plans, program):
    document, file = simulated(BENCHES[block]), Path("bench.toml").absolute()
    if "board" in document["simulator"]:
        program("ngspice")
        netlist = (ROOT / "examples/regulator/regulator.cir").read_text("utf-8")
        Path("regulator.cir").write_text(netlist.replace("E1 vin feed ripple 0 1", "R9 en 0 10k"))
    file.write_text(tomli_w.dumps(document), "utf-8")
    tables = document.keys() - {"version", "simulated", "simulator"}
    if plans := {PLANS[table] for table in tables & PLANS.keys()}:
        result = run_plans(f"--bench={file}", plans=plans)
        assert result.record["verdict"] == "PASS", result.output
    for use in dict.fromkeys(USES[table] for table in sorted(tables - PLANS.keys())):
        with rig.sim.bench(file) as bench:
            use(bench)
