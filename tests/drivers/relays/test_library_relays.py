"""Relays behind hidapi and the GPIO libraries: the calls that those libraries must get."""

from types import SimpleNamespace
from unittest.mock import MagicMock, Mock, call

import pytest

from drivers.errors import BenchError
from drivers.relays.dcttech import Dcttech
from drivers.relays.gpio import GpioRelays
from drivers.relays.lcus import LcusHid

DEVICE_METHODS = ["open_path", "get_product_string", "write", "close"]
DEVICE_METHODS += ["send_feature_report", "get_feature_report"]


def hidapi(*products):
    device = Mock(spec=DEVICE_METHODS)
    device.get_product_string.return_value = products[-1]
    device.write.return_value = device.send_feature_report.return_value = 9
    found = [{"path": b"1-%d:1.0" % n, "product_string": p} for n, p in enumerate(products)]
    return SimpleNamespace(enumerate=Mock(return_value=found), device=lambda: device)


@pytest.fixture
def dcttech(transcript):
    return lambda hid, **keys: transcript.open(Dcttech, {"hid": hid}, channels={"a": 2}, **keys)


def test_dcttech(dcttech):
    board = dcttech(hid := hidapi("USBRelay2"))
    board.switch(2, True)
    board.switch(1, False)
    hid.enumerate.assert_called_with(0x16C0, 0x05DF)
    assert hid.device().send_feature_report.mock_calls == [
        call(bytes.fromhex("00 FF 02 00 00 00 00 00 00")),
        call(bytes.fromhex("00 FD 01 00 00 00 00 00 00")),
    ]


def test_dcttech_state_is_at_index_8_of_report_0(dcttech):
    board = dcttech(hid := hidapi("USBRelay2"))
    hid.device().get_feature_report.return_value = [0, *b"BITFT", 0, 0b01, 0b11111110]
    assert [board.is_on(1), board.is_on(2)] == [False, True]
    hid.device().get_feature_report.assert_called_with(0, 9)


def test_a_report_of_another_length_is_not_guessed_at(dcttech):
    board = dcttech(hid := hidapi("USBRelay2"))
    hid.device().get_feature_report.return_value = [*b"BITFT", 0, 0, 1]
    with pytest.raises(BenchError, match="not 8 bytes and a number"):
        board.is_on(1)


def test_another_device_with_the_same_id_is_left_alone(dcttech):
    dcttech(hid := hidapi("DigiUSB", "USBRelay4"))
    hid.device().open_path.assert_called_once_with(b"1-1:1.0")


def test_of_two_boards_one_must_be_named(dcttech):
    with pytest.raises(BenchError, match=r'path = "1-0:1\.0" or "1-1:1\.0"'):
        dcttech(hid := hidapi("USBRelay2", "USBRelay2"))
    dcttech(hid, path="1-0:1.0")
    hid.device().open_path.assert_called_once_with(b"1-0:1.0")


def test_a_relay_that_the_board_lacks_is_refused(dcttech):
    with pytest.raises(BenchError, match="USBRelay1, which has no relay 2"):
        dcttech(hidapi("USBRelay1"))


def test_a_board_that_will_not_open_needs_a_udev_rule(dcttech):
    (hid := hidapi("")).device().open_path.side_effect = OSError("open failed")
    with pytest.raises(BenchError, match=r'udev rule.*ATTRS\{idVendor\}=="16c0"'):
        dcttech(hid)


def test_a_write_that_fails_without_raising_is_an_error(dcttech):
    board = dcttech(hid := hidapi("USBRelay2"))
    hid.device().send_feature_report.return_value = -1
    with pytest.raises(BenchError, match="could not be sent"):
        board.switch(1, False)


def test_lcus_hid_has_no_state_to_report(transcript):
    board = transcript.open(LcusHid, {"hid": (hid := hidapi(""))}, channels={"a": 1})
    board.switch(1, True)
    hid.enumerate.assert_called_with(0x5131, 0x2007)
    hid.device().write.assert_called_once_with(bytes.fromhex("00 A0 01 01 A2"))
    assert board.is_on(1) is None


def test_rpi_gpio_sets_the_level_with_the_direction_and_never_cleans_up(transcript):
    gpio = Mock(OUT=0, IN=1, BCM=11)
    keys = {"channels": {"a": 26}, "active": "low", "library": "RPi.GPIO"}
    board = transcript.open(GpioRelays, {"RPi.GPIO": gpio}, **keys)
    for on in (False, True, False):
        board.switch(26, on)
    board._link.close()
    assert gpio.mock_calls == [
        *(call.setwarnings(False), call.setmode(11), call.setup(26, 0, initial=1)),
        *(call.output(26, 0), call.output(26, 1)),
    ]


def test_rpi_lgpios_own_errors_are_the_benchs(transcript):
    gpio = Mock(**{"setup.side_effect": Exception("GPIO busy")})
    keys = {"channels": {"a": 26}, "active": "low", "library": "RPi.GPIO"}
    with pytest.raises(BenchError, match="GPIO busy"):
        transcript.open(GpioRelays, {"RPi.GPIO": gpio}, **keys).switch(26, False)


def test_gpiod_requests_a_line_at_its_level_and_pulls_it_that_way(transcript):
    gpiod = MagicMock(LineSettings=dict)
    keys = {"channels": {"a": 26}, "active": "low", "chip": "/dev/gpiochip0"}
    transcript.open(GpioRelays, {"gpiod": gpiod}, **keys).switch(26, False)
    line = gpiod.line
    high = {"output_value": line.Value.ACTIVE, "bias": line.Bias.PULL_UP}
    gpiod.request_lines.assert_called_once_with(
        "/dev/gpiochip0",
        config={26: {"direction": line.Direction.OUTPUT, **high}},
        consumer="dice-rig",
    )
