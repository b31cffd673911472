"""The files of a new project."""

import os
from importlib.resources import files
from pathlib import Path

from drivers.errors import InputError

NAMES = ("bench.toml", "limits.toml", "conftest.py", "my_board.py", "test_idle_current.py")
IGNORE = ".gitignore"


def write_project(folder: Path) -> list[Path]:
    """Writes the files and returns them, or none if one is there. A .gitignore is left as it is."""
    paths = [folder / name for name in NAMES]
    try:
        paths += [] if os.path.lexists(folder / IGNORE) else [folder / IGNORE]
        if taken := [path.name for path in paths if os.path.lexists(path)]:
            raise InputError(f"{folder} already has {', '.join(taken)}; name a new folder")
        folder.mkdir(parents=True, exist_ok=True)
        for path in paths:
            path.write_bytes(files(__name__).joinpath(f"{path.name.lstrip('.')}.txt").read_bytes())
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}; name another") from None
    return paths
