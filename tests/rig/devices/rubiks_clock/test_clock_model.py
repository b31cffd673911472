"""The worked scrambles and single turns agree with cubing.js 0.56.0."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rig import InputError
from rig.devices.rubiks_clock.model import GRIPS, IDEAL, Dials, Grip, Move, after
from rig.devices.rubiks_clock.notation import apply, solve

SCRAMBLES = {
    "UR3+ D2- y2 L1+": "10 1 0 1 1 0 3 1 2 | 0 3 2 10 1 1 10 10 9",
    "UR4- DR0+ DL1- UL5- U4- R5- D5+ L4+ ALL6+ y2 U4- R5+ D1- L5+ ALL0+": (
        "8 6 0 0 5 0 10 9 2 | 0 4 4 5 8 10 10 9 2"
    ),
    "UR3- DR2+ DL2+ UL1+ U6+ R5- D4- L0+ ALL2- y2 U6+ R4- D0+ L3- ALL3+": (
        "10 2 0 6 2 5 9 8 3 | 0 9 2 3 9 6 9 5 3"
    ),
}
SOLVED = Dials()


@pytest.mark.parametrize(("scramble", "state"), SCRAMBLES.items())
def test_worked_scrambles(scramble, state):
    assert str(apply(scramble, SOLVED)) == state
    assert str(apply(f" {scramble.lower().replace('-', '−')}\tUR DL\n", SOLVED)) == state


def test_single_turns():
    assert str(IDEAL[Grip(("UL", "DR"), "UL")]) == "1 1 0 1 1 1 0 1 1 | 0 0 11 0 0 0 11 0 0"
    assert str(IDEAL[Grip(("UL",), "DR")]) == "0 0 1 0 0 0 1 0 1 | 11 11 0 11 11 11 11 11 11"
    assert (len(IDEAL), len(set(IDEAL.values()))) == (64, 30)


def test_a_thousand_random_states_are_solved():
    chance = random.Random(1)
    for _ in range(1000):
        front, back = ([chance.randrange(12) for _ in range(9)] for _ in range(2))
        back[2], back[0], back[8], back[6] = -front[0], -front[2], -front[6], -front[8]
        state = Dials.of(front + back)
        tokens = solve(state)
        assert apply(" ".join(tokens), state) == SOLVED
        assert len([token for token in tokens if token != "y2"]) <= 14


@given(st.lists(st.builds(Move, st.sampled_from(GRIPS), st.integers(-12, 12))))
def test_whatever_the_wheels_do_can_be_undone(moves):
    state = after(SOLVED, moves)
    assert apply(" ".join(solve(state)), state) == SOLVED


def test_only_a_corner_set_alone_is_impossible():
    assert solve(SOLVED) == []
    assert solve(SOLVED.with_dial("f4", 3))
    with pytest.raises(InputError, match="F2 shows 5, so B0 behind it must show 7, not 0"):
        solve(SOLVED.with_dial("F2", 5))


@pytest.mark.parametrize("token", ["UR3", "RU3+", "UR13+", "x2", "UR3+D2-", "UR+"])
def test_a_bad_turn_is_named(token):
    with pytest.raises(InputError, match="is no turn"):
        apply(f"U1+ {token}", SOLVED)


def test_dials_as_people_write_them():
    state = Dials.of(range(18))
    assert Dials.parse("[12,1,2/3,4,5/6,7,8]; (09 10 11\n0 1 2 3 4 5)") == state
    for text, cause in [("1 " * 17, "17 dials"), ("13 " * 18, "no hour"), ("-1 " * 18, "no hour")]:
        with pytest.raises(InputError, match=cause):
            Dials.parse(text)


def test_the_commands(run_rig):
    scramble, state = next(iter(SCRAMBLES.items()))
    shown = json.loads(run_rig("clock", "apply", scramble, "--json").stdout)
    assert shown["front"] + shown["back"] == [int(n) for n in state.replace("|", "").split()]
    solution = json.loads(run_rig("clock", "solve", state, "--json").stdout)["solution"]
    assert set(run_rig("clock", "apply", solution, "--from", state).stdout.split()[2:]) == {"0"}
    refused = run_rig("clock", "solve", scramble, "--set", "F0=1")
    assert refused.returncode == 2
    assert "F0 shows 1, so B2 behind it must show 11, not 2" in refused.stderr
