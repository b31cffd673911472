import io
import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest

from drivers.errors import InputError
from rig.cli import timing as command
from rig.cli.timing import timing


def strict(text):
    return json.loads(text, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


@pytest.fixture
def conveyor():
    """A slot 1 ms out, a motor that hunts at 0.3 Hz, a missed pulse, and a camera 20 ms behind."""
    beats = np.arange(400)
    noise = np.random.default_rng(0).normal(0, 1e-4, 400)
    periods = 0.3125 + 1e-3 * (-1.0) ** beats + 5e-4 * np.sin(0.6 * np.pi * 0.3125 * beats) + noise
    steps = [(0, "1,0"), (0.02, "1,1"), (0.05, "0,1"), (0.07, "0,0")]
    rows = (
        f"{rise + after:.7f},{levels},0\n"
        for rise in np.delete(periods.cumsum(), 50)
        for after, levels in steps
    )
    Path("conveyor.csv").write_text("Time [s],sync,camera,$^idle$\n0.1,0,0,0\n" + "".join(rows))
    return Path("conveyor.csv")


def test_without_a_channel_they_are_listed(conveyor, capsys):
    timing(conveyor)
    assert re.search(
        r"^sync +399 +399 +31\d\.?\d? ms\ncamera .*\n\S+ +0 +0 +-$", capsys.readouterr().out, re.M
    )
    timing(conveyor, as_json=True)
    listed = strict(capsys.readouterr().out)["channels"]
    assert [each["rising_edges"] for each in listed] == [399, 399, 0]


def test_json_has_the_raw_figures_and_the_parts(conveyor, capsys):
    timing(conveyor, "sync", to="camera", as_json=True)
    found = strict(capsys.readouterr().out)
    assert (found["rising_edges"], found["falling_edges"], found["missed"]) == (399, 399, 1)
    assert found["period_mean"] == pytest.approx(0.3125 * 399 / 398, rel=1e-4)
    assert found["period_sd"] > 10 * found["jitter_rms"]["value"]
    assert found["period"]["value"] == pytest.approx(0.3125, rel=1e-4)
    assert found["alternation"]["value"] == pytest.approx(1e-3, rel=0.02)
    assert [each["frequency"]["value"] for each in found["tones"]] == pytest.approx([0.3], 0.01)
    assert found["delay"]["value"] == pytest.approx(0.02)
    assert found["duty"]["value"] == pytest.approx(0.16, rel=1e-3)


def test_the_table_names_the_parts(conveyor, capsys):
    timing(conveyor, "sync", to="camera")
    out = capsys.readouterr().out
    for line in r"missed +1$", r"tone +(49|50)\d.* at (299|300)", r"delay +20[.0]* ms", "drift +≤":
        assert re.search(f"^{line}", out, re.M), out


@pytest.mark.parametrize("pulses", range(7))
@pytest.mark.parametrize("as_json", [False, True])
def test_few_pulses_print_no_nan(capsys, pulses, as_json):
    rows = "".join(f"{at + 1},{1 - at % 2},0\n" for at in range(2 * pulses))
    Path("few.csv").write_text(f"t/ms,a,b\n0,0,0\n{rows}")
    timing(Path("few.csv"), "a", to="b", as_json=as_json)
    out = capsys.readouterr().out
    assert "nan" not in out.lower()
    assert strict(out)["rising_edges"] == pulses if as_json else f"{pulses} rising" in out


def test_jitter_under_the_floor_is_a_bound(outside_data, capsys):
    timing(outside_data / "captures/sigrok/pwm_audio_v2.sr", "5")
    assert re.search(r"^jitter +≤ 34 ns RMS", capsys.readouterr().out, re.M)


def test_the_plot_has_its_four_panels(conveyor):
    timing(conveyor, "sync", plot=Path("timing.svg"))
    drawing = Path("timing.svg").read_text()
    for text in "Periods", "Histogram", "Spectrum of the periods", "Allan deviation", "alternation":
        assert f"<!-- {text} -->" in drawing


@pytest.mark.parametrize("times", ["0\n1\n2\n3\n4\n5\n6\n7\n8\n", "0\n1\n7\n9\n30\n"])
def test_a_perfect_or_beatless_signal_is_plotted_too(times):
    Path("$^.txt$").write_text(times)
    timing(Path("$^.txt$"), "events", time_unit="s", plot=Path("timing.png"))
    assert Path("timing.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("channel", "plot", "cause"),
    [
        (None, "a.png", "need a --channel"),
        ("sync", "a.csv", "must end in"),
        ("sync", "nowhere/a.png", "cannot write it"),
        ("$^idle$", "a.png", "nothing to plot"),
    ],
)
def test_a_plot_that_cannot_be_made(conveyor, channel, plot, cause):
    with pytest.raises(InputError, match=cause):
        timing(conveyor, channel, plot=Path(plot))


@pytest.mark.parametrize("terminal", [False, True])
def test_a_long_read_shows_a_bar_on_a_terminal_only(conveyor, monkeypatch, terminal):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(command, "_QUIET_SECONDS", 0)
    timing(conveyor)
    assert ("Reading conveyor.csv" in screen.getvalue()) == terminal


def test_stalls_and_whatever_was_set_aside_are_told(capsys):
    rises = np.cumsum([100] * 20 + [170] + [100] * 20)
    volts = np.zeros(rises[-1] + 50)
    volts[np.add.outer(rises, range(30))] = 3.3
    volts[115] = 9
    Path("gate.csv").write_text("t/ms,A\n" + "".join(f"{t},{v}\n" for t, v in enumerate(volts)))
    timing(Path("gate.csv"), channel="A")
    printed = capsys.readouterr().out
    assert re.search(r"missed +0\nstalls +1, the longest such period 170 ms", printed)
    assert "Note: A has 1 stray sample, out to 9 V" in printed
    timing(Path("gate.csv"), as_json=True)
    assert "stray sample" in strict(capsys.readouterr().out)["remarks"][0]
