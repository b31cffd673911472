import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers import units
from drivers.errors import InputError


@pytest.mark.parametrize(
    ("text", "parsed"),
    [
        ("1.1 uA", (1.1e-6, "A")),
        ("1.1µA", (1.1e-6, "A")),
        ("1.1\u00a0\u03bcA", (1.1e-6, "A")),
        ("−5 mV", (-0.005, "V")),
        ("1e3 ms", (1.0, "s")),
        ("5 min", (5.0, "min")),
        ("5 m", (5.0, "m")),
        ("3 mm", (0.003, "m")),
        ("274 mm/s", (0.274, "m/s")),
        ("0.3 m/s", (0.3, "m/s")),
        ("2 Pa", (2.0, "Pa")),
        ("1 MHz", (1e6, "Hz")),
        ("19.9 %", (0.199, "")),
        ("1 Tohm", (1e12, "Ω")),
        ("9.8 m/s²", (9.8, "m/s²")),
        ("7", (7.0, None)),
    ],
)
def test_parsing(text, parsed):
    assert units.parse(text) == parsed


@pytest.mark.parametrize(
    "text", ["1,5 uA", "1 000 V", "5 MA", "1.2.3", "1e999", "1-2 V", "uA", "10³"]
)
def test_what_could_be_misread_is_refused(text):
    with pytest.raises(InputError, match=text):
        units.parse(text)


@given(st.floats(-1e30, 1e30), st.sampled_from(["A", "s", "Hz", "rpm", "m/s", "m/s2"]))
def test_a_spelled_value_reads_back_exactly(value, unit):
    spelled = units.spell(value, unit)
    assert spelled == value or units.parse(spelled) == (value, unit)


@pytest.mark.parametrize(
    ("value", "uncertainty", "unit", "shown"),
    [
        (14.2e-6, 0.1e-6, "A", "14.2 µA ± 0.1 µA"),
        (6.83845533e-3, 7.7e-8, "s", "6.838455 ms ± 0.000077 ms"),
        (1.0, 0.0012, "V", "1.0000 V ± 0.0012 V"),
        (0, 5.8e-3, "A", "0.0 mA ± 5.8 mA"),
        (0.25, 0.003, "°C", "0.250 °C ± 0.003 °C"),
        (0.25, 0.003, "degC", "0.250 °C ± 0.003 °C"),
        (1500, 2, "rpm", "1500 rpm ± 2 rpm"),
        (4, 0.4, "V²", "4.0 V² ± 0.4 V²"),
        (0.2, None, "", "0.2"),
        (5, 0, "", "5"),
        (9.9e37, 1, "A", "overload"),
    ],
)
def test_showing(value, uncertainty, unit, shown):
    assert units.with_uncertainty(value, uncertainty, unit) == shown
