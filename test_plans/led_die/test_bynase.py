"""po sends the face as a level, which other dice can share and a servo can follow."""

from itertools import product

import pytest

from rig.devices.led_die.bynase import total_of


@pytest.mark.sweep("face")
def test_level(po, record, setting, face):
    """Faces 1 to 6 are 0 to 100 %, in steps of 20."""
    record("po_level", po.level(face, setting("watch_time")))


def test_two_dice(po, needs, record, setting):
    """The 36 throws of two dice on one wire give 11 levels, as often as they give each total."""
    needs("second_die")
    throws = list(product(range(1, 7), repeat=2))
    totals = [total_of(po.shared_level(*throw, setting("glance_time"))) for throw in throws]
    record("levels", len(set(totals)))
    record("totals_misread", sum(read != sum(t) for read, t in zip(totals, throws, strict=True)))
    for total in range(2, 13):
        record("weight", totals.count(total), total=total)


def test_scribbler(scribbler, record, setting):
    """Wherever the knob stops the die, the servo goes to that face's position."""
    for face, width in scribbler.servo_pulses(setting("knob"), setting("watch_time")).items():
        record("servo_pulse", width, face=face)
