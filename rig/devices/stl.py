"""STL files, through the libraries of the extra `shapes`."""

from importlib import import_module
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from drivers.errors import InputError

SIZES_MM = (1, 10_000)


def library(name: str) -> Any:
    """Imports trimesh or manifold3d, or says how to install it."""
    try:
        return import_module(name)
    except ImportError:
        cure = "run pip install '.[shapes]' in dice-rig's folder"
        raise InputError(f"{name.partition('.')[0]} is not installed; {cure}") from None


def check_size(millimetres: float) -> None:
    least, most = SIZES_MM
    if not least <= millimetres <= most:
        raise InputError(f"--size is in millimetres: give {least} to {most:,}, not {millimetres:g}")


def write_stl(path: Path, vertices: ArrayLike, triangles: ArrayLike) -> None:
    data = library("trimesh").Trimesh(vertices, triangles, process=False).export(file_type="stl")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise InputError(f"cannot write {error.filename or path}: {error.strerror}") from None
