import numpy as np
import pytest

from drivers.edges import NANOSECOND, Edges, Level


def _pulses(rises, widths=0.01, *, tick=NANOSECOND, margin=0.1, timebase_error=0.0):
    rises = np.asarray(rises, float)
    times = np.sort(np.concatenate([rises, rises + widths]))
    return Edges(
        ticks=np.rint(times / float(tick)).astype(np.int64),
        levels=(1 - np.arange(len(times)) % 2).astype(np.int8),
        initial=Level.LOW,
        start=round((min(times, default=0) - margin) / tick),
        stop=round((max(times, default=0) + margin) / tick),
        tick=tick,
        stamp_error=float(tick) / 2,
        timebase_error=timebase_error,
    )


@pytest.fixture(scope="session")
def pulses():
    """Makes `Edges` from the times and widths of pulses, in seconds."""
    return _pulses
