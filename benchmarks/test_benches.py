"""Four served benches at once, against one. They run in real time, so this takes minutes."""

import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PLANS = [
    next(ROOT.glob(f"test_plans/*/test_{plan}.py"))
    for plan in ("ghost_glow", "multiplex_timing", "trigger_jitter")
]


@pytest.fixture
def four_benches():
    files = [Path(f"bench_{number}.toml") for number in range(4)]
    with ExitStack() as running:
        for file in files:
            command = [sys.executable, "-m", "rig", "sim", "--write-bench", file, "--serial", file]
            server = running.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL))
            running.callback(server.terminate)
            while not file.exists():
                assert server.poll() is None
                time.sleep(0.05)
        yield [(f"--bench={file}", f"--serial={file.stem}") for file in files]


def test_four_benches_at_once(four_benches, process, target):
    command = [sys.executable, "-m", "pytest", "-pno:cacheprovider", "--report-dir=runs", *PLANS]
    one = process([*command, *four_benches[0]], repeat=1).seconds
    four = process(
        [*command, *(word for bench in four_benches for word in bench)], repeat=1
    ).seconds
    target("four served benches", four / one, at_most=1.5, peer=f"{four:.0f} s; one, {one:.0f} s")
