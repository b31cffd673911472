"""The program in firmware/, held to its specification at the pins and on the serial line."""

import itertools
import random
import re
from collections import Counter

import numpy as np
import pytest

from drivers.led_die import crc8
from rig.devices.led_die.faces import face_of, pattern_of
from rig.devices.led_die.shuffle import audit
from rig.sim.led_die.firmware.chip import Chip, Program

MS = 1000  # cycles
# Direction and value of p2 p1 p0, from the design notes.
CHANNELS = {(1, 1): "A", (1, 0): "B", (2, 2): "C", (2, 0): "D", (4, 4): "E"}


def framed(text):
    return b"%s*%02X\n" % (text.encode(), crc8(text.encode()))


class Board:
    def __init__(self, elf, pi=0.0):
        self.chip, self.now, self.port = Chip(Program.read(elf)), 0, [(0, 0, 0)]
        self.chip.apply(vcc=3.0, pi=pi)
        self.run(100)

    def run(self, ms):
        self.now += round(ms * MS)
        did = self.chip.run_until(self.now)
        self.port += zip(
            *(a.tolist() for a in (did.cycles, did.directions, did.values)), strict=True
        )
        return did

    def send(self, data, ms=60):
        self.chip.send(data)
        return self.run(ms).serial

    def ask(self, *commands):
        for command in commands:
            reply = self.send(framed(f"q{command}"))
            assert reply == framed(f"q{reply[1:-4].decode()}")
        return reply[1:-4].decode()

    def lit(self, since=0):
        """Each (start, end, channel). Any other use of the pins is a KeyError."""
        states = ((cycle, (d & 7, v & d & 7)) for cycle, d, v in self.port)
        changes = [next(same) for _, same in itertools.groupby(states, key=lambda s: s[1])]
        return [
            (start, end, CHANNELS[pins])
            for (start, pins), (end, _) in itertools.pairwise([*changes, (self.now, None)])
            if pins[0] and end > since
        ]

    def frames(self, since=0):
        """The pattern of each whole frame, placed by the first slot that was ever lit."""
        lit = self.lit()
        origin = lit[0][0] - "ABCDE".index(lit[0][2]) * MS
        slots = ["0"] * ((self.now - origin) // MS + 2)
        for start, _, channel in lit:
            slot = round((start - origin) / MS)
            assert "ABCDE"[slot % 5] == channel
            slots[slot] = "1"
        first = max(0, -((origin - since) // (5 * MS)))
        return re.findall(".{5}", "".join(slots[:-2]))[first:]

    def po(self, ms):
        did = self.run(ms)
        return did.values[did.directions & 0x10 > 0] >> 4 & 1


@pytest.fixture
def board(elf):
    board = Board(elf)
    assert board.ask("I00") == "=LED-DIE,1,1.1"
    return board


def runs(frames):
    return [(pattern, len(list(same))) for pattern, same in itertools.groupby(frames)]


def test_it_boots_released_and_refuses_until_identified(elf):
    board = Board(elf)
    assert {board.ask(command) for command in ("F05", "Q00", "X00", "F09")} == {"!RESET"}
    assert board.port == [(0, 0, 0)]
    assert board.ask("I00", "Q00") == "=R00"


def test_the_example_in_the_protocol(board, pytestconfig):
    page = (pytestconfig.rootpath / "docs/die-protocol.md").read_text()
    request, reply = re.findall(r"LF +(\S+)", page)[:2]
    assert board.send(f"{request}\n".encode()) == f"{reply}\n".encode()


def test_the_pull_ups_find_a_pin_that_is_held_low_and_drive_none(board):
    for held in (0, 1, 4, 6, 0):
        board.chip.hold_low(held)
        assert board.ask("P00") == f"=P0{7 - held}"
    assert not board.lit()
    assert board.port[-1][1:] == (0, 0)
    assert board.ask("F03", "P00", "Q00") == "=R00"


def test_refusals_change_nothing(board):
    board.ask("F03")
    bad_faces = ["F00", "F07", "F10", "F17", "F21", "FFF", "F0G"]
    for command in [*bad_faces, "C00", "C07", "R01", "Q01", "A01", "I01", "Sff", "SG0"]:
        assert board.ask(command) == "!ARGUMENT", command
    assert board.ask("X00") == board.ask("f01") == "!COMMAND"
    assert board.ask("Q00") == "=F03"


def test_damaged_lines_are_ignored_in_silence(board):
    good = framed("aF05")
    flipped = [good[:n] + bytes([good[n] ^ 1]) + good[n + 1 :] for n in range(7)]
    for line in [*flipped, good[1:], b"x" + good, good[:-1] + b"\r\n", framed("AF05"), b"\n"]:
        assert board.send(line) == b"", line
    for _ in range(8):
        board.send(b"x" * 32)
    assert board.send(good) == b""
    assert board.ask("Q00") == "=R00"


def test_requests_sent_back_to_back_get_whole_replies(board):
    replies = board.send(b"".join(framed(f"{tag}I00") for tag in "abcdefg"), ms=300)
    lines = replies.splitlines(keepends=True)
    assert len(lines) >= 2
    assert all(line == framed(f"{chr(line[0])}=LED-DIE,1,1.1") for line in lines)


@pytest.mark.parametrize("face", range(1, 7))
@pytest.mark.parametrize("turned", [False, True])
def test_a_face_is_shown_by_the_end_of_its_reply(board, face, turned):
    board.chip.send(framed(f"aF{turned:d}{face}"))
    replied = board.run(100).serial_cycles[-1]
    assert set(board.frames(since=replied)) == {pattern_of(face, turned)}


def test_a_steady_channel_has_no_gaps(board):
    board.ask("C01", "C02", "C03", "C04", "C05", "R00")
    assert [channel for _, _, channel in board.lit()] == list("ABCDE")
    assert board.port[-1][1:] == (0, 0)
    board.ask("C06")
    assert board.port[-1][1:] == (0b100, 0)


def test_no_traffic_or_change_of_face_disturbs_a_slot(board):
    rng = random.Random(1)
    for _ in range(300):
        command = rng.choice(["F06", "F16", "F05", "SFF", "S90", "Q00", "X00"])
        board.send(framed(f"a{command}"), ms=rng.uniform(10, 20))
    lit = board.lit()[:-1]
    assert len(lit) > 2000
    assert all(975 <= end - start <= 1010 for start, end, _ in lit)
    assert np.ptp([(start - lit[0][0] + MS // 2) % MS for start, _, _ in lit]) <= 15
    assert len(board.frames()) > 800  # and each channel was in its own slot


def test_speed_100_advances_in_the_frames_that_the_arithmetic_says(board):
    board.ask("S64")
    board.run(100)
    advances = itertools.accumulate((count for _, count in runs(board.frames())), initial=1)
    assert list(advances)[1:7] == [3, 6, 8, 11, 13, 16]


def test_the_table_obeys_the_rules_and_has_every_variation(board):
    board.ask("S7F")
    board.run(800)
    shown = [pattern for pattern, _ in runs(board.frames())]
    assert shown[:36] == shown[36:72]
    assert audit([face_of(pattern)[0] for pattern in shown[:36]]).obeys_rules
    variations = [pattern_of(face, turned) for face in range(1, 7) for turned in (False, True)]
    assert Counter(shown[:36]) == Counter(variations * 3)


def test_from_speed_128_each_face_is_followed_by_its_complement(board):
    board.ask("S80")
    board.run(800)
    shown = [int(pattern, 2) for pattern, _ in runs(board.frames())][:72]
    assert [face ^ 0b11111 for face in shown[::2]] == shown[1::2]
    assert audit([face_of(f"{face:05b}")[0] for face in shown[::2]]).obeys_rules


def test_a_die_stopped_dead_rests_on_a_real_face(board):
    for wait in range(0, 40, 5):
        board.ask("SFF")
        board.run(wait)
        board.ask("S00")
        [held] = set(board.frames(since=board.now - 30 * MS))
        assert face_of(held)[0]


@pytest.mark.parametrize("chip", ["attiny45", "attiny85", "atmega328p"])
def test_pi_sets_the_speed(build, chip):
    board = Board(build(chip=chip))
    if chip == "atmega328p":
        assert board.ask("I00", "A00", "Q00") == "=A00"
    for share in 0.1, 0.45, 1.0, 0.0:
        board.chip.apply(vcc=3.0, pi=3.0 * share)
        board.run(1070)
        changes = len(runs(board.frames(since=board.now - 1000 * MS))) - 1
        assert changes == pytest.approx(200 * share, abs=3 if share else 0)


@pytest.mark.parametrize("face", range(1, 7))
def test_po_sends_the_face(board, face):
    board.ask(f"F0{face}")
    pulses, level = board.po(ms=1000), (face - 1) / 5
    assert 11_000 < len(pulses) < 15_000
    assert pulses.mean() == pytest.approx(level, abs=4 * (level * (1 - level) / 11_000) ** 0.5)


def test_po_pulses_are_as_good_as_independent(board):
    board.ask("F03")
    means = board.po(ms=4000)[:40_000].reshape(400, 100).mean(axis=1)
    assert means.var() == pytest.approx(0.4 * 0.6 / 100, rel=0.2)


@pytest.mark.parametrize("command", ["R00", "C01", "I00"])
def test_po_floats_when_there_is_no_face(board, command):
    board.ask("F06", command)
    assert len(board.po(ms=50)) == 0


def test_the_wrong_baud_rate_gets_no_answer(build):
    board = Board(build(("test_port.c", "BAUD 9600", "BAUD 4800")))
    assert board.send(framed("aI00"), ms=200) == b""
