from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, fisher_exact

from rig.devices.dice_o_matic.vision.frame_result import Doubt, FrameResult, SeenDie
from rig.devices.dice_o_matic.vision.tally import Tally


def tally_of(read, suspected):
    counts = (Counter(dict(enumerate(map(int, each), 1))) for each in (read, suspected))
    return Tally(read=next(counts), suspected=next(counts))


def six(most):
    return st.lists(st.integers(0, most), min_size=6, max_size=6)


def test_pictures_and_dice_are_counted():
    tally = Tally()
    tally.add(FrameResult((SeenDie(0, 0, 1, 3), SeenDie(1, 0, 1, None, Doubt.COCKED))))
    tally.add(FrameResult((SeenDie(0, 0, 1, 5), SeenDie(1, 0, 1, 2, Doubt.COUNT)), Doubt.COUNT))
    tally.add(FrameResult())
    tally.add(FrameResult(refusal=Doubt.DARK))
    assert (tally.pictures, tally.refused, tally.empty, tally.dice) == (4, 2, 1, 4)
    assert (tally.read, tally.suspected) == ({3: 1}, {2: 1})


@given(six(500), six(12))
def test_the_p_value_is_fishers(read, suspected):
    tables = [
        [[s, r], [sum(suspected) - s, sum(read) - r]] for r, s in zip(read, suspected, strict=True)
    ]
    least = min(fisher_exact(table, alternative="greater").pvalue for table in tables)
    assert tally_of(read, suspected).favour_p() == pytest.approx(min(1, 6 * least))


def test_even_refusals_of_loaded_dice_raise_no_more_alarms_than_stated():
    luck, shares = np.random.default_rng(1), [0.1] * 5 + [0.5]
    tallies = [
        tally_of(luck.multinomial(900, shares), luck.multinomial(40, shares)) for _ in range(1000)
    ]
    assert sum(tally.favour_p() < 0.05 for tally in tallies) <= 50


def test_favouritism_names_the_value():
    assert (
        "9 of 10 doubted dice seem to show 2"
        in tally_of([50] * 6, [0, 9, 0, 1, 0, 0]).favouritism()
    )
    assert not tally_of([50] * 6, [2, 3, 1, 2, 0, 2]).favouritism()


@pytest.mark.parametrize("refused", [0, 2, 25, 50])
def test_a_share_spans_wilsons_interval(refused):
    share = Tally(pictures=50, refusals=Counter({Doubt.COUNT: refused})).refused_share
    low, high = binomtest(refused, 50).proportion_ci(method="wilson")
    assert share.uncertainty == pytest.approx(max(share.value - low, high - share.value), rel=1e-3)
