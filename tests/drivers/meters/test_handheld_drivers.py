"""What people type from a display, and what sigrok-cli prints. Its forms are from libsigrok."""

import math
import subprocess
from dataclasses import replace
from types import SimpleNamespace

import pytest

from drivers.errors import BenchError, InputError
from drivers.meters.by_hand import MeterByHand
from drivers.meters.sigrok import SigrokMeter

RANGES = [
    {"unit": unit, "full_scale": 6000 * step, "step": step, "percent": 0.5, "digits": 2}
    for unit, step in [
        ("V", 1e-3),
        ("V", 1e-2),
        ("A", 1e-7),
        ("A", 1e-5),
        ("ohm", 1),
        ("V AC", 1e-3),
    ]
]
COMMAND = (
    "sigrok-cli --dont-scan --driver=uni-t-ut61e-ser:conn=COM9 --samples=4 --output-format=analog"
)


def read(meter, unit):
    meter.select(next(each for each in meter.ranges if each.unit == unit), 10)
    value, range_ = meter.read()
    return value, range_.accuracy.offset


def with_operator(driver, person):
    def build(settings, connections):
        return driver(settings, replace(connections, operator=lambda: person))

    build.Settings = driver.Settings
    return build


@pytest.fixture
def typed(transcript):
    def read_typed(answer, unit):
        person = SimpleNamespace(enter=lambda name, text, parse, **about: parse(answer))
        return read(transcript.open(with_operator(MeterByHand, person), ranges=RANGES), unit)

    return read_typed


@pytest.mark.parametrize(
    ("answer", "unit", "value", "offset"),
    [
        ("3.300 V", "V", 3.3, 2e-3),
        ("-3.300v", "V", -3.3, 2e-3),
        ("3,30 V", "V", 3.3, 2e-2),
        ("3 V", "V", 3, 2),
        ("57.1 uA", "A", 57.1e-6, 2e-7),
        ("57.1µA", "A", 57.1e-6, 2e-7),
        ("0.06 mA", "A", 60e-6, 2e-5),
        ("0.029 A", "A", 29e-3, 2e-3),
        ("4.700 kohm", "Ω", 4700, 2),
        ("4.700 kΩ", "Ω", 4700, 2),
        ("0.L", "Ω", math.inf, 2),
    ],
)
def test_the_digits_that_are_typed_tell_the_range(typed, answer, unit, value, offset):
    assert typed(answer, unit) == pytest.approx((value, offset))


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("12.3", "needs its unit"),
        ("12.3 mV", "needs its unit"),
        ("12.3 A", "past the ranges"),
        ("29.12 uA", "is it 29.12 mA"),
        ("3,3 mA", "is it 3.3 µA"),
        ("12.3 MA", "M means mega"),
        ("1,234 mA", "comma"),
        ("", "cannot read"),
    ],
)
def test_what_could_be_misread_is_refused(typed, answer, words):
    with pytest.raises(InputError, match=words):
        typed(answer, "A")


@pytest.fixture
def printing(transcript):
    def open_(*outputs, run=None, **keys):
        """Each output is that of one run of the program, and the last one stays."""
        told, outputs = [], list(outputs)

        def scripted(command, **_):
            assert " ".join(command) == COMMAND
            output = outputs.pop(0) if outputs[1:] else outputs[0]
            return subprocess.CompletedProcess(command, 1, output, "No devices found.\n")

        person = SimpleNamespace(tell=lambda name, text, **about: told.append(text))
        modules = {"subprocess": SimpleNamespace(run=run or scripted)}
        keys = {"meter": "uni-t-ut61e-ser", "conn": "COM9", "ranges": RANGES} | keys
        return transcript.open(with_operator(SigrokMeter, person), modules, **keys), told

    return open_


@pytest.mark.parametrize(
    ("output", "unit", "value"),
    [
        ("P1: 3.100 V DC AUTO\nP1: 3.301 V DC AUTO\n", "V", 3.301),
        ("P1: 3,301 V DC\n", "V", 3.301),
        ("P1: 707 mV AC RMS AUTO\nP2: 50.00 Hz\n", "V AC", 0.707),
        ("P1: -57.1 µA DC\n", "A", -57.1e-6),
        ("P1: 4.700 k\u2126 AUTO\n", "Ω", 4700),
        ("P1: inf T\u2126 AUTO\n", "Ω", math.inf),
    ],
)
def test_the_last_line_of_the_main_display_counts(printing, output, unit, value):
    meter, told = printing(output)
    assert (read(meter, unit)[0], told) == (pytest.approx(value), [])


@pytest.mark.parametrize(
    "shown",
    [
        "3.301 V DC HOLD",
        "0.001 V DC REL",
        "3.301 V AC",
        "3.301 V AC DC",
        "0.6 V DC DIODE",
        "3.3 mA DC",
    ],
)
def test_a_display_that_is_no_live_dc_voltage_is_never_taken_for_one(printing, shown):
    meter, told = printing(f"P1: {shown}\n", f"P1: {shown}\n", "P1: 5.000 V DC\n")
    assert (read(meter, "V")[0], len(told)) == (5, 1)
    meter, _ = printing(f"P1: {shown}\n")
    with pytest.raises(BenchError, match=f"shows {shown}; turn it to DC volts"):
        read(meter, "V")


def test_a_meter_that_is_not_there_is_an_error_at_once(printing):
    with pytest.raises(BenchError, match="sigrok-cli says 'No devices found"):
        printing("")


def test_the_real_program_reads_its_demo_device(printing, program):
    def run(command, **options):
        demo = "--driver=demo:logic_channels=0:analog_channels=1"
        return subprocess.run([program("sigrok-cli"), command[1], demo, *command[3:]], **options)

    meter, _ = printing(run=run, timeout=60)
    assert read(meter, "V")[0] == -10  # the low half of its square wave
