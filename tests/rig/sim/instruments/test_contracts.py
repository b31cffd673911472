"""One suite for each role, over every driver and model, against the world's own truth."""

import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from subprocess import PIPE

import pytest

import rig
from drivers.clock import VirtualClock
from drivers.errors import BenchError, BoardFault
from rig.bench.doctor.contract import try_contract
from rig.bench.file import BenchFile, table_kind
from rig.bench.host import Scenario, host_for
from rig.bench.instruments import Instruments
from rig.bench.roles import ROLES
from rig.bench.safe_state import SafeState
from rig.bench.safety import unsafe
from rig.sim.assembly import Simulation
from rig.sim.hosts import InProcessHost

SYNC = {"driver": "gpiod", "channels": {"sync": 17}}
LCUS = {"driver": "lcus", "channels": {"motor": 1}}
MISHAPS = ["reply_late", "reply_partial", "reply_garbled", "reply_doubled", "reply_missing"]
MISHAPS += ["connection_dropped"]


def world_of(bench):
    return bench._host.simulation.world


def live(bench):
    bench.clock.sleep(0.2)
    return {name for name, on in bench._host.header.truth().items() if on} - {"ir_sync.sync"}


def covers(reading, truth):
    return reading.low <= truth <= reading.high


def strike_once(world, mishap, skipping):
    """The mishap comes at the next chance but so many."""
    chances = iter(range(10**6))
    world.strikes = lambda name: name == mishap and next(chances) == skipping


def test_every_driver_is_among_the_choices(choices):
    tried = {keys["driver"] for each in choices.values() for keys in each.values()}
    assert tried == {
        name for role in ROLES.keys() - {"camera"} for name in table_kind(role).drivers
    }


@pytest.fixture
def keeps_the_harmless_contract(bench_of):
    def check(**tables):
        file = BenchFile.read(bench_of(**tables))
        findings, _ = try_contract(file, host_for(file))
        assert [str(each) for each in findings if each.status == "FAULT"] == []
        assert any(each.text.startswith("it ") for each in findings)

    return check


def test_supply_keeps_the_harmless_contract(keeps_the_harmless_contract, a_supply):
    keeps_the_harmless_contract(supply=a_supply)


def test_load_keeps_the_harmless_contract(keeps_the_harmless_contract, a_load):
    keeps_the_harmless_contract(load=a_load)


def test_generator_keeps_the_harmless_contract(keeps_the_harmless_contract, a_generator):
    keeps_the_harmless_contract(generator=a_generator)


def test_scope_keeps_the_harmless_contract(keeps_the_harmless_contract, a_scope):
    keeps_the_harmless_contract(scope=a_scope)


@pytest.mark.study
def test_supply_readings_cover_the_truth(bench_of, a_supply, study_size):
    file, covered = bench_of(supply=a_supply), []
    for seed in range(study_size(3, 10)):
        with rig.sim.bench(file, seed=seed) as bench:
            output = world_of(bench).outputs["supply"]
            output.load = lambda volts: volts / 60
            for volts in (3.3, 1.8):
                covered.append(covers(bench.supply.apply(volts), output.operating_point().volts))
                covered.append(covers(bench.supply.current(), output.operating_point().amps))
    assert sum(covered) >= 0.95 * len(covered)


def test_supply_powers_its_own_channel_alone_and_knows_its_current_limit(bench_of, a_supply):
    second = {} if a_supply["driver"] == "korad" else {"channel": 2}
    with rig.sim.bench(bench_of(supply=a_supply | second)) as bench:
        bench.supply.apply(3.0)
        assert live(bench) == {"supply"}
        world_of(bench).outputs["supply"].load = lambda volts: volts / 10
        with pytest.raises(BoardFault, match="current limit of 100 mA"):
            bench.supply.current()
        assert live(bench) == set()


def test_supply_that_refuses_or_trips_is_an_error(bench_of, a_supply):
    with rig.sim.bench(bench_of(supply=a_supply)) as bench:
        world_of(bench).chances = {"setpoint_refused": 1}
        with pytest.raises(BenchError, match=r"supply (refused|was set to 3 V but holds 0 V)"):
            bench.supply.apply(3.0)
        world_of(bench).chances = {"supply_trips": 1}
        with pytest.raises(BenchError, match="switched its output off"):  # noqa: PT012
            bench.supply.apply(3.0)
            bench.clock.sleep(1)
            bench.supply.voltage()


def test_supply_rides_out_each_mishap(bench_of, a_supply):
    with rig.sim.bench(bench_of(supply=a_supply)) as bench:
        driver = bench.supply._driver
        for round_, mishap in enumerate(MISHAPS * 3):
            driver.set_voltage(volts := 1 + round_ / 10)
            strike_once(world_of(bench), mishap, skipping=round_ // len(MISHAPS))
            answers = [driver.voltage_setpoint(), driver.voltage() < 0.1, driver.is_on()]
            assert answers == [pytest.approx(volts), True, False], mishap


def test_supply_goes_off_although_no_reply_comes_back(bench_of, a_supply):
    with rig.sim.bench(bench_of(supply=a_supply)) as bench:
        bench.supply.apply(3.0)
        world_of(bench).chances = {"reply_missing": 1}
        with suppress(BenchError):
            bench.supply._driver.voltage()
        assert unsafe(bench.make_safe())
        assert live(bench) == set()
        world_of(bench).chances = {}


@pytest.fixture
def is_made_safe_by_a_newcomer(bench_of):
    """As the guardian is: new drivers on new connections, which know nothing of the old."""

    def check(switch_on, **tables):
        file = BenchFile.read(bench_of(**tables))
        simulation = Simulation(file, VirtualClock(), Scenario())
        switch_on(Instruments(file, host := InProcessHost(simulation)))
        host.clock.sleep(0.1)
        assert any(host.header.truth().get(name) for name in ("supply", "motor"))
        newcomer = SafeState(Instruments(file, new := InProcessHost(simulation)), new)
        newcomer.reach(recheck=True)
        assert newcomer.outcomes
        assert not unsafe(newcomer.outcomes)
        assert not any(host.header.truth().get(name) for name in ("supply", "motor"))

    return check


def test_supply_is_made_safe_by_a_newcomer(is_made_safe_by_a_newcomer, a_supply):
    is_made_safe_by_a_newcomer(lambda old: old.guard("supply").apply(3.0), supply=a_supply)


def test_two_tables_share_an_hmp_and_its_master_switch(bench_of, choices):
    hmp = choices["a_supply"]["HMP4040"] | {"address": "TCPIP::192.0.2.10::5025::SOCKET"}
    with rig.sim.bench(bench_of(supply=hmp, die_input=hmp | {"channel": 3})) as bench:
        bench.supply.apply(3.0)
        bench["die_input"].apply(1.0)
        assert covers(
            bench.supply.voltage(), world_of(bench).outputs["supply"].operating_point()[0]
        )
        bench["die_input"].off()
        assert live(bench) == {"supply"}


@pytest.mark.parametrize(
    ("model", "amps", "words"),
    [("NGE103B", 1.5, "set to 1.5 A but holds 1.4 A"), ("E36312A", 0, "refused CURR 0.000")],
)
def test_a_current_limit_that_is_not_taken_is_an_error(bench_of, choices, model, amps, words):
    strong = {"channel": 2, "envelope": {"volts": 24, "amps": 1.5}}
    with rig.sim.bench(bench_of(supply=choices["a_supply"][model] | strong)) as bench:
        world_of(bench).outputs["supply"].load = lambda volts: 0.0
        bench.supply.apply(24, 1.0)
        with pytest.raises(BenchError, match=words):
            bench.supply.apply(24, amps)


def test_meter_keeps_the_harmless_contract(keeps_the_harmless_contract, a_meter):
    keeps_the_harmless_contract(meter=a_meter)


@pytest.mark.study
def test_meter_readings_and_burden_cover_the_truth(bench_of, a_meter, study_size):
    file, covered = bench_of(meter=a_meter), []
    for seed in range(study_size(2, 5)):
        with rig.sim.bench(file, seed=seed) as bench:
            tap, shunts = world_of(bench).taps["meter"], []
            for amps in (3e-7, 57e-6, 1e-3, 30e-3):
                tap.amps = lambda: shunts.append(tap.ohms) or amps  # noqa: B023
                tap.volts = lambda: amps * 100  # noqa: B023
                covered.append(covers(bench.meter.current(), amps))
                covered.append(covers(bench.meter.shunt, shunts[-1]))
                covered.append(covers(bench.meter.voltage(), amps * 100))
    assert sum(covered) >= 0.95 * len(covered)


def test_a_quick_reading_has_a_wider_interval(bench_of, choices):
    with rig.sim.bench(bench_of(meter=choices["a_meter"]["DM3058"])) as bench:
        world_of(bench).taps["meter"].amps = lambda: 1e-5
        quick, careful = (bench.meter.current(cycles=n).uncertainty for n in (1, 10))
    assert quick - careful == pytest.approx(2 / 3**0.5 * 200e-6 / 20_000, rel=0.01)


def test_meter_moves_up_from_an_overload_and_out_of_the_way_afterwards(bench_of, a_meter):
    with rig.sim.bench(bench_of(meter=a_meter)) as bench:
        tap = world_of(bench).taps["meter"]
        tap.amps = lambda: 0.05
        assert covers(bench.meter.read_on(bench.meter.ranges[0]), 0.05)
        tap.amps = lambda: 1e-6
        bench.meter.current()
        assert tap.ohms < 6
        tap.amps = lambda: 20.0
        with pytest.raises(BenchError, match="overloaded"):
            bench.meter.current()


def test_meter_rides_out_each_mishap(bench_of, a_meter):
    with rig.sim.bench(bench_of(meter=a_meter)) as bench:
        for round_, mishap in enumerate(MISHAPS * 8):
            amps = (round_ + 1) * 1e-4
            world_of(bench).taps["meter"].amps = lambda amps=amps: amps
            strike_once(world_of(bench), mishap, skipping=round_ // len(MISHAPS))
            reading = bench.meter.read_on(bench.meter._first("A"))
            assert covers(replace(reading, uncertainty=4e-5), amps), mishap


def test_relays_keep_the_harmless_contract(keeps_the_harmless_contract, a_relay_board):
    keeps_the_harmless_contract(relays=a_relay_board, ir_sync=SYNC)


def test_relays_switch_one_at_a_time_and_stay_off_when_let_go(bench_of, a_relay_board):
    with rig.sim.bench(bench_of(relays=a_relay_board, ir_sync=SYNC)) as bench:
        assert live(bench) == set()
        bench.relays.on("lights")
        assert live(bench) == {"lights"}
        assert (bench.relays.is_on("lights"), bench.relays.is_on("motor")) in [
            (True, False),
            (None, None),
        ]
        bench.relays.on("motor")
        assert live(bench) == {"lights", "motor"}
    assert live(bench) == set()
    assert bench.describe()["safe_state"]["relays.lights"] == "off as commanded"


def test_relays_ride_out_each_mishap(bench_of, a_relay_board):
    with rig.sim.bench(bench_of(relays=a_relay_board)) as bench:
        link = bench.relays._driver._link
        first_port = link.open()
        for round_, mishap in enumerate(MISHAPS[:-1] * 3):
            for on in (True, False):
                strike_once(world_of(bench), mishap, skipping=round_ // 5)
                (bench.relays.on if on else bench.relays.off)("lights")
                assert bench.relays.is_on("lights") in (on, None), mishap
                assert live(bench) == ({"lights"} if on else set()), mishap
        # Opening a serial port again toggles DTR, which resets some boards.
        assert link.open() is first_port or a_relay_board["driver"] == "dcttech"


def test_relays_all_go_off_although_no_reply_comes_back(bench_of, a_relay_board):
    with rig.sim.bench(bench_of(relays=a_relay_board, ir_sync=SYNC)) as bench:
        bench.relays.on("lights")
        bench.relays.on("motor")
        world_of(bench).chances = {"reply_missing": 1}
        with suppress(BenchError):
            bench.relays.is_on("motor")
        bench.make_safe()
        assert live(bench) == set()
        world_of(bench).chances = {}


def test_relays_are_made_safe_by_a_newcomer(is_made_safe_by_a_newcomer, a_relay_board):
    def start(old):
        old.guard("relays").on("motor")

    is_made_safe_by_a_newcomer(start, relays=a_relay_board, ir_sync=SYNC)


def test_the_guardian_switches_off_through_usb_gpio_and_a_pty(bench_of, choices, serve, wait_until):
    boards = choices["a_relay_board"]
    file = bench_of(
        supply=choices["a_supply"]["KA3005P"],
        relays=boards["gpiod low"] | {"channels": {"motor": 20}},
        more=boards["dcttech"] | {"channels": {"lights": 2}, "role": "relays", "path": "9-9:1.0"},
        ir_sync={"driver": "gpiod", "channels": {"sync": 16}},
    )
    served = serve("--bench", file)
    script = (
        "import rig, sys; bench = rig.Bench.open(sys.argv[1]); bench.supply.apply(2); "
        "bench['more'].on('lights'); bench.relays.on('motor'); print(flush=True); input()"
    )
    command = [sys.executable, "-c", script, served.file]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE) as run:
        run.stdout.readline()
        before = served.switched_on()
        run.kill()
        last_words = run.stderr.read().decode()
    assert before == {"supply", "motor", "lights"}, last_words
    assert "supply confirmed off" in last_words
    wait_until(lambda: not served.switched_on())


def test_two_modbus_boards_share_a_bus(bench_of):
    bus = {"driver": "modbus_rtu", "address": "/dev/ttyUSB0", "role": "relays"}
    first, second = bus | {"channels": {"lights": 1}}, bus | {"unit": 2, "channels": {"fan": 1}}
    with rig.sim.bench(bench_of(relays=first, more=second)) as bench:
        bench["more"].on("fan")
        assert (live(bench), bench.relays.is_on("lights")) == ({"fan"}, False)


def test_capture_keeps_the_harmless_contract(keeps_the_harmless_contract, a_capture):
    keeps_the_harmless_contract(ir_sync=a_capture)


def test_capture_gives_the_true_intervals_within_its_stamp_error(bench_of, a_capture):
    with rig.sim.bench(bench_of(relays=LCUS, ir_sync=a_capture)) as bench:
        bench.relays.on("motor")
        true = []
        world_of(bench).nets["ir_sync.sync"].watchers.append(lambda ns, _: true.append(ns / 1e9))
        edges = bench.ir_sync.capture(2.0)["sync"]
    seen = (edges.ticks - edges.ticks[0]) * float(edges.tick)
    misses = [
        max(abs(seen - [each - true[first] for each in true[first : first + len(seen)]]))
        for first in range(len(true) - len(seen) + 1)
    ]
    assert len(seen) >= 12
    assert min(misses) <= 2 * edges.stamp_error


@pytest.mark.parametrize("mishap", MISHAPS)
def test_the_scope_rides_out_a_mishap_in_mid_download(bench_of, choices, mishap):
    scope = choices["a_capture"]["rigol_ds1000z"] | {"depth": 30_000}
    with rig.sim.bench(bench_of(ir_sync=scope)) as bench:
        world, instrument = world_of(bench), bench._host.simulation.rear_ports["ir_sync"].instrument
        samples = instrument._samples

        def strike_now():
            strike_once(world, mishap, skipping=0)
            instrument._samples = samples
            return samples()

        instrument._samples = strike_now
        assert bench.ir_sync.capture(0.1)["sync"].seconds >= 0.1
