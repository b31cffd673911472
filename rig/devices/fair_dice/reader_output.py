"""The rolls in what `rig dice read` printed, as text or as JSON."""

import re

from pydantic import BaseModel, TypeAdapter, ValidationError

from drivers.errors import InputError
from rig.devices.fairness.rolls import Rolls

_START = re.compile(r"(?:Wrote the palette .*\n)?.{1,999}\.[a-z]\w{1,3}(#\d+)?: [\d?un]", re.I)
_PICTURE = re.compile(
    r".+?: (?:no dice found|(?P<refused>unreadable) \(.*\)|(?P<faces>[1-6?]( [1-6?])*)( \(.*\))?)"
)
_ASIDE = re.compile(r"\d+ pictures: .*|Warning: .*|Wrote the palette .*|#.*|")


class _Picture(BaseModel):
    faces: list[int]
    unreadable: int = 0


def is_reader_output(text: str) -> bool:
    return bool(re.match(r"\s*\[\s*\{", text) or _START.match(text))


def rolls_of_reader(text: str, sides: int) -> Rolls:
    """The rolls in the reader's output, picture by picture and from left to right."""
    pictures = _of_json(text) if re.match(r"\s*\[\s*\{", text) else _of_lines(text)
    read_as = "rolls in order, from `rig dice read`"
    if lost := sum(picture.unreadable for picture in pictures):
        read_as += f", less {lost:,} unreadable, whose loss may itself be a bias"
    return Rolls.in_order((face for each in pictures for face in each.faces), sides, read_as)


def _of_json(text: str) -> list[_Picture]:
    try:
        return TypeAdapter(list[_Picture]).validate_json(text, strict=True)
    except ValidationError as error:
        cause = error.errors()[0]["msg"]
        raise InputError(f"it is not one whole output of `rig dice read --json`: {cause}") from None


def _of_lines(text: str) -> list[_Picture]:
    pictures = []
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if found := _PICTURE.fullmatch(line):
            dice = (found["faces"] or "").split()
            lost = dice.count("?") + bool(found["refused"])
            pictures.append(_Picture(faces=[int(d) for d in dice if d != "?"], unreadable=lost))
        elif not _ASIDE.fullmatch(line):
            raise InputError(f"line {number} is none that `rig dice read` prints; remove it")
    return pictures
