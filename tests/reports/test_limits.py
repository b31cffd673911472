import json
import math
import re

import pytest

from reports.errors import ReportError
from reports.limits import Limits


@pytest.fixture
def overridden(limits_path, toml):
    return lambda text: Limits.load(limits_path, plans=["mine"], override=toml(text))


def ends(limits, **conditions):
    return limits.find("glow", "current", conditions)[:2]


def test_each_end_comes_from_the_most_specific_table(limits_path):
    limits = Limits.load(limits_path)
    assert ends(limits, vcc=2) == ends(limits, vcc=0.1 * 3 + 1.7) == (-math.inf, 1e-6)
    assert ends(limits, **limits.plain_conditions("glow", {"vcc": "3.30"})) == (10e-6, 5e-3)
    assert ends(limits, vcc=3) == ends(limits) == (-math.inf, 5e-3)


def test_an_override_changes_key_by_key(overridden):
    limits = overridden('[glow]\nvcc = [2, 3.3, 3.6]\n[glow.current."vcc=3300 mV"]\nhigh = 1e-4')
    assert ends(limits, vcc=3.3) == (10e-6, 1e-4)
    assert limits.sweep("glow", "vcc") == [2, 3.3, 3.6]
    assert limits.condition_units()["glow"]["vcc"] == "V"
    assert limits.setting("glow", "dark") == 1e-6


def test_a_limit_can_be_lifted(overridden):
    assert ends(overridden('[glow.current."vcc=2"]\nhigh = "none"'), vcc=2) == (-math.inf, math.inf)


def test_settings_keep_their_type(overridden):
    limits = overridden('[mine]\nn = 3\nfast = true\ncolour = "red"')
    assert [repr(limits.setting("mine", key)) for key in ("n", "fast", "colour")] == [
        *("3", "True", "'red'")
    ]
    with pytest.raises(ReportError, match="did you mean 'colour'"):
        limits.setting("mine", "color")
    with pytest.raises(ReportError, match="a sweep is a list"):
        limits.sweep("mine", "n")
    with pytest.raises(ReportError, match="give one value"):
        limits.setting("glow", "vcc")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[glwo]\nvcc = [1]", "glwo: no such plan; did you mean 'glow'?"),
        ("[glow]\nvccc = [1]", "glow.vccc: unknown key; did you mean 'vcc'?"),
        ("[glow]\nvcc = 3.3", "glow.vcc: expected a list of numbers"),
        ('[glow]\nvcc = ["low"]', "glow.vcc: expected a list of numbers"),
        ('[glow]\ndark = "dim"', "glow.dark: expected one number"),
        ("[glow]\nvcc = []", "glow.vcc: a sweep needs at least one point"),
        ('[glow]\nvcc = ["2 A"]', "glow.vcc: the unit should be V, not A"),
        ('[glow]\ncurrent = "1 uA"', "glow.current: a limit is a table"),
        ("[glow.dark]\nhigh = 1", "glow.dark: this is a sweep or a setting"),
        ('[glow.current]\nhigh = "5 mV"', "glow.current: the unit should be A, not V"),
        (
            '[glow.current]\nhigh = "5 ma"',
            "glow.current: the unit of '5 ma' is misspelt; did you mean '5 mA'?",
        ),
        ('[glow.current]\nhigh = "1,5 uA"', "glow.current.high: '1,5 uA' has a comma"),
        ("[glow.current]\nhigh = nan", "glow.current.high: nan is neither"),
        ("[glow.current]\nhihg = 1", "glow.current.hihg: unknown key; did you mean 'high'?"),
        ("[glow.current]\nMax = 1", "glow.current.Max: unknown key; did you mean 'high'?"),
        ('[glow.current]\nlow = "6 mA"', "glow.current: low (6 mA) is above high (5 mA)"),
        ('[glow.current."vcc=3.3"]\nlow = "6 mA"', 'glow.current."vcc=3.3"'),
        ("[glow.current]\nequal = 1\nlow = 0", "glow.current: give either equal"),
        ("[glow.current]", "glow.current: sets no limit"),
        ('[glow.current]\nacceptance = "simpel"', "glow.current.acceptance: unknown rule"),
        ('[glow.current."vcc=2,5"]\nlow = 0', "glow.current.\"vcc=2,5\": '2,5' has a comma"),
        ("[glow.current.vcc]\nlow = 0", 'glow.current."vcc": write conditions as'),
        ("[glow.current]\nhigh = 5 mA", "Expected newline"),
        ("high = 1", "high: this key belongs under a plan"),
    ],
)
def test_a_mistake_is_named_by_file_and_key(overridden, text, message):
    with pytest.raises(ReportError, match=re.escape(f"mine.toml: {message}")):
        overridden(text)


@pytest.mark.parametrize("content", [b"", b"version = 2", "version = 1 # µ".encode("cp1252")])
def test_an_unreadable_file_is_refused(tmp_path, content):
    (tmp_path / "x.toml").write_bytes(content)
    with pytest.raises(ReportError, match=r"x\.toml.*(version = 1|UTF-8)"):
        Limits.load(tmp_path / "x.toml")


@pytest.mark.parametrize(
    ("line", "cause"), [("x.high =\xa01", "no-break space"), ("x.high = “1 V”", "quotation mark")]
)
def test_a_pasted_character_is_named(toml, line, cause):
    with pytest.raises(ReportError, match=f"line 3.*{cause}"):
        Limits.load(toml(f"[p]\n{line}"))


def test_a_file_from_notepad_is_read(limits_path):
    limits_path.write_text(limits_path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert ends(Limits.load(limits_path), vcc=2)[1] == 1e-6


def test_a_tie_is_an_error(overridden):
    limit = overridden('[glow.current."face=1"]\nhigh = 1').find(
        "glow", "current", {"vcc": 2, "face": 1}
    )
    assert limit.judge(0, 0) == "ERROR"
    assert "both set high" in limit.mistake


def test_equal_follows_a_condition_and_is_info_without_it(overridden):
    limits = overridden('[mine.shown]\nequal = "face"')
    points = [{"face": 5}, {"face": 4}, {}]
    assert [limits.find("mine", "shown", p).judge(5, 0) for p in points] == ["PASS", "FAIL", "INFO"]


def test_equal_ends_are_no_mistake(overridden):
    assert overridden("[mine.x]\nequal = 1").find("mine", "x", {}).judge(1, 0) == "PASS"


def test_one_end_cannot_replace_an_equal(toml):
    defaults = toml('[mine.shown]\nequal = "face"', "defaults.toml")
    with pytest.raises(ReportError, match="give both low and high"):
        Limits.load(defaults, override=toml("[mine.shown]\nhigh = 6"))


def test_a_unit_holds_for_every_table_of_its_quantity(overridden):
    limits = overridden('[mine.x]\nhigh = 2\n[mine.x."face=1"]\nhigh = "1 V"')
    assert limits.find("mine", "x", {"face": 2}, "A").judge(0, 0) == "ERROR"


RECORDED = [("current", {"vcc": 2.0}), ("current", {"vcc": 3.3})]


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("[glow.curent]\nhigh = 1", "did you mean 'current'?"),
        ('[glow.current."vcc=2.2"]\nhigh = 1', "did you mean 'vcc=2'?"),
        ('[glow.current."vcc=2"]\nequal = "fce"', "never measured with vcc=2;fce"),
    ],
)
def test_a_typo_does_not_switch_a_limit_off(overridden, text, hint):
    (message,) = overridden(text).unmeasured("glow", RECORDED)
    assert hint in message


def test_a_point_taken_out_of_the_sweep_takes_its_limit_along(overridden):
    assert overridden("[glow]\nvcc = [3.3]").unmeasured("glow", RECORDED[1:]) == []
    assert overridden("").unmeasured("glow", RECORDED[1:]) != []


def test_the_limits_as_used_can_be_restored(overridden):
    limits = overridden(
        '[mine.a]\nequal = "face"\n[mine.b]\nlow = "19 %"\nacceptance = "simple"\n'
        '[mine.b."lane=c, n=2"]\nlow = "none"\nhigh = 0.3333333333333333'
    )
    restored = Limits.restore(json.loads(json.dumps(limits.describe(), allow_nan=False)), "", 2)
    for plan, name in [("glow", "current"), ("mine", "a"), ("mine", "b")]:
        for point in [{}, {"vcc": 2, "face": 3}, {"vcc": 3.3, "lane": "c", "n": 2}]:
            assert restored.find(plan, name, point) == limits.find(plan, name, point)
