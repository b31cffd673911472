"""PyMeasure's own protocol tests, from its source distribution, with our link in the middle."""

import json
import os
import subprocess
import sys
import tarfile
from importlib.metadata import version
from pathlib import Path

import pytest

QUICK_MAKERS = ("agilent", "aimtti", "keithley", "keysight", "rigol", "tektronix", "yokogawa")
BRIEFLY = ("-q", "-Wignore", "--assert=plain", "--tb=line", "-pno:logging", "--capture=sys")
NOT_FOR_A_WIRE = {
    # A transcript gives a shorter reply than the class reads, or an empty one: a timeout on a wire.
    *("HP8116AWithMockStatus", "HP856Xx", "Racal1992", "VellemanK8090", "ptwDIAMENTOR"),
    "ATSBase",  # one test times a pause by the wall's clock, where we wait on the bench's
}


@pytest.fixture
def their_tests(pytestconfig, missing):
    """They are unpacked into the test's own folder."""
    source = pytestconfig.rootpath / f".venv-sources/pymeasure-{version('PyMeasure')}.tar.gz"
    if not source.exists():
        missing("needs PyMeasure's source distribution, which `make test` fetches")
    with tarfile.open(source) as archive:
        tests = [each for each in archive if each.name.split("/")[1:2] == ["tests"]]
        archive.extractall(members=tests, filter="data")
    (folder,) = Path().glob("pymeasure-*/tests/instruments")
    return [path for path in folder.glob("*/*.py") if b"expected_protocol" in path.read_bytes()]


@pytest.mark.study
def test_their_classes_pass_through_our_link(their_tests, study_size, pytestconfig):
    everything = study_size(False, True)
    chosen = [path for path in their_tests if everything or path.parent.name in QUICK_MAKERS]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-ptheir_tests_on_our_link", *BRIEFLY, *chosen],
        env=os.environ
        | {
            "PYTHONPATH": os.pathsep.join(map(str, [Path(__file__).parent, pytestconfig.rootpath])),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "TALLY": "tally.json",
        },
        capture_output=True,
        text=True,
    )
    tally = json.loads(Path("tally.json").read_text())
    failed = {name for name, counts in tally.items() if counts["failed"]}
    passed = [name for name in tally.keys() - failed if name.startswith("pymeasure.")]
    makers = {name.split(".")[2] for name in passed}
    print(len(passed), "classes of", len(makers), "makers; failed:", failed, done.stdout[-60:])
    assert {name.partition(":")[2] for name in failed} <= NOT_FOR_A_WIRE, done.stdout
    assert len(passed) >= 20
    assert len(makers) >= 5
