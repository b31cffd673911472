"""What can go wrong with limits and run folders. Each message is fit to show to a user."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from drivers.errors import RigError

if TYPE_CHECKING:
    from pydantic import ValidationError

MAX_MEGABYTES = 10
ONE_LIMITS_FILE = "--limits was given twice, and only one would count; join the files"


class ReportError(RigError):
    """A limits file or a run folder cannot be read or written. The message names the way out."""


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a full or read-only disk into a ReportError."""
    try:
        yield
    except OSError as error:
        raise unwritable(path, error) from error


def unwritable(path: Path, error: OSError) -> ReportError:
    """The error for a file that cannot be written, with the way out."""
    cure = "make its folder" if isinstance(error, FileNotFoundError) else "choose another folder"
    cure = f"free some space, or {cure}" if error.errno in (errno.ENOSPC, errno.EFBIG) else cure
    return ReportError(f"cannot write {path}: {error.strerror or error}; {cure}")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns a missing file, or one that is not UTF-8, into a ReportError."""
    try:
        yield
    except OSError as error:
        raise ReportError(f"cannot read {path}: {error.strerror or error}") from error
    except UnicodeError as error:
        raise ReportError(f"{path} is not UTF-8 text; save it again as UTF-8") from error


def damaged(path: Path, error: "ValidationError", cure: str = "") -> ReportError:
    """The error for a stored JSON file that does not fit its model."""
    first = error.errors()[0]
    cause = ": ".join([*map(str, first["loc"]), first["msg"]])
    return ReportError(f"{path} is damaged, or from a newer rig ({cause}){cure and '; '}{cure}")


def read_typed_file(path: Path) -> str:
    """The text of a file that a person wrote, which is never large."""
    with reading(path):
        if path.stat().st_size > MAX_MEGABYTES * 1e6:
            raise ReportError(f"{path} is larger than {MAX_MEGABYTES} MB; is it the right file?")
        return path.read_text(encoding="utf-8-sig")
