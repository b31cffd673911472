"""The role `relays`: switches by name. Only those that the bench file names are ever touched."""

from collections.abc import Mapping
from functools import partial

from pydantic import Field

from drivers import relays
from drivers.errors import BenchError, InputError, suggest
from drivers.relays.role import Relays
from rig.bench.device import devices
from rig.bench.guard import BenchContext, Guard
from rig.bench.pulse_watch import NeedsPulses, PulseWatch
from rig.bench.safety import Rank, State, Step
from rig.bench.tables import RoleSettings, Table


class RelaysSettings(RoleSettings):
    needs_pulses: dict[str, NeedsPulses] = Field(default_factory=dict)
    """The sensor that witnesses each relay that drives a motor, by the relay's name."""


class GuardedRelays(Guard):
    """A relay board, with the interlocks of its relays."""

    def __init__(
        self,
        name: str,
        driver: Relays,
        channels: Mapping[str, int],
        motors: Mapping[str, NeedsPulses],
        bench: BenchContext,
    ) -> None:
        super().__init__(name, driver)
        self._driver, self._latch = driver, bench.latch
        self.motors = {r: PulseWatch(name, r, rule, bench) for r, rule in motors.items()}
        """The watch over each relay that needs pulses."""
        self._channels = dict(sorted(channels.items(), key=lambda item: item[0] not in motors))
        self._maybe_on = set(channels)

    @property
    def names(self) -> list[str]:
        """The relays, in the order in which they go off."""
        return list(self._channels)

    def on(self, relay: str) -> None:
        """Closes a relay. One that needs pulses stays closed only if a pulse comes in time."""
        self._number(relay)
        self._maybe_on.add(relay)
        if relay not in self.motors:
            return self._switch_on(relay)
        try:
            return self.motors[relay].start(partial(self._switch_on, relay))
        except BaseException:
            self._switch_off(relay)
            raise

    def off(self, relay: str) -> None:
        """Opens a relay. For one that needs pulses, it returns once they have ceased."""
        self._switch_off(relay)
        self._confirm_off(relay)

    def is_on(self, relay: str) -> bool | None:
        """Whether the board believes a relay closed, or None if it cannot say."""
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

    def glance(self) -> str:
        words = {True: "ON", False: "off", None: "as commanded"}
        return ", ".join(f"{relay} {words[self.is_on(relay)]}" for relay in self.names)

    def _switch_on(self, relay: str) -> None:
        with self._latch.switching_on(f"{self._name}.{relay}"):
            self._driver.switch(self._number(relay), True)
        if self.is_on(relay) is False:
            raise BenchError(f"{self._name} did not switch {relay} on; check its power")

    def _switch_off(self, relay: str) -> None:
        self._driver.switch(self._number(relay), False)

    def _confirm_off(self, relay: str) -> State:
        # After a stop, no relay's lost frame waits while a motor coasts or the board is asked.
        asked = self._channels if relay in self.motors else [relay]
        if self._latch.reason and any(map(self.is_on, asked)):
            for each in self._channels:
                self._switch_off(each)
        if self.is_on(relay):
            self._switch_off(relay)  # the first frame may have been lost
            if self.is_on(relay):
                raise BenchError(f"{self._name} says that {relay} is still on")
        state = self.motors[relay].confirm_stopped() if relay in self.motors else State.COMMANDED
        self._maybe_on.discard(relay)
        return state

    def _number(self, relay: str) -> int:
        if relay not in self._channels:
            raise InputError(
                f"{self._name}.channels in the bench file has no {relay!r}; "
                + suggest(relay, self._channels)
            )
        return self._channels[relay]


def switches_each_relay_off(board: GuardedRelays) -> None:
    for relay in board.names:
        board.off(relay)


class RelaysTable(Table):
    role_settings: RelaysSettings
    settings_model = RelaysSettings
    drivers = relays.DRIVERS
    protocol = Relays
    guards_every_driver = owns_channels = True
    contract = (switches_each_relay_off,)

    @property
    def motors(self) -> dict[str, NeedsPulses]:
        """The relays that need pulses: by this table's key, or else by their standard names."""
        standard = {r: rule for r, rule in _standard_motors().items() if r in self.channels}
        return standard | self.role_settings.needs_pulses

    @property
    def rank(self) -> Rank:
        return Rank.MOTOR if self.motors else Rank.RELAYS

    def check(self, tables: Mapping[str, Table]) -> None:
        for relay in self.channels:
            # A standard interlock goes by the relay's name, so a near miss must not slip past it.
            if relay != relay.lower() and relay.lower() in _standard_motors():
                raise InputError(f"{self.name}.channels.{relay}: write it as {relay.lower()}")
        for relay, rule in self.role_settings.needs_pulses.items():
            key = f"needs_pulses.{relay}"
            if relay not in self.channels:
                hint = suggest(relay, self.channels)
                raise InputError(f"{self.name}.{key}: `channels` has no such relay; {hint}")
            self.check_reference(f"{key}.capture", rule.capture, "capture", tables)
            watched = list(tables[rule.capture].channels) if rule.capture in tables else []
            if watched and rule.channel not in watched and (rule.channel or len(watched) > 1):
                hint = suggest(rule.channel or "", watched)
                raise InputError(f"{self.name}.{key}.channel: name one of {rule.capture}; {hint}")

    def guard(self, driver: Relays, bench: BenchContext) -> GuardedRelays:
        return GuardedRelays(self.name, driver, self.channels, self.motors, bench)


def _standard_motors() -> dict[str, NeedsPulses]:
    rules = (rule for device in devices().values() for rule in device.needs_pulses.items())
    return {relay: NeedsPulses.model_validate(rule) for relay, rule in rules}
