import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.accuracy import Accuracy
from drivers.reading import Reading, rectangular

finite = st.floats(-1e6, 1e6)


@pytest.mark.parametrize(
    ("reading", "text"),
    [
        (Reading(56.8123e-6, 0.05e-6, "A"), "56.81 µA ± 0.05 µA"),
        (Reading(3.3, 0.0147, "V"), "3.300 V ± 0.015 V"),
        (Reading(0.0, 29e-9, "A"), "0 nA ± 29 nA"),
        (Reading(5, 0, ""), "5"),
    ],
)
def test_a_reading_prints_in_engineering_units(reading, text):
    assert str(reading) == text


@given(st.floats(), st.floats(min_value=0) | st.just(math.nan), st.sampled_from(["", "V"]))
def test_any_reading_prints(value, uncertainty, unit):
    assert str(Reading(value, uncertainty, unit))


def test_a_bound_is_rectangular_and_expanded_by_two():
    """JCGM 100, 4.3.7: ±0.40 gives a standard uncertainty of 0.23."""
    assert rectangular(0.40) / 2 == pytest.approx(0.23, abs=0.005)
    assert rectangular(3, 4) == pytest.approx(rectangular(5))


def test_accuracy_adds_percent_and_offset_as_a_data_sheet_does():
    """JCGM 100, 4.3.7: 14 ppm of 0.928571 V and 2 ppm of the 1 V range are 8.7 µV."""
    reading = Accuracy(14e-4, 2e-6).reading(0.928571, "V")
    assert reading.uncertainty / 2 == pytest.approx(8.7e-6, abs=0.05e-6)


@given(finite, st.floats(0, 1e6))
def test_flooring_never_narrows_the_interval(value, uncertainty):
    reading = Reading(value, uncertainty, "A")
    floored = reading.floored()
    assert floored.low <= reading.low
    assert floored.high >= reading.high
    assert (floored.value == 0) == (abs(value) < uncertainty or value == 0)


def test_a_difference_adds_uncertainties_in_quadrature_and_checks_units():
    assert Reading(10, 3, "V") - Reading(4, 4, "V") == Reading(6, 5, "V")
    with pytest.raises(ValueError, match="subtract"):
        Reading(1, 0, "V") - Reading(1, 0, "A")


@pytest.mark.parametrize(
    ("value", "equals", "differs"),
    [(3.0, True, False), (3.05, False, False), (3.2, False, True), (float("nan"), False, False)],
)
def test_a_reading_differs_from_a_number_only_beyond_its_uncertainty(value, equals, differs):
    reading = Reading(value, 0.1, "V")
    assert (reading == 3, reading in {3}, reading != 3) == (equals, equals, differs)


def test_a_reading_of_zero_is_true_and_is_not_a_reading_in_another_unit():
    assert Reading(0, 0, "V")
    assert Reading(0, 0, "V") != Reading(0, 0, "A")
