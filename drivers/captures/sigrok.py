"""Any logic analyser that the sigrok-cli program drives. It is told which, and never scans."""

import math
import subprocess
import tempfile
from pathlib import Path
from typing import Annotated

from pydantic import Field

from drivers.connections import Connections
from drivers.edges import Traces
from drivers.errors import BenchError, InputError
from drivers.recordings import read_recording
from drivers.settings import Settings

PROGRAM = "sigrok-cli"
START_SECONDS = 30.0  # an analyser may first have to load its firmware


class SigrokCapture:
    class Settings(Settings):
        analyser: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9-]*$")]
        """sigrok's name for its driver, such as fx2lafw."""
        conn: Annotated[str, Field(pattern=r"^[^:=\s]+$")] | None = None
        """Where it is, if sigrok needs to be told: a USB bus.address, or a serial port."""
        channels: Annotated[dict[str, str], Field(min_length=1)]
        """Each signal's name, and sigrok's name for its probe, such as D0."""
        sample_rate: Annotated[int, Field(ge=1000, le=10**9)] = 1_000_000

        @property
        def device(self) -> str:
            return f"{self.analyser}:conn={self.conn}" if self.conn else self.analyser

        def claims(self) -> list[str]:
            return [f"sigrok {self.device}"]

    def __init__(self, settings: Settings, connections: Connections) -> None:
        self._settings, self._name = settings, connections.name
        self._run = connections.module("subprocess").run
        version = self._call(0, "--version").partition("\n")[0]
        self.identity = f"{settings.device} through {version}"

    def capture(self, seconds: float, max_silence: float | None = None) -> Traces:
        channels = self._settings.channels
        with tempfile.TemporaryDirectory() as folder:
            self._acquire(seconds, path := Path(folder, "capture.sr"))
            try:
                traces = read_recording(path, list(channels.values()))
            except InputError as error:
                cause = str(error).removeprefix(f"{path}: ")
                raise BenchError(f"{self._name}: in what {PROGRAM} saved, {cause}") from None
        self._check_length(next(iter(traces.values())).seconds, seconds)
        return {name: traces[probe] for name, probe in channels.items()}

    def _acquire(self, seconds: float, path: Path) -> None:
        """It takes every probe: given only some, a driver may save them under the wrong names."""
        settings = self._settings
        self._call(
            seconds,
            "--dont-scan",
            f"--driver={settings.device}",
            f"--config=samplerate={settings.sample_rate}",
            f"--samples={math.ceil(seconds * settings.sample_rate)}",
            "--output-format=srzip",
            f"--output-file={path}",
        )

    def _check_length(self, taken: float, asked: float) -> None:
        """When USB cannot keep up, sigrok-cli stops early and still reports success."""
        if taken < asked * 0.999:
            raise BenchError(
                f"{self._name} captured {taken:g} s of {asked:g} s; lower `sample_rate`, or give "
                "the analyser a USB port of its own"
            )

    def _call(self, seconds: float, *arguments: str) -> str:
        try:
            done = self._run(
                [PROGRAM, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=2 * seconds + START_SECONDS,
            )
        except OSError as error:
            raise BenchError(
                f"{self._name}: cannot run {PROGRAM} ({error.strerror}); install it, "
                f"as with apt install {PROGRAM}"
            ) from None
        except subprocess.TimeoutExpired:
            raise BenchError(f"{self._name}: {PROGRAM} hangs; plug the analyser in again") from None
        if done.returncode:
            raise BenchError(
                f"{self._name}: {PROGRAM} says {' '.join(done.stderr.split())!r}; check the "
                "analyser's cable, and that PulseView is closed and sigrok's udev rules installed"
            )
        return str(done.stdout)
