"""Real processes, killed against the served bench."""

import os
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from reports.stored_run import StoredRun

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")

WORK = """
import os

def work(bench, record, rows):
    bench.supply.apply(3.0)
    bench.relays.on("motor")
    for _ in range(rows):
        record("vcc", bench.supply.voltage())
        with open("returned", "ab") as returned:
            returned.write(b".")
        bench.clock.sleep(0.01)
"""
PLAN = f"""{WORK}
import pytest

@pytest.mark.parametrize("turn", range(3))
def test_work(bench, record, turn):
    work(bench, record, 10**6)
"""
SCRIPT = f"""{WORK}
import sys, rig

with rig.Bench.open(sys.argv[1]) as bench, rig.Run(bench, report_dir="runs") as run:
    work(bench, run.record, 10**6)
"""


@pytest.fixture
def served(serve, bench_file):
    return serve("--bench", bench_file("supply", "die", "relays", "ir_sync"))


@pytest.fixture
def start(served):
    """Starts a run in a process group of its own, as a shell does."""
    started = []

    def start_(script=None):
        Path("test_work.py").write_text(script or PLAN)
        plugin = ["-m", "pytest", "-p", "fixtures.plugin", "--no-html", "--report-dir=runs"]
        arguments = ["test_work.py", served.file] if script else [*plugin, f"--bench={served.file}"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # these tests may be under nohup
        started.append(subprocess.Popen([sys.executable, *arguments], process_group=0, **pipes))
        signal.signal(signal.SIGHUP, inherited)
        return started[-1]

    yield start_
    for process in started:
        process.kill()
        process.stdout.close()
        process.wait()


@pytest.fixture
def at_work(wait_until):
    def wait(process):
        wait_until(lambda: Path("returned").exists() or process.poll() is not None)
        assert process.poll() is None, output_of(process)

    return wait


def output_of(process):
    """The guardian shares the pipe, so this returns only once that has gone too."""
    return process.communicate(timeout=60)[0]


def guardian_of(process):
    (child,) = subprocess.check_output(["pgrep", "-P", str(process.pid)]).split()
    return int(child)


def test_a_signal_that_a_library_swallows_still_ends_the_run():
    Path("test_work.py").write_text(
        "import contextlib, signal\n"
        "def test_first(supply, record):\n"
        "    with contextlib.suppress(BaseException):\n"
        "        signal.raise_signal(signal.SIGTERM)\n"
        "    record('first', 1)\n"
        "def test_second(record):\n"
        "    record('second', 1)\n"
    )
    command = [sys.executable, "-m", "pytest", "-p", "fixtures.plugin", "--no-html"]
    subprocess.run([*command, "--report-dir=runs"], capture_output=True)
    run = StoredRun(next(Path("runs").iterdir()))
    assert (run.record.outcome, [row.name for row in run.rows()]) == ("ABORTED", ["first"])


def test_an_interpreter_crash_is_made_safe_although_a_forked_child_lives_on(served, start):
    crash = "child = os.fork()\n    if not child: os.close(1); os.close(2); signal.pause()\n    "
    crash += "open('child', 'w').write(str(child)); os.abort()"
    script = SCRIPT.replace("10**6)", f"1)\n    import signal\n    {crash}")
    try:
        output = output_of(start(script))
    finally:
        os.kill(int(Path("child").read_text()), signal.SIGKILL)
    assert "supply confirmed off" in output
    assert "relays.motor confirmed off" in next(Path("runs").glob("*/guardian.log")).read_text()
    assert not served.switched_on()


def test_a_run_that_freezes_with_the_motor_on_is_ended(served, start, at_work):
    process = start(SCRIPT)
    at_work(process)
    process.send_signal(signal.SIGSTOP)
    assert "froze with the motor on" in output_of(process)
    assert process.returncode == -signal.SIGKILL
    assert not served.switched_on()


def test_a_script_that_never_closes_its_bench_still_ends_safe(served, start):
    script = "import sys, rig\nprint(rig.Bench.open(sys.argv[1]).supply.apply(3.0).unit)"
    assert output_of(start(script)) == "V\n"
    assert not served.switched_on()


def test_a_second_run_is_refused_and_told_who_holds_the_bench(served, start, at_work, rig_command):
    holder = start(SCRIPT)
    at_work(holder)
    second = rig_command("run", f"--bench={served.file}", "--report-dir=second")
    assert f"process {holder.pid} (test_work.py" in second.stderr
    assert second.returncode == pytest.ExitCode.USAGE_ERROR
    assert not Path("second").exists()
    assert served.switched_on() == {"supply", "motor"}


def test_a_dead_runs_lock_frees_itself_but_not_before_its_guardian_is_done(served, start, at_work):
    first = start(SCRIPT)
    at_work(first)
    guardian = guardian_of(first)
    os.kill(guardian, signal.SIGSTOP)
    try:
        first.kill()
        first.wait()
        second = start("import sys, rig\nrig.Bench.open(sys.argv[1]).close()\nprint('had it')")
        with pytest.raises(subprocess.TimeoutExpired):
            second.wait(timeout=4)
        assert served.switched_on() == {"supply", "motor"}
    finally:
        os.kill(guardian, signal.SIGCONT)
    assert output_of(second) == "had it\n"


def test_rig_safe_switches_off_what_even_the_guardian_left_on(served, start, at_work, rig_command):
    process = start(SCRIPT)
    at_work(process)
    guardian = guardian_of(process)
    process.send_signal(signal.SIGSTOP)
    os.kill(guardian, signal.SIGKILL)
    process.kill()
    output_of(process)
    assert served.switched_on() == {"supply", "motor"}
    result = rig_command("safe", "--bench", served.file)
    assert result.returncode == 0
    assert "SIMULATED" in result.stdout
    assert "supply confirmed off" in result.stdout
    assert "relays.lights off as commanded" in result.stdout
    assert not served.switched_on()


@pytest.mark.parametrize(("ending", "words"), [("SIGINT", "is off"), ("SIGKILL", "confirmed off")])
def test_rig_hold_keeps_the_power_on_until_it_ends(served, start, ending, words):
    process = start(
        "import sys\nfrom rig.cli.main import main\n"
        "sys.argv[1:1] = 'hold', '--volts=2.5', '--bench'\nmain()"
    )
    assert "Holding 2." in process.stdout.readline() + process.stdout.readline()
    assert served.switched_on() == {"supply"}
    process.send_signal(getattr(signal, ending))
    assert words in output_of(process)
    assert not served.switched_on()


def test_when_every_cable_is_pulled_the_run_still_gets_its_verdict(served, start, at_work):
    process = start()
    at_work(process)
    served.process.kill()
    output = output_of(process)
    assert "Verdict: ERROR" in output
    assert "relays.motor MAY STILL BE ON" in output
    assert StoredRun(next(Path("runs").iterdir())).record.finished


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_dead_simulators_port_does_not_lead_to_the_next_terminal(served, wait_until):
    port = Path(tomllib.loads(served.file.read_text())["relays"]["address"])
    assert port.is_char_device()
    served.process.kill()
    wait_until(lambda: not port.exists())
    ends = [end for _ in range(8) for end in os.openpty()]  # they take the numbers that came free
    leads_somewhere = port.exists()
    for end in ends:
        os.close(end)
    assert not leads_somewhere
