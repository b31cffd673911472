"""Each kind of plot, read back from its SVG by its own ticks."""

import base64
import math
import random
import re
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pytest

from drivers.waveform import Waveform
from reports import csv_files
from reports.analysis.trend_files import write_trend
from reports.analysis.trending import trend_of
from reports.pages.chart import BAD, CROSS, DASHED, INK, PENS, RING

RAIL = '[glow]\ntemp = ["25 degC"]\nrail = { low = "3.25 V", high = "3.35 V" }'


class Drawing:
    def __init__(self, svg):
        self.svg, root = svg, ElementTree.fromstring(svg)
        self._labels = root.findall("{*}text")
        self._paths = root.findall("{*}g/{*}path")
        self.texts = [label.text or "" for label in self._labels]

    def points(self, colour=INK, *, shape=None, dashes="none"):
        """The x and y of a line's corners, or of marks, in the units on the axes."""
        wanted = [p.get("d") for p in self._paths if p.get("stroke") == colour]
        if shape:
            pairs = re.findall(rf"M(\S+) ([\d.]+){re.escape(shape)}", "".join(wanted))
        else:
            lines = [p.get("d") for p in self._paths if p.get("stroke-dasharray") == dashes]
            text = " ".join(line for line in lines if line in wanted and "m" not in line)
            pairs = re.findall(r"(-?[\d.]+) (-?[\d.]+)", text)
        xs, ys = np.array(pairs, float).reshape(-1, 2).T
        return np.polyval(self._fit("x", None, 0), xs), np.polyval(self._fit("y", "end", 3), ys)

    def _fit(self, axis, anchor, offset):
        ticks = [
            (float(label.get(axis)) - offset, float(label.text))
            for label in self._labels
            if label.get("text-anchor") == anchor and re.fullmatch(r"-?[\d.]+", label.text or "")
        ]
        return np.polyfit(*zip(*ticks, strict=True), 1)


def page_of(path):
    text = path.read_text("utf-8")
    sources = re.findall(r'src="data:image/svg\+xml;base64,(.*?)"', text)
    return text, [Drawing(base64.b64decode(source).decode()) for source in sources]


def closed(run):
    run.close()
    return page_of(run.folder / "report.html")


def test_a_sweep_shows_that_it_fails_only_when_hot(open_run, reading, toml):
    run = open_run(limits=toml(RAIL), html=True)
    for temp, vin, load in product([-20, 25, 85], [8, 12, 15], [1, 2, 3, 4]):
        volts = 3.3 - 0.02 * load * (temp == 85)
        run.record("rail", reading(volts, 0.002, "V"), temp=temp, vin=vin, load=load)
    text, panels = closed(run)
    assert "Not passed only at temp=85 °C." in text
    assert [panel.texts[0] for panel in panels] == ["vin=8", "vin=12", "vin=15"]
    for panel in panels:
        assert panel.texts[-3:] == ["temp=-20 °C", "temp=25 °C", "temp=85 °C"]
        assert panel.points(PENS[2][0])[1] == pytest.approx([3.28, 3.26, 3.24, 3.22], abs=1e-3)
        assert panel.points(BAD, shape=RING)[0] == pytest.approx([3, 4], abs=0.01)
        assert panel.points(BAD, dashes=DASHED)[1] == pytest.approx([3.35, 3.35], abs=1e-3)


def test_a_caption_does_not_overlook_a_value_that_is_missing(open_run, toml):
    run = open_run(limits=toml(RAIL), html=True)
    for temp, volts in {-20: None, 25: 3.3, 85: 3.0}.items():
        run.record("rail", volts, temp=temp)
    text, _ = closed(run)
    assert "Of 3 values, those with a number are drawn." in text
    assert "Not passed only" not in text


def test_too_many_curves_become_a_map(open_run, reading, toml):
    run = open_run(limits=toml(RAIL), html=True)
    for temp, vin, load in product(range(0, 70, 10), range(7), range(8)):
        volts = 3 if (temp, load) == (60, 7) else 3.3
        run.record("rail", reading(volts, 0.002, "V"), temp=temp, vin=vin, load=load)
    text, (chart,) = closed(run)
    assert "Not passed only at load=7, temp=60 °C." in text
    assert "temp=60 °C, vin=6" in chart.texts
    assert chart.svg.count(CROSS) == 7


@pytest.mark.parametrize("dip_at", [1, 2617, 5999])
def test_a_soak_keeps_one_dip_of_the_higher_rail(open_run, clock, monkeypatch, dip_at):
    monkeypatch.setattr(csv_files, "BLOCK", 1001)
    run, chance = open_run(limits=None, html=True), random.Random(dip_at)
    for n in range(6000):
        for rail, volts in (("a", 3.3), ("b", 3.5 - 0.05 * (n == dip_at))):
            run.record("vout", volts + chance.gauss(0, 1e-3), rail=rail)
        clock.sleep(6)
    _, (chart,) = closed(run)
    hours, volts = chart.points(PENS[1][0])
    assert "time (h)" in chart.texts
    assert len(volts) < 2000
    assert (hours[volts.argmin()], volts.min()) == pytest.approx((dip_at / 600, 3.45), abs=0.005)


def test_a_series_is_drawn_against_its_first_column(open_run):
    run, times = open_run(html=True), np.linspace(0, 0.05, 5000)
    run.plot_series("step", time_s=times, vout_V=3.3 * -np.expm1(-times / 0.005), iin_mA=times + 1)
    run.plot_series("modes", mode=["eco", "pwm"], loss_pct=[3, 5])
    _, (volts, current, modes) = closed(run)
    milliseconds, drawn = volts.points()
    assert drawn == pytest.approx(3.3 * -np.expm1(-milliseconds / 5), abs=0.03)
    assert {"time (ms)", "vout (V)"} <= {*volts.texts}
    assert "iin (mA)" in current.texts
    assert {"eco", "pwm", "loss (%)"} <= {*modes.texts}


def test_a_waveform_has_its_mask_and_its_glitch(open_run, toml):
    limits = toml('[glow.vout]\nhigh = [["0 s", "3.4 V"], ["8 ms", "3.6 V"]]')
    run, volts = open_run(limits=limits, html=True), np.full(10_001, 3.3)
    volts[4321] = 3.9
    run.record("vout", Waveform(np.linspace(0, 0.01, 10_001), volts, 0.01))
    _, (chart,) = closed(run)
    assert chart.points()[1].max() == pytest.approx(3.9, abs=0.005)
    assert np.ravel(chart.points(BAD, dashes=DASHED)) == pytest.approx([0, 8, 3.4, 3.6], abs=0.01)
    assert np.ravel(chart.points(BAD, shape=RING)) == pytest.approx([4.321, 3.9], abs=0.01)


@pytest.mark.parametrize(("subgroup", "named"), [(1, "u17"), (2, "u16 to u17")])
def test_a_control_chart_names_the_unit(board, tmp_path, subgroup, named):
    for n in range(24):
        board(f"u{n}", lit=57e-6 + 1e-7 * (n % 3) + 9e-6 * (n == 17))
    page = write_trend(trend_of([tmp_path / "runs"], subgroup), tmp_path / "out")
    text, (chart,) = page_of(page)
    assert f"Ringed, in order: {named}<" in text
    assert named in chart.texts


@pytest.mark.parametrize("seed", range(40))
def test_any_values_and_conditions_can_be_drawn(open_run, reading, toml, seed):
    chance = random.Random(seed)
    numbers = [0, 0.0, -1.5, 1, 1 + 1e-15, 3.3, 1e-300, 5e-324, 1e30, -1e37, 9.9e37, 2**70, 10**200]
    numbers = chance.sample([*numbers, math.nan, math.inf], 3)
    points = chance.sample([*numbers, "a", "\ufffe<", "", True, 1e-3, 10, 1e4], 3)
    run = open_run(limits=toml("[glow]\nv = { low = 0, high = 2 }"), html=True)
    for _ in range(chance.choice([2, 9, 250])):
        where = {key: chance.choice(points) for key in "xyz"[: seed % 4] if chance.random() < 0.95}
        value, spread = chance.choice(numbers), chance.choice([0, 1e-9, 5, math.inf])
        run.record("v", value if seed % 2 else reading(value, spread, ""), **where)
    run.plot_series("pairs", x_s=numbers, y_Hz=numbers[::-1])
    run.plot_series("one", x_s=numbers)
    text, drawings = closed(run)
    assert "A plot is missing" not in text
    assert not any(re.search(r' [dxy]="[^"]*(nan|inf)', each.svg) for each in drawings)
