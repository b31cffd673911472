"""Breaks the code behind verdicts, limits and the safe state, one place at a time, in memory.

It prints each change that the quick tests do not notice. Unlike mutmut it also leaves out whole
statements, which is how a safe step goes missing. `python tests/mutate.py [FILE...]`, on POSIX.
"""

import ast
import multiprocessing
import os
import signal
import sys
import tempfile
from importlib.machinery import SourceFileLoader
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
JUDGING = [
    f"tests/reports/test_{name}.py"
    for name in ("run_verdict", "limits", "verdicts", "run", "text_and_files", "recorded_values")
]
GUARDING = [
    f"tests/rig/bench/test_{name}.py"
    for name in ("safe_state", "interrupts", "latch", "switch_off", "bench", "guards", "stimulus")
]
JUDGES = ("verdicts", "measured", "limits", "limits_matching", "limits_merging", "row_judging")
CONCLUDERS = ("run", "measurement_log", "tries", "conclusion", "safe_state")
KEEPERS = ("safety", "interrupts", "bench", "instruments", "latch", "latched", "safe_state")
KEEPERS += ("switch_off", "keeping", "stimulus", "output", "pulse_watch", "rail")
KEEPERS += ("roles/relays", "roles/supply")
OF_PLANS = [f"tests/fixtures/test_{name}.py" for name in ("keeping", "agreement", "owed")]
TESTS_OF = {f"reports/{name}.py": JUDGING + OF_PLANS[2:] for name in JUDGES}
TESTS_OF |= {f"reports/{name}.py": JUDGING + GUARDING[4:] + OF_PLANS[1:] for name in CONCLUDERS}
TESTS_OF |= {f"rig/bench/{name}.py": GUARDING + OF_PLANS[:1] for name in KEEPERS}
TESTS_OF["rig/devices/led_die/role.py"] = GUARDING
SWAPS = [(" < ", " <= "), (" > ", " >= "), (" == ", " != "), (" is ", " is not ")]
SWAPS += [(" in ", " not in "), (" and ", " or "), (" + ", " - "), (" | ", " & ")]
SWAPS += [(new, old) for old, new in SWAPS]
BEST = {"Verdict": "Verdict.PASS", "State": "State.CONFIRMED"}
SECONDS = 90


def replacements(node):
    text = ast.unparse(node)
    match node:
        case ast.Compare() | ast.BoolOp() | ast.BinOp():
            return [text.replace(old, new, 1) for old, new in SWAPS if old in text]
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return [ast.unparse(operand)]
        case ast.Constant(value=bool(value)):
            return [str(not value)]
        case ast.Attribute(value=ast.Name(id=kind)) if kind in BEST and node.attr.isupper():
            return [BEST[kind]] * (text != BEST[kind])
        case ast.IfExp(body=body, orelse=orelse):
            return [ast.unparse(body), ast.unparse(orelse)]
        case ast.Expr(value=ast.Call()) | ast.Raise() | ast.AugAssign():
            return ["pass"]
        case ast.Assign(targets=[ast.Attribute() | ast.Subscript() | ast.Tuple()]):
            return ["pass"]
    return []


def mutants(file):
    """Each as its place, what it does, and the whole source."""
    source = (ROOT / file).read_bytes()
    starts = [0, *(at + 1 for at, byte in enumerate(source) if byte == ord("\n"))]
    waiting, seen = list(ast.parse(source).body), set()
    while waiting:
        node = waiting.pop(0)
        if not isinstance(node, ast.Raise | ast.JoinedStr | ast.arg):  # words, and types
            types = [getattr(node, name, None) for name in ("returns", "annotation")]
            waiting += [child for child in ast.iter_child_nodes(node) if child not in types]
        for new in replacements(node) if hasattr(node, "lineno") else []:
            start = starts[node.lineno - 1] + node.col_offset
            end = starts[node.end_lineno - 1] + node.end_col_offset
            code = new if isinstance(node, ast.stmt) else f"({new})"
            changed = source[:start] + code.encode() + source[end:]
            try:
                shape = ast.dump(ast.parse(changed))
            except SyntaxError:
                continue
            if shape not in seen:
                seen.add(shape)
                yield file, f"{file}:{node.lineno}: {ast.unparse(node)[:80]} -> {new[:80]}", changed


def survives(file, source):
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    get_code = SourceFileLoader.get_code
    SourceFileLoader.get_code = lambda loader, name: (
        compile(source, loader.path, "exec")
        if Path(loader.path) == ROOT / file
        else get_code(loader, name)
    )
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    signal.alarm(SECONDS)
    options = ["-x", "--disable-plugin-autoload", "-pno:cacheprovider", "-pno:unraisableexception"]
    options += ["-m", "not (slow or study)"]
    with tempfile.TemporaryDirectory() as folder:
        status = pytest.main([*options, "--tb=no", f"--basetemp={folder}/tests", *TESTS_OF[file]])
    os._exit(status)


def trial(mutant):
    file, label, source = mutant
    return label if survives(file, source) else ""


def main(files):
    os.chdir(ROOT)
    for library in ("hypothesis.strategies", "pandas", "pydantic.main", "pyvisa", "scipy.special"):
        __import__(library)  # once, for all the forks
    for file in {tuple(TESTS_OF[file]): file for file in files}.values():
        if not survives(file, (ROOT / file).read_bytes()):
            sys.exit(f"the tests of {file} fail as it is")
    every = [mutant for file in files for mutant in mutants(file)]
    survivors = 0
    with multiprocessing.get_context("fork").Pool() as pool:
        for label in filter(None, pool.imap(trial, every)):
            survivors += 1
            print(label, flush=True)
    print(f"{survivors} of {len(every)} survive")


if __name__ == "__main__":
    main(sys.argv[1:] or list(TESTS_OF))
