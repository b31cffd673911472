"""Recognises a recording by its content, and picks the channels asked for."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from drivers.edges import Traces
from drivers.errors import InputError, suggest
from drivers.recordings.recording import Options, Recording


def read_recording(
    path: str | PathLike[str],
    channels: Sequence[str] | None = None,
    *,
    three_level: bool = False,
    threshold: float | None = None,
    time_unit: str | None = None,
    sample_rate: float | None = None,
    progress: Callable[[float], None] = Options.progress,
) -> Traces:
    """The named channels, in that order, or all of them.

    Analog channels switch at `threshold` volts, by default halfway up their swing. With
    `three_level` they are pins that may also float, at half the supply. `time_unit` (such as
    "ms") and `sample_rate` (in hertz) are for files that do not state theirs. `progress` is
    called with the fraction read so far.
    """
    options = Options(
        three_level=three_level,
        threshold=threshold,
        time_unit=time_unit,
        sample_rate=sample_rate,
        progress=progress,
    )
    with _naming(path):
        recording = _open(Path(path), options)
        return recording.read(_chosen(channels, recording.names))


def channel_names(path: str | PathLike[str]) -> list[str]:
    """The names that `read_recording` accepts for this file."""
    with _naming(path):
        return _open(Path(path), Options()).names


@contextmanager
def _naming(path: str | PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror or error}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _open(path: Path, options: Options) -> Recording:
    """Each reader is imported only for its own files, since some load large libraries."""
    with path.open("rb") as file:
        head = file.read(4096)
    if not head.strip():
        raise InputError("the file is empty")
    if head.startswith(b"PK"):
        from drivers.recordings.sigrok import SigrokSession

        return SigrokSession(path, options)
    if head.lstrip().startswith(b"$"):
        from drivers.recordings.vcd import Vcd

        return Vcd(path, options)
    raise InputError("it is neither a VCD nor a sigrok .sr file")


def _chosen(wanted: Sequence[str] | None, names: list[str]) -> Sequence[str]:
    if not names:
        raise InputError("it has no one-bit or analog channel")
    for name in wanted or ():
        if name not in names:
            raise InputError(_why_unknown(name, names))
    if wanted and len(set(wanted)) < len(wanted):
        raise InputError(f"a channel is named twice in {', '.join(wanted)}")
    return names if wanted is None else wanted


def _why_unknown(name: str, names: list[str]) -> str:
    alike = [each for each in names if each.startswith(f"{name}#") or each.endswith(f".{name}")]
    if len(alike) > 1:
        return f"several channels are named {name!r}; choose from: {', '.join(alike)}"
    return f"it has no channel {name!r}; {suggest(name, alike or names)}"
