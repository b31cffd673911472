"""What the guards of a supply, a generator and a load have alike: how their terminals go off."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from drivers.accuracy import Accuracy, ErrorSources
from drivers.errors import BenchError, InputError
from drivers.units import engineering
from rig.bench.guard import BenchContext, Guard
from rig.bench.safety import State, Step

ASK_FOR_LESS = "ask for less, or change `envelope` in the bench file"


class Switch(Protocol):
    def switch_off(self) -> None: ...
    def is_on(self) -> bool: ...


class OutputGuard(Guard):
    """An output that goes off at any failure, and counts as off only once it has said so."""

    _terminals = "output"

    def __init__(self, name: str, driver: Switch, bench: BenchContext) -> None:
        super().__init__(name, driver)
        self._switch, self._bench, self._sources = driver, bench, ErrorSources(name)
        self._known_off = False

    def safe_steps(self, recheck: bool) -> list[Step]:
        needed = recheck or not self._known_off
        return [Step(self._name, self._switch_off, self._confirm_off)] if needed else []

    def _check_envelope(self, value: float, most: float, unit: str) -> None:
        if not 0 <= value <= most:
            raise InputError(
                f"{self._name}: {engineering(value, unit)} is outside its envelope of 0 to "
                f"{engineering(most, unit)}; {ASK_FOR_LESS}"
            )

    def _accepted(self, held: float, asked: float, accuracy: Accuracy, unit: str) -> float:
        """The setpoint that the instrument holds, which may be rounded to its step and no more."""
        if not abs(held - asked) <= accuracy.step * 1.001:
            raise BenchError(
                f"{self._name} was set to {engineering(asked, unit)} but holds "
                f"{engineering(held, unit)}; check its own limits and its panel lock"
            )
        return held

    @contextmanager
    def _off_on_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception:  # a user's driver may raise anything
            self._switch_off()
            raise

    def _switch_off(self) -> None:
        """A role first forgets its setpoint, which no longer holds even if this fails."""
        self._known_off = False
        self._switch.switch_off()

    def _confirm_off(self) -> State:
        if self._switch.is_on():
            raise BenchError(f"{self._name} says that its {self._terminals} is still on")
        self._await_discharge()
        self._known_off = True
        return State.CONFIRMED

    def _await_discharge(self) -> None:
        """Raises if the terminals stay live once they are off, where the instrument can tell."""
