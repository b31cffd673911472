"""What the user says about a recording, held against what the file says of itself."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction

from drivers.errors import InputError, suggest
from drivers.recordings.units import SECONDS, rounding_of, seconds_in

_NEEDLESS = {
    "threshold": "no analog channel was read",
    "time_unit": "the file has no column of times in an unknown unit",
    "sample_rate": "the file gives the time of each event",
}


@dataclass(frozen=True, kw_only=True)
class Options:
    """What a file may not say about itself. `read_recording` describes each."""

    three_level: bool = False
    threshold: float | None = None
    time_unit: str | None = None
    sample_rate: float | None = None
    as_volts: bool = False
    """Whether one waveform is wanted. A column of zeros is then a dead one, and no logic low."""
    progress: Callable[[float], None] = lambda fraction: None
    remark: Callable[[str], None] = lambda text: None
    used: set[str] = field(default_factory=set)
    """The options that a reader has acted on, so that no other is ignored in silence."""

    def __post_init__(self) -> None:
        if self.sample_rate is not None and not 1e-6 <= self.sample_rate <= 1e15:
            raise InputError(f"the sample rate must be a positive number, not {self.sample_rate}")
        if self.threshold is not None and not abs(self.threshold) < 1e9:
            raise InputError(f"the threshold must be a voltage, not {self.threshold}")

    def unit(self, stated: Fraction | None) -> Fraction:
        """The seconds in the unit of time that the file states, or else the user. Never guessed."""
        given = None
        if self.time_unit is not None and not (given := seconds_in(self.time_unit)):
            raise InputError(f"{self.time_unit!r} is no unit of time; {suggest('', SECONDS)}")
        self.used.add("time_unit")
        if stated and given and stated != given:
            raise InputError(f"it counts in units of {float(stated):g} s; leave out --time-unit")
        if unit := stated or given:
            return unit
        raise InputError(
            f"it does not state the unit of its times; give --time-unit ({', '.join(SECONDS)})"
        )

    def rate(self, stated: Fraction | None) -> Fraction | None:
        """The sample rate in hertz that the user states, or else the file. 0.1 % off agrees."""
        given = Fraction(str(self.sample_rate)) if self.sample_rate else None
        self.used.add("sample_rate")
        if stated and given and abs(given / stated - 1) > 1e-3:
            raise InputError(f"it was sampled at {float(stated):g} Hz; leave out --sample-rate")
        return given or stated

    def interval(self, stated_rate: Fraction | None) -> Fraction:
        """The seconds between samples, for a file that has no times."""
        if stated_rate and (slack := rounding_of(1 / stated_rate)):
            if not self.sample_rate:
                self.remark(
                    f"its sample interval of {float(1 / stated_rate):g} s may have been rounded; "
                    "if so, give --sample-rate"
                )
            elif abs(1 / self.sample_rate - 1 / stated_rate) <= slack:
                stated_rate = None
        if rate := self.rate(stated_rate):
            return 1 / rate
        raise InputError("it has no times, and states no sample rate; give --sample-rate, in hertz")

    def remark_on_unused(self) -> None:
        """Names each option that was given to no effect."""
        for option, reason in _NEEDLESS.items():
            if getattr(self, option) is not None and option not in self.used:
                self.remark(f"--{option.replace('_', '-')} has no effect, since {reason}")
