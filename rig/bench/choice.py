"""Which bench is meant."""

import os
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from drivers.errors import InputError
from rig.bench.device import devices
from rig.bench.file import BenchFile
from rig.bench.host import Host, Scenario, host_for
from rig.bench.recorded import RecordedHost
from rig.bench.replay import ReplayHost

BENCH_VARIABLE = "RIG_BENCH"
SIMULATOR_FOLDER = Path(__file__).parents[1] / "sim"


def default_simulation() -> dict[str, Any]:
    """The bench that `sim` names: the simulator's own tables, and each device's."""
    files = [SIMULATOR_FOLDER / folder / "bench.toml" for folder in ("", *devices())]
    return tomllib.loads("\n".join(file.read_text("utf-8") for file in files if file.is_file()))


def usual_file(plans: Path = Path()) -> str:
    """RIG_BENCH, then bench.toml beside these plans or in this folder, else `sim`."""
    files = (str(plans / "bench.toml"), "bench.toml")
    return os.environ.get(BENCH_VARIABLE) or next(filter(os.path.lexists, files), "sim")


def choose_file(named: str | Path | None) -> BenchFile:
    """The one named, or else the usual one."""
    if (chosen := named or usual_file()) == "sim":
        return BenchFile.of(default_simulation(), "sim")
    return BenchFile.read(Path(chosen))


def choose_bench(
    named: str | BenchFile | None,
    recordings: Sequence[str],
    replay: Path | None,
    scenario: Scenario,
    **reading: Any,
) -> tuple[BenchFile, Host]:
    """`reading` holds options for `read_recording`."""
    if sum(map(bool, (named, recordings, replay))) > 1:
        raise InputError("--bench, --recording and --replay each name the whole bench; give one")
    if recordings or replay:
        scenario.refuse_for("a recording or a replay; use --bench sim")
        host = ReplayHost(replay) if replay else RecordedHost(recordings, reading)
        return host.bench_file(), host
    file = named if isinstance(named, BenchFile) else choose_file(named)
    return file, host_for(file, scenario)
