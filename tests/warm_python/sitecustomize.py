"""Python runs this as it starts. It hands its program to server.py, and stands in for it.

The program gets this process's arguments, folder, environment, streams and signals, and this
process ends as the program does. One that asks for more than that starts in the usual way.
"""

import marshal
import os
import signal
import socket
import sys
from contextlib import suppress

PASSED_ON = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def stand_in(words):
    lifeline, _ = os.pipe()  # its other end closes when this process does, even by SIGKILL
    path = [] if sys.flags.safe_path else [first_folder(words[0])]
    streams = sys.stdin, sys.stdout, sys.stderr
    modes = [(s.encoding, s.errors, None, s.line_buffering, s.write_through) for s in streams]
    job = words, os.getcwd(), dict(os.environ), path + sys.path, modes  # noqa: PTH109
    server = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    server.connect(os.environ["WARM_PYTHON_SOCKET"])
    socket.send_fds(server, [marshal.dumps(job)], [0, 1, 2, lifeline])
    program = int(server.recv(16))

    def pass_on(number, _):
        with suppress(ProcessLookupError):
            os.kill(program, number)

    for number in PASSED_ON:
        signal.signal(number, pass_on)
    for stream in (0, 1, 2):
        os.close(stream)
    if (status := int(server.recv(16))) < 0:
        with suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    os._exit(status)


def first_folder(word):
    script_folder = os.path.dirname(os.path.realpath(word))  # noqa: PTH120 (pathlib loads slowly)
    return {"-c": "", "-m": os.getcwd()}.get(word, script_folder)  # noqa: PTH109


words = sys.orig_argv[1:]
while words and words[0] in ("-P", "-u", "-B"):
    del words[0]
is_plain = words and (words[0] in ("-m", "-c") or not words[0].startswith("-"))
has_only_streams = len(os.listdir("/proc/self/fd")) == 4  # noqa: PTH208 (and the listing's own)
if is_plain and has_only_streams and sys.prefix == os.environ.get("WARM_PYTHON_PREFIX"):
    stand_in(words)
