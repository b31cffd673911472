"""The role `die`: it is greeted after each power-up, and drives its pins only at a safe Vcc."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import ClassVar, TypeVar

from pydantic import PositiveFloat

from drivers.bare_card import BareCard
from drivers.errors import BenchError, InputError
from drivers.led_die import Die, DieWasReset
from drivers.units import engineering
from rig.bench.guard import BenchContext, Guard
from rig.bench.roles.supply import SupplyTable
from rig.bench.safety import Rank, Step
from rig.bench.tables import RoleSettings, Table

T = TypeVar("T")


class DieSettings(RoleSettings):
    drive_volts: PositiveFloat = 3.0
    """Above it, a pair of LEDs overloads a pin."""


class GuardedDie(Guard):
    """The die's controller or bare card, held to its voltage rule."""

    def __init__(self, name: str, driver: Die, drive_volts: float, bench: BenchContext) -> None:
        super().__init__(name, driver)
        self.drive_volts = drive_volts
        self.scans = not isinstance(driver, BareCard)
        """False for a bare card, whose high pins are also fed by the host and not by the supply."""
        self._driver, self._vcc, self._latch = driver, bench.rails["supply"], bench.latch
        self._greeted_at: int | None = None
        self._driving = False
        self._made_safe = False
        self._vcc.before_change.append(self._before_vcc_changes)

    def show(self, face: int, turned: bool = False) -> None:
        """Shows a face from 1 to 6, `turned` by a quarter if asked."""
        self._start(lambda: self._driver.show(face, turned))

    def spin(self, speed: int) -> None:
        """Spins through the faces, at a speed from 0 to 255."""
        self._start(lambda: self._driver.spin(speed))

    def follow_input(self) -> None:
        """Spins at the speed that the level on pi sets."""
        self._start(self._driver.follow_input)

    def drive(self, channel: str) -> None:
        """Lights one of A to E steadily. `p2_low` is the one state of a pin that lights nothing."""
        self._start(lambda: self._driver.drive(channel))

    def float_pins(self) -> None:
        """`release` as the stimulus of a measurement: a reset during it does not pass unseen."""
        self._start(self._driver.release)
        self._driving = False

    def try_pull_ups(self) -> list[int] | None:
        """The level of p0 to p2, each on its pull-up. None from a die that cannot tell."""
        self.float_pins()
        return self._talk(getattr(self._driver, "try_pull_ups", lambda: None))

    def release(self) -> None:
        """Lets the pins float, so that nothing is lit."""
        if self._driving and self._vcc.volts:  # without Vcc, a controller drives nothing
            with suppress(DieWasReset):  # and it boots with its pins released
                self._talk(self._driver.release)
        self._driving = False

    def confirm(self) -> None:
        """Raises `DieWasReset` if the last command has not been in force throughout."""
        self._talk(self._driver.confirm)

    def safe_steps(self, recheck: bool) -> list[Step]:
        needed = recheck or self._driving or not self._made_safe
        return [Step(f"{self._name} pins", self._make_safe)] if needed else []

    def _make_safe(self) -> None:
        self._made_safe = True
        # A controller that does not answer loses its Vcc next, and that step is confirmed.
        with suppress(BenchError):
            self.release()
        self._driving = False
        for step in self._own_steps:
            step.command()

    def _start(self, command: Callable[[], None]) -> None:
        if not self._vcc.volts:
            raise InputError(f"{self._name} has no Vcc; call supply.apply first")
        self._refuse_above_drive_volts(self._vcc.volts)
        if self._greeted_at != self._vcc.power_ups:
            self._driver.connect()
            self._greeted_at = self._vcc.power_ups
        with self._latch.switching_on(self._name):
            self._driving = True
            self._talk(command)

    def _talk(self, command: Callable[[], T]) -> T:
        try:
            return command()
        except DieWasReset:
            self._greeted_at, self._driving = None, False
            raise

    def _before_vcc_changes(self, volts: float) -> None:
        if not volts:
            self._make_safe()
        elif self._driving and self._vcc.volts:
            self._refuse_above_drive_volts(volts)
        else:
            self._driving = False

    def _refuse_above_drive_volts(self, volts: float) -> None:
        if volts > self.drive_volts:
            raise InputError(
                f"{self._name} may drive its pins up to {engineering(self.drive_volts, 'V')}, "
                f"not at {engineering(volts, 'V')}; release them, or lower Vcc"
            )


class DieTable(Table):
    role_settings: DieSettings
    settings_model = DieSettings
    drivers: ClassVar = {
        "led_die": "drivers.led_die:LedDie",
        "bare_card": "drivers.bare_card:BareCard",
    }
    guards_every_driver = True

    @property
    def rank(self) -> Rank:
        return Rank.PINS

    def check(self, tables: Mapping[str, Table]) -> None:
        supply, most = tables.get("supply"), BareCard.max_volts
        bare = isinstance(self.settings, BareCard.Settings)
        if bare and isinstance(supply, SupplyTable) and supply.role_settings.envelope.volts > most:
            raise InputError(
                f"supply.envelope: over {most:g} V the card would feed the GPIO lines of "
                f"{self.role_settings.driver}; write volts = {most:g}"
            )

    def guard(self, driver: Die, bench: BenchContext) -> GuardedDie:
        return GuardedDie(self.name, driver, self.role_settings.drive_volts, bench)
