"""Tests of bias and of order that may be looked at after every block.

The first bets on each face being too common and too rare, by several amounts, from each block
onwards. While every face is within the tolerance no bet gains on average, so by Ville's inequality
the chance that the winnings ever reach 1 / RISK times the stake is at most RISK. Since some of the
stake is kept for every later block, a long fair past hardly hides a die that goes bad.
"""

import math
from collections.abc import Sequence

import numpy as np

from rig.devices.fairness.judging import TOLERANCE
from rig.devices.fairness.lags import Lags, check_lags

RISK = 0.001
EXCESSES = 0.001 * 2.0 ** np.arange(8)
"""By how much a bet takes its face to be past the tolerance: 0.1 to 12.8 percentage points."""
LAG_RISK = 1e-9
"""The chance of a false alarm over the order, for each roll: 0.1 % in a million."""
LOOK_EVERY, ROLLS_KEPT = 5000, 50_000


class BiasWatch:
    def __init__(self, sides: int) -> None:
        signs = np.repeat([1, -1], len(EXCESSES))
        edge = 1 / sides + signs * TOLERANCE
        guess = edge + signs * np.tile(EXCESSES, 2)
        possible = (guess > 0) & (guess < 1)
        edge, guess = edge[possible], guess[possible]
        self._hit, self._miss = np.log(guess / edge), np.log((1 - guess) / (1 - edge))
        self._log_winnings = np.full((sides, len(guess)), -math.inf)
        self._blocks = 0
        self.exceeded = False
        """Whether a face has been shown to be past the tolerance. It stays true."""

    def add(self, rolls: Sequence[int]) -> None:
        self._blocks += 1
        stake = 1 / (self._blocks * (self._blocks + 1))  # these add up to 1
        hits = np.bincount(list(rolls), minlength=len(self._log_winnings) + 1)[1:, np.newaxis]
        staked = np.logaddexp(self._log_winnings, math.log(stake / self._log_winnings.size))
        self._log_winnings = staked + hits * self._hit + (len(rolls) - hits) * self._miss
        self.exceeded |= bool(np.logaddexp.reduce(self._log_winnings, axis=None) >= -math.log(RISK))

    @property
    def suspect(self) -> int:
        """The face with the most evidence against it."""
        return 1 + int(self._log_winnings.max(axis=1).argmax())


class LagWatch:
    """Tests the latest rolls at every lag, each time that enough new ones have come."""

    def __init__(self) -> None:
        self._rolls = np.zeros(0, np.uint8)
        self._new = 0
        self.found: Lags | None = None
        """The first echo that was found."""

    def add(self, rolls: Sequence[int]) -> None:
        self._rolls = np.append(self._rolls, np.array(rolls, np.uint8))[-ROLLS_KEPT:]
        self._new += len(rolls)
        if self._new >= LOOK_EVERY and not self.found:
            lags = check_lags(self._rolls)
            self.found = lags if lags.p <= LAG_RISK * self._new else None
            self._new = 0
