"""Reads a gauge study from a spreadsheet: a row for each value, each part or each trial."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from statistics import median

import pandas as pd

from drivers import units
from drivers.errors import InputError
from reports.csv_files import separator
from reports.errors import ReportError, read_typed_file

_ID = r"s?([ _]?(#|no\.?|nr\.?|number|id|name))?"
_NTH_TRIAL = (
    r"(trial|run|rep|repeat|replicate|reading|measurement|value)[ _#.]*\d{1,2}"
    r"|(\d(st|nd|rd|th)|first|second|third|fourth|fifth)( trial)?"
)
_ROLES = {
    "part": rf"(part|serial){_ID}",
    "operator": rf"(operator|appraiser|inspector){_ID}",
    "value": r"(value|measurement|reading|result)s?",
    "repeat": rf"(trial|repeat|replicate){_ID}",
    "trial": rf"t?[ _#.]*\d{{1,2}}|{_NTH_TRIAL}",
    "each part": r"(p|part)[ _#.]*\d{1,3}",
}
_LABELS, _ACROSS = ("part", "operator", "repeat"), ("trial", "each part")
_SUMMARY = re.compile(r"(\w+ )?(average|avg|ave|mean|range|total)s?[.:]?", re.IGNORECASE)
_NO_READING = re.compile(
    r"\b(average|avg|ave|mean|median|x.?bar|range|total|sum|min(imum)?|max(imum)?|sd|std|stdev"
    r"|nominal|ref|reference|target|master|limit|[lu]sl|tolerance|order)s?\b"
    r"|^\W*(r|result|no|nr|row|#)\W*($|[(\[])",
    re.IGNORECASE,
)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}(?!\d)")


def read_gauge_table(file: Path) -> tuple[pd.DataFrame, str]:
    """The columns part, operator and value, and the values' unit if they have one."""
    lines = read_typed_file(file).splitlines()
    start, delimiter = _find_header(file, lines)
    try:
        table = pd.DataFrame(_entries(lines, start, delimiter))
        if table.empty:
            raise ReportError("has no rows below its headings")
        _check_decimal_mark(list(table["value"]), delimiter)
        values, written = zip(*map(_number, table["line"], table["value"]), strict=True)
        if len(set(written)) > 1:
            raise ReportError("its values differ in unit; give them all one unit, or none")
    except (ReportError, csv.Error) as error:
        raise ReportError(f"{file}: {error}") from None
    return table.assign(value=list(values)), written[0] or ""


def _find_header(file: Path, lines: list[str]) -> tuple[int, str]:
    for place, line in enumerate(lines[:50]):
        roles = set(_roles(line.split(separator(line))))
        if "operator" in roles and (
            "each part" in roles or ("part" in roles and roles & {"value", "trial"})
        ):
            return place, separator(line)
    raise ReportError(
        f"{file} needs a line of headings with part, operator and either value or trial 1, "
        "trial 2 and so on; or with operator, trial, part 1, part 2 and so on"
    )


def _roles(headings: list[str]) -> list[str]:
    """`Value (mm)` is the value too. Bare numbers head the trials, or beside `Trial` the parts."""
    words = [re.split(r"[(\[]", heading)[0].strip(' "\xa0').lower() for heading in headings]
    roles = [next((role for role in _ROLES if re.fullmatch(_ROLES[role], w)), "") for w in words]
    if "part" not in roles and "repeat" in roles:
        roles = ["each part" if w.isdecimal() else r for w, r in zip(words, roles, strict=True)]
        used = ("operator", "repeat", "each part")
    else:
        used = ("operator", "part", "value" if "value" in roles else "trial")
    return [role if role in used else "" for role in roles]


def _entries(lines: list[str], start: int, delimiter: str) -> Iterator[dict[str, object]]:
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    roles = _roles(headings := next(reader))
    _check_headings(roles, headings)
    rows = [(start + reader.line_num, [cell.strip() for cell in row]) for row in reader]
    rows = [(line, cells) for line, cells in rows if _is_measured(roles, cells)]
    used = {at for _, cells in rows for at, cell in enumerate(cells) if cell}
    roles = ["" if role in _ACROSS and at not in used else role for at, role in enumerate(roles)]
    if set(roles) & set(_ACROSS):
        columns = list(zip_longest(headings, *(cells for _, cells in rows), fillvalue=""))
        _check_direction(roles, columns)
        _check_unread(roles, columns)
    labels: dict[str, str] = {}
    for line, cells in rows:
        if any(cells[len(roles) :]):
            raise ReportError(f"line {line} has more cells than headings; quote a decimal comma")
        filled = list(zip_longest(roles, cells, fillvalue=""))
        given = {role: cell.casefold() for role, cell in filled if role in _LABELS and cell}
        merged = given and "value" not in roles  # a form writes a name once, beside its rows
        labels = labels | given if merged else given
        for at, (role, cell) in enumerate(filled):
            if role and not cell and role not in labels:
                raise ReportError(
                    f"line {line} has no {role if role in _LABELS else 'value'} in column "
                    f"{at + 1}; fill it in, or delete the line"
                )
            if role and role not in _LABELS:
                yield {"line": line, "value": cell, "part": headings[at].strip(), **labels}


def _check_headings(roles: list[str], headings: list[str]) -> None:
    if twice := [role for role in ("part", "operator", "value") if roles.count(role) > 1]:
        raise ReportError(f"two columns could be the {twice[0]}; rename one")
    across = " ".join(each for each, role in zip(headings, roles, strict=True) if role in _ACROSS)
    if len(set(re.findall(r"[(\[](\D*?)[)\]]", across))) > 1:
        raise ReportError("its headings differ in unit; give all values in one")


def _check_direction(roles: list[str], columns: list[tuple[str, ...]]) -> None:
    """Bare numbers head whatever the rows are not, so the rows must be what their heading says."""
    by_role = dict(zip(roles, columns, strict=False))
    for role, across, other, pattern in (
        ("part", "trial", "Trial", _NTH_TRIAL),
        ("repeat", "each part", "Part", _ROLES["each part"]),
    ):
        if role in by_role and across in by_role and by_role[across][0].strip().isdecimal():
            heading, *cells = by_role[role]
            if cell := next((each for each in cells if re.fullmatch(pattern, each.lower())), ""):
                raise ReportError(
                    f"the column {heading!r} holds {cell!r}, so it is unclear whether parts or "
                    f"trials go across; if its rows are {other.lower()}s, head it {other}"
                )


def _check_unread(roles: list[str], columns: list[tuple[str, ...]]) -> None:
    """Under an unknown heading, numbers of the readings' size may be more readings."""
    found = [
        (role, each[0], _numbers(each[1:])) for role, each in zip(roles, columns, strict=False)
    ]
    read = [number for role, _, numbers in found if role in _ACROSS for number in numbers]
    for at, (role, heading, numbers) in enumerate(found):
        unknown = not role and numbers and not _NO_READING.search(heading)
        if unknown and read and abs(median(numbers) - median(read)) <= max(read) - min(read):
            like = "Trial 3" if "trial" in roles else "Part 3"
            raise ReportError(
                f"column {at + 1}, {heading!r}, seems to hold readings; "
                f"give it a heading such as {like}, or delete it"
            )


def _numbers(cells: tuple[str, ...]) -> list[float]:
    found = []
    for cell in cells:
        with suppress(ReportError):
            found.append(_number(0, cell)[0])
    return found


def _is_measured(roles: list[str], cells: list[str]) -> bool:
    """Empty rows, repeated headings and a form's rows of averages and ranges are not."""
    labels = {role: cell for role, cell in zip(roles, cells, strict=False) if role in _LABELS}
    unnumbered = re.fullmatch(rf"(?!{_NTH_TRIAL})\D+", labels.get("repeat", "").lower())
    summary = unnumbered or any(map(_SUMMARY.fullmatch, labels.values()))
    return any(cells) and _roles(cells) != roles and not summary


def _check_decimal_mark(texts: list[str], delimiter: str) -> None:
    """1,234 may be a thousand times 1.234, unless another value or the separator settles it."""
    marked = {mark: [text for text in texts if mark in text] for mark in ".,"}
    if marked["."] and marked[","]:
        raise ReportError(f"has both {marked['.'][0]} and {marked[','][0]}; use one decimal mark")
    doubtful = marked["." if delimiter == ";" else ","]
    if doubtful and all(map(_GROUPED.match, doubtful)):
        raise ReportError(
            f"{doubtful[0]} may hold a decimal or a thousands mark; "
            "save it with commas between cells, decimal points and no thousands marks"
        )


def _number(line: int, text: str) -> tuple[float, str | None]:
    try:
        return units.parse(text.replace(",", "."))
    except InputError as error:
        raise ReportError(f"line {line}: {error}") from None
