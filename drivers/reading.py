"""A measured value that knows how far it can be trusted, and keeps that through arithmetic."""

import math
import operator
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partialmethod
from numbers import Complex, Real
from types import FrameType
from typing import TYPE_CHECKING, NoReturn, Self, Union

from drivers import unit_algebra
from drivers.errors import InputError
from drivers.propagation import Estimate
from drivers.units import is_number, symbol, with_uncertainty

COVERAGE_FACTOR = 2
"""An expanded uncertainty is this many standard uncertainties."""
UNNAMED = "unnamed"
"""How the name of a source begins if nobody gave it one."""
FLOOR = "{}, as a floor near zero"
"""The source that `floored` adds. It names the largest of the others, which is what to improve."""

Operand = Union["Reading", float]

TRUTH_WATCHERS: list[Callable[[FrameType], None]] = []
"""Each is given the frame that takes a reading as true, so that a run can see `assert reading`."""

_ALIGNMENT = re.compile(r"(.?[<>^])?\d*s?")
_FIELDS = operator.attrgetter("value", "uncertainty", "unit", "advice")


def rectangular(*bounds: float) -> float:
    """The expanded uncertainty of independent errors, each known only to lie within ±bound."""
    return COVERAGE_FACTOR * math.hypot(*bounds) / math.sqrt(3)


class _Traced:
    """Holds a reading's sources outside its fields, where equality and pickling do not see them."""

    __slots__ = ("estimate",)
    estimate: Estimate


@dataclass(frozen=True, slots=True)
class Reading(_Traced):
    """A value in SI units, with its expanded uncertainty (about 95 %).

    Arithmetic follows the units, and tracks the sources of error that readings share. A reading
    that is made directly, by `dataclasses.replace` or from a pickle shares none. A plain number is
    exact: a factor in a product, and of the reading's own unit in a sum or a comparison.

    `<`, `>`, `min`, `max`, `sorted`, `== 0` and `== pytest.approx(3.3)` go by the value alone, but
    `!= 0` holds only if 0 is outside the interval. `==` between readings compares the uncertainty
    and unit too. A reading is always true, even of zero. NumPy's `sqrt`, `exp`, `log`, `log2`,
    `log10`, `sin`, `cos`, `tan`, `arctan`, `degrees` and `hypot` take a reading as it is.

    °C less °C is in °C, and does not mix with K or °F, since a temperature and a difference convert
    differently: use `apply`. dBm less dBm is in dB, and dBm plus dBm is an error.
    """

    value: float
    uncertainty: float
    unit: str
    advice: str = ""
    """What would narrow the uncertainty. An INCONCLUSIVE verdict repeats it."""

    @staticmethod
    def of(estimate: Estimate, unit: str, advice: str = "") -> "Reading":
        """A reading that keeps an estimate's sources."""
        reading = object.__new__(Reading)
        known = {"value": estimate.value, "estimate": estimate, "unit": unit, "advice": advice}
        for name, each in known.items():
            object.__setattr__(reading, name, each)
        return reading

    if not TYPE_CHECKING:  # or any misspelt attribute would pass the type check

        def __getattr__(self, name):
            """Fills in whichever of its uncertainty and its estimate a reading was made without.

            So a plain reading pays nothing for tracking, and a long sum is only totalled once.
            """
            if name == "uncertainty":
                found = self.estimate.uncertainty
            elif name == "estimate":
                value = self.value if is_number(self.value) else math.nan  # as an overload
                found = Estimate.independent(value, self.uncertainty, self._unnamed_source)
            else:
                raise AttributeError(f"'Reading' object has no attribute {name!r}")
            object.__setattr__(self, name, found)
            return found

    @property
    def low(self) -> float:
        """The lower end of the interval."""
        return self.value - self.uncertainty

    @property
    def high(self) -> float:
        """The upper end of the interval."""
        return self.value + self.uncertainty

    def budget(self) -> dict[str, float]:
        """Each source's share of the squared uncertainty, largest first. The shares sum to 1."""
        try:
            estimate: Estimate = object.__getattribute__(self, "estimate")
        except AttributeError:  # a plain reading is its own one source, and needs no library
            if 0 < self.uncertainty < math.inf and is_number(self.value):
                return {self._unnamed_source: 1.0}
            estimate = self.estimate
        return estimate.shares()

    @property
    def _unnamed_source(self) -> str:
        return f"{UNNAMED} ({self.unit or 'ratio'})"

    def named(self, source: str) -> "Reading":
        """An equal reading that shares no error with others, and is `source` in budgets."""
        return self._like(Estimate.independent(self.value, self.uncertainty, source))

    def widened(self, source: str, uncertainty: float) -> "Reading":
        """This reading with one more independent source of error, of this expanded uncertainty."""
        return self._like(self.estimate.widened(source, float(uncertainty)))

    def to(self, unit: str) -> "Reading":
        """The same in another unit of its kind, such as `mV` or `%`. Raises InputError."""
        scale = unit_algebra.alike(unit, self.unit, "convert {1} to {0}")
        return Reading.of(self.estimate.scaled(scale), unit, self.advice)

    def with_advice(self, advice: str) -> "Reading":
        """The same reading, with the same sources, and this advice."""
        return Reading.of(self.estimate, self.unit, advice)

    def floored(self) -> "Reading":
        """0 ± floor if the value cannot be told from zero. The floor spans the whole interval."""
        size, spread = abs(self.value), self.uncertainty
        if not 0 < size < spread:
            return self
        source = FLOOR.format(next(iter(self.budget())))
        floored = (self - self.value).widened(source, math.sqrt(size * (size + 2 * spread)))
        object.__setattr__(floored, "uncertainty", spread + size)  # with no rounding inwards
        return floored

    def apply(self, function: Callable[[float], float], unit: str = "") -> "Reading":
        """A smooth function of the value, as a reading in `unit`.

        The uncertainty is infinite if the function has no value at an end of the interval.
        Raises InputError if it has none at either end, nor at the value.
        """

        def of_number(value: float) -> float:
            if isinstance(result := function(value), Reading):
                raise TypeError("the function uses another reading; combine the two with operators")
            return result

        try:
            return Reading.of(self.estimate.through(of_number), unit, self.advice)
        except ArithmeticError:
            raise InputError(f"the function has no value at {self}") from None

    def __add__(self, other: Operand) -> "Reading":
        return self._sum(_operand(other, unit_algebra.of_step(self.unit)), 1)

    __radd__ = __add__

    def __sub__(self, other: Operand) -> "Reading":
        return self._sum(_operand(other, unit_algebra.of_step(self.unit)), -1)

    def __rsub__(self, other: float) -> "Reading":
        left = _operand(other, self.unit)
        return NotImplemented if left is None else left - self

    def __mul__(self, other: Operand) -> "Reading":
        return self._product(_operand(other), Estimate.times, 1)

    __rmul__ = __mul__

    def __truediv__(self, other: Operand) -> "Reading":
        return self._product(_operand(other), Estimate.over, -1)

    def __rtruediv__(self, other: float) -> "Reading":
        left = _operand(other)
        return NotImplemented if left is None else left / self

    def __pow__(self, other: Operand) -> "Reading":
        if (exponent := _operand(other)) is None:
            return NotImplemented
        if symbol(exponent.unit) != "dB":  # as in 10 ** (gain / 20)
            exponent = exponent._as_ratio("take {1} as an exponent")
        if exponent.uncertainty:
            base = self._as_ratio("raise {1} to an uncertain power")
            return (base.apply(math.log) * exponent).apply(math.exp)
        scale, unit = unit_algebra.of_power(self.unit, exponent.value)
        try:
            return Reading.of(self.estimate.power(exponent.value).scaled(scale), unit, self.advice)
        except ArithmeticError:
            raise InputError(f"{self} to the power {exponent.value:g} has no value") from None

    def __rpow__(self, other: float) -> "Reading":
        left = _operand(other)
        return NotImplemented if left is None else left**self

    def __neg__(self) -> "Reading":
        return self * -1

    def __pos__(self) -> Self:
        return self

    def __abs__(self) -> "Reading":
        return -self if self.value < 0 else self

    def __bool__(self) -> bool:
        """True even of zero, since programs write `if reading:` to tell one from None."""
        for watcher in TRUTH_WATCHERS:
            watcher(sys._getframe(1))
        return True

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Reading):
            return _FIELDS(self) == _FIELDS(other)
        return self.value == other if isinstance(other, Real) else NotImplemented

    def __ne__(self, other: object) -> bool:
        """Noise alone must not satisfy `assert reading != 0`."""
        if isinstance(other, Reading):
            return not self == other
        if isinstance(other, Real):
            return abs(self.value - float(other)) > self.uncertainty
        return NotImplemented

    def __hash__(self) -> int:
        return hash(self.value)

    def __lt__(self, other: Operand) -> bool:
        return self._compare(other, operator.lt)

    def __le__(self, other: Operand) -> bool:
        return self._compare(other, operator.le)

    def __gt__(self, other: Operand) -> bool:
        return self._compare(other, operator.gt)

    def __ge__(self, other: Operand) -> bool:
        return self._compare(other, operator.ge)

    def __float__(self) -> float:
        return float(self.value)

    def __round__(self, digits: int | None = None) -> NoReturn:
        """Raises TypeError with the way out, since a rounded value would be judged as exact."""
        raise TypeError(
            "a reading is shown to the digits that its uncertainty allows, so record it as it is; "
            "for the bare number, write round(reading.value)"
        )

    def __str__(self) -> str:
        """Both numbers with one prefix, to the uncertainty's second digit."""
        return with_uncertainty(self.value, self.uncertainty, self.unit)

    def __format__(self, spec: str) -> str:
        """A number's format, such as `.3f`, gives the value alone."""
        return format(str(self) if _ALIGNMENT.fullmatch(spec) else self.value, spec)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def as_integer_ratio(self) -> NoReturn:
        """Raises TypeError with the way out. The module `statistics` asks for this."""
        raise TypeError("`statistics` cannot take readings; use rig.signals.mean_of(readings)")

    def _trigonometric(self, function: Callable[[float], float]) -> "Reading":
        return (self * unit_algebra.to_radians(self.unit)).apply(function)

    # NumPy's functions look for methods of their own names.
    def hypot(self, other: Operand) -> "Reading":
        """The root of the sum of the two squares."""
        return (self**2 + other**2) ** 0.5

    degrees = partialmethod(apply, math.degrees, "°")
    conjugate = __pos__
    sqrt = partialmethod(__pow__, 0.5)
    exp = partialmethod(apply, math.exp)
    log = partialmethod(apply, math.log)
    log2 = partialmethod(apply, math.log2)
    log10 = partialmethod(apply, math.log10)
    arctan = partialmethod(apply, math.atan, "rad")
    sin = partialmethod(_trigonometric, math.sin)
    cos = partialmethod(_trigonometric, math.cos)
    tan = partialmethod(_trigonometric, math.tan)

    def _as_ratio(self, verb: str) -> "Reading":
        return Reading.of(self.estimate.scaled(unit_algebra.alike("", self.unit, verb)), "")

    def _like(self, estimate: Estimate) -> "Reading":
        return Reading.of(estimate, self.unit, self.advice)

    def _sum(self, other: "Reading | None", sign: int) -> "Reading":
        if other is None:
            return NotImplemented  # type: ignore[no-any-return]
        scale, unit = unit_algebra.of_sum(self.unit, other.unit, sign)
        total = self.estimate.plus(other.estimate, sign * scale)
        return Reading.of(total, unit, self.advice or other.advice)

    def _product(
        self, other: "Reading | None", how: Callable[[Estimate, Estimate], Estimate], exponent: int
    ) -> "Reading":
        if other is None:
            return NotImplemented  # type: ignore[no-any-return]
        scale, unit = unit_algebra.of_product(self.unit, other.unit, exponent)
        product = how(self.estimate, other.estimate).scaled(scale)
        return Reading.of(product, unit, self.advice or other.advice)

    def _compare(self, other: Operand, relation: Callable[[float, float], bool]) -> bool:
        if (right := _operand(other, self.unit)) is None:
            return NotImplemented  # type: ignore[no-any-return]
        scale = unit_algebra.alike(self.unit, right.unit, "compare {0} with {1}")
        return bool(relation(self.value, scale * right.value))


# Or `reading == pytest.approx(3.3)` is never true, and fails a sound board. It is not registered
# as Real, which is taken everywhere for a number that may be turned into a float with no loss.
Complex.register(Reading)


def _operand(other: object, unit: str = "") -> Reading | None:
    """A reading as it is, and a plain number as an exact one in `unit`."""
    if isinstance(other, Real):
        return Reading.of(Estimate(float(other)), unit)
    return other if isinstance(other, Reading) else None
