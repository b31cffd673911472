"""`rig faults`, where the bench file names no board: the faults of the dice."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import typer

from drivers.errors import BenchError, InputError
from reports.diagnosis.matching import MAX_CANDIDATES
from rig.bench.choice import choose_file
from rig.cli.faults_output import faults_as_json, print_list, with_progress
from rig.cli.run import PLANS, installed_plans
from rig.sim.coverage.trials import Trials
from rig.sim.fault import Fault
from rig.sim.faults import DEVICE_FAULTS, find_fault


class Catch(NamedTuple):
    """What the plans made of one fault."""

    name: str
    description: str
    caught_by: list[str]
    diagnosis: str
    candidates: list[str]


def survey_dice(names: list[str], all_plans: bool, list_: bool, json: bool) -> None:
    """Prints which of the installed plans catch each fault."""
    chosen = list(dict.fromkeys(map(find_fault, names)) or DEVICE_FAULTS)
    if others := [fault.name for fault in chosen if fault not in DEVICE_FAULTS]:
        raise InputError(f"{others[0]} is a fault of the bench; try `rig run --fault {others[0]}`")
    if list_:
        return print_list({fault.name: fault.description for fault in chosen}, json)
    catches = _catches(chosen, all_plans)
    as_data = [catch._asdict() for catch in catches]
    typer.echo(faults_as_json(as_data) if json else "\n".join(_matrix(catches)))
    raise typer.Exit(not all(catch.caught_by for catch in catches))


def _catches(faults: Sequence[Fault], all_plans: bool) -> list[Catch]:
    def plans_for(*some: Fault) -> str:
        """The folders of the plans that could see them, as pytest's -k takes them."""
        folders = {folder for fault in some for folder in DEVICE_FAULTS[fault].plans}
        return "" if all_plans else " or ".join(sorted(folders))

    arguments = ["--disable-plugin-autoload", "-p", "fixtures.plugin", "--assert=plain"]
    arguments += installed_plans(PLANS)
    trials = Trials(choose_file("sim"), PLANS, arguments, keyword=plans_for(*faults))
    if trials.nominal.plans or not trials.nominal.signature.symptoms:
        raise BenchError(f"the plans fail with no fault at all: {trials.nominal.reason}")
    tasks = [partial(trials.run, [fault.name], keyword=plans_for(fault)) for fault in faults]
    runs = trials.in_parallel("Faults", tasks, with_progress)
    for fault, run in zip(faults, runs, strict=True):
        if not run.signature.symptoms:
            raise BenchError(f"the plans did not run with {fault.name}: {run.reason}")
    return [
        Catch(fault.name, fault.description, run.plans, run.diagnosis, run.candidates)
        for fault, run in zip(faults, runs, strict=True)
    ]


def _matrix(catches: list[Catch]) -> list[str]:
    plans = sorted({plan for catch in catches for plan in catch.caught_by})
    width = max(len(catch.name) for catch in catches)
    lines = [f"{'':{width}}  {'| ' * n}{plan}" for n, plan in enumerate(plans)]
    for catch in catches:
        marks = "".join("X " if plan in catch.caught_by else ". " for plan in plans)
        words = catch.diagnosis if catch.caught_by else "ESCAPED"
        lines.append(f"{catch.name:{width}}  {marks} {words}".rstrip())
    caught = sum(bool(catch.caught_by) for catch in catches)
    named = sum(c.name in c.candidates and len(c.candidates) <= MAX_CANDIDATES for c in catches)
    return [
        *lines,
        f"\nSIMULATED: {caught} of {len(catches)} caught, and {named} named among at most "
        f"{MAX_CANDIDATES} candidates.",
    ]
