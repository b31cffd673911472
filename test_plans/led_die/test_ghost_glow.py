"""Undriven LEDs glow faintly, because each pin's two pairs stand in series across Vcc."""

import pytest


@pytest.mark.sweep("vcc")
def test_ghost_current(card, record, vcc):
    """With every pin floating, the card stays dark."""
    idle = card.measure_idle(vcc)
    record("vcc_card", idle.volts)
    record("ghost_current", idle.amps)


def test_glow_onset(card, record, setting):
    """The glow begins well above the Vcc at which the card has to be dark."""
    record("glow_onset", card.find_onset(setting("dark_current")))


def test_ghost_ratio(card, needs, record, setting):
    """A ghost is faint beside an LED that is lit."""
    needs("meter", "die")
    record("ghost_ratio", card.ghost_ratio(setting("drive_vcc")))
