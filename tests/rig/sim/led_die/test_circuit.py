import math
import random
import re
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rig.sim.led_die.card import LED_TYPES, Card
from rig.sim.led_die.circuit import Drive, solve

FLOATING = (None, None, None)

SPICE_MODELS = {
    "green": "IS=2e-19 N=2 RS=10",
    "ingan": "IS=7.6e-17 N=3.2 RS=20",
    "red": "IS=1e-22 N=1.5 RS=6",
    "red_old": "IS=93.2e-12 N=3.73 RS=2",
    "white": "IS=0.27e-9 N=6.79 RS=5.65",
    "resistor": "IS=1e-22 N=1.5 RS=156",
}
NETLIST = """LED die
Vrail rail 0 3
Vmeter rail fed 0
Vfeed fed card 0
D1 p0 0 led
D2 card p0 led
D3 p1 0 led
D4 card p1 led
D5 p2 0 led
D6 card p1 led
D7 p1 0 led
D8 card p0 led
D9 p0 0 led
Rf0 p0 0 1e12
Rf1 p1 0 1e12
Rf2 p2 0 1e12
* extra
.model led D({model})
.options reltol=1e-5
.control
dc Vrail 1.8 5.501 0.1
wrdata sweep.txt i(Vmeter) i(Vrail) v(card) v(p0) v(p1)
quit
.endc
.end
"""


@pytest.fixture
def spice(program):
    """Rows of vcc, meter amps, supply amps and the volts of card, p0 and p1."""

    def sweep(kind, old="* extra", new=""):
        assert old in NETLIST
        Path("die.cir").write_text(NETLIST.format(model=SPICE_MODELS[kind]).replace(old, new))
        run = subprocess.run([program("ngspice"), "-b", "die.cir"], capture_output=True, text=True)
        assert not re.search("Transient op|rror", run.stdout + run.stderr)
        rows = np.loadtxt("sweep.txt").tolist()
        assert len(rows) == 38
        return [(row[0], row[1], -row[3], *row[5::2]) for row in rows]

    return sweep


def assert_agrees(rows, card, pins=lambda vcc: FLOATING, feed_ohms=0.0):
    rows = [row for row in rows if row[2] > 10e-9]
    assert len(rows) >= 24
    for vcc, meter, supply, *volts in rows:
        drives = pins(vcc)
        ours = solve(card, vcc, drives, feed_ohms)
        sourced = sum(a for a, d in zip(ours.pin_amps, drives, strict=True) if d and d.volts)
        assert ours.card_amps + sourced == pytest.approx(supply, rel=0.01)
        assert ours.card_amps == pytest.approx(meter, rel=0.01, abs=1e-10)
        assert [ours.card_volts, *ours.pin_volts[:2]] == pytest.approx(volts, abs=2e-3)


def faulty(kind, number, **fault):
    return Card.of(kind).with_led(number, replace(LED_TYPES[kind], **fault))


@pytest.mark.parametrize("kind", LED_TYPES)
def test_ghost_current_agrees_with_ngspice(spice, kind):
    assert_agrees(spice(kind), Card.of(kind))


@pytest.mark.parametrize("ohms", [0.1, 10, 1000])
def test_burden_agrees_with_ngspice(spice, ohms):
    rows = spice("red", "Vfeed fed card 0", f"Rfeed fed card {ohms}")
    assert_agrees(rows, Card.of("red"), feed_ohms=ohms)


@pytest.mark.parametrize("kind", ["green", "white"])
@pytest.mark.parametrize("pin", [0, 1, 2])
@pytest.mark.parametrize(("node", "ohms"), [("rail", 25), ("0", 25), ("rail", 35e3)])
def test_driven_pin_agrees_with_ngspice(spice, kind, pin, node, ohms):
    def pins(vcc):
        return [Drive(vcc * (node == "rail"), ohms) if n == pin else None for n in range(3)]

    rows = spice(kind, "Vfeed fed card 0", f"Rfeed fed card 2\nRpin {node} p{pin} {ohms}")
    assert_agrees(rows, Card.of(kind), pins, feed_ohms=2)


@pytest.mark.parametrize(
    ("card", "old", "new"),
    [
        (faulty("red", 1, open=True), "D1 p0 0 led", ""),
        (faulty("red", 4, reversed=True), "D4 card p1", "D4 p1 card"),
        (faulty("red", 7, shorted=True), "* extra", "Rshort p1 0 1"),
        (faulty("red", 2, shorted=True), "* extra", "Rshort card p0 1"),
        (faulty("red", 8, leak_ohms=20e3), "* extra", "Rleak card p0 20k"),
        (replace(Card.of("red"), vcc_ohms=35.0), "Vfeed fed card 0", "Rjoint fed card 35"),
        (replace(Card.of("red"), bridged=frozenset({1, 2})), "* extra", "Vbridge p1 p2 0"),
    ],
    ids=["open", "reversed", "lower shorted", "upper shorted", "leaky", "joint", "bridged"],
)
def test_faults_agree_with_ngspice(spice, card, old, new):
    assert_agrees(spice("red", old, new), card)


def test_bridged_pins_light_both_pairs():
    card = replace(Card.of("red"), bridged=frozenset({0, 1}))
    lit = solve(card, 3.0, (Drive(3.0, 25), None, None))
    assert lit.pin_amps == pytest.approx((45.2e-3, 0, 0), rel=0.01)  # from ngspice
    assert [n for n, amps in enumerate(lit.led_amps, start=1) if amps > 1e-3] == [1, 3, 7, 9]


@pytest.mark.parametrize(("card", "feed_ohms"), [(Card.absent(), 1), (Card.of("red"), math.inf)])
def test_no_card_or_no_fuse_passes_no_current(card, feed_ohms):
    assert abs(solve(card, 3.3, FLOATING, feed_ohms).card_amps) < 1e-11


def test_red_leds_of_one_card_spread_as_ten_from_one_bag_did():
    """Ed Nisley's, in millivolts at 100 mA ("Red LEDs: Current vs. Voltage Sorting", 2012)."""
    measured = np.std([2108, 2185, 2152, 2132, 2137, 2103, 2161, 2137, 2171, 2132], ddof=1) / 1e3

    def volts(led):
        return led.ideality * 0.025865 * math.log(0.1 / led.saturation_amps) + 0.1 * led.series_ohms

    cards = [Card.of("red", random.Random(seed)) for seed in range(200)]
    variances = [np.var(list(map(volts, card.leds)), ddof=1) for card in cards]
    assert np.mean(variances) ** 0.5 == pytest.approx(measured, rel=0.1)


RELEASE = """A pin between two pairs of InGaN LEDs is released after 1 us
Vcc vcc 0 3
Vdrive drive 0 PULSE(1 0 1u 1n 1n 1 2)
Spin vcc pin drive 0 driver
.model driver SW(VT=0.5 RON=25 ROFF=1e12)
Dlower pin 0 led m=2
Dupper vcc pin led m=2
Cprobe pin 0 20p
.model led D(IS={saturation} N=3.2 RS=20 CJO={farads} M=0)
.tran 200n 300u
.meas tran driven FIND v(pin) AT=0.5u
.meas tran narrow WHEN v(pin)={narrow} FALL=1
.meas tran wide WHEN v(pin)={wide} FALL=1
.end
"""


@pytest.mark.parametrize(
    ("saturation", "farads", "lingers"), [(7.6e-17, "40p", 14e-6), (1.2e-17, "100p", 210e-6)]
)
def test_the_probe_s_wider_thresholds_see_an_ingan_pin_fall_at_once(
    program, saturation, farads, lingers
):
    thresholds = {"narrow": 3 * 25 / 40, "wide": 3 * 34 / 44}  # the dividers of docs/wiring.md
    Path("pin.cir").write_text(RELEASE.format(saturation=saturation, farads=farads, **thresholds))
    run = subprocess.run([program("ngspice"), "-b", "pin.cir"], capture_output=True, text=True)
    found = {name: float(value) for name, value in re.findall(r"(?m)^(\w+) += +(\S+)$", run.stdout)}
    assert found["narrow"] - 1e-6 == pytest.approx(lingers, rel=0.1)
    assert found["wide"] - 1e-6 < 2e-6
    assert found["driven"] > thresholds["wide"] + 0.3


leds = st.builds(
    lambda led, fault: replace(led, **fault),
    st.sampled_from(list(LED_TYPES.values())),
    st.sampled_from(
        [{}, {}, {"open": True}, {"shorted": True}, {"reversed": True}, {"leak_ohms": 5e4}]
    ),
)
drives = st.none() | st.builds(Drive, st.floats(0, 5.5), st.sampled_from([1, 25, 1e3, 35e3]))


@settings(max_examples=300)
@given(
    card=st.builds(Card, st.tuples(*[leds] * 9), st.frozensets(st.integers(0, 2))),
    vcc=st.floats(0, 5.5),
    pins=st.tuples(drives, drives, drives),
    feed_ohms=st.sampled_from([0, 0.1, 200, 1e4]),
)
def test_current_is_conserved_whatever_is_broken(card, vcc, pins, feed_ohms):
    found = solve(card, vcc, pins, feed_ohms)
    to_ground = sum(found.led_amps[n - 1] for n in (1, 3, 5, 7, 9))
    assert found.card_amps + sum(found.pin_amps) == pytest.approx(to_ground, rel=1e-5, abs=2e-8)
    assert found.card_volts == pytest.approx(vcc - found.card_amps * feed_ohms, abs=2e-4)
