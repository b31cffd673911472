import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rig.devices.led_die.shuffle import Audit, audit, firmware_entries, shuffled


def faces(digits):
    return [int(digit) for digit in digits]


def test_the_published_table_obeys_the_rules():
    found = audit(faces("612643514261451452354256326531436132"))
    assert found == Audit(counts=(6,) * 6, repeats=0, longest_alternation=2)
    assert found.obeys_rules


@pytest.mark.parametrize(
    ("table", "imbalance", "repeats", "alternation"),
    [
        ("123456123453", 2, 0, 2),
        ("123345612456", 0, 1, 2),
        ("123456234561", 0, 1, 2),
        ("121234563456", 0, 0, 4),
        ("123456345612", 0, 0, 4),
    ],
)
def test_each_rule_is_held_across_the_wrap_too(table, imbalance, repeats, alternation):
    found = audit(faces(table))
    assert (found.imbalance, found.repeats) == (imbalance, repeats)
    assert found.longest_alternation == alternation
    assert not found.obeys_rules


@given(copies=st.integers(1, 42), seed=st.integers(0, 2**32))
def test_generated_tables_obey_the_rules(copies, seed):
    digits = "".join(map(str, shuffled(copies, seed)))
    assert sorted(digits) == sorted("123456" * copies)
    assert not re.search(r"(.).?\1", digits + digits[:2])


def test_a_seed_gives_one_table():
    assert shuffled(6, seed=1) == shuffled(6, seed=1) != shuffled(6, seed=2)


def test_the_firmware_gets_each_variation_equally_often():
    entries = Counter(firmware_entries(shuffled(6, seed=1)))
    assert entries == {face + turn: 3 for face in range(1, 7) for turn in (0, 0x10)}
