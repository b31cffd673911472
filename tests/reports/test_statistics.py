"""Against published figures: Montgomery's piston rings as in R's qcc, AIAG, JCGM 106 and NIST."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy import optimize, stats

from reports.statistics import capability, gauge_rr
from reports.statistics.ranges import d2, d2_single
from reports.statistics.risk import conformance_probability, global_risks
from reports.statistics.tolerance import bounds, tolerance_factor
from reports.verdicts import decide

INF = math.inf


def test_range_constants():
    assert [d2(2), d2_single(2)] == approx([2 / math.sqrt(math.pi), math.sqrt(2)], abs=5e-5)
    assert [d2(5), d2(25)] == approx([2.326, 3.931], abs=5e-4)
    assert [1 / d2(3), 1 / d2_single(3), 1 / d2_single(10)] == approx(
        [0.5908, 0.5231, 0.3146], abs=1e-4
    )


def test_piston_rings(outside_data):
    rings = pd.read_csv(outside_data / "statistics/pistonrings.txt", sep=r"\s+")
    chart = capability.control_chart(rings["diameter"].to_numpy()[:125], subgroup=5)
    cpk = capability.achieved(chart.centre, chart.sigma, 125, 73.95, 74.05)
    assert capability.potential(chart.sigma, 125, 73.95, 74.05).value == approx(1.703, abs=5e-4)
    assert (cpk.value, cpk.low, cpk.high) == approx((1.663, 1.448, 1.878), abs=5e-4)
    assert (chart.low, chart.high) == approx((73.98805, 74.0143), abs=1e-5)


def test_the_interval_of_pp_holds_the_truth_95_times_in_100():
    samples = np.random.default_rng(0).normal(size=(2000, 20))
    found = [capability.potential(s, 20, -3, 3) for s in samples.std(axis=1, ddof=1)]
    assert np.mean([index.low <= 1 <= index.high for index in found]) == approx(0.95, abs=0.015)


def test_drift_agrees_with_scipy():
    values = np.random.default_rng(0).normal(size=50).round(1) + np.linspace(0, 1, 50).round(1)
    change, p = capability.drift(values)
    assert p == approx(stats.spearmanr(range(50), values).pvalue)
    assert change == approx(49 * stats.linregress(range(50), values).slope)


def test_aiag_study(outside_data):
    table = pd.read_csv(outside_data / "statistics/aiag_gauge_rr.csv")
    study = table.sort_values(["part", "appraiser"])["value"].to_numpy().reshape(10, 3, 3)
    found = gauge_rr.average_and_range(study)
    assert (found.repeatability, found.reproducibility, found.gauge, found.parts) == approx(
        (0.20188, 0.22963, 0.30575, 1.10456),
        abs=1.5e-4,  # the manual rounds its constants to four places
    )
    assert (round(found.percent_gauge, 2), found.distinct_categories) == (26.68, 5)
    assert gauge_rr.sums_of_squares(study) == approx((88.3619, 3.1673, 0.3590, 2.7589), abs=5e-5)
    found = gauge_rr.anova(study)
    assert (round(found.percent_gauge, 1), found.distinct_categories) == (27.9, 4)


def test_anova_finds_an_interaction():
    normal = np.random.default_rng(0).normal
    study = normal(0, 5, (300, 1, 1)) + normal(0, 2, (300, 4, 1)) + normal(0, 1, (300, 4, 3))
    found = gauge_rr.anova(study)
    assert (found.parts, found.reproducibility, found.repeatability) == approx((5, 2, 1), rel=0.1)


def test_one_part_gives_repeatability_alone():
    found = gauge_rr.anova(np.array([[[1.0, 2, 3]]]))
    assert (found.repeatability, found.distinct_categories) == (1, None)
    assert math.isnan(found.reproducibility)
    assert math.isnan(found.percent_gauge)


@given(st.integers(0, 10**6), st.floats(1e-9, 1e3), st.floats(-100, 100))
def test_a_gauge_study_does_not_depend_on_the_unit(seed, scale, offset):
    study = np.random.default_rng(seed).normal(size=(4, 2, 3))
    for method in (gauge_rr.anova, gauge_rr.average_and_range):
        assert method((study + offset) * scale).percent_gauge == approx(method(study).percent_gauge)


@pytest.fixture
def jcgm(outside_data):
    table = pd.read_csv(outside_data / "statistics/jcgm106_examples.csv")
    return lambda example: approx(list(table[table["example"] == example]["recomputed"]), rel=1e-4)


def test_jcgm_conformance_probabilities(jcgm):
    assert [conformance_probability(-5.47, 0.05, -INF, -5.40)] == jcgm("Zener diode")
    assert [conformance_probability(509.7, 8.6, 490, INF)] == jcgm("container burst strength")
    assert [conformance_probability(13.6, 1.8, 12.5, 16.3)] == jcgm("oil viscosity")


def test_jcgm_guarded_rejection(jcgm):
    def first_to_fail(expanded, high):
        def fails(value):
            return (decide(value, expanded(value), -INF, high) == "FAIL") - 0.5

        return [optimize.bisect(fails, high, 2 * high)]

    assert first_to_fail(lambda v: stats.norm.ppf(0.999) * 0.02 * v, 100) == jcgm("speed limit")
    assert first_to_fail(lambda _: stats.t.ppf(0.95, 9) * 0.2, 2) == jcgm("nandrolone")


def test_jcgm_global_risks(jcgm):
    risks = global_risks(stats.norm(1500, 0.12).cdf, 0.04, 1499.8, 1500.2, guard=0.02)
    assert [1 - risks.nonconforming, risks.false_accept, risks.false_reject] == jcgm("resistors")

    def bearings(guard):
        return global_risks(stats.gamma(4, scale=1 / 4).cdf, 0.25, -INF, 2, guard)

    guard = optimize.brentq(lambda guard: bearings(guard).false_accept - 0.001, 0, 1)
    risks = bearings(guard)
    assert [risks.nonconforming, 2 - guard, risks.false_reject] == jcgm("ball bearings")


def test_tolerance_intervals_cover_as_often_as_claimed():
    samples = np.random.default_rng(0).normal(size=(4000, 30))
    mean, reach = samples.mean(axis=1), tolerance_factor(30, 0.999, 0.95) * samples.std(1, ddof=1)
    covered = stats.norm.cdf(mean + reach) - stats.norm.cdf(mean - reach)
    assert np.mean(covered >= 0.999) == approx(0.95, abs=0.012)


def test_bounds_of_signed_positive_and_floored_values():
    signed, positive = np.array([-1.0, 0, 1]), np.array([0.1, 1, 10])
    assert bounds(signed, signed, 2) == approx((-2, 2))
    assert bounds(positive, positive, 2) == approx((0.01, 100))
    assert bounds(-positive, positive, 2)[0] == -INF
