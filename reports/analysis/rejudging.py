"""One stored run under other limits: what each value, and then the unit, would have got."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from drivers.reading import Reading
from reports import limits_file
from reports.conclusion import NOTHING_JUDGED
from reports.conditions import comparable, phrase
from reports.digest import Digest
from reports.limits import Limits
from reports.limits_file import PlanLimits
from reports.limits_matching import Kind
from reports.row_judging import judge_value
from reports.rows import Row
from reports.stored_run import StoredRun
from reports.verdicts import NOT_PASSED, Verdict


@dataclass(frozen=True)
class Rejudged:
    """A run's verdict before and after, and the reasons for any difference."""

    run_id: str
    serial: str
    source: str
    before: str
    after: str
    flipped: bool
    changes: list[str]
    complete: bool
    unmeasured: list[str]
    """The points and settings that the new limits ask for, and at which the run did not measure."""


def rejudge(digest: Digest, file: Path, plans: Iterable[str]) -> Rejudged:
    """The file overrides the run's own limits. It may name any of `plans`."""
    run, record = digest.run, digest.record
    old, asked, new = run.limits(), run.limits(), run.limits()
    asked.override(file, plans)
    # Without the sweeps, or a value that failed would lose its limit along with its point.
    new.merge({plan: PlanLimits(rules=p.rules) for plan, p in limits_file.read(file).items()})
    verdicts, changes = set(), []
    for row in run.rows():
        verdicts.add((again := _again(run, row, old, new)).verdict)
        if again.verdict != row.verdict and NOT_PASSED & {row.verdict, again.verdict}:
            changes.append(f"{again.verdict} {row.plan}: {again.message} (was {row.verdict})")
    unmeasured = list(_unmeasured(digest, asked))
    # A limit at a point that was never swept is no typo.
    whole = _whole_plans(digest, verdicts) - {plan for plan, _ in unmeasured}
    errors = run.unused_limits(new, whole) + _lasting_errors(digest, old)
    if record.finished and record.verdict in NOT_PASSED and not digest.findings:
        errors.append(f"nothing in its files says why it is {record.verdict}; restore them")
    verdict = Verdict.worst([*verdicts, *(Verdict(test.outcome) for test in digest.own_failures)])
    if verdict is Verdict.INFO and not record.log_only:
        errors.append(NOTHING_JUDGED)
    if errors or record.errors:
        verdict = Verdict.ERROR
    elif unmeasured and verdict not in NOT_PASSED:
        verdict = Verdict.INCONCLUSIVE
    elif record.log_only and verdict is Verdict.PASS:
        verdict = Verdict.INFO
    before, after = record.outcome, verdict if record.finished else record.outcome
    gaps = [f"{plan}: {text}" for plan, text in unmeasured]
    in_part = [text for plan in sorted(asked.plans()) for text in asked.overridden_in_part(plan)]
    complete = record.complete and not in_part
    labels = record.run_id, record.serial, record.source
    return Rejudged(
        *labels, before, after, after != before, errors + changes + in_part, complete, gaps
    )


def _again(run: StoredRun, row: Row, old: Limits, new: Limits) -> Row:
    """A value whose limit is unchanged keeps its verdict, whichever release gave it."""
    kind: Kind = "a waveform" if row.waveform else "a number" if row.text is None else "text"
    was, now = (each.find(row.plan, row.name, row.conditions, "", kind) for each in (old, new))
    if was == now:
        return row
    value: object
    if row.waveform:
        from reports.waveform_files import read_trace  # loads NumPy

        value = read_trace(run.folder, row.waveform)
    elif row.text is not None:
        value = row.text
    elif row.uncertainty is None:
        value = row.value
    elif not row.uncertainty and row.value % 1 == 0 and row.unit == (was.unit or ""):
        value = int(row.value)
    else:
        value = Reading(row.value, row.uncertainty, row.unit)
    again, _ = judge_value(new, row.plan, row.name, row.conditions, value, row.condition_units)
    advice = again.advice or (row.advice if row.verdict is Verdict.INCONCLUSIVE else "")
    return replace(again, advice=advice, waveform=row.waveform, budget=row.budget)


def _unmeasured(digest: Digest, asked: Limits) -> Iterator[tuple[str, str]]:
    """For each plan that ran, the points and settings that differ from those it ran with."""
    ran = {plan for plan, _ in digest.tallies}
    used, wanted = (
        limits_file.parse(document, digest.record.run_id, stored=True)
        for document in (digest.record.limits, asked.describe())
    )
    for plan in sorted(ran & wanted.keys()):
        for key, parameter in wanted[plan].parameters.items():
            had = used.get(plan, PlanLimits()).parameters.get(key)
            known = set(map(comparable, _points(had.value))) if had else set()
            for point in _points(parameter.value):
                if comparable(point) not in known:
                    where = phrase({key: point}, {key: parameter.unit or ""})
                    yield plan, f"not measured with {where}, so it cannot pass; run it again"


def _points(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _whole_plans(digest: Digest, verdicts: set[Verdict]) -> set[str]:
    """As in a live run, a failure is not hidden behind limits that were never reached."""
    if verdicts & {Verdict.FAIL, Verdict.ERROR} and not digest.record.limit_errors:
        return set()
    skips = [test for test in digest.tests if test.outcome == "SKIPPED"]
    return set(digest.record.whole_plans) - {test.plan for test in digest.own_failures + skips}


def _lasting_errors(digest: Digest, old: Limits) -> list[str]:
    """Only an unused limit can be mended here: a renamed plan, say, is still renamed."""
    errors = [text for text in digest.record.limit_errors if not text.startswith("no value was")]
    unused = digest.run.unused_limits(old, digest.record.whole_plans) if errors else []
    return errors if len(errors) > len(unused) else []
