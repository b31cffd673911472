"""What the rig's own tests share. None of them can reach a real bench."""

import csv
import gc
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import tomllib
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import BytesIO, StringIO, TextIOWrapper
from pathlib import Path
from unittest import mock

import pytest
import tomli_w
from hypothesis import settings

from rig.bench.choice import default_simulation
from rig.bench.device import devices
from rig.cli.main import main
from rig.sim.gpio.header import RemoteHeader

ROOT = Path(__file__).parents[1]
SHIPPED = {"led_die", "dice_o_matic", "fair_dice", "puzzle_die", "rubiks_clock", "rig_itself"}
ABSENT = SHIPPED - devices().keys()
"""Devices that were taken out of this copy. A test that needs one of them is skipped."""
UNUSED_PLUGINS = ("anyio", "benchmark", "hypothesispytest", "platformdirs", "pytest_cov")
"""Installed beside the rig. Loading them is a sixth of the cost of a pytest that a test starts."""
MEMORY, MIN_FREE_BYTES = Path("/dev/shm"), 4e9
LONGEST = ("test_installation.py", "test_example.py")
"""They go first, so that no worker is left alone with one of them at the end."""

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def _missing(reason):
    """Skip, unless RIG_TEST_STRICT says that everything should be installed."""
    if os.environ.get("RIG_TEST_STRICT"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def _keep_files_in_memory():
    """Each run syncs its rows to the disk, and waiting for that is a tenth of the tests' time."""
    if MEMORY.is_dir() and os.access(MEMORY, os.W_OK):
        may_run_programs = not os.statvfs(MEMORY).f_flag & os.ST_NOEXEC
        if may_run_programs and shutil.disk_usage(MEMORY).free > MIN_FREE_BYTES:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", str(MEMORY))


def pytest_configure(config):
    _keep_files_in_memory()
    config.addinivalue_line("markers", "device(*names): its input names these devices' tables")


def _study_size(quick, full):
    return full if os.environ.get("RIG_STUDY") == "full" else quick


def pytest_generate_tests(metafunc):
    """A study marked `study(seeds=(quick, full))` is run once for each `seed`."""
    study = metafunc.definition.get_closest_marker("study")
    if study and "seeds" in study.kwargs:
        metafunc.parametrize("seed", range(_study_size(*study.kwargs["seeds"])))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Of a `slow` test's cases, the first is not slow, nor are those that the mark names."""
    begun = set()
    for item in items:
        if (mark := item.get_closest_marker("slow")) and hasattr(item, "callspec"):
            if item.function not in begun or item.callspec.id in mark.kwargs.get("but", ()):
                item.own_markers.remove(mark)
            begun.add(item.function)
    items.sort(key=lambda item: item.path.name not in LONGEST)


def pytest_collection_finish():
    gc.freeze()  # or each sweep for garbage would walk through every library and every test


def pytest_runtest_setup(item):
    if absent := ABSENT & {name for mark in item.iter_markers("device") for name in mark.args}:
        pytest.skip(f"needs {', '.join(absent)}")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    for name in ABSENT:
        if report.failed and re.search(rf"No module named 'rig\.\w+\.{name}", str(report.longrepr)):
            report.outcome, report.longrepr = "skipped", (str(collector.path), 0, f"needs {name}")
    return report


@pytest.fixture(scope="session", autouse=True)
def _quick_children():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTEST_ADDOPTS", " ".join(f"-pno:{name}" for name in UNUSED_PLUGINS))
        yield


@pytest.fixture(scope="session", autouse=True)
def _quick_plugins():
    """Before it imports a plugin's module, pytest would search all that is installed for it."""
    search = pytest.PytestPluginManager.load_setuptools_entrypoints

    def load(manager, group, name=None):
        return 0 if name in sys.modules and "." in name else search(manager, group, name)

    with mock.patch.object(pytest.PytestPluginManager, "load_setuptools_entrypoints", load):
        yield


@pytest.fixture(autouse=True)
def _no_real_bench(tmp_path, monkeypatch):
    monkeypatch.delenv("RIG_BENCH", raising=False)
    monkeypatch.setenv("RIG_GUARDIAN_MINUTES", "0")  # no guardian outlives its test's mocks
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def warm_environment(tmp_path_factory):
    """The variables under which a new Python is forked from one that has the libraries loaded."""
    if sys.platform != "linux" or "COVERAGE_PROCESS_CONFIG" in os.environ:
        yield {}
        return
    folder, address = ROOT / "tests/warm_python", str(tmp_path_factory.mktemp("warm") / "socket")
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(address)
        listener.listen()
        command = [sys.executable, "-P", folder / "server.py", str(listener.fileno())]
        server = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()])
    with server:
        yield {
            "PYTHONPATH": str(folder),
            "WARM_PYTHON_SOCKET": address,
            "WARM_PYTHON_PREFIX": sys.prefix,
        }


@pytest.fixture
def warm_python(warm_environment, monkeypatch):
    """Each Python that the test starts, by any route, is spared most of its imports."""
    for name, value in warm_environment.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="session")
def missing():
    """Call it with a reason when something from outside the project is not there."""
    return _missing


@pytest.fixture(scope="session")
def outside_data(pytestconfig):
    """The folder of captures and tables that other people made."""
    folder = os.environ.get("RIG_TEST_DATA")
    if not folder or not (path := pytestconfig.invocation_params.dir / folder).is_dir():
        _missing("needs the outside data: set RIG_TEST_DATA to its folder")
    return path.resolve()


@pytest.fixture(scope="session")
def outside_cases(outside_data):
    """The folder of small projects and files with known results, which lies beside the data."""
    if not (path := outside_data.with_name("cases")).is_dir():
        _missing(f"needs the outside cases in {path}")
    return path


@pytest.fixture(scope="session")
def study_size():
    """`study_size(quick, full)` is how many cases a study draws: `full` under RIG_STUDY=full."""
    return _study_size


@pytest.fixture(scope="session")
def program():
    """Finds an outside program by name."""
    return lambda name: Path(shutil.which(name) or _missing(f"needs the program {name}"))


@pytest.fixture(scope="module")
def browser(program):
    """Chromium, with no window."""
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        _missing("needs playwright")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@dataclass
class Result:
    """What a user is left with after a run: pytest's status, its output and the run folder."""

    status: int
    output: str
    folder: Path | None

    @property
    def record(self):
        return json.loads((self.folder / "run.json").read_text(encoding="utf-8"))

    def table(self, name, /, **wanted):
        with (self.folder / name).open(encoding="utf-8-sig", newline="") as file:
            return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]

    def rows(self, **wanted):
        return self.table("measurements.csv", **wanted)

    def tests(self, **wanted):
        return self.table("tests.csv", **wanted)

    def value(self, name, **wanted):
        """In SI units, so a per cent is a plain ratio."""
        (row,) = self.rows(name=name, **wanted)
        return float(row["value"]) / (100 if row["unit"] == "%" else 1)


@pytest.fixture
def run_plans(tmp_path):
    """`pytest test_plans`, inside this process for speed. `plans` names some, or gives paths."""

    def path_of(plan):
        paths = [plan] if isinstance(plan, Path) else [*ROOT.glob(f"test_plans/*/test_{plan}.py")]
        return pytest.skip(f"needs the device of {plan}") if ABSENT and not paths else paths[0]

    def run(*options, plans=("ghost_glow", "multiplex_timing", "trigger_jitter"), html=False):
        reports, output = Path(tempfile.mkdtemp(dir=tmp_path)), StringIO()
        arguments = [
            *("-p", "fixtures.plugin", "-p", "no:cacheprovider", "--capture=no", "--assert=plain"),
            *("--disable-plugin-autoload", f"--report-dir={reports}"),
            *("-p", "no:unraisableexception"),  # it would sweep this whole process for garbage
            *(f"-pno:{name}" for name in ("doctest", "faulthandler", "legacypath", "pastebin")),
            *([] if html else ["--no-html"]),
            *map(path_of, plans),
            *options,
        ]
        with redirect_stdout(output), redirect_stderr(output):
            status = pytest.main(list(map(str, arguments)))
        if "stopped by SIG" in output.getvalue():  # the inner pytest took a signal meant for us
            raise KeyboardInterrupt
        return Result(int(status), output.getvalue(), next(reports.iterdir(), None))

    return run


@pytest.fixture(scope="session")
def run_rig():
    """`rig`, inside this process for speed. It ends as `rig_command` does."""

    def run(*arguments):
        words = ["rig", *map(str, arguments)]
        streams = [TextIOWrapper(BytesIO(), write_through=True) for _ in range(2)]
        with (
            mock.patch.object(sys, "argv", words),
            redirect_stdout(streams[0]),
            redirect_stderr(streams[1]),
            pytest.raises(SystemExit) as ended,
        ):
            main()
        printed = (stream.buffer.getvalue().decode() for stream in streams)
        return subprocess.CompletedProcess(words, ended.value.code, *printed)

    return run


@pytest.fixture(scope="session")
def rig_command(warm_environment):
    """Runs `rig` as a process."""

    def run(*arguments, **keywords):
        command = [sys.executable, "-m", "rig", *map(str, arguments)]
        keywords.setdefault("env", os.environ | warm_environment)
        return subprocess.run(command, capture_output=True, encoding="utf-8", **keywords)

    return run


@pytest.fixture
def bench_file(tmp_path):
    """Writes the simulator's bench file with only these tables, and with these keys changed."""

    def write(*tables, **changes):
        default = default_simulation()
        if absent := ABSENT and [table for table in tables if table not in default]:
            pytest.skip(f"needs the device of [{absent[0]}]")
        document = {key: default[key] for key in ("version", "simulated", *tables)}
        for key, value in changes.items():
            document[key] = document.get(key, {}) | value if isinstance(value, dict) else value
        path = Path(tempfile.mkdtemp(dir=tmp_path), "bench.toml")
        path.write_text(tomli_w.dumps(document))
        return path

    return write


@pytest.fixture(scope="session")
def wait_until():
    """Polls until a condition holds. Its patience is for a busy machine, and is no time limit."""

    def wait(condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.01)

    return wait


@dataclass
class Served:
    file: Path
    process: subprocess.Popen
    header: RemoteHeader

    def switched_on(self):
        """Asked of the world itself, past every driver."""
        truth = self.header.truth()
        return {name for name in ("supply", "motor", "lights") if truth.get(name)}


@pytest.fixture
def serve(tmp_path, wait_until, warm_environment):
    """Starts `rig sim` with these options, and ends it after the test."""
    with ExitStack() as running:

        def start(*options):
            file = Path(tempfile.mkdtemp(dir=tmp_path), "served.toml")
            command = [sys.executable, "-m", "rig", "sim", "--write-bench", file, *options]
            environment = os.environ | warm_environment
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment)
            running.enter_context(process)
            running.callback(process.terminate)
            wait_until(lambda: file.exists() or process.poll() is not None)
            header = RemoteHeader(tomllib.loads(file.read_text())["simulator"]["address"])
            running.callback(header.close)
            return Served(file, process, header)

        yield start
