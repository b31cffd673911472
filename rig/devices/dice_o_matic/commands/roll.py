"""`rig dice roll`."""

import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated

import typer
from filelock import FileLock, Timeout

from drivers.errors import BenchError, InputError, RigError, suggest
from reports.limits import Limits
from reports.run import Run
from reports.summary import summary, summary_data
from reports.terminal import as_json
from reports.verdicts import Verdict
from rig.bench import interrupts
from rig.bench.bench import Bench
from rig.bench.choice import choose_file
from rig.bench.file import BenchFile
from rig.bench.host import Scenario, host_for
from rig.cli.options import BenchOption, JsonOption
from rig.devices.dice_o_matic import DEVICE
from rig.devices.dice_o_matic.bank.courier import Courier
from rig.devices.dice_o_matic.bank.opening import default_bank, open_bank
from rig.devices.dice_o_matic.bank.spool import Spool
from rig.devices.dice_o_matic.commands.roll_status import Status
from rig.devices.dice_o_matic.controller import USUAL_BAND, Band, Controller
from rig.devices.dice_o_matic.logbook import HOUR, LIMITS, Logbook
from rig.devices.dice_o_matic.machine import Machine
from rig.devices.dice_o_matic.roller import Roller
from rig.devices.dice_o_matic.specification import specification_of

BENCH_FAULTS = "rig.sim.bench_faults:FAULTS"  # by name, for the simulator is a layer above
WAY_OUT = "The machine stays off until someone has seen to it and run `rig dice roll --clear`."


def dice_roll(
    bench: BenchOption = None,
    bank: Annotated[
        str | None,
        typer.Option(metavar="FILE|URL", help="By default bank.sqlite, or simulated-bank.sqlite."),
    ] = None,
    spool: Annotated[
        Path | None,
        typer.Option(help="Keeps unsent rolls, and a halt. By default beside the bench file."),
    ] = None,
    full: Annotated[int, typer.Option(min=1, help="Stop at this level.")] = USUAL_BAND.full,
    low: Annotated[
        int | None, typer.Option(help="Start below this level. By default 92 % of full.")
    ] = None,
    hours: Annotated[
        float | None, typer.Option(min=0, help="End after this long, and not only at Ctrl-C.")
    ] = None,
    palette: Annotated[Path | None, typer.Option(help="From `rig dice read --calibrate`.")] = None,
    limits: Annotated[Path | None, typer.Option(help="Overrides the hourly limits.")] = None,
    report_dir: Annotated[Path | None, typer.Option(help="By default reports/runs.")] = None,
    fault: Annotated[list[str] | None, typer.Option(help="Give the simulator a fault.")] = None,
    clear: Annotated[
        bool, typer.Option("--clear", help="Lift a halt, and end. It starts nothing.")
    ] = False,
    json: JsonOption = False,
) -> None:
    """Run the Dice-O-Matic whenever its bank runs low, and bank its rolls."""
    file = choose_file(bench)
    simulated = _is_simulated(file)
    band = Band(math.ceil(full * USUAL_BAND.low / USUAL_BAND.full) if low is None else low, full)
    hourly, faults = Limits.load(LIMITS, override=limits), list(map(_known_fault, fault or ()))
    with ExitStack() as stack:
        kept = stack.enter_context(_own(spool or _spool_of(file, simulated), simulated))
        if clear or kept.halt:
            raise typer.Exit(_answer_halt(kept, clear, json))
        target = stack.enter_context(open_bank(bank or default_bank(simulated), simulated))
        courier = Courier(kept, target)
        courier.deliver()  # a bank that refuses us does so before anything moves
        scenario = Scenario(faults, repetition=_repetition(kept, courier))
        opened = stack.enter_context(Bench(file, host_for(file, scenario)).start())
        machine = _assemble(opened, band, palette, kept, courier)
        run = Run(opened, limits=hourly, report_dir=report_dir)
        with run:
            _operate(opened, machine, run, math.inf if hours is None else hours * HOUR)
        _conclude(run, kept.halt, json)


def _is_simulated(file: BenchFile) -> bool:
    """Stored pictures give the same rolls every time, so they are no better than simulated ones."""
    if missing := [name for name in ("relays", "ir_sync", "camera") if name not in file.tables]:
        raise InputError(f"the machine needs [{'], ['.join(missing)}] in {file.origin}")
    return (
        file.options.simulated or file.tables["camera"].role_settings.driver.lower() == "pictures"
    )


def _spool_of(file: BenchFile, simulated: bool) -> Path:
    """Beside the bench file, so that a start from another folder finds the same halt."""
    return Path(file.origin).resolve().with_suffix(".simulated.spool" if simulated else ".spool")


@contextmanager
def _own(path: Path, simulated: bool) -> Iterator[Spool]:
    try:
        held = FileLock(f"{path}.lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"another `rig dice roll` is using {path}; stop it first") from None
    except OSError as error:
        raise InputError(f"cannot keep {path}: {error.strerror}; give --spool FILE") from None
    with held, closing(Spool(path, simulated)) as spool:
        yield spool


def _answer_halt(spool: Spool, clear: bool, json: bool) -> int:
    halt = spool.halt
    if clear:
        spool.latch("")
        text = f"Cleared: {halt}." if halt else "The machine was not halted."
    else:
        text = f"HALTED by {halt}.\n{WAY_OUT}"
    typer.echo(as_json({"halt": halt or None, "cleared": clear}) if json else text)
    return 0 if clear else 1


def _known_fault(name: str) -> str:
    """Refuses a fault that neither the machine nor a bench has, since it would change nothing."""
    simulated = DEVICE.simulated
    lists = [*simulated.faults, *simulated.slow_faults, BENCH_FAULTS]
    known = [fault.name for each in lists for fault in resolve_name(each)]
    if name.lower() not in known:
        raise InputError(f"the machine has no fault {name!r}; {suggest(name, known)}")
    return name


def _repetition(spool: Spool, courier: Courier) -> int:
    """Picks the simulator's throws by the rolls made so far, so that no start repeats another's."""
    return time.time_ns() if courier.banked is None else courier.banked + spool.rolls()


def _assemble(
    bench: Bench, band: Band, palette: Path | None, spool: Spool, courier: Courier
) -> Machine:
    if reason := bench.lacks("camera"):
        raise BenchError(f"the machine has no camera: {reason}")
    camera = bench.camera  # first, for it is what says that OpenCV is missing
    from rig.devices.dice_o_matic.readers import reader_for

    controller = Controller(band, specification_of(bench))
    reader = reader_for(controller.specification, palette)
    roller = Roller(bench, controller, camera, reader)
    return Machine(bench.clock, controller, roller, spool, courier)


def _operate(bench: Bench, machine: Machine, run: Run, seconds: float) -> None:
    from rig.devices.dice_o_matic.album import Album  # these need OpenCV
    from rig.devices.dice_o_matic.audit_page import AuditPage

    logbook = Logbook(run, machine)
    album = Album(run.folder, machine.controller.specification.picture_megabytes * 1e6)
    machine.roller.on_picture = album.add
    title = f"{bench.title}\nPage: {run.folder / 'report.html'}"
    status = Status(title, machine, logbook, endless=seconds == math.inf)

    def carry_on() -> bool:
        interrupts.raise_if_stopped()
        logbook.keep_up()
        status.refresh()
        return logbook.seconds < seconds

    try:
        with AuditPage(run.folder, machine, album).kept_fresh():
            with suppress(KeyboardInterrupt), machine.courier.in_background(), status.shown():
                machine.run(carry_on)
            machine.courier.deliver()
    except RigError as error:
        run.add_error(str(error))
        raise
    finally:
        bench.shut_down()
        logbook.write()


def _conclude(run: Run, halt: str, json: bool) -> None:
    if json:
        typer.echo(as_json(summary_data(run.folder) | {"halt": halt or None}))
    else:
        typer.echo("\n".join([*summary(run.folder), *([WAY_OUT] if halt else [])]))
    verdict = run.close().verdict
    raise typer.Exit({Verdict.PASS: 0, Verdict.ERROR: 2}.get(verdict, 1))
