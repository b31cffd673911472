"""The face table, as the spinning die shows it, is even and has no pattern that catches the eye."""

import pytest

from rig.devices.led_die.cycle import table_of, time_shares
from rig.devices.led_die.shuffle import audit

FOUR_FRAMES_AN_ENTRY = 64


def test_rules(live_display, record):
    """Every face is there equally often, none twice running, and no two alternate for long."""
    table = table_of(live_display.watch_cycle(FOUR_FRAMES_AN_ENTRY))
    found = audit(table)
    record("table_length", len(table))
    record("imbalance", found.imbalance)
    record("repeats", found.repeats)
    record("longest_alternation", found.longest_alternation)


@pytest.mark.sweep("speed")
def test_time_shown(live_display, record, speed):
    """Each face is shown for as long as the others, but at the speeds that load any die."""
    shares = time_shares(live_display.watch_cycle(speed))
    for face, share in shares.items():
        record("time_share", share, face=face)
    if record("time_spread", max(shares.values()) - min(shares.values())).value:
        favourite = max(shares, key=shares.get)
        record.remark(f"Speed {speed} loads the die: {favourite} shows {shares[favourite]:.1%}.")
