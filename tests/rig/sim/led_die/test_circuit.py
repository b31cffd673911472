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

from rig.sim.led_die.circuit import LED_TYPES, Card, Drive, solve

FLOATING = (None, None, None)

SPICE_MODELS = {
    "green": "IS=2e-19 N=2 RS=10",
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
    assert len(rows) >= 25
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
        (replace(Card.of("red"), bridged=frozenset({1, 2})), "* extra", "Vbridge p1 p2 0"),
    ],
    ids=["open", "reversed", "lower shorted", "upper shorted", "leaky", "bridged"],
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


def test_units_differ_but_stay_near_the_type():
    cards = [Card.of("green", random.Random(seed)) for seed in range(200)]
    ghosts = [solve(card, 3.3, FLOATING).card_amps for card in cards]
    assert len(set(cards)) == 200
    assert 0.8 * 56.8e-6 < min(ghosts) < max(ghosts) < 1.2 * 56.8e-6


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
