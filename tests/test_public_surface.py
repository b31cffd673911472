"""Holds docs/public-surface.md and the code to each other, and both to what was released."""

import inspect
import re
from importlib import import_module
from pkgutil import resolve_name
from types import SimpleNamespace

import pytest

import rig
from drivers.cameras.role import Frame
from drivers.links.link import Link
from fixtures import core, plugin
from reports.rows import Row
from reports.run_record import RunRecord
from rig.bench.standard import standard_tables
from tests.surface import (
    MEMBERS,
    NAMES,
    OPTIONS,
    PAGE,
    PYTEST,
    ROOT,
    ROUTES,
    name_of,
    pytest_options,
    rig_commands,
)

RELEASED = ROOT / "tests/formats/released-names.txt"
MODULES = ["rig", "rig.sim", "rig.signals", "rig.driver_kit"]
DEVICES = {"led_die", "dice_o_matic", "camera", "fair_dice", "puzzle_die", "rubiks_clock"}


def assert_can_be_called(function, entry):
    """With the listed parameters in their places, by their names, and with no others."""
    placed, _, named = entry.partition("(")[2].partition("*")
    placed, named = re.findall(r"\w+", placed), re.findall(r"\w+", named)
    parameters = dict(inspect.signature(function).parameters)
    parameters.pop("self", None)
    assert list(parameters)[: len(placed)] == placed, entry
    inspect.Signature(list(parameters.values())).bind(*placed, **dict.fromkeys(named))


@pytest.mark.parametrize("name", MODULES)
def test_a_module_offers_what_is_listed_and_no_more(name):
    module = import_module(name)
    assert set(module.__all__) == set(map(name_of, NAMES[name]))
    for entry in NAMES[name]:
        found = getattr(module, name_of(entry))
        if "(" in entry:
            assert_can_be_called(found, entry)


@pytest.fixture(scope="module")
def owners(tmp_path_factory):
    """An object where members are set as it is made, and otherwise its class."""
    exported = {n: getattr(m, n) for m in map(import_module, MODULES) for n in m.__all__}
    folder = tmp_path_factory.mktemp("runs")
    with rig.sim.bench() as bench, rig.Run(bench, report_dir=folder, html=False) as run:
        yield exported | {
            **{role: bench[role] for role in ("supply", "meter", "relays", "die")},
            **{
                role: resolve_name(f"rig.bench.roles.{role}:Guarded{role.title()}")
                for role in ("load", "generator", "scope", "console")
            },
            **{"Bench": bench, "clock": bench.clock, "capture": bench.ir_sync, "Run": run},
            **{"camera": resolve_name("drivers.cameras.role:Camera"), "frame": Frame},
            **{"row": Row, "result": RunRecord, "record": core.Recorder, "link": Link},
        }


def has(owner, name):
    declared = getattr(owner, "__annotations__", {}) if inspect.isclass(owner) else {}
    return name in declared or hasattr(owner, name) or f"self.{name} =" in inspect.getsource(owner)


@pytest.mark.parametrize("name", MEMBERS)
def test_an_object_has_the_listed_members(owners, name):
    owner = owners[name]
    for entry in MEMBERS[name]:
        if name_of(entry) == name and name[0].isupper():
            assert_can_be_called(owner if inspect.isclass(owner) else type(owner), entry)
        elif "(" in entry:
            assert_can_be_called(getattr(owner, name_of(entry)), entry)
        else:
            assert has(owner, entry), entry


def test_errors_can_be_caught_by_kind():
    assert all(
        issubclass(e, rig.RigError) for e in (rig.InputError, rig.BenchError, rig.BoardFault)
    )
    assert issubclass(rig.driver_kit.LinkFault, rig.BenchError)


def test_every_fixture_that_is_no_devices_own_is_listed():
    modules = [name for name in plugin.PARTS if name.split(".")[1] not in DEVICES]
    kind = type(core.record)
    found = {
        name
        for module in map(import_module, modules)
        for name, value in vars(module).items()
        if name[0] != "_" and type(value) is kind and hasattr(value, "__wrapped__")
    }
    assert found == {*PYTEST["fixtures"], *PYTEST["tables"]}
    assert set(PYTEST["tables"]) == set(standard_tables())


def test_the_markers():
    lines = []
    config = SimpleNamespace(
        addinivalue_line=lambda _, line: lines.append(line),
        option=SimpleNamespace(bench=[]),
        stash={},
    )
    plugin.pytest_configure(config)
    assert [name_of(line.partition(":")[0]) for line in lines] == PYTEST["markers"]


def test_the_options_of_pytest():
    assert set(pytest_options()) == set(PYTEST["options"])


def test_the_commands_and_their_options():
    found = {
        words: {flag for each in command.params for flag in each.opts if flag.startswith("-")}
        for words, command in rig_commands().items()
    }
    assert found == {command: set(flags) for command, flags in OPTIONS.items()}


def test_the_routes():
    from rig.devices.dice_o_matic.bank.server import application

    paths = application(bank=None, token="").openapi()["paths"]
    found = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}
    assert found == set(ROUTES["bank"])


def test_each_stored_format_is_at_the_listed_version():
    def version(model):
        return max(resolve_name(model).model_fields["version"].annotation.__args__)

    listed = re.findall(r"^\| \[?([\w ]+).*\| (\d+) \|", PAGE, re.MULTILINE)
    assert {name: int(number) for name, number in listed} == {
        "Bench file": version("rig.bench.file:BenchOptions"),
        "Limits file": resolve_name("reports.limits_file:VERSION"),
        "Answers": resolve_name("rig.bench.answers:VERSION"),
        "Palette": version("rig.devices.dice_o_matic.vision.palette:Palette"),
        "Run folder": version("reports.run_record:RunRecord"),
        "Fault dictionary": version("reports.diagnosis.dictionary:FaultDictionary"),
        "Pending runs of ": version("rig.station.after:PendingFile"),
        "Wire log": resolve_name("drivers.links.wire_log:VERSION"),
        "Capture": resolve_name("drivers.recordings.vcd_note:_VERSION"),
        "Roll bank": resolve_name("rig.devices.dice_o_matic.bank.store:VERSION"),
        "Spool": resolve_name("rig.devices.dice_o_matic.bank.store:VERSION"),
    }


def listed_words():
    rows = NAMES | MEMBERS | PYTEST | OPTIONS | ROUTES
    return {owner: set(re.findall(r"[\w/-]+", " ".join(row))) for owner, row in rows.items()}


def test_nothing_that_was_released_has_left_the_page():
    listed = listed_words()
    for line in RELEASED.read_text(encoding="utf-8").splitlines()[1:]:
        owner, _, words = line.partition(":")
        assert set(words.split()) <= listed[owner], owner
