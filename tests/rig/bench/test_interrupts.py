import signal
import threading
from contextlib import suppress

import pytest

from rig.bench import interrupts
from rig.bench.interrupts import Stopped

SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


@pytest.fixture(autouse=True)
def heard():
    """The signals that reached the program's own handlers."""
    numbers = []
    before = [signal.signal(each, lambda number, _: numbers.append(number)) for each in SIGNALS]
    yield numbers
    for number, handler in zip(SIGNALS, before, strict=True):
        signal.signal(number, handler)


@pytest.mark.parametrize("number", SIGNALS)
def test_every_bench_is_stopped_before_the_exception(heard, number):
    stopped = []

    def emergency_off():
        signal.raise_signal(signal.SIGINT)
        stopped.append("second")

    with interrupts.caught(lambda _: 1 / 0), interrupts.caught(wait_until_off=emergency_off):
        with pytest.raises(Stopped, match=number.name):
            signal.raise_signal(number)
        assert (stopped, heard) == (["second"], [])
    signal.raise_signal(number)
    assert heard == [number]


def test_signals_stay_caught_until_the_last_bench_closes():
    with interrupts.caught():
        with interrupts.caught(lambda _: pytest.fail("it is closed")):
            pass
        with pytest.raises(Stopped):
            signal.raise_signal(signal.SIGTERM)


@pytest.mark.parametrize(("grace", "stops"), [(60, 1), (-1, 2)])
def test_a_second_signal_counts_only_after_the_grace(monkeypatch, grace, stops):
    monkeypatch.setattr(interrupts, "GRACE_SECONDS", grace)
    stopped = []
    with interrupts.caught(lambda _: stopped.append(True)):
        for _ in range(2):
            with suppress(Stopped):
                signal.raise_signal(signal.SIGINT)
    assert len(stopped) == stops


def test_a_held_signal_waits_for_the_outermost_hold_and_comes_once(heard):
    steps = []

    def close():
        with interrupts.held():
            with interrupts.caught(), interrupts.held():
                signal.raise_signal(signal.SIGTERM)
            signal.raise_signal(signal.SIGTERM)
            steps.append("safe")

    with pytest.raises(Stopped):
        close()
    with interrupts.held():
        assert (steps, heard) == (["safe"], [])
    signal.raise_signal(signal.SIGTERM)
    assert heard == [signal.SIGTERM]


def test_a_swallowed_signal_is_raised_again_but_not_for_the_next_bench():
    with interrupts.caught():
        with suppress(Stopped):
            signal.raise_signal(signal.SIGTERM)
        with pytest.raises(Stopped):
            interrupts.raise_if_stopped()
    with interrupts.caught():
        interrupts.raise_if_stopped()


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="needs POSIX signals")
def test_under_nohup_a_hang_up_is_ignored():
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with interrupts.caught():
        assert signal.getsignal(signal.SIGHUP) is signal.SIG_IGN


def test_a_bench_can_open_in_another_thread():
    opened = []

    def work():
        with interrupts.caught(), interrupts.held():
            pass
        opened.append(True)

    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    assert opened
