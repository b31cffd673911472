"""The guards, on drivers that lie or stick in ways that no simulated instrument does."""

from unittest.mock import Mock, call

import pytest

from drivers.accuracy import Accuracy
from drivers.clock import VirtualClock
from drivers.led_die import DieWasReset
from rig import BenchError, BoardFault, InputError
from rig.bench.guard import BenchContext
from rig.bench.pulse_watch import NeedsPulses, PulseWatch
from rig.bench.roles.capture import GuardedCapture
from rig.bench.roles.relays import GuardedRelays
from rig.bench.roles.supply import Envelope, GuardedSupply, SupplySettings
from rig.bench.safety import State, Step
from rig.bench.switch_off import SwitchOff
from rig.devices.led_die.role import GuardedDie
from rig.driver_kit import SupplySpec

SYNC = NeedsPulses(capture="ir_sync")


def context(sensor=None, told=None):
    return BenchContext(VirtualClock(), Mock(version=2), lambda _: sensor, Mock(), told)


class Dial:
    """A supply that does as it is told, until a test replaces one of its methods."""

    figure = Accuracy(0, 0.01, 0.001)
    spec = SupplySpec(
        **dict.fromkeys(("set_volts", "set_amps", "read_volts", "read_amps"), figure),
        rise_seconds=0.1,
        fall_seconds=0.7,
    )

    def __init__(self, name="supply", bench=None, **keys):
        self.volts, self.amps, self.on = 0, 0, False
        self.voltage_setpoint, self.current_limit = lambda: self.volts, lambda: self.amps
        self.is_on, self.is_limiting = lambda: self.on, lambda: False
        self.voltage, self.current = lambda: self.volts * self.on, lambda: 0
        self.set_voltage = lambda volts: setattr(self, "volts", volts)
        self.set_current_limit = lambda amps: setattr(self, "amps", amps)
        self.switch_on = lambda: setattr(self, "on", True)
        self.switch_off = lambda: setattr(self, "on", False)
        self.bench = bench or context()
        self.clock = self.bench.clock
        settings = SupplySettings(driver="dial", envelope=Envelope(volts=3.6, amps=0.1), **keys)
        self.guard = GuardedSupply(name, self, settings, self.bench)


@pytest.fixture
def dial():
    return Dial()


def take_steps(tables, steps_of):
    """One try at each table, in this thread."""
    outcomes = []
    links = {table: table for table in tables}
    SwitchOff(links=links, steps_of=lambda table, _: steps_of(table), note=outcomes.extend).run()
    return outcomes


def states(guard, recheck=False):
    return [outcome.state for outcome in take_steps(["table"], lambda _: guard.safe_steps(recheck))]


@pytest.mark.parametrize(
    ("method", "answers", "words"),
    [
        ("voltage_setpoint", [2.998], "but holds"),
        ("current_limit", [3.0], "but holds"),
        ("current_limit", [float("nan")], "but holds"),
        ("voltage", [2.97], "does not settle"),
        ("voltage", [2.99, 3.01], "does not settle"),
        ("is_on", [False], "switched its output off"),
    ],
)
def test_an_output_that_is_not_proven_is_switched_off(dial, method, answers, words):
    setattr(dial, method, Mock(side_effect=answers * 99))
    with pytest.raises(BenchError, match=words):
        dial.guard.apply(3.0)
    assert (dial.on, dial.guard.setpoint) == (False, 0)


def test_what_is_within_the_envelope_and_the_accuracy_is_accepted(dial):
    assert dial.guard.apply(0).value == 0
    dial.voltage = lambda: 3.585
    assert dial.guard.apply(3.6, 0.02).value == 3.585
    assert (dial.amps, dial.guard.setpoint) == (0.02, 3.6)


def test_a_fall_gets_longer_than_a_rise(dial):
    ends = [dial.guard.apply(volts) and dial.clock.now_ns() for volts in (3, 2)]
    assert ends == [450_000_000, 1_500_000_000]  # with 0.3 s each for a fresh readback


def test_an_output_that_tripped_does_not_come_back_with_the_next_setting(dial):
    dial.guard.apply(2.0)
    dial.on = False
    with pytest.raises(BenchError, match="switched its output off"):
        dial.guard.apply(3.0)


def test_a_short_that_comes_later_is_switched_off(dial):
    dial.guard.apply(2.0)
    dial.is_limiting = lambda: True
    with pytest.raises(BoardFault):
        dial.guard.voltage()
    assert not dial.on


@pytest.mark.parametrize("stuck", [{"is_on": lambda: True}, {"voltage": lambda: 0.3}])
def test_off_must_be_seen(dial, stuck):
    vars(dial).update(stuck)
    assert states(dial.guard) == [State.UNKNOWN]
    with pytest.raises(BenchError, match="still"):
        dial.guard.off()


def test_an_output_has_time_to_fall(dial):
    dial.voltage = lambda: 3.0 if dial.clock.now_ns() < 1e9 else 0
    assert states(dial.guard) == [State.CONFIRMED]


def test_only_what_is_known_to_be_off_is_left_alone(dial):
    assert [states(dial.guard) for _ in range(2)] == [[State.CONFIRMED], []]
    assert states(dial.guard, recheck=True) == [State.CONFIRMED]
    dial.guard.apply(3.0)
    assert (states(dial.guard), dial.on) == ([State.CONFIRMED], False)


def test_an_output_that_was_seen_on_is_no_longer_known_to_be_off(dial):
    assert states(dial.guard) == [State.CONFIRMED]
    dial.is_on = Mock(side_effect=[True, False])
    assert states(dial.guard, recheck=True) == [State.UNKNOWN]
    assert states(dial.guard) == [State.CONFIRMED]


def test_a_pin_goes_off_before_vcc_and_cannot_keep_vcc_on(dial):
    pin = Dial("pin", dial.bench, never_above="supply")
    for each in (dial, pin, dial):
        each.guard.apply(3.0)
    assert pin.on
    pin.switch_off = lambda: None
    with pytest.raises(BenchError, match="still on"):
        dial.guard.off()
    assert not dial.on


def test_a_step_with_no_witness_or_a_failed_command_is_never_confirmed():
    steps = [Step("a", Mock(side_effect=OSError), lambda: State.CONFIRMED), Step("b", Mock())]
    outcomes = take_steps(["gone", "here"], lambda table: {"here": steps}[table])
    assert [(outcome.what, outcome.state) for outcome in outcomes] == [
        *(("gone", State.UNKNOWN), ("a", State.UNKNOWN), ("b", State.COMMANDED))
    ]


@pytest.fixture
def board():
    board = Mock(**{"is_on.return_value": None})
    board.guard = GuardedRelays(
        "relays", board, {"lights": 2, "motor": 1}, {"motor": SYNC}, context(told=board.told)
    )
    return board


def test_the_motor_goes_first_and_with_no_sensor_only_as_commanded(board):
    assert states(board.guard) == [State.COMMANDED] * 2
    assert board.switch.mock_calls == [call(1, False), call(2, False)]
    assert board.told.mock_calls == [call("relays.motor", False)]
    assert (states(board.guard), len(states(board.guard, recheck=True))) == ([], 2)


def test_a_relay_that_does_not_follow_is_an_error(board):
    board.is_on.return_value = False
    with pytest.raises(BenchError, match="did not switch lights on"):
        board.guard.on("lights")
    board.is_on.return_value = True
    assert states(board.guard) == states(board.guard) == [State.UNKNOWN] * 2


def test_a_lost_off_is_sent_again(board):
    board.is_on.side_effect = [True, False]
    board.guard.off("lights")
    assert board.switch.mock_calls == [call(2, False)] * 2


def test_an_unknown_relay_is_refused(board):
    with pytest.raises(InputError, match="did you mean 'lights'"):
        board.guard.on("light")


def test_the_guardian_is_told_before_the_motor_starts():
    bench = Mock()
    sensor = Mock(GuardedCapture, **{"capture.return_value": {"sync": Mock(ticks=[1])}})
    PulseWatch("relays", "motor", SYNC, context(sensor, bench.told)).start(bench.switch_on)
    assert bench.mock_calls == [call.told("relays.motor", True), call.switch_on()]


@pytest.fixture
def die(dial):
    driver = Mock(make_safe=Mock())
    driver.guard = GuardedDie("die", driver, 3.0, dial.bench)
    dial.guard.apply(3.0)
    return driver


def test_pins_are_released_before_vcc_goes_and_the_die_is_greeted_again(dial, die):
    die.guard.show(5)
    die.guard.spin(9)
    die.release.side_effect = lambda: die.released_with_vcc(dial.on)
    dial.guard.off()
    dial.guard.apply(3.0)
    die.guard.follow_input()
    assert die.mock_calls == [
        *(call.connect(), call.show(5, False), call.spin(9)),
        *(call.release(), call.released_with_vcc(True), call.make_safe()),
        *(call.connect(), call.follow_input()),
    ]


def test_a_silent_die_does_not_stop_the_safe_state(die):
    assert [len(states(die.guard)) for _ in range(2)] == [1, 0]
    die.guard.drive("A")
    die.release.side_effect = BenchError
    assert [states(die.guard), states(die.guard)] == [[State.COMMANDED], []]
    assert len(states(die.guard, recheck=True)) == 1


def test_a_die_that_reset_is_greeted_again(die):
    die.guard.show(1)
    die.confirm.side_effect = DieWasReset
    with pytest.raises(DieWasReset):
        die.guard.confirm()
    die.guard.show(1)
    assert die.connect.call_count == 2


def test_a_die_is_told_to_release_only_while_it_drives(die):
    die.guard.release()
    assert (die.guard.scans, die.release.called) == (True, False)


def test_floating_pins_allow_any_vcc(dial, die):
    die.guard.float_pins()
    assert die.release.called
    assert dial.guard.apply(3.6).value == 3.6
