import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reports.verdicts import Verdict, decide

INF = math.inf


@pytest.mark.parametrize(
    ("value", "uncertainty", "verdict"),
    [
        (3.5, 0.5, "PASS"),
        (4, 0, "PASS"),
        (3.75, 0.5, "INCONCLUSIVE"),
        (4.5, 0.5, "INCONCLUSIVE"),
        (4.75, 0.5, "FAIL"),
        (2.5, 0.5, "INCONCLUSIVE"),
        (2.25, 0.5, "FAIL"),
        (3.5, INF, "INCONCLUSIVE"),
        (3.5, math.nan, "INCONCLUSIVE"),
        (3.5, -0.1, "INCONCLUSIVE"),
    ],
)
def test_the_whole_interval_decides(value, uncertainty, verdict):
    assert decide(value, uncertainty, 3, 4) == verdict


@pytest.mark.parametrize("value", [math.nan, INF, -INF, 9.9e37, -9.9e37, 9.91e37])
@pytest.mark.parametrize("limits", [(3, 4), (3, INF), (-INF, 4)])
def test_what_is_no_number_never_passes(value, limits):
    assert decide(value, 0, *limits) is Verdict.ERROR


def test_simple_acceptance_ignores_a_known_uncertainty_only():
    assert decide(3.9, 0.5, 3, 4, simple=True) is Verdict.PASS
    assert decide(4.1, 0.5, 3, 4, simple=True) is Verdict.FAIL
    assert decide(3.9, INF, 3, 4, simple=True) is Verdict.INCONCLUSIVE


@given(st.floats(-10, 10), st.floats(0, 5), st.floats(-1, 1))
def test_a_clear_verdict_holds_for_every_true_value_in_the_interval(value, uncertainty, where):
    verdict = decide(value, uncertainty, -3, 4)
    if verdict is not Verdict.INCONCLUSIVE:
        assert (-3 <= value + where * uncertainty <= 4) == (verdict is Verdict.PASS)


def test_the_worst_verdict():
    order = [Verdict(name) for name in ("INFO", "PASS", "INCONCLUSIVE", "FAIL", "ERROR")]
    assert [Verdict.worst(order[:n][::-1]) for n in range(1, 6)] == order
