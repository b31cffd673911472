"""The bytes are those of docs/die-protocol.md."""

from collections import deque

import pytest

from drivers.clock import VirtualClock
from drivers.connections import Connections
from drivers.errors import BenchError, InputError
from drivers.led_die import DieWasReset, LedDie, crc8
from drivers.links.link import Link
from drivers.links.wire_log import WireLog


class Port:
    def __init__(self, replies):
        self.replies, self.sent, self.unread = deque(replies), [], b""

    def write(self, data):
        if data != b"\n":
            self.sent.append(data)
            self.unread += self.replies.popleft() if self.replies else b""

    def read(self, timeout):
        data, self.unread = self.unread, b""
        return data


def framed(body):
    return b"%s*%02X\n" % (body, crc8(body))


def die_that_says(*replies):
    clock, port = VirtualClock(), Port(replies)
    link = Link("die", lambda: port, 0.5, clock, WireLog(clock))
    return LedDie(LedDie.Settings(), Connections("die", clock, lambda _: link, None)), port


def test_the_checksum_is_the_catalogues_crc_8_smbus():
    assert crc8(b"123456789") == 0xF4


def test_the_manuals_example():
    die, port = die_that_says(b"a=F05*10\n")
    die.show(5)
    assert port.sent == [b"aF05*CA\n"]


def test_each_command():
    replies = [b"a=LED-DIE,1,1.0", b"b=F16", b"c=SC8", b"d=C02", b"e=C02", b"f=R00"]
    die, port = die_that_says(*map(framed, replies))
    die.connect()
    die.show(6, turned=True)
    die.spin(200)
    die.drive("B")
    die.confirm()
    die.release()
    assert die.identity == "LED-DIE,1,1.0"
    assert port.sent == list(map(framed, [b"aI00", b"bF16", b"cSC8", b"dC02", b"eQ00", b"fR00"]))


@pytest.mark.parametrize(("reply", "levels"), [(b"a=P06", [0, 1, 1]), (b"a!COMMAND", None)])
def test_the_pull_ups_or_firmware_that_cannot_try_them(reply, levels):
    die, port = die_that_says(framed(reply))
    assert die.try_pull_ups() == levels
    assert port.sent == [framed(b"aP00")]


def test_a_damaged_reply_is_asked_for_again_and_a_stale_one_is_passed_over():
    die, port = die_that_says(b"a=F05*00\n", framed(b"a=F01") + framed(b"b=F05"))
    die.show(5)
    assert port.sent == [framed(b"aF05"), framed(b"bF05")]


@pytest.mark.parametrize(
    ("replies", "error", "message"),
    [
        ([], BenchError, "the die or its cable"),
        ([b"a!RESET"], DieWasReset, "die was reset"),
        ([b"a!ARGUMENT"], BenchError, "refused F05: bad argument"),
        ([b"a=F04"], BenchError, "took F05 for F04"),
    ],
)
def test_what_goes_wrong_is_named(replies, error, message):
    with pytest.raises(error, match=message):
        die_that_says(*map(framed, replies))[0].show(5)


def test_another_protocol_is_refused():
    with pytest.raises(BenchError, match="no LED die of protocol 1"):
        die_that_says(framed(b"a=LED-DIE,2,9"))[0].connect()


@pytest.mark.parametrize(("method", "argument"), [("show", 7), ("spin", 256), ("drive", "A\nR")])
def test_a_bad_argument_never_reaches_the_wire(method, argument):
    die, port = die_that_says()
    with pytest.raises(InputError, match="choose from"):
        getattr(die, method)(argument)
    assert not port.sent
