"""The files of a new project."""

from importlib.resources import files
from pathlib import Path

from drivers.errors import InputError

NAMES = ("bench.toml", "limits.toml", "conftest.py", "test_idle_current.py", ".gitignore")


def write_project(folder: Path) -> list[Path]:
    """It writes nothing if any of its files is there already."""
    paths = [folder / name for name in NAMES]
    try:
        if taken := [path.name for path in paths if path.is_symlink() or path.exists()]:
            raise InputError(f"{folder} already has {', '.join(taken)}; name a new folder")
        folder.mkdir(parents=True, exist_ok=True)
        for path in paths:
            path.write_bytes(files(__name__).joinpath(f"{path.name.lstrip('.')}.txt").read_bytes())
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}; name another") from None
    return paths
