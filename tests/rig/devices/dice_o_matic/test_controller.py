import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.cameras.role import Frame
from drivers.errors import InputError
from rig.devices.dice_o_matic.controller import Band, Controller, State, Trouble
from rig.devices.dice_o_matic.pairing import FrameSync, Pairing
from rig.devices.dice_o_matic.vision.frame_result import Doubt, FrameResult, SeenDie

MS = 1_000_000
GOOD = FrameResult((SeenDie(0, 0, 0, 3),))


@pytest.fixture
def rolling():
    controller = Controller()
    controller.see_stock(0)
    controller.see_start(0)
    return controller


def test_it_rolls_from_low_to_full_and_rests_from_full_to_low():
    controller, states = Controller(Band(900, 1000)), []
    for stock in (None, 900, 899, 999, 1000, 900, 899):
        controller.see_stock(stock)
        states.append(controller.state is State.ROLLING)
    assert states == [False, False, True, True, False, False, True]


@pytest.mark.parametrize("low", [0, 1001])
def test_a_senseless_band_is_refused(low):
    with pytest.raises(InputError, match="low level"):
        Band(low, 1000)


def test_three_silent_periods_are_a_jam_and_no_level_lifts_it(rolling):
    rolling.see_pulse(312 * MS)
    rolling.see_time((312 + 930) * MS)
    assert rolling.state is State.ROLLING
    rolling.see_time((312 + 945) * MS)
    rolling.see_pulse(1300 * MS)
    rolling.see_stock(0)
    assert (rolling.state, rolling.trouble) == (State.HALTED, Trouble.JAM)


def test_a_bounce_is_no_bucket(rolling):
    assert [rolling.see_pulse(t * MS) for t in (312, 313, 345, 625)] == [True, False, False, True]


@pytest.mark.parametrize(
    ("periods", "trouble"),
    [([400] * 16, Trouble.SLIP), ([344] * 99, None), ([312, 312, 625] * 30, None)],
    ids=["a quarter slow", "a tenth slow", "missed pulses"],
)
def test_only_lasting_slowness_is_slip(rolling, periods, trouble):
    for count in range(len(periods)):
        rolling.see_pulse(sum(periods[: count + 1]) * MS)
    assert rolling.trouble is trouble


@pytest.mark.parametrize(
    ("frame_result", "count", "trouble"),
    [
        (FrameResult(refusal=Doubt.DARK), 5, Trouble.DARK),
        (None, 10, Trouble.DROPPED),
        (FrameResult(), 48, Trouble.STARVED),
        (FrameResult(refusal=Doubt.COLOUR), 50, Trouble.UNREADABLE),
    ],
)
def test_bad_buckets_halt_it_only_when_they_crowd(rolling, frame_result, count, trouble):
    for each in ([frame_result] * (count - 1) + [GOOD] * 100) * 3 + [frame_result] * (count - 1):
        rolling.see_bucket(each)
    assert rolling.state is State.ROLLING
    rolling.see_bucket(frame_result)
    assert rolling.trouble is trouble


def test_a_biased_block_is_held_and_its_face_named(rolling):
    assert rolling.see_block([1, 2, 3, 4, 5, 6] * 166)
    assert not rolling.see_block([1, 2, 3, 4, 5, 6, 2, 2] * 125)
    assert "face 2 is past the tolerance" in rolling.explain()


@given(st.lists(st.booleans(), max_size=30), st.integers(20, 900), st.integers(0, 400))
def test_each_pulse_gets_its_own_picture_however_the_looks_fall(kept, look, lag):
    """The camera is read `lag` later than the gate, and sends a stray frame between buckets."""
    pulses = [312 * n + 312 for n in range(len(kept))]
    wanted = [pulse + 30 if keep else None for pulse, keep in zip(pulses, kept, strict=True)]
    frames = sorted([*filter(None, wanted), *(pulse + 200 for pulse in pulses)])
    pairing, paired = Pairing(0.3125), []
    for now in range(look, 312 * len(kept) + 2000, look):
        pairing.add(
            [pulse * MS for pulse in pulses if now - look < pulse <= now],
            [Frame(None, at * MS) for at in frames if at <= now + lag],
        )
        frames = [at for at in frames if at > now + lag]
        paired += [frame and frame.arrived_ns // MS for frame in pairing.settle(now * MS)]
    assert paired == wanted


def test_a_plan_counts_each_picture_under_the_pulse_before_it():
    sync = FrameSync()
    sync.add([100, 200, 300, 400], [20, 130, 310, 350, 420, 430])
    assert sync == FrameSync(missing=1, extra=1, delays=[30e-9, 10e-9])
