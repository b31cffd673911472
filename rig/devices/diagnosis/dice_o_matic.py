"""The Dice-O-Matic's faults. The conveyor comes first, since the pictures depend on it."""

from collections.abc import Iterator

from rig.devices.diagnosis.evidence import Evidence, Sign, Suspect

SIGNS: list[Sign] = []


def suspects(seen: Evidence) -> Iterator[Suspect]:
    yield from seen.showing(SIGNS)
