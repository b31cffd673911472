"""The role `load`: it stays inside its envelope, and its current is proven before it is used."""

from pydantic import Field, PositiveFloat

from drivers import loads
from drivers.errors import BenchError, BoardFault, InputError
from drivers.loads.role import Load
from drivers.reading import Reading
from drivers.settings import Settings
from drivers.units import engineering
from rig.bench.calibration import Certificate, Certified
from rig.bench.guard import BenchContext
from rig.bench.output import ASK_FOR_LESS, OutputGuard
from rig.bench.safety import Rank
from rig.bench.setpoint import setpoint
from rig.bench.tables import RoleSettings, Table

MIN_VOLTS = 0.1  # across the terminals, beyond what the fully open transistor needs
CONTRACT_AMPS = 0.01


class LoadEnvelope(Settings):
    volts: PositiveFloat
    amps: PositiveFloat
    watts: PositiveFloat


class LoadCertificate(Certificate):
    set_amps: Certified | None = None
    read_amps: Certified | None = None
    read_volts: Certified | None = None


class LoadSettings(RoleSettings):
    envelope: LoadEnvelope = Field(examples=["envelope = { volts = 6, amps = 1, watts = 5 }"])
    accuracy: LoadCertificate = LoadCertificate()


class GuardedLoad(OutputGuard):
    """An electronic load in constant current.

    It raises `BoardFault`, a FAIL, if the board's voltage collapses or is over the envelope, or its
    current falls short; a loose lead looks the same. It is an ERROR if a plan asks for more than
    the envelope, the leads are reversed, or the load or a supply trips. In each case the input is
    left off. The load's own voltage and current limits are set 5 % above the envelope.
    """

    _terminals = "input"

    def __init__(
        self, name: str, driver: Load, settings: LoadSettings, bench: BenchContext
    ) -> None:
        super().__init__(name, driver, bench)
        self.envelope = settings.envelope
        self._spec = settings.accuracy.in_place_of(driver.spec_for(self.envelope.amps))
        self._driver, self._amps, self._has_own_power = driver, 0.0, False

    def draw(self, amps: float, *, prove: bool = True) -> Reading:
        """Draws `amps`, and returns the current once it is proven. At 0 the input is off.

        It raises `BoardFault` if the board cannot deliver it. Give `prove=False` to load a board
        that is not yet powered: the proof then waits for `voltage` or `current`.
        """
        amps = setpoint(self._name, amps, "A")
        self._check_amps(amps)
        if not amps:
            self.off()
            return Reading(0.0, 0.0, "A")
        with self._off_on_failure():
            self._switch_on(amps)
            self._has_own_power = prove and not self._bench.live_sources()
            return self._measure()[1] if prove else self._setpoint()

    def voltage(self) -> Reading:
        """The volts at its terminals, less than the board's by the drop in the leads."""
        with self._off_on_failure():
            return self._measure()[0]

    def current(self) -> Reading:
        """The amps that it draws, from the setpoint if that is the more accurate, once proven."""
        with self._off_on_failure():
            return self._measure()[1]

    def off(self) -> None:
        """Switches the input off."""
        self._switch_off()
        self._confirm_off()

    def prove(self) -> None:
        # A plan may end by powering the board down under load.
        if self._amps and (self._bench.live_sources() or self._has_own_power):
            self.current()

    def glance(self) -> str:
        return f"it reads {self._read_volts()}"

    def unconfirmed_accuracy(self) -> list[str]:
        return sorted(self._spec.unconfirmed)

    def _check_amps(self, amps: float) -> None:
        self._check_envelope(amps, self.envelope.amps, "A")
        if 0 < amps < self._spec.set_amps.step:
            raise InputError(
                f"{self._name} cannot draw as little as {engineering(amps, 'A')}: its step is "
                f"{engineering(self._spec.set_amps.step, 'A')}; use a resistor"
            )

    def _switch_on(self, amps: float) -> None:
        driver, was_on = self._driver, bool(self._amps)
        self._bench.clock.sleep(self._spec.refresh_seconds)
        self._check_terminals(self._read_volts(), amps)
        self._known_off = False
        if not was_on:  # an input that has tripped meanwhile must not come back unnoticed
            driver.prepare(self.envelope.volts, self.envelope.amps)
        with self._bench.latch.switching_on(self._name):
            driver.set_current(amps)
        held = self._accepted(driver.current_setpoint(), amps, self._spec.set_amps, "A")
        if not was_on:
            with self._bench.latch.switching_on(self._name):
                driver.switch_on()
        self._amps = held

    def _measure(self) -> tuple[Reading, Reading]:
        """The volts and the amps, fresh and proven."""
        self._bench.clock.sleep(self._spec.refresh_seconds)
        volts = self._read_volts()
        amps = self._sources.reading(self._driver.current(), "A", self._spec.read_amps, "readback")
        if not self._amps:
            return volts, amps
        self._check_terminals(volts, self._amps)
        self._check_regulating(volts, amps)
        return volts, min(amps, self._setpoint(), key=lambda reading: reading.uncertainty)

    def _check_terminals(self, volts: Reading, amps: float) -> None:
        if volts.high < -MIN_VOLTS:
            raise BenchError(f"{self._name} reads {volts}; its leads are reversed")
        if volts.low > self.envelope.volts:
            raise BoardFault(
                f"the board puts {volts} on {self._name}, over its envelope of "
                f"{engineering(self.envelope.volts, 'V')}"
            )
        if volts.low * amps > self.envelope.watts:
            raise InputError(
                f"{self._name}: {engineering(amps, 'A')} at {engineering(volts.value, 'V')} is "
                f"outside its envelope of {engineering(self.envelope.watts, 'W')}; {ASK_FOR_LESS}"
            )

    def _check_regulating(self, volts: Reading, amps: Reading) -> None:
        spec, asked = self._spec, engineering(self._amps, "A")
        if not self._driver.is_on():
            raise BenchError(f"{self._name} switched its input off; look at its screen for why")
        if volts.value < self._amps * spec.min_ohms + MIN_VOLTS:
            raise self._bench.board_fault(
                f"the board cannot deliver {asked} to {self._name}: its voltage falls to {volts}"
            )
        allowed = spec.set_amps.bound(self._amps) + spec.read_amps.bound(self._amps)
        if amps.value < self._amps - allowed:  # as when a converter keeps restarting
            raise self._bench.board_fault(
                f"the board cannot deliver {asked} to {self._name}: it gives {amps} at {volts}"
            )
        if amps.value > self._amps + allowed:
            raise BenchError(f"{self._name} is set to {asked} but draws {amps}; press Local on it")

    def _read_volts(self) -> Reading:
        return self._sources.reading(self._driver.voltage(), "V", self._spec.read_volts, "readback")

    def _setpoint(self) -> Reading:
        return self._sources.reading(self._amps, "A", self._spec.set_amps, "setpoint")

    def _switch_off(self) -> None:
        self._amps = 0.0
        super()._switch_off()


def reads_nothing_with_no_board(load: GuardedLoad) -> None:
    if abs((volts := load.voltage()).value) > MIN_VOLTS or load.current().low > CONTRACT_AMPS:
        raise BenchError(f"it reads {volts} and {load.current()}; is the device disconnected?")


def notices_that_no_current_comes(load: GuardedLoad) -> None:
    try:
        amps = load.draw(min(CONTRACT_AMPS, load.envelope.amps))
    except BoardFault:
        return
    raise BenchError(f"it draws {amps}; is the device disconnected?")


def switches_off(load: GuardedLoad) -> None:
    load.draw(min(CONTRACT_AMPS, load.envelope.amps), prove=False)
    load.off()


class LoadTable(Table):
    role_settings: LoadSettings
    settings_model = LoadSettings
    drivers = loads.DRIVERS
    protocol = Load
    owns_channels = True
    contract = (reads_nothing_with_no_board, notices_that_no_current_comes, switches_off)

    @property
    def rank(self) -> Rank:
        return Rank.PINS

    def guard(self, driver: Load, bench: BenchContext) -> GuardedLoad:
        spec = driver.spec_for(self.role_settings.envelope.amps)
        ratings = {"volts": spec.max_volts, "amps": spec.max_amps, "watts": spec.max_watts}
        for key, value in self.role_settings.envelope:
            if value > ratings[key]:
                raise InputError(
                    f"{self.name}.envelope: this load takes at most {ratings[key]:g} {key}"
                )
        return GuardedLoad(self.name, driver, self.role_settings, bench)
