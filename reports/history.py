"""Every attempt of every unit in a folder of runs, and the figures of a shift.

A line for each run is cached in the folder, so that 20,000 runs are searched at once. The runs
stay the only record: the cache follows them, and is made again if it is deleted or damaged.
"""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pydantic import TypeAdapter

from reports.analysis.yields import (
    REPLAYED,
    Attempt,
    Yield,
    attempt_of,
    folded,
    pareto,
    units_of,
    yield_of,
)
from reports.errors import ReportError
from reports.run_record import FILE_NAME
from reports.stored_run import StoredRun

CACHE = ".history-2.sqlite"
SHIFT_BREAK = timedelta(hours=4)
"""A pause this long ends a shift."""
MAX_FOUND = 200
MAX_CAUSES = 8

_SCHEMA = """
CREATE TABLE IF NOT EXISTS runs (
    folder TEXT PRIMARY KEY, stamp TEXT, started REAL, serial TEXT, source TEXT, attempt TEXT
);
CREATE INDEX IF NOT EXISTS by_serial ON runs (serial);
CREATE INDEX IF NOT EXISTS by_time ON runs (started);
"""


@dataclass(frozen=True)
class Shift:
    """One operator's latest unbroken spell of runs."""

    attempts: list[Attempt]
    """The newest first."""
    yield_: Yield
    """A unit's first pass is its first ever, even if that was in another shift."""
    failures: list[tuple[str, int]]
    """The commonest, each with its number of units."""


_ATTEMPT = TypeAdapter(Attempt)


class History:
    """Any thread may use it. Call `refresh` to take in what has changed on the disk."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        self._cache = _open_cache(folder / CACHE)
        self.unreadable: list[str] = []
        """Why some runs are left out."""

    def refresh(self) -> None:
        """Reads each run that is new or has changed, and forgets those that have gone."""
        with self._lock:
            try:
                self._refresh()
            except sqlite3.Error:  # a full disk, or a cache that broke since it was opened
                self._cache = _open_cache(None)
                self._refresh()

    def of_serial(self, serial: str) -> list[Attempt]:
        """Newest first, whatever the serial's case and spaces."""
        return self._select("serial = ?", folded(serial))

    def search(self, part: str) -> list[Attempt]:
        """The newest attempts of the serials that hold this text, with that very serial's first."""
        others = "instr(serial, ?1) AND serial != ?1"
        return self.of_serial(part) + self._select(others, folded(part), limit=MAX_FOUND)

    def latest(self, source: str | None = None) -> Attempt | None:
        """The newest run of this source, or else the newest that is no replay."""
        where = "source = ?1 OR ?1 IS NULL AND source != ?2"
        return next(iter(self._select(where, source, REPLAYED, limit=1)), None)

    def replays(self, since: datetime) -> list[Attempt]:
        """They belong to no shift."""
        return self._select("source = ? AND started >= ?", REPLAYED, since.timestamp())

    def shift(self, operator: str, source: str, until: datetime | None = None) -> Shift:
        """This operator's runs back from now, or from `until`, to their last long pause."""
        attempts: list[Attempt] = []
        for attempt in self._back_to_a_break(source, until or datetime.now(UTC)):
            if attempt.operator.casefold() == operator.casefold():
                attempts.append(attempt)
            elif attempts:
                break
        serials = {folded(each.serial) for each in attempts if each.counted} - {""}
        others = (each for serial in serials for each in self.of_serial(serial) if each.counted)
        ever = {*attempts, *(each for each in others if each.source == source)}
        in_order = sorted(ever, key=lambda each: each.started)
        found = yield_of(in_order, units_of([each.serial for each in in_order], []))
        failures = pareto(attempts, units_of([each.serial for each in attempts], []))
        return Shift(attempts, found, [(each.cause, each.units) for each in failures[:MAX_CAUSES]])

    def _back_to_a_break(self, source: str, later: datetime) -> Iterator[Attempt]:
        """A shift is taken to last a day at most."""
        since = (later - timedelta(days=1)).timestamp()
        for attempt in self._select("source = ? AND started > ?", source, since):
            if later - attempt.started > SHIFT_BREAK:
                return
            later = attempt.started
            yield attempt

    def _select(self, where: str, *values: object, limit: int = -1) -> list[Attempt]:
        query = f"SELECT attempt FROM runs WHERE {where} ORDER BY started DESC LIMIT {limit}"
        with self._lock:
            rows = self._cache.execute(query, values).fetchall()
        return [_ATTEMPT.validate_json(text) for (text,) in rows]

    def _refresh(self) -> None:
        known = dict(self._cache.execute("SELECT folder, stamp FROM runs"))
        self.unreadable = []
        with self._cache:
            for name, stamp in _stamps(str(self.folder)):
                if known.pop(name, None) != stamp:
                    self._read(name, stamp)
            self._cache.executemany("DELETE FROM runs WHERE folder = ?", zip(known))

    def _read(self, name: str, stamp: str) -> None:
        try:
            attempt = attempt_of(StoredRun(self.folder / name), name, [])
        except ReportError as error:
            self.unreadable.append(str(error))
            self._cache.execute("DELETE FROM runs WHERE folder = ?", [name])
            return
        facts = (attempt.started.timestamp(), folded(attempt.serial), attempt.source)
        row = (name, stamp, *facts, _ATTEMPT.dump_json(attempt))
        self._cache.execute("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?)", row)


def _stamps(top: str, below: str = "") -> Iterator[tuple[str, str]]:
    """Each run's folder, with what changes whenever its record does."""
    with suppress(OSError), os.scandir(f"{top}/{below}") as entries:
        for entry in entries:
            try:
                status = os.stat(f"{entry.path}/{FILE_NAME}")  # noqa: PTH116 (a third of the time)
                yield below + entry.name, f"{status.st_mtime_ns} {status.st_size}"
            except OSError:
                if entry.is_dir(follow_symlinks=False):
                    yield from _stamps(top, f"{below}{entry.name}/")


def _open_cache(path: Path | None) -> sqlite3.Connection:
    """Opens the cache: in memory, if the folder is not there or cannot be written to."""
    cache = None
    try:
        cache = sqlite3.connect(path or ":memory:", check_same_thread=False)
        cache.executescript(_SCHEMA)
    except sqlite3.Error:
        if cache and path:
            cache.close()
            with suppress(OSError):
                path.unlink()
        return _open_cache(None)
    return cache
