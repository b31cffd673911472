"""tables/<plan>.csv: a column for each condition and quantity, ready to chart."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import compress, count, filterfalse, repeat
from pathlib import Path
from urllib.parse import quote, unquote

from reports.blocks import Block, Stretch, read_blocks
from reports.csv_files import ENCODING, Cells, cell, decimal, original, text_in, visible
from reports.errors import writing
from reports.stored_run import StoredRun, number
from reports.verdicts import Verdict

_LAST_COLUMNS = ("verdict", "source")
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?(?:e[-+][0-9]+)?")

Column = dict[int, str]
"""Cells by their line, which goes by the place of its first row in the block."""


class _Table:
    """One plan's columns. They keep their order from block to block, and lose their cells."""

    def __init__(self, run: StoredRun, plan: str) -> None:
        self._run, self._plan = run, plan
        self._conditions: dict[str, Column] = defaultdict(dict)
        self._values: dict[tuple[str, str, str], Column] = defaultdict(dict)
        """The columns by name, unit, and " ±" for an uncertainty."""
        self._lines_with: dict[Verdict, list[int]] = defaultdict(list)
        self.begun_with: list[str] = []
        """The headings that its file has."""

    def add(self, name: str, stretch: Stretch, lines: list[int]) -> None:
        """Puts a quantity's rows on these lines."""
        cells = stretch.cells
        for key, values in stretch.conditions.items():
            words = set(filterfalse(_NUMBER.fullmatch, set(values.values())))
            spelled = values | {at: cell(unquote(v)) for at, v in values.items() if v in words}
            texts = map(spelled.get, cells["conditions"], repeat(""))
            self._conditions[unquote(key)].update(zip(lines, texts, strict=True))
        shown, spreads = _numbers(cells["value"]), _numbers(cells["uncertainty"])
        if any(cells["text"]):
            pairs = zip(cells["text"], shown, strict=True)
            shown = [cell(visible(text_in(text) or "")) if text else each for text, each in pairs]
        for unit in dict.fromkeys(cells["unit"]):
            is_own = [each == unit for each in cells["unit"]]
            filled = compress(zip(lines, shown, strict=True), is_own)
            self._values[name, original(unit), ""].update(filled)
            own = compress(zip(lines, spreads, strict=True), is_own)
            if uncertain := {line: text for line, text in own if text and text != "0"}:
                self._values[name, original(unit), " ±"] |= uncertain
        for text, verdict in stretch.verdicts.items():
            self._lines_with[verdict] += compress(lines, [v == text for v in cells["verdict"]])

    def headings(self) -> list[str]:
        """The cells of the first line, for all the columns so far."""
        units, taken = self._run.record.condition_units.get(self._plan, {}), _LAST_COLUMNS
        named = [
            (f"{key} condition" if key in taken else key, units.get(key))
            for key in self._conditions
        ]
        for name, unit, sign in self._values:
            clashes = name in taken or name in self._conditions
            named.append((f"{name} value{sign}" if clashes else name + sign, unit))
        return [*(cell(f"{name} ({unit})" if unit else name) for name, unit in named), *taken]

    def write(self) -> None:
        """Moves the lines so far to the file."""
        worst: Column = {}
        for verdict in Verdict:
            worst |= dict.fromkeys(self._lines_with.pop(verdict, ()), verdict)
        columns = [*self._conditions.values(), *self._values.values(), worst]
        lines, path = sorted(worst), table_path(self._run.folder, self._plan)
        cells = [map(column.get, lines, repeat("")) for column in columns]
        texts = map(",".join, zip(*cells, repeat(self._run.record.source)))
        with writing(path):
            path.parent.mkdir(exist_ok=True)
            with path.open("a" if self.begun_with else "w", encoding=ENCODING) as file:
                if not self.begun_with:
                    self.begun_with = self.headings()
                    print(*self.begun_with, sep=",", file=file)
                print("\n".join(texts), file=file)
        for column in columns:
            column.clear()


class Tables:
    """The tables of all plans. Give it each block of the run, and then call `finish`."""

    def __init__(self, run: StoredRun) -> None:
        self._run = run
        self._tables: dict[str, _Table] = {}

    def add(self, block: Block) -> None:
        """Writes a line for each point in the block, and another each time a quantity repeats."""
        lines = _lines(block)
        for (plan, name), stretch in block.items():
            table = self._tables.setdefault(plan, _Table(self._run, plan))
            table.add(name, stretch, [lines[place] for place in stretch.places])
        for plan in {plan for plan, _ in block}:
            self._tables[plan].write()

    def finish(self) -> None:
        """Writes all again if a column first turned up after its file was begun."""
        if any(table.begun_with != table.headings() for table in self._tables.values()):
            for table in self._tables.values():
                table.begun_with = []
            read_blocks(self._run, self.add)


def table_path(folder: Path, plan: str) -> Path:
    """Where a plan's table is. No character of its name can steer the path."""
    return folder / "tables" / f"{quote(plan, safe='')[:200]}.csv"


def _lines(block: Block) -> list[int]:
    """For each row, the place of the first row of its line."""
    keys = [""] * sum(map(len, block.values()))  # tuples would keep the garbage collector busy
    for (plan, _), stretch in block.items():
        repeats: dict[str, int] = {}
        for place, where in zip(stretch.places, stretch.cells["conditions"], strict=True):
            repeats[where] = nth = repeats.get(where, 0) + 1
            keys[place] = f"{plan}\n{where}\n{nth}"
    firsts: dict[str, int] = {}
    return list(map(firsts.setdefault, keys, count()))


def _numbers(cells: Cells) -> list[str]:
    """Stored numbers as the rig spells them, though a spreadsheet may have saved them otherwise."""
    texts: Iterable[str] = cells
    if "," in (joined := "".join(cells)) or "E" in joined:
        texts = (decimal(number(each, 0)) if {",", "E"} & {*each} else each for each in cells)
    return [text.removesuffix(".0") for text in texts]
