"""How the station and its worker processes talk: a line of JSON each way, on standard streams.

Only a worker ever holds the bench. When its station goes, it stops as if by Ctrl-C.
"""

import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

Message = dict[str, Any]

STOP_SECONDS = 20.0
"""A worker that has not ended this long after a stop is killed, and its guardian takes over."""
_OUTPUT_BYTES = 20_000


class Worker:
    """The station's end. `on_end` gets the exit status, and the last that the worker printed."""

    def __init__(self, module: str) -> None:
        self.on_message: Callable[[Message], None] = lambda message: None
        self.on_end: Callable[[int, str], None] = lambda status, output: None
        self._output = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts as long as the process)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._output,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            start_new_session=True,  # Ctrl-C at the station's terminal comes to it by `stop`
        )
        self._sending = threading.Lock()
        self._reader = threading.Thread(target=self._listen, daemon=True)

    @property
    def is_alive(self) -> bool:
        """Whether the process has not yet ended."""
        return self._process.poll() is None

    def begin(self, order: Message) -> None:
        """Gives the worker its job. Set the two callbacks first."""
        self._reader.start()
        self.send(order)

    def send(self, message: Message) -> None:
        """Sends a message. A worker that has gone is no error, since `on_end` tells of it."""
        with self._sending, suppress(OSError, ValueError):
            if stdin := self._process.stdin:
                stdin.write(json.dumps(message).encode() + b"\n")
                stdin.flush()

    def stop(self) -> None:
        """Tells the worker to switch off, store what it has and end. It does not wait."""
        with self._sending, suppress(OSError):
            if stdin := self._process.stdin:
                stdin.close()
        threading.Thread(target=self._wait, daemon=True).start()

    def finish(self) -> None:
        """Returns once a stopped worker has ended, and `on_end` has returned."""
        self._wait()
        if self._reader.is_alive():
            self._reader.join(STOP_SECONDS)

    def _wait(self) -> None:
        try:
            self._process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()

    def _listen(self) -> None:
        with self._output, self._process:
            for line in self._process.stdout or ():
                # Python's start-up may print before the pipe is taken, and a kill cuts a line.
                if (start := line.find(b'{"kind": ')) >= 0 and line.endswith(b"\n"):
                    self.on_message(json.loads(line[start:]))
            status = self._process.wait()
            self._output.seek(max(0, self._output.seek(0, os.SEEK_END) - _OUTPUT_BYTES))
            output = self._output.read().decode(errors="replace")
        self.on_end(status, output)


class StationPipe:
    """The worker's end. It takes over the standard streams, so that a plan cannot disturb it."""

    def __init__(self) -> None:
        # Unbuffered, since a thread that waits in a buffered read would hang Python's exit.
        self._input, self._output = (
            os.fdopen(os.dup(0), "rb", buffering=0),
            os.fdopen(os.dup(1), "wb"),
        )
        with open(os.devnull, "rb") as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's `&` ignores it
        self._sending = threading.Lock()
        self._inbox: queue.Queue[Message] = queue.Queue()

    def order(self) -> Message:
        """Waits for the job. From then on, the station's going interrupts the main thread."""
        if not (line := self._input.readline()):
            os._exit(0)  # it was only standing by
        threading.Thread(target=self._listen, daemon=True).start()
        order: Message = json.loads(line)
        return order

    def receive(self, seconds: float) -> Message | None:
        """The station's next message, if one comes in time."""
        try:
            return self._inbox.get(timeout=seconds)
        except queue.Empty:
            return None

    def send(self, kind: str, **content: object) -> None:
        """Sends a message, and raises nothing if the station has gone."""
        text = json.dumps({"kind": kind, **content}, ensure_ascii=False)
        line = text.encode(errors="replace") + b"\n"  # no page could be sent a lone surrogate
        with self._sending, suppress(OSError):
            self._output.write(line)
            self._output.flush()

    def _listen(self) -> None:
        for line in self._input:
            self._inbox.put(json.loads(line))
        if hasattr(signal, "pthread_kill"):
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        else:
            signal.raise_signal(signal.SIGINT)
        time.sleep(STOP_SECONDS)
        os._exit(1)
