"""The compact table that ends a run in the terminal, made from the run folder alone."""

from pathlib import Path

from reports.digest import SOURCES, Digest
from reports.stored_run import StoredRun
from reports.terminal import aligned, paragraphs

MAX_QUANTITIES = 30
"""Past this, the table has a line for each plan, unless the whole table is asked for."""
MAX_UNCHECKED = 12


def summary(folder: str | Path, *, whole: bool = False) -> list[str]:
    """The lines for a person. `whole` lists every quantity and gap, however many they are."""
    digest = Digest(StoredRun(folder))
    findings = [f"{verdict} {text}".strip() for verdict, text in digest.findings]
    ending = [_verdict(digest), f"Run folder: {folder}"]
    brief = not whole and len(digest.tallies) > MAX_QUANTITIES
    table = _plans(digest) if brief else _quantities(digest)
    return paragraphs(table, findings, digest.notices, _unchecked(digest, whole), ending)


def summary_data(folder: str | Path) -> dict[str, object]:
    """The same for a program, in SI units."""
    digest = Digest(StoredRun(folder))
    quantities = [
        {"plan": plan, "name": name, "unit": tally.first.unit, "n": tally.verdicts.total()}
        | {"least": tally.least, "most": tally.most, "verdict": tally.verdict}
        for (plan, name), tally in digest.tallies.items()
    ]
    keys = {"run_id", "serial", "source", "verdict", "finished", "complete", "unchecked"}
    return digest.record.model_dump(include=keys) | {
        "quantities": quantities,
        "findings": [{"verdict": verdict, "text": text} for verdict, text in digest.findings],
        "notices": digest.notices,
    }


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


def _plans(digest: Digest) -> list[str]:
    rows = [("plan", "values", "verdict")]
    failing = (test.plan for test in digest.own_failures)
    for plan in dict.fromkeys([*(plan for plan, _ in digest.tallies), *failing]):
        tallies = [tally for (its_plan, _), tally in digest.tallies.items() if its_plan == plan]
        count = sum(tally.verdicts.total() for tally in tallies)
        rows.append((plan, str(count), digest.verdict_of(plan)))
    return [*aligned(rows), "`rig report` with the run's folder lists every quantity."]


def _unchecked(digest: Digest, whole: bool) -> list[str]:
    errors = tuple(digest.record.limit_errors)  # these are among the findings
    subjects: dict[str, list[str]] = {}
    for text in digest.record.unchecked:
        if not text.endswith(errors):
            subject, _, gap = text.partition(": ")
            subjects.setdefault(gap, []).append(subject)
    lines = [f"Unchecked: {', '.join(plans)}: {gap}" for gap, plans in subjects.items()]
    if whole or len(lines) <= MAX_UNCHECKED:
        return lines
    return [*lines[:MAX_UNCHECKED], f"and {len(lines) - MAX_UNCHECKED} more, which run.json lists"]


def _verdict(digest: Digest) -> str:
    record = digest.record
    unit = f" for serial {record.serial}" if record.serial else ""
    covers = f"covers {', '.join(record.devices)}" if record.devices else ""
    parts = [covers, digest.retries, SOURCES.get(record.source), digest.caveat]
    asides = "; ".join(filter(None, parts))
    return f"Verdict{unit}: {record.outcome}" + (f" ({asides})" if asides else "")
