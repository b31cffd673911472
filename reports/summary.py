"""The compact table that ends a run in the terminal, made from the run folder alone."""

from pathlib import Path

from reports.digest import SOURCES, Digest
from reports.stored_run import StoredRun
from reports.terminal import aligned, paragraphs


def summary(folder: str | Path) -> list[str]:
    digest = Digest(StoredRun(folder))
    findings = [f"{verdict} {text}".strip() for verdict, text in digest.findings]
    ending = [_verdict(digest), f"Run folder: {folder}"]
    return paragraphs(_quantities(digest), findings, digest.notices, ending)


def summary_data(folder: str | Path) -> dict[str, object]:
    """The same for a program, in SI units."""
    digest = Digest(StoredRun(folder))
    quantities = [
        {"plan": plan, "name": name, "unit": tally.first.unit, "n": tally.verdicts.total()}
        | {"least": tally.least, "most": tally.most, "verdict": tally.verdict}
        for (plan, name), tally in digest.tallies.items()
    ]
    keys = {"run_id", "serial", "source", "verdict", "finished", "complete"}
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


def _verdict(digest: Digest) -> str:
    record = digest.record
    unit = f" for serial {record.serial}" if record.serial else ""
    asides = filter(None, [digest.caveat, SOURCES.get(record.source)])
    return f"Verdict{unit}: {record.outcome}" + "".join(f" ({aside})" for aside in asides)
