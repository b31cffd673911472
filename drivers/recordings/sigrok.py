"""sigrok sessions (.sr), as PulseView saves them: a zip of `metadata` and raw samples.

Format: https://sigrok.org/wiki/File_format:Sigrok/v2. Version 1 differs only in keeping all
samples in one member.
"""

import configparser
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from drivers.edges import Edges, Ticks, Traces
from drivers.errors import InputError
from drivers.recordings.options import Options
from drivers.recordings.recording import (
    MAX_EDGES,
    MAX_SAMPLES,
    Channels,
    Samples,
    Timeline,
    check_size,
    cut_short,
    numbered,
)
from drivers.recordings.units import hertz

MAX_UNPACKED_BYTES = 50 * 10**9
_MAX_METADATA_BYTES = 10**6
_BLOCK_SAMPLES = 1 << 18  # small enough to stay in the processor's cache


class SigrokSession:
    """A session's logic and analog channels. Only those that are asked for are unpacked."""

    def __init__(self, path: Path, options: Options) -> None:
        self._path, self._options = path, options
        with self._archive() as archive:
            self._sizes = {member.filename: member.file_size for member in archive.infolist()}
            check_size(sum(self._sizes.values()), MAX_UNPACKED_BYTES, "bytes when unpacked")
            self._device = self._metadata(archive)
            self._width = int(self._device.get("unitsize", "1"))
        if not 1 <= self._width <= 64:
            raise cut_short(f"its samples are said to be {self._width} bytes wide")
        keys = [key for key in self._device if re.fullmatch(r"(probe|analog)[1-9]\d{0,3}", key)]
        self.names = numbered([self._device[key] for key in keys])
        self._keys = dict(zip(self.names, keys, strict=True))

    def read(self, names: Sequence[str]) -> Channels:
        tick = self._options.interval(hertz(self._device.get("samplerate", "")))
        logic = [name for name in names if self._keys[name].startswith("probe")]
        analog = {name: self._analog_members(name) for name in names if name not in logic}
        lengths = [self._size(members) // 4 for members in analog.values()]
        check_size(sum(lengths), MAX_SAMPLES, "analog samples")
        members = self._members(self._device.get("capturefile", "logic-1")) if logic else []
        stop = max([self._size(members) // self._width, *lengths])
        timeline = Timeline(start=0, stop=stop, tick=tick, stamp_error=float(tick / 2))
        with self._archive() as archive:
            found: dict[str, Edges | Samples] = {**self._logic(archive, members, logic, timeline)}
            for name, parts in analog.items():
                found[name] = Samples(np.frombuffer(b"".join(map(archive.read, parts)), "<f4"))
        return {name: found[name] for name in names}, timeline

    @contextmanager
    def _archive(self) -> Iterator[zipfile.ZipFile]:
        try:
            with zipfile.ZipFile(self._path) as archive:
                yield archive
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise cut_short(f"the archive does not unpack: {error}") from error
        except (configparser.Error, ValueError) as error:
            raise cut_short("its contents make no sense") from error

    def _metadata(self, archive: zipfile.ZipFile) -> dict[str, str]:
        if self._sizes.get("metadata", np.inf) > _MAX_METADATA_BYTES:
            raise InputError("it is a zip archive, but no sigrok session; export it as CSV or VCD")
        parser = configparser.ConfigParser(interpolation=None, strict=False)
        parser.read_string(archive.read("metadata").decode(errors="replace"))
        return dict(parser.items("device 1"))

    def _members(self, stem: str) -> list[str]:
        """The one member of this name, or its numbered parts in order."""
        if stem in self._sizes:
            return [stem]
        count = sum(name.startswith(f"{stem}-") for name in self._sizes)
        parts = [f"{stem}-{number}" for number in range(1, count + 1)]
        if not parts or not all(part in self._sizes for part in parts):
            raise cut_short(f"samples of {stem} are missing")
        return parts

    def _analog_members(self, name: str) -> list[str]:
        return self._members(self._keys[name].replace("analog", "analog-1-"))

    def _size(self, members: list[str]) -> int:
        return sum(self._sizes[member] for member in members)

    def _logic(
        self, archive: zipfile.ZipFile, members: list[str], names: list[str], timeline: Timeline
    ) -> Traces:
        probes = {name: self._probe(name) for name in names}
        done = 0
        for block in self._blocks(archive, members):
            found = sum(probe.feed(block, done) for probe in probes.values())
            check_size(found, MAX_EDGES, "edges")
            done += len(block)
            self._options.progress(done / timeline.stop)
        return {name: probe.edges(timeline) for name, probe in probes.items()}

    def _probe(self, name: str) -> "_Probe":
        bit = int(self._keys[name].removeprefix("probe")) - 1
        if bit >= 8 * self._width:
            raise cut_short(f"it holds no samples of {name!r}")
        return _Probe(bit)

    def _blocks(self, archive: zipfile.ZipFile, members: list[str]) -> Iterator[NDArray[np.uint8]]:
        """Samples, a row each, so few at a time that memory follows the edges alone."""
        for member in members:
            if self._sizes[member] % self._width:
                raise cut_short(f"{member} ends within a sample")
            with archive.open(member) as file:
                while block := file.read(_BLOCK_SAMPLES * self._width):
                    yield np.frombuffer(block, np.uint8).reshape(-1, self._width)


class _Probe:
    """Gathers the changes of one bit from block after block of samples."""

    def __init__(self, bit: int) -> None:
        self._byte, self._mask = bit // 8, 1 << bit % 8
        self._ticks: list[Ticks] = [np.zeros(0, np.int64)]
        self._first: bool | None = None
        self._last = False
        self._count = 0

    def feed(self, block: NDArray[np.uint8], offset: int) -> int:
        """Returns the number of changes so far."""
        high = (block[:, self._byte] & self._mask) != 0
        if self._first is None:
            self._first = self._last = bool(high[0])
        if len(changes := np.flatnonzero(np.diff(high, prepend=self._last))):
            self._ticks.append(changes + offset)
        self._last = bool(high[-1])
        self._count += len(changes)
        return self._count

    def edges(self, timeline: Timeline) -> Edges:
        if self._first is None:
            raise cut_short("it holds no samples")
        levels = np.full(self._count, self._first, np.int8)
        levels[::2] = not self._first
        still = timeline.edges(np.zeros(1, np.int64), np.array([self._first]))
        return replace(still, ticks=np.concatenate(self._ticks), levels=levels)
