"""The rules that a plan or script cannot get round, seen from the wire and from the world."""

import math
import signal
from pathlib import Path

import pytest

import rig
from reports.stored_run import StoredRun
from rig import BenchError, BoardFault, InputError
from rig.bench.safety import State
from rig.devices.led_die.display import Display
from rig.sim.dice_o_matic.conveyor import Conveyor
from rig.sim.led_die.board import Board


@pytest.mark.parametrize("setpoint", [(3.61,), (-0.1,), (math.nan,), (3.0, 0.101)])
def test_a_setpoint_past_the_envelope_is_refused_before_a_byte_is_sent(lab, setpoint):
    before = lab.sent()
    with pytest.raises(InputError, match="outside its envelope"):
        lab.bench.supply.apply(*setpoint)
    assert lab.sent() == before


def test_the_current_limit_is_set_before_the_output_goes_on(lab):
    lab.bench.supply.apply(3.0)
    assert lab.sent().index(b":SOUR1:CURR 0.100\n") < lab.sent().index(b":OUTP CH1,ON\n")


@pytest.mark.parametrize("seed", range(5))
def test_apply_returns_a_settled_output_going_up_and_going_down(open_lab, seed):
    lab = open_lab(seed=seed)
    for volts in (3.3, 1.8):
        readback = lab.bench.supply.apply(volts)
        now = lab.world.outputs["supply"].operating_point().volts
        lab.switched_on()
        assert now == pytest.approx(lab.world.outputs["supply"].operating_point().volts, abs=3e-3)
        assert readback.low <= now <= readback.high


def test_a_refused_setpoint_is_an_error_and_leaves_the_output_off(lab):
    lab.bench.supply.apply(2.0)
    lab.world.chances["setpoint_refused"] = 1
    with pytest.raises(BenchError, match="supply refused :SOUR1:VOLT 3"):
        lab.bench.supply.apply(3.0)
    assert not lab.switched_on()


def test_a_trip_is_never_blamed_on_the_board(lab):
    def measure():
        lab.bench.supply.apply(3.0)
        lab.bench.clock.sleep(1)
        lab.bench.supply.current()

    lab.world.chances["supply_trips"] = 1
    with pytest.raises(BenchError, match="switched its output off"):
        measure()


def test_a_board_that_reaches_the_current_limit_fails_and_is_switched_off(lab):
    lab.short_an_led()
    with pytest.raises(BoardFault, match="current limit of 100 mA"):
        lab.bench.supply.apply(3.3)
    assert not lab.switched_on()


def test_an_overload_on_every_range_is_an_error_and_no_number(lab):
    lab.world.chances["meter_overload"] = 1
    with pytest.raises(BenchError, match="overloaded"):
        lab.bench.meter.current()


@pytest.mark.parametrize("first", [0, 1], ids=["rough", "careful"])
@pytest.mark.parametrize(("overloads", "named"), [(2, False), (3, True)])
def test_an_overload_costs_no_accuracy_unless_it_lasts_and_is_named(lab, first, overloads, named):
    clean, strikes = lab.bench.meter.current(), iter([False] * first + [True] * overloads)
    lab.world.strikes = lambda mishap: mishap == "meter_overload" and next(strikes, False)
    reading = lab.bench.meter.current()
    assert (reading.uncertainty > 2 * clean.uncertainty, "overloading" in reading.advice) == (
        named,
        named,
    )


def test_the_meter_keeps_its_burden_down(lab):
    lab.bench.supply.apply(3.6)
    assert lab.bench.meter.current().value * lab.bench.meter.shunt.high < 0.025
    gentle = lab.bench.meter.current()
    assert lab.bench.meter.current(max_burden=1).uncertainty < gentle.uncertainty * 1.1


def test_pins_are_driven_only_with_vcc_on_and_at_most_at_drive_volts(lab):
    bench = lab.bench
    with pytest.raises(InputError, match="no Vcc"):
        bench.die.show(1)
    bench.supply.apply(3.3)
    with pytest.raises(InputError, match="up to 3 V"):
        bench.die.drive("A")
    bench.supply.apply(3.0)
    bench.die.drive("A")
    with pytest.raises(InputError, match="up to 3 V"):
        bench.supply.apply(3.3)
    bench.die.release()
    assert bench.supply.apply(3.3).value == pytest.approx(3.3, abs=0.04)


def test_a_supply_on_a_pin_is_never_above_vcc(open_lab, bench_file):
    pin = {"driver": "rigol_dp800", "channel": 2, "envelope": {"volts": 3.6, "amps": 0.01}}
    lab = open_lab(file=bench_file("supply", die_input=pin))
    with pytest.raises(InputError, match="apply supply first"):
        lab.bench["die_input"].apply(1.0)
    lab.bench.supply.apply(3.0)
    lab.bench["die_input"].apply(2.5)
    lab.bench.supply.apply(2.0)
    assert lab.switched_on() == {"supply"}


def test_one_reset_is_measured_again_and_a_second_fails_the_board(lab):
    display = Display(lab.bench, 3.0, spins={})
    lab.world.chances["board_resets_once"] = 1
    assert len(display.watch_face(1, 0.25)["e"].rising) in range(49, 52)

    def reset_meanwhile():
        lab.world.part(Board).processor.reset(lab.world.now_ns)
        lab.bench.clock.sleep(0.2)

    with pytest.raises(BoardFault, match="keeps resetting at 3 V"):
        display.while_doing(lambda: lab.bench.die.show(1), reset_meanwhile)


def test_a_motor_that_gives_no_pulse_is_switched_off_and_is_not_confirmed(lab):
    lab.world.part(Conveyor).full_speed = 0
    with pytest.raises(BoardFault, match="no sync pulse within 2 s"):
        lab.bench.relays.on("motor")
    assert not lab.switched_on()
    states = {outcome.what: outcome.state for outcome in lab.bench.make_safe()}
    assert states["relays.motor"] is State.COMMANDED


def test_the_motor_does_not_run_unwatched(open_lab, bench_file):
    lab = open_lab(file=bench_file("relays"))
    with pytest.raises(BenchError, match=r"add \[ir_sync\]"):
        lab.bench.relays.on("motor")
    assert b"\xa0\x01\x01\xa2" not in lab.sent()


def test_the_safe_state_goes_in_order_and_says_what_was_confirmed(lab):
    lab.switch_everything_on()
    before = len(lab.sent())
    states = {outcome.what: outcome.state for outcome in lab.bench.make_safe()}
    motor, lights, pins, supply = [line for line in lab.sent()[before:] if b"?" not in line][:4]
    assert (motor, lights) == (b"\xa0\x01\x00\xa1", b"\xa0\x02\x00\xa2")
    assert (pins[1:4], supply) == (b"R00", b":OUTP CH1,OFF\n")
    confirmed = {what for what, state in states.items() if state is State.CONFIRMED}
    assert confirmed == {"supply", "relays.motor"}
    assert not lab.switched_on()


def test_only_the_named_channels_are_touched(lab):
    lab.switch_everything_on()
    lab.bench.close()
    assert {frame[1] for frame in lab.sent() if frame[0] == 0xA0} == {1, 2, 3}
    commands = [line for line in lab.sent() if b"?" not in line]
    assert not [line for line in commands if b"CH2" in line or b"CH3" in line or b"RST" in line]


@pytest.mark.parametrize(
    ("gone", "left_on"), [("relays", {"motor", "lights"}), ("supply", {"supply"})]
)
def test_one_failing_step_does_not_stop_the_others(lab, capsys, gone, left_on):
    lab.switch_everything_on()
    lab.simulation.rear_ports[gone].unplugged = True
    with pytest.raises(BenchError, match=f"{gone}.* MAY STILL BE ON"):
        lab.bench.close()
    assert lab.switched_on() == left_on
    assert "NOT KNOWN TO BE SAFE" in capsys.readouterr().err


def test_a_scripts_run_does_not_pass_if_its_bench_then_fails_to_switch_off():
    Path("limits.toml").write_text("version = 1\nscript.ran.equal = 1")
    bench = rig.sim.bench(faults=["relay_welded"])
    with rig.Run(bench, limits="limits.toml") as run:
        bench.relays.on("motor")
        run.record("ran", 1)
    assert StoredRun(run.folder).record.verdict == "PASS"
    with pytest.raises(BenchError, match="MAY STILL BE ON"):
        bench.close()
    record = StoredRun(run.folder).record
    assert record.verdict == "ERROR"
    assert "relays.motor MAY STILL BE ON" in record.errors[0]
    assert "MAY STILL BE ON" in (run.folder / "report.html").read_text("utf-8")


def test_a_welded_relay_is_found_although_its_board_says_off(open_lab):
    bench = open_lab("relay_welded").bench
    bench.relays.on("motor")
    with pytest.raises(BenchError, match="sync pulses go on"):
        bench.relays.off("motor")
    assert bench.relays.is_on("motor") is False


def test_a_bench_that_cannot_be_made_safe_does_not_open(open_lab):
    with pytest.raises(BenchError, match="UART's isolation"):
        open_lab("uart_backfeed")


def test_an_exception_in_a_script_leaves_the_bench_safe_and_closed(lab):
    def script():
        with lab.bench:
            lab.switch_everything_on()
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        script()
    assert not lab.switched_on()
    with pytest.raises(InputError, match="closed"):
        lab.bench.supply.apply(3.0)


def test_a_guard_that_was_kept_cannot_switch_on_a_closed_bench(lab):
    supply = lab.bench.supply
    lab.bench.close()
    with pytest.raises(InputError, match="closed"):
        supply.apply(3.0)
    assert not lab.switched_on()


def as_if_it_outlived_the_run(bench):
    bench._safe._in_real_time = True
    bench._safe.stand_by(lambda: None)


@pytest.mark.parametrize("outlives_run", [True, False])
def test_a_signal_itself_cuts_the_power_of_a_bench_that_outlives_the_run(lab, outlives_run):
    lab.switch_everything_on()
    if outlives_run:
        as_if_it_outlived_the_run(lab.bench)
    with pytest.raises(KeyboardInterrupt):
        signal.raise_signal(signal.SIGTERM)
    assert bool(lab.switched_on()) != outlives_run


def test_a_stop_leaves_a_gap_after_a_frame_that_it_broke_into(lab):
    lab.bench.relays.on("motor")
    as_if_it_outlived_the_run(lab.bench)
    lab.bench._instruments._links["relays"]._port.write(b"\xa0\x02\x00\xa2")
    with pytest.raises(KeyboardInterrupt):
        signal.raise_signal(signal.SIGTERM)
    assert not lab.switched_on()


def test_closing_switches_off_even_what_was_switched_on_behind_its_back(lab):
    lab.bench._instruments._drivers["supply"].switch_on()
    assert lab.switched_on() == {"supply"}
    with lab.bench:
        pass
    assert not lab.switched_on()


def test_a_second_relay_board_and_a_pins_supply_keep_their_places(open_lab, bench_file):
    pin = {"driver": "rigol_dp800", "channel": 2, "envelope": {"volts": 3.6, "amps": 0.01}}
    spare = {"role": "relays", "driver": "lcus", "channels": {"fan": 4}}
    first = {"role": "supply"} | pin | {"channel": 3}
    lab = open_lab(file=bench_file("supply", "relays", a_fan=spare, a_rail=first, die_input=pin))
    offs = [b"\xa0\x01\x00\xa1", b"\xa0\x04\x00\xa4", b":OUTP CH2,OFF\n", b":OUTP CH3,OFF\n"]
    places = [lab.sent().index(off) for off in offs]
    assert places == sorted(places)
