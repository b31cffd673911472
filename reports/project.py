"""A project as it lies on disk: its test files, its limits files, and which belong together."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, Self

from reports import limits_file
from reports.errors import ReportError
from reports.limits_file import PlanLimits

LIMITS_FILE = "limits.toml"
TEST_FILES = ("test_*.py", "*_test.py")
_NOT_SOURCE = re.compile(
    r"\..*|__pycache__|build|dist|node_modules|site-packages|.*\.egg|\d{8}T\d{6}Z.*"
)
"""Folders of tools, and of stored runs."""
_LOADS_PLUGIN = re.compile(rb"""["'](rig|fixtures)\.plugin["']""")
_TAKES_RECORD = re.compile(rb"(\bdef test|\bfixture\b.*\s+def )\w*\([^)]*\brecord\b")


@dataclass(frozen=True)
class LimitsFile:
    """The tables of one file, and what it says of its folder."""

    path: Path
    tables: dict[str, PlanLimits]
    device: str
    optional: frozenset[str]
    """Tables of the bench file that a complete run may do without."""
    scripts: frozenset[str]
    """Tables of limits that belong to a script, and to no plan."""

    @classmethod
    def read(cls, path: Path) -> Self:
        document = limits_file.read_document(path)
        keys = {key: value for key, value in document.items() if not isinstance(value, dict)}
        if not isinstance(device := keys.get("device", ""), str):
            raise ReportError(f'{path}: device: give one name, as in device = "my_board"')
        optional, scripts = (_names(keys, key, path) for key in ("optional", "scripts"))
        return cls(path, limits_file.parse(document, str(path)), device.strip(), optional, scripts)


def _names(keys: Mapping[str, Any], key: str, path: Path) -> frozenset[str]:
    names = keys.get(key, [])
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ReportError(f'{path}: {key}: give a list of tables, as in {key} = ["name"]')
    return frozenset(names)


def table_name(test_file: Path) -> str:
    """The heading of a test file's table in the limits."""
    return test_file.stem.removeprefix("test_")


class Project:
    """`root` is pytest's. It is `fixed` if a file such as pytest.ini sets it, and else a guess."""

    def __init__(self, root: Path, *, fixed: bool, patterns: Iterable[str] = ()) -> None:
        self._root, self._fixed, self._patterns = root, fixed, {*TEST_FILES, *patterns}
        self._tops: list[Path] = []
        self._limits: dict[Path, LimitsFile] = {}
        self.test_files: set[Path] = set()
        self.plans: set[Path] = set()
        """The test files that pytest has shown to be plans."""

    def add_plan(self, plan: Path) -> None:
        """Takes in a plan, and all else in the project around it."""
        if plan in self.plans:
            return
        self.plans.add(plan)
        self.test_files.add(plan)
        if (top := self._top_of(plan)) not in self._tops:
            self._tops.append(top)
            self._survey(top)
        for folder in plan.parents:  # the survey passes over some folders, such as build/
            if folder.is_relative_to(top) and folder not in self._limits and _has_limits(folder):
                self._limits[folder] = LimitsFile.read(folder / LIMITS_FILE)

    def _top_of(self, plan: Path) -> Path:
        """The folder whose conftest.py loads the plugin, or a higher one that gives it limits."""
        within = [folder for folder in plan.parents if folder.is_relative_to(self._root)]
        top = next(filter(_loads_plugin, within if self._fixed else plan.parents), None)
        if top is None:
            top = self._root if within else plan.parent
            while not self._fixed and top != top.parent and _has_limits(top.parent):
                top = top.parent
        limited = [*filter(_has_limits, within)] or [*filter(_has_limits, plan.parents)][:1]
        return min([top, *limited], key=lambda folder: len(folder.parts))

    def _survey(self, top: Path) -> None:
        limited = []
        for folder, files in _source_folders(top):
            self.test_files.update(
                folder / name for name in files if any(fnmatch(name, p) for p in self._patterns)
            )
            if LIMITS_FILE in files:
                limited.append(folder)
        for folder in limited:
            try:
                self._limits[folder] = LimitsFile.read(folder / LIMITS_FILE)
            except ReportError:
                if self._tests_below(folder):  # with none, it may be another program's file
                    raise

    def _tests_below(self, folder: Path) -> list[Path]:
        return [file for file in self.test_files if file.is_relative_to(folder)]

    def limits_files(self, path: Path) -> list[LimitsFile]:
        """Those from the project's top down to this file's folder, so that the nearer wins."""
        return [self._limits[folder] for folder in path.parents[::-1] if folder in self._limits]

    def tables(self, test_file: Path) -> list[PlanLimits]:
        """A plan's tables, with the nearest file's last."""
        name = table_name(test_file)
        return [file.tables[name] for file in self.limits_files(test_file) if name in file.tables]

    def unread_limits(self, test_file: Path) -> list[Path]:
        """Files such as `limit.toml` or `limits.toml.txt`, near a plan, that have its table."""
        name = re.escape(table_name(test_file).encode())
        heading = re.compile(rb"^(\xef\xbb\xbf)?[ \t\[]*%s[.\]]" % name, re.MULTILINE)
        folders = [f for f in test_file.parents if any(map(f.is_relative_to, self._tops))]
        files = sorted(file for folder in folders for file in folder.glob("*[Ll]imit*.t*ml*"))
        return [file for file in files if heading.search(_content(file))]

    def device(self, path: Path) -> str:
        """The unit that a file belongs to. The project's own has no name."""
        return next((file.device for file in self.limits_files(path)[::-1] if file.device), "")

    def optional(self, test_file: Path) -> set[str]:
        """The tables of the bench file that this plan's unit may do without."""
        return {table for file in self.limits_files(test_file) for table in file.optional}

    def full_name(self, test_file: Path) -> str:
        """A name that tells apart two plans of one name, such as `rev_a/idle`."""
        folder = os.path.relpath(test_file.parent, os.path.commonpath(self._tops))
        return f"{Path(folder).as_posix()}/{table_name(test_file)}"

    def owed(self, device: str) -> list[Path]:
        """A unit's test files: those with a table, or in a folder with a plan or a limits file."""
        files = sorted(file for file in self.test_files if self.device(file) == device)
        plans = {file for file in files if file in self.plans or self.tables(file)}
        folders = {*self._limits, *(plan.parent for plan in plans)}
        for file in files:
            if file.parent not in folders and _TAKES_RECORD.search(_content(file)):
                folders.add(file.parent)
        return [file for file in files if file.parent in folders]

    def tables_without_plan(self) -> Iterator[tuple[LimitsFile, str]]:
        """Each table that no test file in or below its folder is named for, scripts' included."""
        limited = {table_name(file) for file in self.test_files if self.tables(file)}
        for folder, file in sorted(self._limits.items()):
            # A folder of limits alone may hold a file for --limits, about plans that lie elsewhere.
            named = set(map(table_name, self._tests_below(folder))) or limited
            yield from ((file, name) for name in file.tables if name not in named)


def plans_below(folder: Path) -> set[str]:
    """The table's name of each test file in or below a folder."""
    names = (name for _, files in _source_folders(folder) for name in files)
    tests = (name for name in names if any(fnmatch(name, pattern) for pattern in TEST_FILES))
    return {table_name(Path(name)) for name in tests}


def _source_folders(top: Path) -> Iterator[tuple[Path, list[str]]]:
    seen, is_limited = set(), {top.parent: False}
    for name, folders, files in os.walk(top, followlinks=True):
        folder, real = Path(name), os.path.realpath(name)
        inherits = is_limited.get(folder.parent, False)
        is_limited[folder] = inherits or LIMITS_FILE in files
        apart = "pyvenv.cfg" in files or (not inherits and _loads_plugin(folder))
        if real in seen or (apart and folder != top):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(each for each in folders if not _NOT_SOURCE.fullmatch(each))
        yield folder, files


def _has_limits(folder: Path) -> bool:
    return os.path.lexists(folder / LIMITS_FILE)


def _loads_plugin(folder: Path) -> bool:
    return bool(_LOADS_PLUGIN.search(_content(folder / "conftest.py")))


def _content(file: Path) -> bytes:
    with suppress(OSError):
        return file.read_bytes()
    return b""
