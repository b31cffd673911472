"""Forks the programs that tests start, from a Python that has the libraries loaded. Linux only.

Most of a short `rig` or `pytest` is its imports. A test that is about imports, process groups or
the guardian does without this. See `warm_python` in tests/conftest.py.
"""

import fcntl
import gc
import importlib
import io
import marshal
import os
import runpy
import select
import signal
import socket
import sys

LOADED = (
    *("pytest", "pdb", "execnet", "xml.etree.ElementTree", "pyvisa", "uncertainties"),
    *("scipy.special", "matplotlib.figure", "matplotlib.backends.backend_svg"),
    *("rig.cli.main", "rig.bench.bench", "rig.sim.hosts", "rig.sim.server", "rig.station.server"),
    *("rig.sim.board.design", "reports.run", "reports.pages.run_page"),
)


def serve(listener):
    """Returns only in a fork, with the job for it. It ends when its standard input does."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as client:
            if not os.fork():
                listener.close()
                return fork_and_report(client)
    sys.exit()


def fork_and_report(client):
    """Returns only in the fork. Its parent stays to tell the client how it ended."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    job, (*streams, lifeline), *_ = socket.recv_fds(client, 1 << 20, 4)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    if not (program := os.fork()):
        os.close(lifeline)
        return marshal.loads(job)
    try:
        os.closerange(0, 3)
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, program)  # the kernel kills it with its client
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        client.send(b"%d" % program)
        client.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(program, 0)[1]))
    finally:
        os._exit(0)


def run(words, folder, environment, path, modes):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:] = path
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number, (name, mode) in enumerate(zip(("stdin", "stdout", "stderr"), modes, strict=True)):
        buffering = 0 if number and mode[-1] else -1
        binary = os.fdopen(number, "wb" if number else "rb", buffering, closefd=False)
        stream = io.TextIOWrapper(binary, *mode)
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)
    match words:
        case ["-m", module, *arguments]:
            sys.argv = [module, *arguments]
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case ["-c", code, *arguments]:
            sys.argv = ["-c", *arguments]
            exec(code, {"__name__": "__main__"})
        case _:
            sys.argv = words
            runpy.run_path(words[0], run_name="__main__")


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for name in LOADED:
        importlib.import_module(name)
        # pyvisa_py starts libusb's, for which a fork would wait for ever as it ends.
        assert len(os.listdir("/proc/self/task")) == 1, f"{name} starts a thread"  # noqa: PTH208
    gc.freeze()  # or each collection would copy all the memory that the forks share
    run(*serve(socket.socket(fileno=int(sys.argv[1]))))
