import shutil
import subprocess
import sys

import pytest

from drivers.errors import InputError
from rig.devices.led_die import shuffle
from rig.sim.led_die.firmware.harness import harness


@pytest.fixture(scope="module")
def simavr(tmp_path_factory, missing):
    """Builds the harness afresh, away from the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        try:
            harness()
        except InputError as error:
            missing(str(error))
        yield


@pytest.fixture(scope="module")
def build(pytestconfig, tmp_path_factory, program, simavr):
    """Builds a copy of the firmware, with each (file, old, new) applied, and gives its ELF."""
    program("avr-gcc")

    def make(*patches, chip="atmega328p"):
        folder = tmp_path_factory.mktemp("build") / "firmware"
        source = pytestconfig.rootpath / "firmware"
        shutil.copytree(source, folder, ignore=shutil.ignore_patterns("build"))
        for name, old, new in patches:
            text = (folder / name).read_text()
            assert text.count(old) == 1, f"{name} no longer has exactly one {old!r}"
            (folder / name).write_text(text.replace(old, new))
        tools = [f"PYTHON={sys.executable}", f"SHUFFLE={shuffle.__file__}"]
        subprocess.run([program("make"), "-sC", folder, f"build/{chip}.elf", *tools], check=True)
        return folder / f"build/{chip}.elf"

    return make


@pytest.fixture(scope="module")
def elf(build):
    return build()
