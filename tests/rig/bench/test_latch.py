"""After a stop nothing switches on, whoever wrote the driver; and switching off still works."""

import signal
from unittest.mock import Mock

import pytest

from rig.bench.interrupts import Stopped
from rig.bench.latch import BenchStopped, Latch
from rig.bench.latched import LatchedPort, cover


class Library:
    def start(self):
        return "started"


class Oven:
    """A user's own role, round a library that opens its own connection."""

    def __init__(self):
        self._library, self._celsius = Library(), 0

    def __getattr__(self, name):
        return getattr(self._library, name)

    @property
    def celsius(self):
        return self._celsius

    @celsius.setter
    def celsius(self, value):
        self._celsius = value

    def heat(self, celsius, meanwhile=lambda: None):
        meanwhile()
        self._celsius = celsius

    def voltage(self, volts=None):
        return 230

    def make_safe(self):
        self.heat(0)


@pytest.fixture
def latch():
    return Latch()


@pytest.fixture
def oven(latch):
    cover(oven := Oven(), "oven", latch)
    return oven


def test_a_users_driver_stays_itself_and_after_a_stop_only_switches_off(oven, latch):
    heat = oven.heat
    heat(85)
    assert (isinstance(oven, Oven), oven.celsius, oven.start()) == (True, 85, "started")
    latch.set("stopped by SIGINT")
    oven.make_safe()
    for switch_on in (heat, oven.voltage, lambda c: setattr(oven, "celsius", c)):
        with pytest.raises(BenchStopped, match="oven stays off: the bench was stopped by SIGINT"):
            switch_on(85)
    with pytest.raises(BenchStopped):
        oven.start()
    assert (oven.celsius, oven.voltage()) == (0, 230)


def test_a_command_that_was_under_way_at_the_stop_has_the_bench_switched_off_again(oven, latch):
    latch.on_late_command = Mock()
    oven.heat(40)
    assert not latch.on_late_command.called
    oven.heat(85, meanwhile=lambda: latch.set("stopped"))
    assert latch.on_late_command.called


def test_the_port_refuses_a_method_that_was_under_way(latch):
    port = Mock()
    latched = LatchedPort(lambda: port, "oven", latch)
    latch.set("stopped")
    with pytest.raises(BenchStopped):
        latched.write(b"ON")
    with latch.turn():
        latched.write(b"OFF")
    assert [call.args for call in port.write.mock_calls] == [(b"OFF",)]


def test_no_port_is_opened_after_a_stop(latch):
    latch.set("stopped")
    with pytest.raises(BenchStopped):
        LatchedPort(open_port := Mock(), "oven", latch)
    assert not open_port.called


def test_a_reply_is_left_to_whoever_switches_off(latch):
    port = Mock()
    latched = LatchedPort(lambda: port, "oven", latch)
    latch.set("stopped")
    with pytest.raises(BenchStopped):
        latched.read(1)
    assert not port.read.called


@pytest.mark.parametrize("outcome", [[b"85"], OSError("closed by the thread that switches off")])
def test_a_read_that_a_stop_overtakes_is_refused(latch, outcome):
    read = Mock(side_effect=outcome)
    port = Mock(read=lambda timeout: latch.set("stopped") or read())
    with pytest.raises(BenchStopped):
        LatchedPort(lambda: port, "oven", latch).read(1)


def test_without_a_stop_a_port_s_error_is_its_own(latch):
    port = Mock(read=Mock(side_effect=OSError("unplugged")))
    with pytest.raises(OSError, match="unplugged"):
        LatchedPort(lambda: port, "oven", latch).read(1)


def test_a_late_command_that_fails_may_still_have_switched_on(oven, latch):
    def cut_off():
        latch.set("stopped")
        raise OSError("no reply")

    latch.on_late_command = Mock()
    with pytest.raises(OSError, match="no reply"):
        oven.heat(85, meanwhile=cut_off)
    assert latch.on_late_command.called


def test_a_thread_that_has_had_its_turn_waits_no_more_and_passes_no_more(latch):
    with latch.turn():
        assert (latch.turn_is_wanted, latch.is_switching_off) == (False, True)
    assert not latch.is_switching_off


def test_closing_shuts_the_latch_only_for_as_long_as_it_takes(oven, latch):
    with latch.closing(), pytest.raises(BenchStopped):
        oven.heat(85)
    oven.heat(20)
    assert oven.celsius == 20


def test_a_signal_latches_every_built_in_role_and_make_safe_does_not(lab):
    bench = lab.bench
    bench.make_safe()
    lab.switch_everything_on()
    with pytest.raises(Stopped):
        signal.raise_signal(signal.SIGINT)
    bench.relays.off("motor")
    bench.supply.off()
    bench.make_safe()
    for switch_on in (lambda: bench.supply.apply(3.0), lambda: bench.relays.on("lights")):
        with pytest.raises(BenchStopped):
            switch_on()
    assert bench.supply.voltage().value < 0.3
    assert not lab.switched_on()


def test_ctrl_c_while_the_motor_starts_stays_ctrl_c(lab, monkeypatch):
    def interrupted(switch_on):
        switch_on()
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(lab.bench.relays.motors["motor"], "start", interrupted)
    with pytest.raises(Stopped):
        lab.bench.relays.on("motor")
