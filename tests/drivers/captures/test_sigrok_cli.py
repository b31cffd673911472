"""The sigrok driver, on the real sigrok-cli and its demo device."""

import subprocess
from types import SimpleNamespace

import numpy as np
import pytest

from drivers.captures.sigrok import SigrokCapture
from drivers.errors import BenchError

CHANNELS = {"second": "D3", "first": "D1"}


@pytest.fixture
def analyser(transcript, program):
    program("sigrok-cli")

    def open_(module=subprocess, **keys):
        keys = {"analyser": "demo", "channels": CHANNELS, "sample_rate": 10_000} | keys
        return transcript.open(SigrokCapture, {"subprocess": module}, **keys)

    return open_


def test_the_edges_are_those_in_sigroks_own_raw_samples(analyser):
    probes = ",".join(f"D{n}" for n in range(8))
    command = f"sigrok-cli -D -d demo -c samplerate=10k -C {probes} --samples 1000 -O binary"
    raw = np.frombuffer(subprocess.check_output(command.split()), np.uint8)
    traces = analyser().capture(0.1)
    assert list(traces) == ["second", "first"]
    for name, bit in [("first", 1), ("second", 3)]:
        changes = np.flatnonzero(np.diff(raw >> bit & 1)) + 1
        assert len(changes) > 10
        assert list(traces[name].ticks) == list(changes)
        assert traces[name].seconds == 0.1


def test_a_probe_that_the_analyser_lacks(analyser):
    with pytest.raises(BenchError, match="no channel 'D9'"):
        analyser(channels={"sync": "D9"}).capture(0.01)


def test_a_capture_that_stops_early_with_status_0_is_an_error(analyser):
    def stop_early(command, **keywords):
        assert "--dont-scan" in command or command[1:] == ["--version"]
        shorter = [word.replace("--samples=1000", "--samples=400") for word in command]
        return subprocess.run(shorter, **keywords)

    with pytest.raises(BenchError, match=r"captured 0\.04 s of 0\.1 s"):
        analyser(SimpleNamespace(run=stop_early)).capture(0.1)


def test_without_the_program(analyser, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BenchError, match="apt install sigrok-cli"):
        analyser()


@pytest.mark.parametrize(
    "keys", [{"analyser": ""}, {"analyser": "demo:conn=x"}, {"conn": "1.4:other=1"}]
)
def test_the_bench_files_text_stays_one_name(keys):
    with pytest.raises(ValueError, match="pattern"):
        SigrokCapture.Settings(**{"analyser": "demo", "channels": CHANNELS} | keys)
