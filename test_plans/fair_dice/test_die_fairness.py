"""Any die of the catalogue shows each face about as often as every other."""

from rig.devices.fairness.judging import judge_fairness


def test_rolls(die_rolls, bias_tolerance, record):
    """No face's share is further from even than the tolerance."""
    found = judge_fairness(die_rolls, bias_tolerance)
    record("sides", found.sides)
    record("rolls", found.rolls)
    record("chi_square", found.chi_square)
    record("p_value", found.p_value)
    record("largest_bias", found.largest_bias_if_random)
    if die_rolls.read_as:
        record.remark(f"read as {die_rolls.read_as}")
