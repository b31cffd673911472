"""The bars, and the table that describes them.

A bar lies along x, with its top towards +z and its front towards -y. The die has the same axes.
"""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from drivers.errors import InputError
from reports.errors import read_typed_file

Vector = tuple[int, int, int]

FACES: dict[str, Vector] = {
    "top": (0, 0, 1),
    "front": (0, -1, 0),
    "bottom": (0, 0, -1),
    "back": (0, 1, 0),
    "left": (-1, 0, 0),
    "right": (1, 0, 0),
}
OUR_TABLE = Path(__file__).with_name("bars.csv")
"""Maker_Me's "Dice Puzzle", after Hank Dietz and the "Spots" puzzle in Hoffmann (1893)."""
BARS_IN_A_DIE = 9

_MASKS = re.compile(r"([0-7])/([0-7])")


class Site(NamedTuple):
    """One side of one cell."""

    cell: Vector
    facing: Vector


@dataclass(frozen=True)
class Bar:
    name: str
    recesses: frozenset[Site]
    bumps: frozenset[Site]


def read_bars(path: Path = OUR_TABLE) -> list[Bar]:
    """The rows below the heading that names the six faces, split at any usual separator."""
    lines = unicodedata.normalize("NFKC", read_typed_file(path)).splitlines()
    rows = [(number, _cells(line)) for number, line in enumerate(lines, 1)]
    start = next((n for n, cells in rows if set(FACES) <= set(map(str.lower, cells))), None)
    if start is None:
        raise InputError(f"{path} has no heading that names the faces: bar,{','.join(FACES)}")
    heading = [cell.lower() for cell in rows[start - 1][1]]
    filled = [(n, cells) for n, cells in rows[start:] if any(map(_is_content, cells))]
    bars = [_bar(f"{path}, line {n}", heading, cells, i) for i, (n, cells) in enumerate(filled)]
    if len(bars) != BARS_IN_A_DIE or len({bar.name for bar in bars}) < len(bars):
        names = ", ".join(bar.name for bar in bars[:20]) or "none"
        raise InputError(f"{path} should list 9 bars with different names; it lists {names}")
    return bars


def _cells(line: str) -> list[str]:
    line = re.sub(r"\s*/\s*", "/", line)
    if line.lstrip('" ').startswith("#"):
        return []
    cells = re.split(r"[,;|\t]", line) if re.search(r"[,;|\t]", line) else line.split()
    return [cell.strip().strip("\"'").strip() for cell in cells]


def _is_content(cell: str) -> bool:
    return bool(cell.strip("-:`"))  # not empty, nor a rule or a fence of Markdown


def _bar(where: str, heading: list[str], cells: list[str], place: int) -> Bar:
    if any(cells[len(heading) :]):
        raise InputError(f"{where} has {len(cells)} cells, under a heading of {len(heading)}")
    row = dict(zip(heading, cells, strict=False))
    recesses: set[Site] = set()
    bumps: set[Site] = set()
    for face in FACES:
        if not (masks := _MASKS.fullmatch(row.get(face, ""))):
            raise InputError(
                f"{where}: {face} is {row.get(face, '')!r}; write recesses/bumps, each 0 to 7, "
                "as in 5/0 (in a spreadsheet, format the cells as text, or they turn into dates)"
            )
        recesses |= _sites(where, face, int(masks[1]))
        bumps |= _sites(where, face, int(masks[2]))
        if recesses & bumps:
            raise InputError(f"{where}: {face} is {row[face]}, a recess and a bump in one place")
    return Bar(_name(where, row.get("bar", str(place))), frozenset(recesses), frozenset(bumps))


def _name(where: str, name: str) -> str:
    if not re.fullmatch(r"\w{1,12}", name):  # it becomes part of a file's name
        raise InputError(f"{where}: name the bar with up to 12 letters or digits, not {name!r}")
    return name.lower()


def _sites(where: str, face: str, mask: int) -> set[Site]:
    facing = FACES[face]
    places = [facing[0]] if facing[0] else [-1, 0, 1]
    if mask >> len(places):
        raise InputError(f"{where}: the {face} end has one site, so its masks are 0 or 1")
    return {Site((x, 0, 0), facing) for bit, x in enumerate(places) if mask >> bit & 1}
