"""Relays by name. Only those that the bench file names are ever touched."""

from collections.abc import Mapping
from functools import partial

from drivers import roles
from drivers.errors import BenchError, InputError, suggest
from rig.bench.guards.motor import MotorWatch
from rig.bench.safety import MOTOR, State, Step


class Relays:
    def __init__(
        self, name: str, driver: roles.Relays, channels: Mapping[str, int], motor: MotorWatch
    ) -> None:
        self._name, self._driver, self._motor = name, driver, motor
        self._channels = dict(sorted(channels.items(), key=lambda item: item[0] != MOTOR))
        self._maybe_on = set(channels)

    @property
    def names(self) -> list[str]:
        return list(self._channels)

    def on(self, relay: str) -> None:
        """The motor stays on only if a sync pulse comes in time."""
        self._number(relay)
        self._maybe_on.add(relay)
        if relay != MOTOR:
            return self._switch_on(relay)
        try:
            return self._motor.start(partial(self._switch_on, relay))
        except BaseException:
            self._switch_off(relay)
            raise

    def off(self, relay: str) -> None:
        """For the motor, it returns once the sync pulses have ceased."""
        self._switch_off(relay)
        self._confirm_off(relay)

    def is_on(self, relay: str) -> bool | None:
        """What the board believes, or None if it cannot say."""
        return self._driver.is_on(self._number(relay))

    def safe_steps(self, recheck: bool) -> list[Step]:
        return [
            Step(
                f"{self._name}.{relay}",
                partial(self._switch_off, relay),
                partial(self._confirm_off, relay),
            )
            for relay in self._channels
            if recheck or relay in self._maybe_on
        ]

    def _switch_on(self, relay: str) -> None:
        self._driver.switch(self._number(relay), True)
        if self.is_on(relay) is False:
            raise BenchError(f"{self._name} did not switch {relay} on; check its power")

    def _switch_off(self, relay: str) -> None:
        self._driver.switch(self._number(relay), False)

    def _confirm_off(self, relay: str) -> State:
        if self.is_on(relay):
            self._switch_off(relay)  # the first frame may have been lost
            if self.is_on(relay):
                raise BenchError(f"{self._name} says that {relay} is still on")
        state = self._motor.confirm_stopped() if relay == MOTOR else State.COMMANDED
        self._maybe_on.discard(relay)
        return state

    def _number(self, relay: str) -> int:
        if relay not in self._channels:
            raise InputError(
                f"{self._name}.channels in the bench file has no {relay!r}; "
                + suggest(relay, self._channels)
            )
        return self._channels[relay]
