"""The regulator's project in examples/, and the tutorial that walks through it."""

import ast
import re
import shutil
import tomllib
from pathlib import Path

import pytest

from tests.test_manual import BLOCK, ROOT, run_commands, run_session, text_of

EXAMPLE = ROOT / "examples/regulator"
PLANS = sorted(EXAMPLE.glob("test_*.py"))
LITTER = shutil.ignore_patterns("reports", "__pycache__", ".pytest_cache")


def test_its_plans_are_under_100_lines_in_all():
    assert 0 < sum(len(plan.read_text("utf-8").splitlines()) for plan in PLANS) < 100


def test_it_has_no_driver_and_no_import_from_behind_rig():
    nodes = [n for path in EXAMPLE.glob("*.py") for n in ast.walk(ast.parse(path.read_bytes()))]
    imported = {alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names}
    imported |= {n.module for n in nodes if isinstance(n, ast.ImportFrom)}
    assert imported <= {"math", "pytest", "rig", "rig.sim"}
    assert "uncertainty" not in {n.attr for n in nodes if isinstance(n, ast.Attribute)}
    tables = tomllib.loads((EXAMPLE / "bench.toml").read_text("utf-8")).values()
    assert not [each for each in tables if isinstance(each, dict) and ":" in each.get("driver", "")]


@pytest.mark.slow
@pytest.mark.usefixtures("ngspice", "warm_python")
def test_the_tutorial():
    """Commands are run. Other blocks quote the file named above them, unless it says to add."""
    shutil.copytree(EXAMPLE, "examples/regulator", ignore=LITTER)
    page = text_of("tutorial")
    for block in BLOCK.finditer(page):
        language, text = block.groups()
        if language in ("sh", "console"):
            {"sh": run_commands, "console": run_session}[language](text)
        elif language:
            introduction = page[: block.start()].rstrip().rpartition("\n\n")[2]
            file = Path(re.findall(r"`(\w+\.(?:py|toml))`", introduction)[-1])
            old = file.read_text("utf-8") if file.exists() else ""
            if re.search(r"\badd\b", introduction, re.IGNORECASE):
                file.write_text(f"{old}\n{text}", "utf-8")
            else:
                assert text in old, f"the tutorial misquotes {file}"


@pytest.fixture
def ngspice(program):
    return program("ngspice")
