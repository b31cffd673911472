"""Names the likely fault of a run that failed, from its measurements alone."""

from pathlib import Path

from rig.devices.diagnosis import dice_o_matic, led_die, puzzles
from rig.devices.diagnosis.evidence import Evidence, Suspect

__all__ = ["Suspect", "diagnose"]


def diagnose(folder: Path) -> dict[str, Suspect]:
    """At most one suspect for each device, on the view that only one thing is wrong with it."""
    evidence = Evidence(folder)
    suspects = {
        "led_die": next(led_die.suspects(evidence), None),
        "dice_o_matic": next(dice_o_matic.suspects(evidence), None),
        "puzzle_die": next(evidence.showing(puzzles.PUZZLE_DIE), None),
        "rubiks_clock": next(evidence.showing(puzzles.RUBIKS_CLOCK), None),
    }
    return {device: suspect for device, suspect in suspects.items() if suspect}
