"""The role `supply`: it stays inside its envelope, and its output is proven before it is used."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pydantic import PositiveFloat

from drivers import supplies
from drivers.clock import Deadline
from drivers.errors import BenchError, BoardFault
from drivers.reading import Reading
from drivers.settings import Settings
from drivers.supplies.role import Supply
from drivers.units import engineering
from rig.bench.calibration import Certificate, Certified
from rig.bench.guard import BenchContext
from rig.bench.output import OutputGuard
from rig.bench.rail import keep_below
from rig.bench.safety import Rank
from rig.bench.setpoint import setpoint
from rig.bench.tables import RoleSettings, Table

POLL_SECONDS = 0.05
MAX_POLLS = 30
INRUSH_SECONDS = 0.3  # limiting is borne this long, and then for as long as the voltage rises
MAX_CHARGING_SECONDS = 10.0
OFF_VOLTS = 0.3  # too little to run a controller or to light anything
CONTRACT_VOLTS = 1.0
STRAY_AMPS = 1e-3


class Envelope(Settings):
    volts: PositiveFloat
    amps: PositiveFloat


class SupplyCertificate(Certificate):
    set_volts: Certified | None = None
    set_amps: Certified | None = None
    read_volts: Certified | None = None
    read_amps: Certified | None = None


class SupplySettings(RoleSettings):
    envelope: Envelope
    accuracy: SupplyCertificate = SupplyCertificate()
    never_above: str | None = None
    """Another supply, whose voltage this one may never exceed."""


class GuardedSupply(OutputGuard):
    """One channel of a bench supply, held to its envelope."""

    def __init__(
        self, name: str, driver: Supply, settings: SupplySettings, bench: BenchContext
    ) -> None:
        super().__init__(name, driver, bench)
        self.envelope, self.spec = settings.envelope, driver.spec
        self._driver, self._upper = driver, settings.never_above
        self._clock, self._rail = bench.clock, bench.rails[name]
        self._may_trip = False
        self._patient = bench.log.version >= 2  # an older log holds no second look at limiting
        if self._upper:
            keep_below(name, self._upper, bench.rails, self.off)

    @property
    def setpoint(self) -> float:
        """The volts that the supply accepted, which it may have rounded. 0 while it is off."""
        return self._rail.volts

    def apply(self, volts: float, amps: float | None = None) -> Reading:
        """Sets `volts`, with a current limit of `amps` or else the envelope's, and switches on.

        It returns the readback once the output is settled and right. Otherwise the output is off.
        """
        volts = setpoint(self._name, volts, "V")
        amps = setpoint(self._name, self.envelope.amps if amps is None else amps, "A")
        self._check_envelope(volts, self.envelope.volts, "V")
        self._check_envelope(amps, self.envelope.amps, "A")
        self._rail.announce(volts)
        with self._off_on_failure():
            return self._prove(volts, amps)

    def voltage(self) -> Reading:
        """The volts at the output. It raises if the supply has tripped or is limiting."""
        return self._volts(self._proven_readback(self._present_volts))

    def current(self, *, floored: bool = True) -> Reading:
        """The amps that it delivers. It raises if the supply has tripped or is limiting.

        Unless `floored`, a value too small to tell from zero stays as read, for a difference.
        """
        amps = self._proven_readback(lambda: self._fresh(self._driver.current))
        return self._sources.reading(amps, "A", self.spec.read_amps, floored=floored)

    def off(self) -> None:
        """Switches the output off, and returns once its voltage has fallen."""
        try:
            self._rail.announce(0.0)
        finally:
            self._switch_off()
        self._confirm_off()

    def is_limiting(self) -> bool:
        """Whether it is at its current limit, which only `allow_overload` lets it stay at."""
        self.prove()
        return bool(self._rail.volts) and self._is_limiting()

    @contextmanager
    def allow_overload(self, *, trip: bool = False) -> Iterator[None]:
        """Inside, values may pass while the supply limits its current, or with `trip` shuts off.

        If it is still in that state at the end, it is switched off.
        """
        before = self._rail.may_overload, self._may_trip
        self._rail.may_overload, self._may_trip = True, trip
        try:
            yield
            if self._rail.volts and (self.is_limiting() or not self._driver.is_on()):
                self.off()
        finally:
            self._rail.may_overload, self._may_trip = before

    def prove(self) -> None:
        if self._rail.volts:
            with self._off_on_failure():
                self._rail.inrushes += self._has_limited(self._rail.volts)

    def glance(self) -> str:
        return f"it reads {self.voltage()}"

    def unconfirmed_accuracy(self) -> list[str]:
        return sorted(self.spec.unconfirmed)

    def apply_for_contract(self, share: float) -> float:
        """Applies a share of 1 V, or of less if an envelope demands it, and returns the volts."""
        volts = min(CONTRACT_VOLTS, self.envelope.volts)
        if self._upper and isinstance(upper := self._bench.guard_of(self._upper), GuardedSupply):
            volts = min(volts, upper.apply_for_contract(1.0))
        self.apply(volts * share)
        return self.setpoint

    def _prove(self, volts: float, amps: float) -> Reading:
        driver, spec, before = self._driver, self.spec, self._rail.volts
        self._known_off, self._rail.volts = False, 0.0
        driver.set_current_limit(amps)
        self._accepted(driver.current_limit(), amps, spec.set_amps, "A")
        with self._bench.latch.switching_on(self._name):
            driver.set_voltage(volts)
        accepted = self._accepted(driver.voltage_setpoint(), volts, spec.set_volts, "V")
        if not before:  # an output that has tripped meanwhile must not come back unnoticed
            for notify in self._bench.before_power_up:
                notify()
            with self._bench.latch.switching_on(self._name):
                driver.switch_on()
            self._rail.power_ups += 1
        self._clock.sleep(spec.rise_seconds if accepted >= before else spec.fall_seconds)
        readback = self._settled(accepted)
        self._rail.volts = accepted
        return self._volts(readback)

    def _volts(self, readback: float) -> Reading:
        return self._sources.reading(readback, "V", self.spec.read_volts)

    def _settled(self, volts: float) -> float:
        allowed, last = self._allowed(volts), self._fresh(self._driver.voltage)
        for _ in range(MAX_POLLS):
            self._clock.sleep(POLL_SECONDS)
            previous, last = last, self._driver.voltage()
            steady = abs(last - previous) <= self.spec.read_volts.bound(volts)
            if (steady or self._patient) and self._has_limited(volts):
                last = self._fresh(self._driver.voltage)
            elif steady and (abs(last - volts) <= allowed or self._is_overloaded_on_purpose()):
                return last
        raise BenchError(
            f"{self._name} reads {engineering(last, 'V')} and does not settle at "
            f"{engineering(volts, 'V')}; check its leads, and that nothing else feeds the board"
        )

    def _fresh(self, read: Callable[[], float]) -> float:
        """A readback that dates from after this call."""
        self._clock.sleep(self.spec.stale_seconds)
        return read()

    def _present_volts(self) -> float:
        """While it regulates they do not move, so a stale readback that is right will do."""
        if (setpoint := self._rail.volts) and not self._rail.may_overload:
            volts = self._driver.voltage()
            if abs(volts - setpoint) <= self._allowed(setpoint) or not self._patient:
                return volts
        return self._fresh(self._driver.voltage)

    def _allowed(self, volts: float) -> float:
        return self.spec.set_volts.bound(volts) + self.spec.read_volts.bound(volts)

    def _proven_readback(self, read: Callable[[], float]) -> float:
        """One taken after a trip would be blamed on the board."""
        value = read()
        with self._off_on_failure():
            if self._rail.volts and self._has_limited(self._rail.volts):
                value = self._fresh(read)
                if self._is_limiting():
                    raise self._overload(self._rail.volts)
        return value

    @contextmanager
    def _off_on_failure(self) -> Iterator[None]:
        """What may never exceed it goes off too, but afterwards, since a short must not wait."""
        try:
            with super()._off_on_failure():
                yield
        except Exception:
            # After a stop, and in an older log, that is left to the safe state.
            if self._patient and not self._bench.latch.is_shut:
                self._rail.announce(0.0)
            raise

    def _has_limited(self, volts: float) -> bool:
        """Waits while a capacitor charges at the current limit. Limiting that lasts is a fault."""
        if not self._is_limiting() or self._rail.may_overload:
            return False
        give_up, last = Deadline(self._clock, MAX_CHARGING_SECONDS), -math.inf
        while self._patient and give_up.remaining():
            previous, last = last, self._fresh(self._driver.voltage)
            if not self._is_limiting():
                return True
            if last - previous <= self.spec.read_volts.bound(volts):
                break
            self._clock.sleep(INRUSH_SECONDS)
        raise self._overload(volts)

    def _is_overloaded_on_purpose(self) -> bool:
        return self._rail.may_overload and (self._is_limiting() or not self._driver.is_on())

    def _is_limiting(self) -> bool:
        if not self._driver.is_on():
            if self._may_trip:
                return False
            raise BenchError(f"{self._name} switched its output off; check its OVP and OCP levels")
        return self._driver.is_limiting()

    def _overload(self, volts: float) -> BoardFault:
        limit = engineering(self._driver.current_limit(), "A")
        return BoardFault(
            f"at {engineering(volts, 'V')} the board drives {self._name} into its current "
            f"limit of {limit}",
            code="current_limit",
        )

    def _switch_off(self) -> None:
        self._rail.volts = 0.0
        super()._switch_off()

    def _await_discharge(self) -> None:
        for _ in range(MAX_POLLS):
            if (volts := self._driver.voltage()) < OFF_VOLTS:
                return
            self._clock.sleep(POLL_SECONDS)
        raise BenchError(
            f"{self._name} is off but still reads {engineering(volts, 'V')}, so something else "
            "feeds the board; check its signal lines, and a UART's isolation"
        )


def follows_its_setpoint_up_and_down(supply: GuardedSupply) -> None:
    for share in (0.5, 1.0, 0.5):
        supply.apply_for_contract(share)  # which raises unless the readback agrees


def gives_no_current_into_nothing(supply: GuardedSupply) -> None:
    supply.apply_for_contract(1.0)
    if (amps := supply.current()).low > STRAY_AMPS:
        raise BenchError(f"it reads {amps}; is the device disconnected?")


def switches_off(supply: GuardedSupply) -> None:
    supply.apply_for_contract(1.0)
    supply.off()


class SupplyTable(Table):
    role_settings: SupplySettings
    settings_model = SupplySettings
    drivers = supplies.DRIVERS
    protocol = Supply
    guards_every_driver = owns_channels = True
    contract = (follows_its_setpoint_up_and_down, gives_no_current_into_nothing, switches_off)

    @property
    def rank(self) -> Rank:
        return Rank.PINS if self.goes_off_before else Rank.SUPPLY

    def guard(self, driver: Supply, bench: BenchContext) -> GuardedSupply:
        if not hasattr(driver, "spec"):
            raise BenchError(f"{self.name}: its driver needs `spec`, from the data sheet")
        driver.spec = self.role_settings.accuracy.in_place_of(driver.spec)
        return GuardedSupply(self.name, driver, self.role_settings, bench)
