"""The public surface: the tables of docs/public-surface.md, and the command line as it is."""

import argparse
import re
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import typer

from fixtures import plugin
from rig.cli.main import _application, commands

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/public-surface.md").read_text(encoding="utf-8")


def table(heading):
    """What each row under this heading lists, by the row's name less any ARGUMENTS."""
    (text,) = re.findall(rf"^\| {heading} \|.*?\n\n", PAGE, re.MULTILINE | re.DOTALL)
    rows = re.findall(r"^\| `(.+?)(?: \[?[A-Z].*?)?`.*?\|(.*)", text, re.MULTILINE)
    return {owner: re.findall("`(.+?)`", cell) for owner, cell in rows}


NAMES, MEMBERS, PYTEST = table("Module"), table("Object"), table("Kind")
OPTIONS, ROUTES = table("Command"), table("Server")


def name_of(entry):
    return entry.partition("(")[0]


def pytest_options():
    """What the plugin gives to `addoption`, by flag, for each option that `--help` shows."""
    options = {}
    group = SimpleNamespace(addoption=lambda flag, **given: options.update({flag: given}))
    for module in map(import_module, plugin.PARTS):
        if hasattr(module, "pytest_addoption"):
            module.pytest_addoption(SimpleNamespace(getgroup=lambda _: group))
    return {flag: given for flag, given in options.items() if given["help"] != argparse.SUPPRESS}


def rig_commands():
    """Each command, by its words."""
    found = {}
    for name in (name for name, command in commands().items() if command.function):
        everything = _leaves(typer.main.get_command(_application(name.split())), "rig")
        found |= {
            words: each for words, each in everything if f"{words} ".startswith(f"rig {name} ")
        }
    return found


def _leaves(command, words):
    if not hasattr(command, "commands"):
        yield words, command
    for word, below in getattr(command, "commands", {}).items():
        yield from _leaves(below, f"{words} {word}")
