"""Faults outside the catalogue get their own cause, or none, and never a neighbour's."""

import pytest

from rig.sim import faults
from rig.sim.coverage.trials import Trial
from rig.sim.dice_o_matic.conveyor import Conveyor
from rig.sim.fault import Fault, setting
from rig.sim.puzzle_die.printout import Printout
from rig.sim.rubiks_clock.gears import Gears


def dead_gate(world):
    world.nets["ir_sync.sync"].set = lambda *_: None


CASES = {
    "dead gate": (dead_gate, "trigger_jitter", "the gate is dead"),
    "weak motor": (setting(Conveyor, full_speed=2.6), "trigger_jitter", "the motor is weak"),
    "fast motor": (setting(Conveyor, full_speed=3.8), "trigger_jitter", "runs fast"),
    "blocked slot": (setting(Conveyor, drop_every=2), "trigger_jitter", "slots is blocked"),
    "slot far out": (setting(Conveyor, slot_error_degrees=25), "trigger_jitter", "out of place"),
    "wild hunting": (setting(Conveyor, hunting=0.2), "trigger_jitter", "the motor hunts"),
    "bad snag": (setting(Conveyor, stiff_link=0.5), "trigger_jitter", "a stiff link"),
    "two faults": (setting(Conveyor, slip=0.25, bounce_chance=0.3), "trigger_jitter", "no known"),
    "thin bar": (setting(Printout, too_wide={"2": -0.8}), "puzzle_fit", "too narrow"),
    "too much flow": (setting(Printout, _swell=0.45), "puzzle_fit", "all too large"),
    "lost pip": (setting(Printout, glue={"3": -1.5}), "puzzle_fit", "pip is missing"),
    "two pins": (setting(Gears, stuck_up={"UL", "DR"}), "clock_twin", "a pin is stuck"),
    "loose centre": (setting(Gears, loose={("front", 0, 0)}), "clock_twin", "it is loose"),
}


@pytest.mark.slow(but=["two faults", "thin bar", "two pins"])
@pytest.mark.parametrize("name", CASES)
def test_it_is_named_for_what_it_is(run_plans, monkeypatch, name):
    cause, plan, words = CASES[name]
    monkeypatch.setitem(faults._BY_NAME, "new", Fault("new", name, cause))
    diagnosis = Trial.of(run_plans("--fault=new", plans=[plan]).folder).diagnosis
    assert words in diagnosis
    assert "; or " not in diagnosis or name == "blocked slot"
