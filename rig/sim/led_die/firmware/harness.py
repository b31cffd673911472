"""Builds harness.c against the machine's own simavr, once, into the user's cache."""

import hashlib
import os
import platform
import shutil
import subprocess
import tempfile
from pathlib import Path

from drivers.errors import InputError

SOURCE = Path(__file__).with_suffix(".c")
INSTALL = "on Debian or Ubuntu: sudo apt install gcc simavr libsimavr-dev"

_PREFIXES = ("/usr/local", "/usr")


def harness() -> Path:
    """The program, built now if this version of it never was."""
    version = hashlib.sha256(SOURCE.read_bytes()).hexdigest()[:16]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dice-rig"
    program = cache / f"harness-{platform.machine()}-{version}"
    try:
        if not program.exists():
            _build(program)
    except OSError as error:
        raise InputError(
            f"cannot build the simavr harness in {cache} ({error.strerror}): "
            "set XDG_CACHE_HOME to a folder that you can write to"
        ) from None
    return program


def _build(program: Path) -> None:
    program.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=program.parent) as folder:
        draft = Path(folder) / program.name  # so that a run beside this one never sees half a file
        built = subprocess.run(_command(draft), capture_output=True, text=True, errors="replace")
        if built.returncode:
            raise InputError(f"cannot build the simavr harness; {INSTALL}\n{built.stderr.strip()}")
        draft.replace(program)


def _command(program: Path) -> list[str]:
    compiler = shutil.which("cc") or shutil.which("gcc")
    prefix = next((p for p in _PREFIXES if Path(p, "include/simavr").is_dir()), None)
    if not compiler or not prefix:
        lacking = "simavr's library" if compiler else "a C compiler"
        raise InputError(f"running firmware needs {lacking}; {INSTALL}")
    flags = [f"-I{prefix}/include/simavr", f"-L{prefix}/lib", "-lsimavr"]
    return [compiler, "-O2", "-o", str(program), str(SOURCE), *flags]
