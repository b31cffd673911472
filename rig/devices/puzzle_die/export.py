"""The parts as solids to print."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from drivers.errors import InputError
from rig.devices.puzzle_die.bars import Bar, Site
from rig.devices.puzzle_die.dimensions import ORIGINAL_EDGE_MM, Dimensions
from rig.devices.stl import check_size, library, write_stl

SEGMENTS = 72
HOLLOW = 1 / math.cos(math.pi / SEGMENTS)
"""A ball's facets lie inside it, so a hollow is cut larger by this much."""

_ORIGINAL = Dimensions(ORIGINAL_EDGE_MM)


def export(bars: Sequence[Bar], folder: Path, edge_mm: float) -> list[Path]:
    """A file for each bar, centred and lying along x, and one for the pip."""
    check_size(edge_mm)
    if folder.is_file():
        raise InputError(f"{folder} is a file; name a folder for the parts")
    solids = {folder / f"bar_{bar.name}.stl": _bar(bar) for bar in bars}
    solids[folder / "pip.stl"] = _pip()
    for path, solid in solids.items():
        mesh = solid.to_mesh()
        write_stl(path, mesh.vert_properties * (edge_mm / ORIGINAL_EDGE_MM), mesh.tri_verts)
    return list(solids)


def _bar(bar: Bar) -> Any:
    size = _ORIGINAL
    solid = library("manifold3d").Manifold.cube((size.edge, size.width, size.width), center=True)
    for site in sorted(bar.bumps):
        solid += _ball(size.bump).translate(_centre(site))
    for site in sorted(bar.recesses):
        solid -= _ball((size.bump + size.pip_wall) * HOLLOW).translate(_centre(site))
    return solid


def _pip() -> Any:
    """A cup, standing on its rim. Glued in, it lies a wall's thickness below the face."""
    bump, wall = _ORIGINAL.bump, _ORIGINAL.pip_wall
    shell = _ball(bump + wall) - _ball(bump * HOLLOW)
    return shell.trim_by_plane((0, 0, 1), wall).translate((0, 0, -wall))


def _ball(radius: float) -> Any:
    return library("manifold3d").Manifold.sphere(radius, SEGMENTS)


def _centre(site: Site) -> list[float]:
    return [c * _ORIGINAL.pitch + f * _ORIGINAL.width / 2 for c, f in zip(*site, strict=True)]
