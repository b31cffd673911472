"""What a run's currents say of the card, with the kind of its LEDs divided out."""

import math
from statistics import fmean
from typing import NamedTuple

from reports.rows import Row
from rig.devices.diagnosis import Evidence
from rig.devices.led_die.faces import CHANNEL_LEDS

OF_THE_GHOST = {"ghost_current", "glow_onset", "ghost_ratio", "ghost_path", "ghost_paths_mismatch"}
OF_THE_CARD = OF_THE_GHOST | {
    *("pull_up_level", "floating_current"),
    *("knee_current", "idle_current", "lit_current", "unlit_current"),
    *("high_pairs_mismatch", "low_pairs_mismatch", "sides_mismatch", "centre_mismatch"),
    *("seen_lit", "wrong_leds", "current_limit", "vcc_withheld"),
}
GROUPS = ("A", "B", "C", "D", "E", "AB", "CD", "AC", "BD", "AD", "BC")
"""The channels that one fault, or one open LED in each, could set apart from the rest."""
ALIKE = 0.06  # sound channels are within this share of their mean
DARK_AMPS = 0.2e-3
ACROSS, PAST_AN_LED = 1.8, 17.0  # the most of `growth_in_the_dark` for each kind of leak


class Odd(NamedTuple):
    """Channels that differ from the rest, and by what factor."""

    channels: str
    share: float


class CardEvidence:
    """Currents are in amps. What the run did not measure is empty, or None."""

    def __init__(self, seen: Evidence) -> None:
        self.seen = seen
        known = [row for row in seen.rows("lit_current") if math.isfinite(doubt(row))]
        self.lit = {str(row.conditions["case"]): row for row in known}
        self.ghosts = {float(str(r.conditions["vcc"])): r for r in seen.rows("ghost_current")}
        self.paths = [row.base_value for row in seen.rows("ghost_path")]
        self.knee = next(iter(seen.rows("knee_current")), None)
        looks = [
            (str(row.conditions["case"]), int(str(row.conditions["led"])), row.value)
            for row in seen.rows("seen_lit")
        ]
        self.was_looked_at = bool(looks)
        self.unlit_leds = sorted(led for _, led, is_lit in looks if not is_lit)
        """Those that the operator found dark when they should have been lit."""
        self.stray_leds = {(c, led) for c, led, _ in looks if led not in CHANNEL_LEDS.get(c, ())}
        """Each case, with an LED that it should not have lit."""

    @property
    def symptoms(self) -> set[str]:
        """The quantities that failed, on either side, and the codes of the faults met."""
        return {symptom.partition(":")[0] for symptom in self.seen.symptoms}

    @property
    def dark(self) -> set[str]:
        """The channels that draw nothing when they are driven."""
        return {name for name, row in self.lit.items() if least(row) < DARK_AMPS}

    @property
    def single(self) -> float:
        """What one LED draws, as a share of a pair: the middle of the limits for that."""
        row = next(iter(self.seen.rows("centre_mismatch")), None)
        mismatch = (row.low + row.high) / 200 if row and math.isfinite(row.low + row.high) else -0.2
        return (2 + mismatch) / (2 - mismatch)

    def ghost(self, vcc: float) -> float | None:
        """The ghost current at this Vcc."""
        return self.ghosts[vcc].base_value if vcc in self.ghosts else None

    def growth_in_the_dark(self) -> float | None:
        """The power of Vcc as which the current grows at the sweep's start. None if none flows.

        A resistor gives 1, one in series with an LED 3 to 16, and a pin held low over 18.
        """
        lowest = sorted(self.ghosts.items())[:2]
        if len(lowest) < 2 or lowest[1][0] > 2.2 or min(least(row) for _, row in lowest) <= 0:
            return None
        (v0, first), (v1, second) = lowest
        return math.log(second.base_value / first.base_value) / math.log(v1 / v0)

    def odd_channels(self) -> Odd | None:
        """The best split into two like groups. No channels if all are alike; None if none fits."""
        scale = {name: self.single if name == "E" else 1 for name in self.lit}
        amps = {name: row.base_value / scale[name] for name, row in self.lit.items()}
        if len(amps) < len(CHANNEL_LEDS) or (top := max(amps.values())) <= 0:
            return None

        def misses(names: list[str]) -> list[float]:
            mean = fmean(amps[name] for name in names)
            return [abs(amps[name] - mean) for name in names]

        def split(group: str) -> list[float]:
            return misses(list(group)) + misses([name for name in amps if name not in group])

        group = min(GROUPS, key=lambda each: sum(miss**2 for miss in split(each)))
        odd = fmean(amps[name] for name in group)
        rest = fmean(amps[name] for name in amps if name not in group)
        if max(split(group)) > ALIKE * top + min(map(doubt, map(self.lit.__getitem__, "ACE"))) / 2:
            return None
        if abs(odd - rest) < (ALIKE + 0.01) * top:
            return Odd("", 1.0)
        return Odd(group, odd / rest if rest > 0 else math.inf)


def doubt(row: Row) -> float:
    """A row's uncertainty, without its unit's prefix."""
    return (row.uncertainty or 0) * (row.base_value / row.value if row.value else 1)


def least(row: Row) -> float:
    """The lower end of a row's interval."""
    return row.base_value - doubt(row)
