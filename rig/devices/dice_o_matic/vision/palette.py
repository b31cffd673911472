"""What the machine's dice look like to its camera, and the file that keeps it."""

import math
import tomllib
from itertools import combinations
from pathlib import Path
from typing import Annotated, Literal, Self

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from drivers.errors import InputError
from rig.devices.dice_o_matic.vision.frame_result import VALUES

MAX_DISTANCE = 0.3
CLEARANCE = 1.3  # how many times further off the next best colour must be
MIN_SEPARATION = 0.12

Share = Annotated[float, Field(ge=0, le=2)]
Colour = tuple[Share, Share, Share]


class Palette(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    version: Literal[1]
    white: Annotated[float, Field(ge=40, le=255)]
    """A lit face's level in its weakest channel."""
    face_width: Annotated[float, Field(ge=0.03, le=1)]
    """A face's width, as a share of the picture's."""
    pip_area: Annotated[float, Field(ge=0.012, le=0.1)]
    """A pip's area, as a share of the face's."""
    colours: dict[int, Colour]
    """Each value's red, green and blue, as shares of the face's."""

    @model_validator(mode="after")
    def _tells_values_apart(self) -> Self:
        if sorted(self.colours) != list(VALUES):
            raise ValueError("it needs one colour for each of the values 1 to 6")
        for one, other in combinations(VALUES, 2):
            if math.dist(self.colours[one], self.colours[other]) < MIN_SEPARATION:
                raise ValueError(f"the colours of {one} and {other} are too alike to tell apart")
        return self

    def value_of(self, colour: Colour) -> int | None:
        """The value of this colour. None unless one is near, and clearly the nearest."""
        ranked = sorted((math.dist(colour, known), value) for value, known in self.colours.items())
        (nearest, value), (second, _) = ranked[:2]
        return value if nearest <= min(MAX_DISTANCE, second / CLEARANCE) else None

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        except OSError as error:
            raise InputError(f"cannot read the palette {path}: {error.strerror}") from None
        except ValueError as error:
            cause = cause_of(error) if isinstance(error, ValidationError) else error
            raise InputError(
                f"{path} is no palette: {cause}; make one with rig dice read --calibrate"
            ) from None

    def save(self, path: Path) -> None:
        try:
            path.write_text(tomli_w.dumps(self.model_dump(mode="json")), encoding="utf-8")
        except OSError as error:
            raise InputError(f"cannot write the palette {path}: {error.strerror}") from None


def cause_of(error: ValidationError) -> str:
    first = error.errors()[0]
    cause = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return ": ".join(filter(None, [".".join(map(str, first["loc"])), cause]))


DEFAULT_PALETTE = Palette(
    version=1,
    white=200,
    face_width=0.125,  # a 19 mm die, in a view 6 in wide
    pip_area=0.03,
    colours={
        1: (0.8, 0.15, 0.15),  # red
        2: (0.95, 0.85, 0.2),  # yellow: the only one that the machine's builder named
        3: (0.15, 0.6, 0.3),  # green
        4: (0.15, 0.3, 0.75),  # blue
        5: (0.5, 0.2, 0.6),  # purple
        6: (0.15, 0.15, 0.15),  # black
    },
)
