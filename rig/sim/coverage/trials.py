"""Runs the plans on one simulated unit after another, each in a process of its own.

So no run can leave anything behind for the next. Where the system can fork, each process starts
with the libraries loaded, which would otherwise take longer than the plans do.
"""

import gc
import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import chdir
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Self, TypeVar

from drivers.errors import BenchError
from reports.diagnosis.signature import Signature, settings_of
from reports.stored_run import StoredRun
from reports.verdicts import Verdict
from rig.bench.file import BenchFile
from rig.devices.diagnosis import diagnose

RUN_PLANS = "fixtures.trial:run_plans"
"""Found by name, as only the fixtures know pytest."""
MAX_SECONDS = 600

T = TypeVar("T")
Progress = Callable[[Iterable[object], str, int], Iterable[object]]
"""Passes on what it is given, and shows a title and how many of so many have come."""


@dataclass
class Trial:
    """How one run ended."""

    verdict: Verdict
    reason: str = ""
    """The first thing that was wrong."""
    plans: list[str] = field(default_factory=list)
    """Those that FAIL. An ERROR or an INCONCLUSIVE is no catch."""
    quantities: list[str] = field(default_factory=list)
    """Each that fails, as `plan.name`."""
    diagnosis: str = ""
    """What the rules of the built-in devices make of it."""
    candidates: list[str] = field(default_factory=list)
    signature: Signature = field(default_factory=Signature)
    settings: dict[str, Any] = field(default_factory=dict)
    modules: dict[str, str] = field(default_factory=dict)
    """The file of each module that the first run loaded."""

    @classmethod
    def of(cls, folder: Path) -> Self:
        """Reads a run's folder."""
        run = StoredRun(folder)
        tests, suspects = run.tests(), diagnose(folder).values()
        failed = [test for test in tests if test.outcome == Verdict.FAIL]
        doubtful = [row for row in run.rows() if row.verdict not in (Verdict.PASS, Verdict.INFO)]
        quantities = [f"{row.plan}.{row.name}" for row in doubtful if row.verdict is Verdict.FAIL]
        reasons = [f"{t.plan}: {t.reason}" for t in failed + tests if t.failed_for_its_own_reason]
        reasons += [f"{row.plan}: {row.message}" for row in doubtful]
        return cls(
            verdict=run.record.verdict,
            reason=next(iter([*reasons, *run.record.errors, *run.record.limit_errors]), ""),
            plans=sorted({test.plan for test in failed}),
            quantities=list(dict.fromkeys(quantities)),
            diagnosis="; ".join(suspect.text for suspect in suspects),
            candidates=[name for suspect in suspects for name in suspect.candidates],
            signature=Signature.of(run),
            settings=settings_of(run.record.limits),
        )


class Trials:
    """The bench is simulated in each process, whatever its file says.

    pytest is given `arguments`, or else `plans` alone. `options` go by the names that its
    `config.option` has for them, and win over the project's own configuration.
    """

    def __init__(
        self, file: BenchFile, plans: Path, arguments: Sequence[str] = (), **options: object
    ) -> None:
        simulator = {k: v for k, v in file.document.get("simulator", {}).items() if k != "address"}
        self._document = {**file.document, "simulated": True, "simulator": simulator}
        self._origin, self._arguments = file.origin, arguments or [str(plans.absolute())]
        self._options = {"fault": [], "serial": [], **options}
        self.folder = (plans if plans.is_dir() else plans.parent).absolute()
        self._stopped = False
        self._context: Any = multiprocessing.get_context("spawn")
        self.nominal = self._in_a_process({}, list_modules=True)
        """The run of a sound unit, with each part at its value."""
        modules = {name: Path(path) for name, path in self.nominal.modules.items()}
        own = {name: path for name, path in modules.items() if self._is_the_users(name, path)}
        self.files = sorted(set(own.values()))
        """The user's own code, which that run loaded."""
        if sys.platform == "linux":
            from multiprocessing import forkserver

            self._context = multiprocessing.get_context("forkserver")
            self._context.set_forkserver_preload([name for name in modules if name not in own])
            with chdir(Path(__file__).parents[3]):  # it imports from its working folder first
                forkserver.ensure_running()

    def run(
        self, faults: Sequence[str] = (), serial: str = "", seed: int = 0, **options: object
    ) -> Trial:
        """Several threads may call it at once."""
        if self._stopped:
            raise BenchError("the survey was stopped")
        unit = {"fault": list(faults), "serial": [serial] * bool(serial), "sim_seed": seed}
        return self._in_a_process(unit | options)

    def in_parallel(
        self, title: str, tasks: Sequence[Callable[[], T]], progress: Progress
    ) -> list[T]:
        """Does as many tasks at once as there are cores. After an error, no more runs begin."""
        pool = ThreadPoolExecutor(os.cpu_count())
        futures = [pool.submit(task) for task in tasks]
        try:
            for _ in progress((f.result() for f in as_completed(futures)), title, len(tasks)):
                pass
            return [future.result() for future in futures]
        finally:
            self._stopped = not all(future.done() for future in futures)
            pool.shutdown(cancel_futures=True)

    def _is_the_users(self, name: str, path: Path) -> bool:
        if name.partition(".")[0] in ("drivers", "fixtures", "reports", "rig", "__mp_main__"):
            return False
        installed = "site-packages" in path.parts or path.is_relative_to(sys.base_prefix + "/lib")
        return not installed and (path.is_relative_to(self.folder) or path.name == "conftest.py")

    def _in_a_process(self, options: Mapping[str, Any], list_modules: bool = False) -> Trial:
        ours, theirs = self._context.Pipe(duplex=False)
        given = {**self._options, **options}
        with ours, tempfile.TemporaryDirectory(prefix="rig-faults-") as scratch:
            task = self._document, self._origin, self._arguments, given, Path(scratch), list_modules
            process = self._context.Process(target=_try, args=(theirs, *task))
            with theirs:
                process.start()
            try:
                if not ours.poll(MAX_SECONDS):
                    return Trial(Verdict.ERROR, f"the plans did not end in {MAX_SECONDS} s")
                trial: Trial = ours.recv()
            except EOFError:
                raise BenchError(f"the plans' process died: {_last_words(Path(scratch))}") from None
            finally:
                process.kill()
                process.join()
        return trial


def _try(
    parent: Connection,
    document: Mapping[str, Any],
    origin: str,
    arguments: Sequence[str],
    options: Mapping[str, Any],
    scratch: Path,
    list_modules: bool,
) -> None:
    gc.freeze()  # or each collection would copy all the memory that the fork shares
    tempfile.tempdir = str(scratch)
    os.environ["RIG_BENCH"] = "sim"  # for a plan that opens a bench by itself
    with (scratch / "output").open("w") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    bench = {"bench": [BenchFile.of(document, origin)], "recording": [], "replay": None}
    reports = {"report_dir": scratch / "runs", "no_html": True}
    resolve_name(RUN_PLANS)(arguments, {**options, **bench, **reports})
    sys.stdout.flush()
    if found := next(scratch.glob("runs/*/run.json"), None):
        trial = Trial.of(found.parent)
    else:
        trial = Trial(Verdict.ERROR, f"no plan ran: {_last_words(scratch)}")
    if list_modules:
        files = {
            name: vars(module).get("__file__")
            for name, module in list(sys.modules.items())
            if hasattr(module, "__dict__")
        }
        trial.modules = {name: file for name, file in files.items() if file}
    parent.send(trial)


def _last_words(scratch: Path) -> str:
    output = scratch / "output"
    lines = output.read_text(errors="replace").strip().splitlines() if output.exists() else []
    return " ".join(line.strip(" =!") for line in lines[-3:])
