"""A user's own table gets each interlock by its key."""

import pytest

from rig import BenchError, BoardFault, InputError
from rig.bench.file import BenchFile

SUPPLY = {"role": "supply", "driver": "korad", "envelope": {"volts": 5.0, "amps": 1.0}}
FLOW = {"role": "capture", "driver": "gpiod", "channels": {"turns": 4}}
PUMPS = {"role": "relays", "driver": "lcus", "channels": {"valve": 1, "pump": 2}}


def read(**tables):
    return BenchFile.of({"version": 1, "simulated": True, **tables}, "lab.toml")


def test_an_enable_pin_is_never_above_its_rail(open_lab, bench_file):
    lab = open_lab(file=bench_file(rail=SUPPLY, enable=SUPPLY | {"never_above": "rail"}))
    rail, enable = lab.bench.rail, lab.bench.enable
    with pytest.raises(InputError, match="apply rail first"):
        enable.apply(1.0)
    rail.apply(3.3)
    enable.apply(3.3)
    rail.apply(3.0)
    assert lab.switched_on() == {"rail"}


@pytest.mark.parametrize("mishap", ["short", "trip"])
def test_an_enable_pin_does_not_feed_a_board_whose_rail_has_failed(open_lab, bench_file, mishap):
    lab = open_lab(file=bench_file(rail=SUPPLY, enable=SUPPLY | {"never_above": "rail"}))
    lab.bench.rail.apply(3.3)
    lab.bench.enable.apply(3.3)
    if mishap == "short":
        lab.world.outputs["rail"].load = lambda volts: volts / 0.1
    else:
        lab.simulation.rear_ports["rail"].instrument._channel.switch(False)
    with pytest.raises((BoardFault, BenchError), match="rail"):
        lab.bench.rail.current()
    assert not lab.switched_on()


def test_a_chain_goes_off_from_its_lowest_link_and_motors_first():
    file = read(
        a=SUPPLY,
        b=SUPPLY | {"never_above": "a"},
        c=SUPPLY | {"never_above": "b"},
        lamps=PUMPS,
        water=PUMPS | {"needs_pulses": {"pump": {"capture": "flow"}}},
        flow=FLOW,
    )
    assert file.safe_order() == ["water", "lamps", "c", "b", "a"]


@pytest.fixture
def pumping(open_lab, bench_file):
    """A pump that gives four pulses a second while `turning()` says so."""
    rule = {"pump": {"capture": "flow", "start_seconds": 3.0}}
    lab = open_lab(file=bench_file(water=PUMPS | {"needs_pulses": rule}, flow=FLOW))
    world, sensor = lab.world, lab.world.nets["flow.turns"]
    lab.turning = lambda: world.nets["pump"].level

    def turn():
        if lab.turning():
            sensor.set(world.now_ns, 1 - sensor.level)
        world.after(0.125, turn)

    turn()
    return lab


def test_a_pump_runs_while_its_pulses_come(pumping):
    pumping.bench.water.on("pump")
    assert pumping.world.nets["pump"].level
    states = {outcome.what: outcome.state for outcome in pumping.bench.make_safe()}
    assert states == {"water.pump": "confirmed off", "water.valve": "off as commanded"}


def test_a_pump_with_no_pulses_is_switched_off_again(pumping):
    pumping.turning = lambda: False
    with pytest.raises(BoardFault, match="no pulse within 3 s of pump on"):
        pumping.bench.water.on("pump")
    pumping.switched_on()
    assert not pumping.world.nets["pump"].level


def test_a_pump_that_runs_on_is_named(pumping):
    pumping.bench.water.on("pump")
    pumping.turning = lambda: True
    with pytest.raises(BenchError, match="pulses go on"):
        pumping.bench.water.off("pump")
    pumping.turning = lambda: False


def needs(**rules):
    return {"water": PUMPS | {"needs_pulses": rules}}


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"pin": SUPPLY | {"never_above": "rial"}}, "pin.never_above: .*did you mean 'rail'"),
        ({"pin": SUPPLY | {"never_above": "flow"}}, "no supply named 'flow'"),
        ({"pin": SUPPLY | {"never_above": "pin"}}, "is a circle"),
        ({"pin": FLOW | {"never_above": "rail"}}, "never_above: unknown key"),
        (needs(pmup={"capture": "flow"}), "did you mean 'pump'"),
        (needs(pump={"capture": "flwo"}), "did you mean 'flow'"),
        (needs(pump={"capture": "flow", "channel": "turn"}), "did you mean 'turns'"),
        (needs(pump="flow"), "write needs_pulses.pump = { capture"),
    ],
)
def test_an_interlock_that_would_guard_nothing_is_refused(tables, words):
    with pytest.raises(InputError, match=words):
        read(rail=SUPPLY, flow=FLOW, **tables)


def test_a_stated_role_wins_over_a_standard_name():
    assert read(meter=SUPPLY).tables["meter"].role == "supply"
