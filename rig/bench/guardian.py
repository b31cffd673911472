"""The run's end of the pipe to its guardian: the process that outlives it to make the bench safe.

Each message is a line of JSON. The first is the bench file; the last, if the run ends well, DONE.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Self

from pydantic_core import to_jsonable_python

from drivers.errors import BenchError
from rig.bench.file import BenchFile

READY, DONE = "ready", "done"
BEAT_SECONDS = 0.2


class Guardian:
    def __init__(self, file: BenchFile) -> None:
        self._file = file
        self._process: subprocess.Popen[bytes] | None = None
        self._motor_running = False
        self._ending = threading.Event()
        self._turn = threading.RLock()

    def __enter__(self) -> Self:
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-m", "rig.bench.guardian_process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            # It must find what we find, a user's own driver included.
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            # Out of reach of Ctrl-C, a hang-up, and a signal to our process group.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        try:
            document = to_jsonable_python(self._file.document)
            self._send({"bench": document, "origin": self._file.origin, "run": os.getpid()})
            answer = process.stdout.readline().decode().strip() if process.stdout else ""
            if answer != READY:
                raise BenchError(answer or "the guardian did not start, so the bench stays shut")
        except BaseException:
            process.kill()
            process.communicate()
            raise
        threading.Thread(target=self._beat, name="heartbeat", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ending.set()
        self._send({DONE: True})
        with self._turn:
            process, self._process = self._process, None
        if process:
            process.communicate()

    def motor_running(self, running: bool) -> None:
        self._motor_running = running
        self._send({"motor": running})

    def log_to(self, folder: Path) -> None:
        self._send({"folder": str(folder)})

    def _beat(self) -> None:
        while not self._ending.wait(BEAT_SECONDS):
            if not self._send({"motor": self._motor_running}) and not self._ending.is_set():
                # A run that nobody guards must not go on.
                with suppress(OSError):
                    print("dice-rig: the guardian has died, so the run stops", file=sys.stderr)
                signal.raise_signal(signal.SIGTERM)
                return

    def _send(self, message: dict[str, object]) -> bool:
        with self._turn, suppress(OSError):
            if self._process and self._process.stdin:
                self._process.stdin.write(json.dumps(message).encode() + b"\n")
                return True
        return False
