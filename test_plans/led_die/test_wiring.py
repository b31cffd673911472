"""With one pin driven at a time, the right LEDs light, and each channel is like the others."""

import pytest

from rig import BoardFault
from rig.devices.led_die.gate import may_overload
from rig.devices.led_die.pin_faults import USE
from rig.devices.led_die.wiring import CASES, wrongly_lit

CURRENTS = {"none": "idle_current", "p2_low": "unlit_current"}


@pytest.mark.gate
def test_undriven(gentle_wiring, needs, record, setting):
    """With no pin driven the card is dark, so neither p0 nor p1 is tied to a rail."""
    needs("die")
    if not (amps := gentle_wiring.floating_current(setting("float_vcc"))):
        needs("meter")
    if record("floating_current", amps).verdict == "FAIL":  # the rest only finds the place
        for pin, level in enumerate(gentle_wiring.pull_up_levels):
            record("pull_up_level", level, pin=pin)
        if (pin := gentle_wiring.pin_fed_from_vcc()) is not None:
            record("pin_fed_from_vcc", pin)


@pytest.mark.gate
def test_pull_ups(gentle_wiring, needs_controller, record):
    """Each pin rises on its pull-up, so nothing ties it to gnd."""
    needs_controller("die")
    if not gentle_wiring.pull_up_levels:
        pytest.skip("the die's firmware lacks the command P, so a short may overload a pin")
    for pin, level in enumerate(gentle_wiring.pull_up_levels):
        record("pull_up_level", level, pin=pin)


@pytest.mark.gate
def test_no_short(gentle_wiring, record):
    """At a voltage that barely lights an LED, no driven pin takes the supply to its limit."""
    for case, amps in gentle_wiring.drive_gently().items():
        record("check_current", amps, case=case)


@pytest.mark.gate
def test_no_overload(gentle_wiring, bench, record, setting):
    """The LEDs are not of a colour that would overload a pin at the full voltage."""
    if "die" in bench and "meter" in bench:
        record("knee_current", gentle_wiring.lesser_low_pair())
        return
    vcc = setting("float_vcc")
    if not (amps := gentle_wiring.pair_current(vcc, setting("current_limit"))):
        pytest.skip("the die does not rest on a face, so red LEDs may overload a pin")
    record("check_current", amps, case="pair")
    if may_overload(amps, vcc, setting("drive_vcc")):
        record.remark(f"This bench cannot rule out red LEDs. For those, {USE.format('red')}.")


@pytest.mark.parametrize("case", CASES)
def test_truth_table(wiring, operator, record, case):
    """Each pin lights its own LEDs and no others."""
    if wiring.can_measure(case):
        record(CURRENTS.get(case, "lit_current"), wiring.current(case))
    elif not operator.can_answer("lit_leds"):
        pytest.skip("on a bare card, only an operator can check this case")
    if operator.can_answer("lit_leds"):
        lit = wiring.ask_which_are_lit(case, operator)
        for led in sorted({*lit, *CASES[case]}):
            record("seen_lit", int(led in lit), led=led)
        if wrong := wrongly_lit(case, lit):
            raise BoardFault(wrong, code="wrong_leds")


def test_high_pairs(wiring, needs_controller, record):
    """LEDs 1 and 9 draw as much as 3 and 7."""
    needs_controller()
    record("high_pairs_mismatch", wiring.mismatch("A", "C"))


def test_low_pairs(wiring, record):
    """LEDs 2 and 8 draw as much as 4 and 6."""
    record("low_pairs_mismatch", wiring.mismatch("B", "D"))


def test_corners_against_sides(wiring, needs_controller, record):
    """The four LEDs at the corners draw as much as the four between them."""
    needs_controller()
    if not wiring.is_burden_known():
        pytest.skip("the meter may drop too much: this needs a range of 3 Ω or less")
    record("sides_mismatch", wiring.mismatch("AC", "BD"))


def test_centre(wiring, needs_controller, record):
    """The middle LED draws a little less than a pair."""
    needs_controller()
    record("centre_mismatch", wiring.mismatch("E", "AC"))


def test_ghost_paths(wiring, meter, record):
    """With its LEDs off, each of the pins p0 and p1 floats freely."""
    paths, mismatch = wiring.ghost_paths()
    for pin, amps in enumerate(paths):
        record("ghost_path", amps, pin=pin)
    record("ghost_paths_mismatch", mismatch)
