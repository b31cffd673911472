"""Conditions, whole numbers, digits and units: what is judged, shown and stored."""

import enum
import json
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from reports.errors import ReportError
from reports.limits import Limits
from reports.loading import load_runs
from reports.stored_run import StoredRun
from rig import Reading

WIDE = 0x1234567890ABCDEF


class Mode(enum.Enum):
    FAST = "quick"
    SLOW = "steady"


class Channel(enum.IntEnum):
    LEFT = 2


@pytest.mark.parametrize(
    ("point", "at", "beside"),
    [
        ("2", np.int64(2), np.int64(3)),
        ("2", np.array(2), 2.001),
        ("3.3", np.float32(3.3), np.float32(3.31)),
        ("3.30", Decimal("3.3"), Decimal("3.31")),
        ("3300 mV", 3.3, 3300),
        ("0.25", Fraction(1, 4), Fraction(1, 3)),
        ("true", True, False),
        ("False", np.False_, np.True_),
        ("1", True, False),
        ("0x48", 0x48, 0),
        (str(WIDE), np.uint64(WIDE), WIDE + 1),
        *[(name, Mode.FAST, Mode.SLOW) for name in ("FAST", "quick", "Mode.FAST")],
        *[(name, Channel.LEFT, 3) for name in ("2", "LEFT")],
        ("1.10", "1.10", "1.1"),
        ("1.1", "1.1", "1.10"),
        ("00123", "00123", "123"),
        ("1.4.2", "1.4.2", "1.4.20"),
        ("1A", "1A", "1B"),
        ("10k", "10k", 10),
    ],
)
def test_a_condition_of_any_type_finds_its_limit_live_and_stored(run_with, point, at, beside):
    run = run_with(f'x.high = 2\nx."c={point}".high = 1')
    assert [run.record("x", 1.5, c=c).verdict for c in (at, beside)] == ["FAIL", "PASS"]
    assert run.close().limit_errors == []
    stored = StoredRun(run.folder)
    assert [stored.limits().find("glow", "x", r.conditions).high for r in stored.rows()] == [1, 2]


def test_an_enums_members_are_spelt_alike(run_with):
    run = run_with('x."mode=FAST".high = 1')
    assert [run.record("x", 0, mode=mode).conditions["mode"] for mode in Mode] == ["FAST", "SLOW"]


def test_the_page_shows_wide_whole_numbers(open_run, toml):
    with open_run(limits=toml(f"[glow]\nid.equal = {2**128}"), html=True) as run:
        run.record("id", 2**128, chip=2**70), run.record("id", 2**128 + 1, chip=2**70 + 1)
    assert str(2**128 + 1) in (run.folder / "report.html").read_text("utf-8")


def test_an_override_finds_a_point_that_it_spells_another_way(toml):
    defaults = toml('[p.x."vcc=3.3"]\nlow = 1\nhigh = 2', "defaults.toml")
    limits = Limits.load(defaults, override=toml('[p.x."vcc=3.30 V"]\nhigh = 3'))
    assert limits.find("p", "x", {"vcc": 3.3}).judge(2.5, 0) == "PASS"


def test_text_in_sweeps_and_settings_stays_text(toml):
    text = '[p]\nfw = ["1.10", "1.1"]\nlot = "00123"\nv = "1.4.2"\nn = "1.5"\naddress = "0x48"'
    limits = Limits.load(defaults := toml(text, "defaults.toml"))
    for each in (limits, Limits.restore(limits.describe(), "", 2)):
        assert each.sweep("p", "fw") == ["1.10", "1.1"]
        settings = [each.setting("p", key) for key in ("lot", "v", "n", "address")]
        assert settings == ["00123", "1.4.2", 1.5, "0x48"]
    assert Limits.load(defaults, override=toml('[p]\nlot = "456"')).setting("p", "lot") == "456"


def test_load_runs_keeps_text_and_wide_numbers(run_with):
    with run_with(f"id.equal = {WIDE}") as run:
        run.record("id", WIDE, fw="1.10", lot="00123", vcc=3.3, chip=WIDE)
        run.record("id", WIDE, fw="1.1", lot="124", vcc=5)
    frame = load_runs("runs")
    assert (list(frame["fw"]), list(frame["lot"])) == (["1.10", "1.1"], ["00123", "124"])
    assert (list(frame["vcc"]), frame["chip"][0], frame["text"][0]) == ([3.3, 5], WIDE, str(WIDE))


@pytest.mark.parametrize("number", [WIDE, 2**128 - 1])
@pytest.mark.parametrize("spell", [hex, str, lambda n: f'"{n}"', lambda n: f'"{n:#x}"'])
def test_a_wide_whole_number_is_exact(run_with, number, spell):
    run = run_with(f"id.equal = {spell(number)}")
    rows = [run.record("id", value) for value in (number, number - 1, Decimal(number))]
    run.close()
    for good, bad, decimal in (rows, StoredRun(run.folder).rows()):
        assert (good.verdict, decimal.verdict) == ("PASS", "PASS")
        assert bad.message == f"id: {number - 1}, expected {number}"


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("high = 3.3", 3.3000001, "3.3000001, above 3.3"),
        ("high = 0.3", 0.1 + 0.2, "0.30000000000000004, above 0.3"),
        ('low = "1.00000001 mA"', 1e-3, "1 mA, below 1.00000001 mA"),
        ("high = 3.3", Decimal("3.31"), "3.31, above 3.3"),
        (
            'high = "3.3 V", acceptance = "simple"',
            Reading(3.3002, 0.01, "V"),
            "3.3002 V ± 0.01 V, above 3.3 V",
        ),
    ],
)
def test_a_message_tells_the_value_from_its_limit(run_with, limit, value, message):
    assert run_with(f"x = {{ {limit} }}").record("x", value).message == f"x: {message}"


@pytest.mark.parametrize(
    ("limit", "reading", "shown"),
    [
        ("9.9 kohm", (10_000, 1, "Ω"), "10.000 kΩ ± 0.001 kΩ"),
        ("9.5 kOhms", (10, 0.1, "k\u2126"), "10.0 kΩ ± 0.1 kΩ"),
        ("20 degC", (25, 1, "°C"), "25 °C ± 1 °C"),
        ("20 C", (25, 1, "℃"), "25 C ± 1 C"),
        ("4 mA", (5, 0.1, "mA"), "5.0 mA ± 0.1 mA"),
        ("80 %", (86, 1, "%"), "86 % ± 1 %"),
        ("80 percent", (0.86, 0.01, ""), "86 % ± 1 %"),
        ("100 ppm", (0.00012, 1e-6, ""), "120 ppm ± 1 ppm"),
        ("100 ppm", (0.00012, 1e-6, "s/s"), "120 ppm ± 1 ppm"),
        ("2000 mAh", (2.2, 0.01, "Ah"), "2200 mAh ± 10 mAh"),
        ("2000 mAh", (7920, 36, "A·s"), "2200 mAh ± 10 mAh"),
        ("2 min", (150, 6, "s"), "2.5 min ± 0.1 min"),
        ("2 V/us", (2.5e6, 1e5, "V/s"), "2.5 V/us ± 0.1 V/us"),
        ("10 mS", (12, 1, "mS"), "12 mS ± 1 mS"),
        ("1 Vrms", (1.2, 0.1, "V"), "1.2 Vrms ± 0.1 Vrms"),
    ],
)
def test_a_reading_is_converted_to_its_limits_unit(run_with, limit, reading, shown):
    run = run_with(f'over.low = "{limit}"\nunder.high = "{limit}"')
    over, under = (run.record(name, Reading(*reading)) for name in ("over", "under"))
    assert (over.verdict, under.verdict, over.shown) == ("PASS", "FAIL", shown)


@pytest.mark.parametrize(("limit", "unit"), [("1 Vrms", "Vpp"), ("20 °C", "K"), ("5 %", "V")])
def test_units_that_only_look_alike_are_an_error(run_with, limit, unit):
    assert run_with(f'x.high = "{limit}"').record("x", Reading(0, 0, unit)).verdict == "ERROR"


@pytest.mark.parametrize(
    "unit", ["ppm", "rpm", "mAh", "min", "Nm", "dBm", "kg", "K", "v", "volts", "mph", "mbar", "g"]
)
def test_other_units_stay_as_written(run_with, toml, unit):
    run = run_with(f's = "5 {unit}"\nx.high = "5 {unit}"')
    assert [run.record("x", value).verdict for value in (5.0, 5.1)] == ["PASS", "FAIL"]
    assert Limits.load("run.toml").setting("glow", "s") == 5


@pytest.mark.parametrize(
    ("limit", "value", "unit", "verdict"),
    [
        ("low = 3", 2500, "mV", "ERROR"),
        ("low = 0.8", 66, "%", "ERROR"),
        ("high = 4700", 5.6, "kΩ", "ERROR"),
        ("high = -3", -2500, "mV", "ERROR"),
        ("low = 3", 3300, "mV", "PASS"),
        ("low = 15", 15.5, "mm", "PASS"),
        ("low = 80", 86, "%", "PASS"),
        ("low = 0", 20, "mA", "PASS"),
        ("high = 5", 20, "mA", "FAIL"),
    ],
)
def test_a_prefix_cannot_decide_a_pass_of_a_limit_with_no_unit(
    run_with, limit, value, unit, verdict
):
    assert run_with(f"x.{limit}").record("x", Reading(value, 0.01, unit)).verdict == verdict


MISSPELT = {
    **{"5 ma": "5 mA", "5 UA": "5 µA", "5mv": "5 mV", "32 Khz": "32 kHz", "8 Mhz": "8 MHz"},
    **{"8 mhz": "8 MHz", "1 uf": "1 µF", "5 mS": "5 ms", "5 msec": "5 ms", "2 Kohm": "2 kΩ"},
    **{"5 milliamps": "5 mA", "9 mVpp": "9 mV", "2 kpa": "2 kPa", "1 megohm": "1 MΩ"},
    **{"10k": "10 kΩ", "4.7K": "4.7 kΩ", "1 M": "1 MΩ", "5m": "5 mA", "100u": "100 µ"},
}


@pytest.mark.parametrize(("text", "meant"), MISSPELT.items())
def test_a_lost_prefix_decides_nothing(run_with, toml, text, meant):
    run = run_with(f'set = "{text}"\nswept = ["{text}"]\nx.high = "{text}"\nx."n=1".high = 1')
    for value in (0.5, 0, Reading(0, 0, "A"), Reading(0, 0, "")):
        row = run.record("x", value, n=1)
        assert (row.verdict, meant in row.message) == ("ERROR", True)
    limits = Limits.load("run.toml")
    for ask, name in ((limits.setting, "set"), (limits.sweep, "swept")):
        with pytest.raises(ReportError, match=meant):
            ask("glow", name)
    with pytest.raises(ReportError, match=meant):
        Limits.load(toml(f'[p]\nc = [5]\nx."c={text}".high = 1'))
    (unused,) = Limits.load(toml(f'[p]\nx."c={text}".high = 1')).unmeasured("p", [("x", {"c": 5})])
    assert meant in unused


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('vcc = ["3.3 V"]\nx."vcc=3.3 A".high = 1', "the unit should be V, not A"),
        ('vcc = ["3.3 V"]\nx."vcc=3.3".high = 1\nx."vcc=3300 mV".low = 0', "given twice"),
        ('vcc = ["5 V", "3V3"]', "cannot read '3V3'"),
        ('x = { low = "80 %", high = 95 }', "did you mean '95 %'"),
        ('x.high = "80 %"\nx."n=1".high = 90', "did you mean '90 %'"),
        ('x.high = "10 MF"', "did you mean '10 mF'"),
    ],
)
def test_a_slip_in_a_unit_is_refused(run_with, text, message):
    with pytest.raises(ReportError, match=message):
        run_with(text)


def test_a_per_cent_needs_a_ratio(run_with):
    run = run_with('x.low = "80 %"\ny.high = "80 %"\ngain.low = "2000 %"')
    for value in (66.0, 66, Reading(66, 1, "")):
        row = run.record("x", value)
        assert (row.verdict, "record 66 % as 0.66" in row.message) == ("ERROR", True)
    assert run.record("x", 0.66).verdict == run.record("y", Reading(66, 1, "")).verdict == "FAIL"
    assert run.record("gain", 25.0).verdict == "PASS"


def test_the_limits_of_an_old_run_are_neither_refused_nor_rescaled():
    ends = {"a": "5 ma", "b": "5 kohms", "c": "5 percent", "d": "5 k"}
    plan = {name: {"high": end} for name, end in ends.items()} | {"wait": "5 msec"}
    plan |= {"e": {"high": "5 kohm"}, "f": {"low": "80 %", "high": "9500 %"}, "g": {"high": "1 MF"}}
    limits = Limits.restore(json.loads(json.dumps({"version": 1, "p": plan})), "run", 1)
    assert [limits.find("p", name, {}).judge(5, 0) for name in ends] == ["PASS"] * 4
    assert [limits.find("p", name, {}).high for name in "abcdefg"] == [5, 5, 5, 5, 5000, 95, 1e6]
    assert limits.setting("p", "wait") == 5


@pytest.mark.parametrize(
    ("case", "verdicts", "said"),
    [
        ("numpy_parameter", ["PASS", "FAIL", "PASS", "PASS"], "x at channel=2: 1.9, above 1"),
        ("text_condition", ["PASS", "PASS"], "Verdict: PASS"),
        ("unit_spelling", ["ERROR", "FAIL", "ERROR"], "did you mean '5 mA'?"),
        ("same_unit", ["PASS", "PASS"], "86 % ± 1 %"),
        ("wide_integer", ["PASS"], str(WIDE)),
        ("just_over", ["FAIL"], "3.3000001, above 3.3"),
    ],
)
def test_small_projects(outside_cases, run_plans, tmp_path, case, verdicts, said):
    (folder := tmp_path / case).mkdir()
    source = outside_cases / "plans" / case
    limits = (source / "limits.toml").read_text().replace("[board", f"[{case}")
    (folder / "limits.toml").write_text(limits)
    (plan := folder / f"test_{case}.py").write_text((source / "test_board.py").read_text())
    result = run_plans(plans=[plan])
    assert [row["verdict"] for row in result.rows()] == verdicts
    assert said in result.output
