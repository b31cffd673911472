"""The role `generator`: its peak stays inside its envelope, whatever the board's impedance."""

import math
from dataclasses import replace
from typing import get_args

from pydantic import Field, PositiveFloat

from drivers import generators
from drivers.errors import BenchError, InputError, suggest
from drivers.generators.role import Generator, Shape, Signal
from drivers.reading import Reading
from drivers.settings import Settings
from drivers.units import engineering
from rig.bench.calibration import Certificate, Certified
from rig.bench.guard import BenchContext
from rig.bench.output import ASK_FOR_LESS, OutputGuard
from rig.bench.rail import keep_below
from rig.bench.roles.supply import GuardedSupply
from rig.bench.safety import Rank
from rig.bench.setpoint import setpoint
from rig.bench.tables import RoleSettings, Table

SETTLE_SECONDS = 0.1
CONTRACT_VOLTS = 0.5


class GeneratorEnvelope(Settings):
    volts: PositiveFloat
    """The peak into an open circuit, of either sign, with the offset."""


class GeneratorCertificate(Certificate):
    volts: Certified | None = None
    offset: Certified | None = None


class GeneratorSettings(RoleSettings):
    envelope: GeneratorEnvelope = Field(examples=["envelope = { volts = 3.3 }"])
    accuracy: GeneratorCertificate = GeneratorCertificate()
    never_above: str | None = None
    """A supply, whose voltage the peak may never exceed."""


class GuardedGenerator(OutputGuard):
    """One channel of a function generator. Its volts are those into an open circuit.

    A generator that is set for 50 Ω gives a high impedance twice what it shows, so the rig sets it
    for a high impedance each time, and reads that back. A board with a 50 Ω input gets half of what
    you ask for.
    """

    def __init__(
        self, name: str, driver: Generator, settings: GeneratorSettings, bench: BenchContext
    ) -> None:
        super().__init__(name, driver, bench)
        self.envelope, self._spec = settings.envelope, settings.accuracy.in_place_of(driver.spec)
        self._driver, self._rail, self._upper = driver, bench.rails[name], settings.never_above
        self._signal: Signal | None = None
        if self._upper:
            keep_below(name, self._upper, bench.rails, self.off)

    def apply(
        self, shape: Shape, hertz: float = 0.0, volts: float = 0.0, offset: float = 0.0
    ) -> Reading:
        """Puts out a "sine", "square", "triangle" or "ramp" of `volts` from peak to peak.

        "dc" takes only an `offset`. It returns the volts from peak to peak, or the offset of DC,
        once the generator confirms them. Otherwise the output is off.
        """
        volts, offset = (setpoint(self._name, each, "V") for each in (volts, offset))
        signal = Signal(shape, setpoint(self._name, hertz, "Hz"), volts, offset)
        self._check(signal)
        self._rail.announce(signal.peak)
        with self._off_on_failure():
            self._known_off = False
            self._driver.prepare()
            with self._bench.latch.switching_on(self._name):
                self._driver.switch_on(signal)
        self._signal, self._rail.volts = signal, signal.peak
        self._rail.power_ups += 1
        self._bench.clock.sleep(SETTLE_SECONDS)
        self.prove()
        return self._reading(signal)

    def off(self) -> None:
        """Switches the output off."""
        self._switch_off()
        self._confirm_off()

    def prove(self) -> None:
        if self._signal:
            with self._off_on_failure():
                self._check_output(self._signal)

    def glance(self) -> str:
        return f"its output is {'on' if self._driver.is_on() else 'off'}"

    def unconfirmed_accuracy(self) -> list[str]:
        return sorted(self._spec.unconfirmed)

    def volts_for_contract(self) -> float:
        """A peak that is safe to try. The supply that it must stay under is applied first."""
        volts = min(CONTRACT_VOLTS, self.envelope.volts)
        if self._upper and isinstance(upper := self._bench.guard_of(self._upper), GuardedSupply):
            volts = min(volts, upper.apply_for_contract(1.0))
        return volts

    def _check(self, signal: Signal) -> None:
        spec, name = self._spec, self._name
        if signal.shape not in get_args(Shape):
            hint = suggest(str(signal.shape), get_args(Shape))
            raise InputError(f"{name}: there is no shape {signal.shape!r}; {hint}")
        if not signal.peak <= self.envelope.volts:
            raise InputError(
                f"{name}: {_in_words(signal)} peaks at {engineering(signal.peak, 'V')}, outside "
                f"its envelope of {engineering(self.envelope.volts, 'V')}; {ASK_FOR_LESS}"
            )
        if signal.shape == "dc":
            if signal.hertz or signal.volts:
                raise InputError(f'{name}: DC has only an offset; write apply("dc", offset=1.5)')
        elif not 0 < signal.hertz <= spec.max_hertz[signal.shape]:
            most = spec.max_hertz[signal.shape]
            raise InputError(
                f"{name}: a {signal.shape} needs `hertz` above 0, up to {engineering(most, 'Hz')}"
            )
        elif signal.volts < spec.min_volts:
            raise InputError(
                f"{name}: it needs `volts` of at least {engineering(spec.min_volts, 'V')} from "
                "peak to peak; for less, use an attenuator"
            )

    def _check_output(self, asked: Signal) -> None:
        if not self._driver.is_on():
            raise BenchError(
                f"{self._name} switched its output off; check that no other source drives it"
            )
        held = self._driver.signal()
        if not (held and _agree(held, asked)):
            raise BenchError(
                f"{self._name} was set to {_in_words(asked)} but gives "
                f"{_in_words(held) if held else 'another shape'}; check its load setting and limits"
            )

    def _reading(self, signal: Signal) -> Reading:
        spec = self._spec
        if signal.shape == "dc":
            return self._sources.reading(signal.offset, "V", spec.offset, "offset")
        flatness = next(each for hertz, each in spec.flatness.items() if signal.hertz <= hertz)
        accuracy = replace(spec.volts, percent=spec.volts.percent + flatness)
        return self._sources.reading(signal.volts, "V", accuracy, engineering(signal.hertz, "Hz"))

    def _switch_off(self) -> None:
        self._signal, self._rail.volts = None, 0.0
        super()._switch_off()


def _agree(held: Signal, asked: Signal) -> bool:
    """Whether two signals are alike, to the four digits that a generator keeps of its volts."""
    return (
        held.shape == asked.shape
        and math.isclose(held.hertz, asked.hertz, rel_tol=1e-9, abs_tol=1e-6)
        and math.isclose(held.volts, asked.volts, rel_tol=1e-3, abs_tol=2e-4)
        and math.isclose(held.offset, asked.offset, abs_tol=2e-4 + asked.peak * 1e-3)
    )


def _in_words(signal: Signal) -> str:
    offset = engineering(signal.offset, "V")
    if signal.shape == "dc":
        return f"{offset} DC"
    swing, hertz = engineering(signal.volts, "V"), engineering(signal.hertz, "Hz")
    return f"a {signal.shape} of {swing} peak to peak at {hertz} around {offset}"


def takes_each_shape(generator: GuardedGenerator) -> None:
    volts = generator.volts_for_contract()
    generator.apply("dc", offset=volts)  # which raises unless the generator confirms it
    for shape in ("sine", "square", "triangle", "ramp"):
        generator.apply(shape, 1000, volts, volts / 2)


def switches_off(generator: GuardedGenerator) -> None:
    generator.apply("sine", 1000, generator.volts_for_contract())
    generator.off()


class GeneratorTable(Table):
    role_settings: GeneratorSettings
    settings_model = GeneratorSettings
    drivers = generators.DRIVERS
    protocol = Generator
    owns_channels = True
    contract = (takes_each_shape, switches_off)

    @property
    def rank(self) -> Rank:
        return Rank.PINS

    def guard(self, driver: Generator, bench: BenchContext) -> GuardedGenerator:
        if self.role_settings.envelope.volts > driver.spec.max_peak:
            raise InputError(
                f"{self.name}.envelope: this generator gives at most {driver.spec.max_peak:g} volts"
            )
        return GuardedGenerator(self.name, driver, self.role_settings, bench)
