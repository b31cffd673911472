"""Judges stored runs again under other limits. Nothing is written."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from reports.analysis.rejudging import Rejudged, rejudge
from reports.digest import SOURCES, Digest
from reports.errors import ReportError
from reports.limits import Limits
from reports.loading import open_runs
from reports.stored_run import StoredRun
from reports.terminal import aligned, counted, paragraphs
from reports.verdicts import Verdict

MAX_REASONS = 5


@dataclass(frozen=True)
class Judgement:
    """Stored runs under other limits."""

    runs: list[Rejudged]
    left_out: list[str]
    notes: list[str]

    @property
    def passed(self) -> bool:
        """Whether every run was read and passes, or is a log with nothing out of its limits."""
        accepted = (Verdict.PASS, Verdict.INFO)
        return not self.left_out and all(run.after in accepted for run in self.runs)

    def lines(self) -> list[str]:
        """The runs that flip and why, what was not measured, and the totals."""
        flips = [run for run in self.runs if run.flipped]
        passes = [run for run in self.runs if run.after == Verdict.PASS]
        total = f"{counted(len(self.runs), 'run')}: {len(flips)} flipped, {len(passes)} now pass"
        if partial := sum(not run.complete for run in passes):
            total += f" ({partial} not complete, and so no pass of a unit)"
        gaps = Counter(gap for run in self.runs for gap in run.unmeasured)
        unmeasured = [f"{gap} ({counted(count, 'run')})" for gap, count in gaps.items()]
        sources = sorted({SOURCES[run.source] for run in self.runs if run.source in SOURCES})
        notes = unmeasured + self.left_out + self.notes
        return paragraphs(_flip_lines(flips), notes, [total, *sources])


def _flip_lines(flips: list[Rejudged]) -> Iterator[str]:
    heads = [
        (r.serial or "(no serial)", r.run_id, r.source, r.before, "->", r.after) for r in flips
    ]
    for head, run in zip(aligned(heads), flips, strict=True):
        yield head
        yield from (f"  {change}" for change in run.changes[:MAX_REASONS])
        if len(run.changes) > MAX_REASONS:
            yield f"  and {len(run.changes) - MAX_REASONS} more"


def judge_again(folders: Iterable[Path], limits_file: Path) -> Judgement:
    """The file overrides the limits that each run used, key by key."""
    left_out: list[str] = []
    digests = list(_readable(open_runs(folders, left_out), left_out))
    if not digests:
        raise ReportError(f"no run could be read; {left_out[0]}")
    measured = {plan for digest in digests for plan, _ in digest.tallies}
    known = measured.union(*(digest.record.limits for digest in digests)) - {"version"}
    runs = [rejudge(digest, limits_file, known) for digest in digests]
    return Judgement(runs, left_out, _idle_limits(digests, limits_file, measured))


def _readable(runs: list[StoredRun], left_out: list[str]) -> Iterator[Digest]:
    for run in runs:
        try:
            yield Digest(run)
        except ReportError as error:
            left_out.append(f"left out: {error}")


def _idle_limits(digests: list[Digest], file: Path, plans: set[str]) -> list[str]:
    """A misspelt limit flips nothing, which must not be taken for good news."""
    limits = Limits.load(file)
    return [
        f"had no effect: {message}"
        for plan in sorted(plans)
        for message in limits.unmeasured(
            plan, (point for digest in digests for point in digest.run.points(plan, limits))
        )
    ]
