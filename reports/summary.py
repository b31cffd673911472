"""The compact table that ends a run in the terminal, made from the run folder alone."""

from collections.abc import Sequence
from pathlib import Path

from reports.csv_files import one_line
from reports.digest import SOURCES, Digest
from reports.stored_run import StoredRun


def summary(folder: str | Path) -> list[str]:
    digest = Digest(StoredRun(folder))
    findings = [f"{verdict} {text}".strip() for verdict, text in digest.findings]
    ending = [_verdict(digest), f"Run folder: {folder}"]
    blocks = [_quantities(digest), findings, digest.notices, ending]
    return [one_line(line) for block in blocks if block for line in ["", *block]][1:]


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Lines in which the cells of a column start below each other."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, map(one_line, row), widths)).rstrip() for row in rows]


def _quantities(digest: Digest) -> list[str]:
    rows = [("quantity", "n", "value", "limits", "verdict")]
    for plan in dict.fromkeys(plan for plan, _ in digest.tallies):
        rows.append((plan, "", "", "", ""))
        rows += [
            (f"  {name}", str(tally.verdicts.total()), tally.values, tally.limits, tally.verdict)
            for (its_plan, name), tally in digest.tallies.items()
            if its_plan == plan
        ]
    return aligned(rows) if digest.tallies else []


def _verdict(digest: Digest) -> str:
    record = digest.record
    unit = f" for serial {record.serial}" if record.serial else ""
    asides = filter(None, [digest.caveat, SOURCES.get(record.source)])
    return f"Verdict{unit}: {record.outcome}" + "".join(f" ({aside})" for aside in asides)
