"""The cost of analysing a million edges."""

import numpy as np
import pytest

from drivers.edges import NANOSECOND, Edges, Level
from rig.signals import analyse_pulses


def train(edges, bounce):
    """A 1 kHz train, in which each pulse may bounce once."""
    shape = [0, 2_000, 4_000, 300_000] if bounce else [0, 300_000]
    count = edges // len(shape)
    rises = np.arange(count) * 1_000_000 + np.random.default_rng(1).integers(0, 500, count)
    ticks = np.add.outer(rises, shape).ravel()
    levels = (1 - np.arange(edges) % 2).astype(np.int8)
    return Edges(
        ticks=ticks,
        levels=levels,
        initial=Level.LOW,
        start=-1,
        stop=int(ticks[-1]) + 1,
        tick=NANOSECOND,
        stamp_error=1e-9,
    )


@pytest.mark.parametrize("bounce", [False, True], ids=["clean", "bouncing"])
def test_analysing_a_million_edges(benchmark, bounce):
    result = benchmark.pedantic(analyse_pulses, [train(10**6, bounce)], rounds=3, warmup_rounds=1)
    assert result.period.value == pytest.approx(1e-3)
    assert result.extra == (250_000 if bounce else 0)
