"""Many run folders as one DataFrame."""

import math
import os
import sys
import warnings
from array import array
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from drivers.units import factor, rescale
from reports.conditions import comparable, decode, decode_typed, labelled
from reports.csv_files import original, text_in
from reports.errors import ReportError
from reports.run_record import FILE_NAME, RunRecord
from reports.stored_run import MEASUREMENTS, StoredRun, number, verdict_of
from reports.terminal import counted

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

CHARACTERISTIC = ["plan", "name", "conditions", "unit"]
"""The columns that make values of different runs comparable."""

MAX_BENCHES_IN_TURN = 8

_TEXTS = ("plan", "test", "name", "conditions", "unit")
_NUMBERS = {"value": math.nan, "uncertainty": math.nan, "low": -math.inf, "high": math.inf}
_LATER = ("text", "waveform")
"""Columns that give way to a condition of their name, since that may be older than they are."""
_STORED = ("time", *_TEXTS, *_NUMBERS, "verdict", *_LATER)
_ANALYSED = tuple(name for name in _STORED if name not in ("time", "test"))
_PACKED = dict.fromkeys(_NUMBERS, "d") | {"run": "i", "waveform": "i"}
"""Arrays of these types take a quarter of the memory of lists."""
_OF_THE_RUN = ("run_id", "started", "serial", "operator", "source", "finished", "complete")


@dataclass
class Archive:
    """Runs in the order of their start. The frame's column `run` is a place in `runs`."""

    runs: list[StoredRun]
    frame: "pd.DataFrame"
    notes: list[str] = field(default_factory=list)
    """What was left out, and why."""

    @cached_property
    def places(self) -> "dict[tuple[str, ...], NDArray[np.int32]]":
        """The places in the frame of each CHARACTERISTIC's rows, in less memory than `groupby`."""
        import numpy as np

        places: dict[tuple[str, ...], array[int]] = defaultdict(partial(array, "i"))
        columns = (np.asarray(self.frame[name].array) for name in CHARACTERISTIC)
        for place, key in enumerate(zip(*columns, strict=True)):
            places[key].append(place)
        return {key: np.asarray(each) for key, each in places.items()}

    def label(self, plan: str, name: str, conditions: str) -> str:
        """A value's name with its conditions, such as `ghost_current at vcc=2 V`."""
        known = (run.record.condition_units.get(plan) for run in reversed(self.runs))
        return labelled(name, decode(conditions), next(filter(None, known), {}))

    def require_one_source(self) -> str:
        """The source that all its runs share. Raises ReportError if they differ."""
        first, *others = sorted({run.record.source for run in self.runs})
        if others:
            raise ReportError(f"{first} and {others[0]} runs are never pooled; name one kind")
        return first


def load_runs(folder: str | Path) -> "pd.DataFrame":
    """A row for each value of each run under the folder, as a pandas table.

    It has the columns of `measurements.csv` up to `source`, with `text` and `waveform`; the run's
    `started`, `operator`, `finished`, `complete` and `run_verdict`; and a column for each
    condition. That is text if any of its values, such as `1.10` or `007`, would not survive as a
    number. A whole number too wide for a float has its digits in `text`.

    A damaged run is left out with a warning. The column `source` tells simulated runs from real.
    """
    import pandas as pd

    archive = _read_as_stored([Path(folder)], _STORED, replays=True)
    for note in archive.notes:
        warnings.warn(note, stacklevel=2)
    frame = archive.frame
    records = [run.record for run in archive.runs]
    runs = pd.DataFrame({key: [getattr(record, key) for record in records] for key in _OF_THE_RUN})
    runs["run_verdict"] = [str(record.outcome) for record in records]
    frame["time"] = pd.to_datetime(frame["time"], format="ISO8601", utc=True, errors="coerce")
    frame[["low", "high"]] = frame[["low", "high"]].replace([-math.inf, math.inf], math.nan)
    frame = frame.join(runs, on="run")[[*runs.columns, *_STORED]]
    conditions = _condition_columns(frame["conditions"].unique())
    frame = frame.rename(columns={n: f"recorded_{n}" for n in _LATER if n in conditions.columns})
    clashes = {name: f"{name}_condition" for name in conditions.columns if name in frame.columns}
    return frame.join(conditions.rename(columns=clashes), on="conditions")


def _condition_columns(texts: Iterable[str]) -> "pd.DataFrame":
    import pandas as pd

    points = {text: decode(text) for text in texts}
    table = pd.DataFrame(list(points.values()), index=list(points))
    for name in table.columns:
        kinds = {type(comparable(value)) for value in table[name].dropna()}
        if kinds == {float}:
            table[name] = pd.to_numeric(table[name])
        elif str not in kinds:  # some are whole numbers with more digits than a float holds
            exact = [decode_typed(text).get(name) for text in table.index]
            table[name] = pd.Series(exact, table.index, dtype=object)
    return table


def find_runs(folders: Iterable[Path]) -> Iterator[Path]:
    """Each folder that is a run, or the runs at any depth below it."""
    for folder in folders:
        if not (found := sorted(_runs_below(folder))):
            raise ReportError(f"no run in {folder}; name a run's folder, or one that holds runs")
        yield from found


def _runs_below(folder: Path) -> Iterator[Path]:
    for parent, children, files in os.walk(folder):
        if FILE_NAME in files or MEASUREMENTS in files:
            children.clear()
            yield Path(parent)
        else:
            yield from (Path(parent, name) for name in children if _is_linked_run(parent, name))


def _is_linked_run(parent: str, name: str) -> bool:
    return (path := Path(parent, name)).is_symlink() and (path / FILE_NAME).exists()


def open_runs(folders: Iterable[Path], notes: list[str]) -> list[StoredRun]:
    """Oldest first, each run once. What cannot be opened is added to the notes."""
    runs: dict[object, StoredRun] = {}
    recent: deque[RunRecord] = deque(maxlen=MAX_BENCHES_IN_TURN)
    for folder in find_runs(folders):
        try:
            run = StoredRun(folder)
        except ReportError as error:
            notes.append(f"left out: {error}")
            continue
        _share_equal_parts(run.record, recent)
        recent.appendleft(run.record)
        if (first := runs.setdefault((run.record.started, run.record.run_id), run)) is not run:
            notes.append(f"left out: {folder} is the same run as {first.folder}")
    return sorted(runs.values(), key=lambda run: run.record.started)


def _share_equal_parts(record: RunRecord, recent: Iterable[RunRecord]) -> None:
    """The limits and the bench are most of a record, and the same for thousands of runs."""
    for own, others in (
        (vars(record), [vars(each) for each in recent]),
        (record.model_extra or {}, [each.model_extra or {} for each in recent]),
    ):
        for key, value in own.items():
            if isinstance(value, dict | list):
                own[key] = next((each[key] for each in others if each.get(key) == value), value)
    record.model_fields_set.clear()  # 2 kB, of which nothing here makes use


def is_replay(record: RunRecord) -> bool:
    """Whether it played another run back, and so measured nothing."""
    return bool((record.model_extra or {}).get("replay_of"))


def replays_note(count: int) -> str:
    """Tells that so many replays are in no figure."""
    return f"left out {counted(count, 'replay')}: only the run that was replayed measured the unit"


def read_archive(folders: Iterable[Path]) -> Archive:
    """The runs that are no replays, with each quantity in the unit of its latest value."""
    archive = _read_as_stored(folders, _ANALYSED, replays=False)
    frame = archive.frame
    units = {(plan, name, unit) for plan, name, _, unit in archive.places}
    if len(units) == len({each[:2] for each in units}):
        return archive
    latest = frame.groupby(["plan", "name"])["unit"].transform("last")
    differs = frame["unit"] != latest
    for unit, wanted in set(zip(frame["unit"][differs], latest[differs], strict=True)):
        if (scale := factor(unit, wanted)) is not None:
            rows = (frame["unit"] == unit) & (latest == wanted)
            numbers = frame.loc[rows, list(_NUMBERS)]
            frame.loc[rows, list(_NUMBERS)] = numbers.map(partial(rescale, by=scale))
            frame.loc[rows, "unit"] = wanted
    return Archive(archive.runs, frame, archive.notes)


def _read_as_stored(folders: Iterable[Path], names: Iterable[str], *, replays: bool) -> Archive:
    import pandas as pd

    notes: list[str] = []
    runs: list[StoredRun] = []
    columns: dict[str, Any] = {
        name: array(_PACKED[name]) if name in _PACKED else [] for name in ("run", *names)
    }
    opened = open_runs(folders, notes)
    wanted = [run for run in opened if replays or not is_replay(run.record)]
    if left_out := len(opened) - len(wanted):
        notes.insert(0, replays_note(left_out))
    for run in wanted:
        try:
            found = _columns_of(run, len(runs))
            for name, column in columns.items():
                column.extend(found[name])
            runs.append(run)
        except ReportError as error:
            notes.append(f"left out: {error}")
    if not runs:
        raise ReportError(f"no run could be used; {notes[0]}")
    types = dict.fromkeys(columns, "str") | dict.fromkeys(_NUMBERS, "float") | {"run": "int"}
    types |= {"waveform": "int", "text": "object"}  # as "str", no text would be "None"
    series = {name: _series(columns.pop(name), types[name]) for name in [*columns]}
    return Archive(runs, pd.DataFrame(series, copy=False), notes)


def _series(cells: Any, dtype: str) -> "pd.Series[Any]":
    import numpy as np
    import pandas as pd

    return pd.Series(np.asarray(cells) if isinstance(cells, array) else cells, dtype=dtype)


def _columns_of(run: StoredRun, place: int) -> dict[str, list[Any]]:
    path = run.folder / MEASUREMENTS
    cells: dict[str, list[str]] = {name: [] for name in _STORED}
    for columns in run.columns(MEASUREMENTS, _STORED):
        for name, column in zip(_STORED, columns, strict=True):
            cells[name] += column
    try:
        return {
            "run": [place] * len(cells["time"]),
            "time": cells["time"],
            "waveform": [int(number(text, 0)) for text in cells["waveform"]],
            "text": list(map(_text, cells["text"], cells["value"])),
            "verdict": [sys.intern(str(verdict_of(text))) for text in cells["verdict"]],
            **{name: [sys.intern(original(text)) for text in cells[name]] for name in _TEXTS},
            **{name: [number(t, empty) for t in cells[name]] for name, empty in _NUMBERS.items()},
        }
    except ValueError as error:
        raise ReportError(f"{path} is damaged ({error})") from error


def _text(text: str, value: str) -> str | None:
    """What was recorded as text, or the digits of a whole number that a float would round."""
    if len(value) > 15 and isinstance(number(value, 0), int):
        return value
    return text_in(text)
