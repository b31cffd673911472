"""The model of the controller and the firmware were written apart. Each checks the other."""

import itertools

import pytest

from drivers.led_die import crc8
from rig.sim.led_die.firmware.controller import Firmware
from rig.sim.led_die.model import Model

MS = 1_000_000


class Trial:
    def __init__(self, controller):
        self.controller, self.now, self.changes = controller, 0, []
        controller.boot(0)
        controller.sense(vcc=3.0, pi=1.0)
        self.wait(100)

    def wait(self, ms):
        self.now += ms * MS
        self.changes += self.controller.run(self.now)

    def ask(self, command):
        request = f"a{command}".encode()
        self.controller.receive(b"%s*%02X\n" % (request, crc8(request)))
        self.wait(40)
        return self.controller.transmitted()

    def slots(self, count):
        """The driven pins in the middle of each slot, from the first that is lit."""
        driven = [
            (at, (port.directions, port.values & port.directions)) for at, port in self.changes
        ]
        first = next(at for at, (directions, _) in driven if directions)
        middles = range(first + MS // 2, first + count * MS, MS)
        assert middles[-1] < self.now
        return [max(change for change in driven if change[0] <= at)[1] for at in middles]


@pytest.fixture
def both(elf):
    return Trial(Model(clock_ratio=1.0)), Trial(Firmware(elf))


def slots_after(trial, command, count):
    trial.ask("I00")
    trial.ask(command)
    trial.wait(count)
    return trial.slots(count)


@pytest.mark.parametrize(
    "command",
    [*(f"F{turn}{face}" for turn in "01" for face in "123456"), "C01", "C04", "C06", "S00"],
)
def test_the_same_slots_in_the_same_order(both, command):
    model, firmware = (slots_after(trial, command, 30) for trial in both)
    assert model == firmware


@pytest.mark.parametrize("command", ["S3C", "S64", "S7F", "S80", "SC0", "SFF", "A00"])
def test_the_same_spin_through_the_whole_table(both, command):
    model, firmware = (slots_after(trial, command, 800) for trial in both)
    assert model == firmware


@pytest.mark.parametrize("command", ["F01", "F03", "F16"])
def test_the_same_pulses_on_po(both, command):
    for trial in both:
        slots_after(trial, command, 1000)
    (_, model), (_, firmware) = (trial.controller.po_pulses() for trial in both)
    assert len(model) == pytest.approx(len(firmware), rel=0.1)
    assert model.mean() == pytest.approx(firmware.mean(), abs=0.025)


def test_the_same_replies(both):
    arguments = ["00", "01", "05", "06", "07", "10", "16", "17", "FF", "0f", "G0"]
    commands = ["".join(parts) for parts in itertools.product("ACFPQRSXf", arguments)]
    model, firmware = both
    assert model.ask("F01") == firmware.ask("F01") != b""
    assert model.ask("I01") == firmware.ask("I01") != b""
    assert model.ask("I00")[:12] == firmware.ask("I00")[:12] == b"a=LED-DIE,1,"
    for command in commands:
        assert model.ask(command) == firmware.ask(command) != b"", command
        assert model.ask("Q00") == firmware.ask("Q00"), command
