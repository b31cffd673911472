"""`rig faults`, where the bench file names a board of the user's own."""

from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import typer

from drivers.errors import InputError, suggest
from reports.diagnosis.dictionary import FILE_NAME, FaultDictionary
from reports.errors import ReportError, writing
from reports.pages.filling import fill
from reports.run_record import replace_file
from reports.terminal import as_json
from rig.bench.file import BenchFile
from rig.cli.faults_output import print_list, with_progress
from rig.cli.options import RUNS
from rig.sim.board.design import Design
from rig.sim.board.faults import PartFault, find_part_fault
from rig.sim.coverage.report import Coverage, Finding
from rig.sim.coverage.survey import Survey
from rig.sim.coverage.trials import Trials

PAGE = RUNS / "faults.html"
MAX_QUANTITIES = 2
"""The most quantities that one line of the terminal names."""


def list_faults(file: BenchFile, names: list[str], json: bool) -> None:
    """Prints each fault's name and what it is."""
    chosen = _chosen(Design.of(file), names, file)
    print_list({fault.name: fault.description for fault in chosen}, json)


def survey_board(
    file: BenchFile,
    names: list[str],
    plans: Path | None,
    limits: Path | None,
    answers: Path | None,
    *,
    save: bool,
    units: int,
    page: Path | None,
    json: bool,
) -> None:
    """Runs the user's plans on each fault. The status is 1 if one that is not accepted escapes."""
    if save and names:
        raise InputError("--save needs every fault, or it would blame the wrong part; name none")
    design = Design.of(file)
    chosen, accepted = _chosen(design, names, file), _accepted(design, file)
    options: dict[str, Any] = {"limits": [limits.absolute()]} if limits else {}
    options |= {"answers": answers.absolute()} if answers else {}
    trials = Trials(file, _plans(plans, file), **options)
    survey = Survey(design, trials, with_progress)
    if save or (design.spreads and not names):
        survey.run_sound(units)
    survey.run_faults(chosen, paths=save)
    notes = []
    if save:
        (dictionary := survey.dictionary()).write(trials.folder / FILE_NAME)
        notes.append(f"Dictionary: {trials.folder / FILE_NAME}")
        if not design.spreads:
            notes.append("With no `tolerance`, it will match few real boards; add one.")
    known = dictionary if save else _saved(trials)
    coverage = Coverage.of(file.options.simulator.board, survey, accepted, known)
    if page or not names:
        notes.append(f"Page: {_write_page(coverage, page or PAGE)}")
    typer.echo(as_json(coverage.as_data()) if json else "\n".join([*_lines(coverage), *notes]))
    raise typer.Exit(any(fault.is_open for fault in coverage.faults))


def _chosen(design: Design, names: list[str], file: BenchFile) -> list[PartFault]:
    if not design.faults:
        raise InputError(
            f"{file.options.simulator.board} has no faults to try; give a netlist parts, or "
            'a class faults = {"name": "what it is"}'
        )
    if sized := next((name for name in names if "=" in name), None):
        raise InputError(f"to try one size, run the plans themselves: pytest . --fault {sized}")
    named = [find_part_fault(name, design.faults)[0] for name in names]
    return list(dict.fromkeys(named or design.faults.values()))


def _accepted(design: Design, file: BenchFile) -> dict[str, bool]:
    """A name may hold `*`. One that fits no fault is a mistake, or a part that has gone."""
    names = [fault.name for fault in design.faults.values()]
    accepted: dict[str, bool] = {}
    for pattern in file.options.simulator.accepted_escapes:
        if not (fitting := {n for n in names if fnmatchcase(n.lower(), pattern.lower())}):
            raise InputError(
                f"{file.origin}: simulator.accepted_escapes: the board has no fault {pattern!r}; "
                + suggest(pattern, names)
            )
        accepted |= dict.fromkeys(fitting, "*" not in pattern)
    return accepted


def _plans(named: Path | None, file: BenchFile) -> Path:
    if named and not named.exists():
        raise InputError(f"--plans: there is no {named}; name the folder of your plans")
    beside = Path(file.origin).parent
    return named or (beside if any(beside.rglob("test_*.py")) else Path())


def _saved(trials: Trials) -> FaultDictionary | None:
    """The one beside the plans, if it still holds."""
    with suppress(ReportError):
        known, nominal = FaultDictionary.read(trials.folder / FILE_NAME), trials.nominal
        if not known.change(trials.folder, nominal.signature, nominal.settings):
            return known
    return None


def _write_page(coverage: Coverage, path: Path) -> Path:
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, fill("coverage.html", coverage=coverage))
    return path


def _lines(coverage: Coverage) -> list[str]:
    """What is open comes last, where it stays on the screen."""
    width = max(len(fault.name) for fault in coverage.faults)
    faults = sorted(coverage.faults, key=lambda fault: (fault.is_open, fault.outcome != "caught"))
    lines = [f"{fault.name:{width}}  {_words(fault)}" for fault in faults]
    lines += ["", f"SIMULATED: {coverage.sentence}"]
    if loss := coverage.yield_loss:
        lines += [loss.sentence, *(f"  {reason}" for reason in loss.reasons)]
    if coverage.needless:
        lines.append(f"Caught, so they can leave accepted_escapes: {', '.join(coverage.needless)}")
    if any(fault.is_open for fault in faults):
        lines.append(
            "Add a test for each that is left, or list it in [simulator] accepted_escapes."
        )
    return lines


def _words(fault: Finding) -> str:
    if fault.outcome != "caught":
        return f"{fault.label}: {fault.reason or fault.description}"
    shown, more = fault.quantities[:MAX_QUANTITIES], len(fault.quantities) - MAX_QUANTITIES
    since = f" from {fault.drift}" if fault.drift else ""
    return f"caught{since} by {', '.join(shown) or fault.reason}" + (
        f" and {more} more" if more > 0 else ""
    )
