"""Whether measured bars have room for each other. Lengths are in metres."""

from dataclasses import dataclass

from drivers.reading import Reading

ADVICE = "use a finer caliper, or give its certificate's accuracy_mm in the bench file"


@dataclass(frozen=True)
class Size:
    bar: int
    part: str
    reading: Reading
    nominal: float

    @property
    def error(self) -> Reading:
        return self.reading - Reading(self.nominal, 0, "m")


def gap(sizes: list[Size]) -> Reading:
    """Between neighbours, when three of the thickest bar lie across the shortest."""
    length, thickness = _least(sizes, "length"), _most(sizes, "width", "height")
    return _weighted((0.5, length), (-1.5, thickness))


def bump_clearance(sizes: list[Size]) -> Reading:
    """From the tallest bump, across that gap, to the floor of the shallowest recess."""
    return _weighted((1, gap(sizes)), (1, _least(sizes, "recess")), (-1, _most(sizes, "bump")))


def _least(sizes: list[Size], part: str) -> Reading:
    return min((size.reading for size in sizes if size.part == part), key=lambda r: r.value)


def _most(sizes: list[Size], *parts: str) -> Reading:
    return max((size.reading for size in sizes if size.part in parts), key=lambda r: r.value)


def _weighted(*terms: tuple[float, Reading]) -> Reading:
    """One caliper's errors are not independent, so their bounds add up in full."""
    value = sum(weight * reading.value for weight, reading in terms)
    uncertainty = sum(abs(weight) * reading.uncertainty for weight, reading in terms)
    return Reading(value, uncertainty, "m", ADVICE)
