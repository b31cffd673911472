"""What the rig's own tests share. None of them can reach a real bench."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def _missing(reason):
    """Skip, unless RIG_TEST_STRICT says that everything should be installed."""
    if os.environ.get("RIG_TEST_STRICT"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@pytest.fixture(autouse=True)
def _no_real_bench(tmp_path, monkeypatch):
    monkeypatch.delenv("RIG_BENCH", raising=False)
    monkeypatch.chdir(tmp_path)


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
def program():
    """Finds an outside program by name."""
    return lambda name: Path(shutil.which(name) or _missing(f"needs the program {name}"))
