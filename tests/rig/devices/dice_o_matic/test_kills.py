"""Kills the machine and the server, and cuts the line between them."""

import random
import re
import select
import socket
import socketserver
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress
from importlib.util import find_spec
from pathlib import Path

import pytest

from drivers.errors import InputError
from rig.devices.dice_o_matic.bank.courier import Courier
from rig.devices.dice_o_matic.bank.file import BankFile
from rig.devices.dice_o_matic.bank.opening import open_bank
from rig.devices.dice_o_matic.bank.spool import Spool
from rig.devices.dice_o_matic.bank.terms import BankAway, Take
from tests.rig.devices.dice_o_matic.banked import banked_in


class Line(socketserver.ThreadingTCPServer):
    """Stands between the clients and the server, and loses one request or answer in ten."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self.down, self.losses = None, False, 0
        self._luck = random.Random(0)

    def finish_request(self, client, _):
        with suppress(OSError):
            if port := self.port:
                with socket.create_connection(("127.0.0.1", port)) as server:
                    self._relay({client: server, server: client})

    def _relay(self, other):
        for end in other:
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while True:
            end = select.select(list(other), [], [])[0][0]
            if not (data := end.recv(65536)):
                return
            if self.down or self._luck.random() < 0.05:
                self.losses += 1
                return
            other[end].sendall(data)


class Site:
    def __init__(self, stack, bench):
        self._stack, self._bench = stack, bench
        self.line = stack.enter_context(Line())
        threading.Thread(target=self.line.serve_forever, daemon=True).start()
        stack.callback(self.line.shutdown)
        self.address = f"http://127.0.0.1:{self.line.server_address[1]}"
        self.lives = 0
        self.start_server()
        self.start_machine()

    def start_server(self):
        self.server = self._start("-m", "rig", "dice", "bank", "serve", "--simulated", "--port=0")
        self.line.port = int(self.server.stdout.readline().rpartition(b":")[2])

    def start_machine(self):
        self.lives += 1
        script = Path(__file__).with_name("killable_machine.py")
        self.machine = self._start(script, self._bench, self.address, str(self.lives))

    def kill(self, process):
        assert process.poll() is None
        if process is self.server:
            self.line.port = None
        process.kill()
        process.communicate()

    def spooled(self):
        diary = Path(f"life-{self.lives}")
        return diary.stat().st_size if diary.exists() else 0

    def _start(self, *arguments):
        process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process


class Player(threading.Thread):
    """Takes rolls all the while, and asks again under the same id until it has them."""

    def __init__(self, address):
        super().__init__(daemon=True)
        self._address, self.rolls, self.enough = address, [], False

    def run(self):
        with open_bank(self._address) as bank:
            while True:
                try:
                    self.rolls += bank.take(Take(id=str(len(self.rolls)), count=377)).rolls
                except BankAway:
                    pass
                except InputError:  # the bank is empty
                    if self.enough:
                        return
                time.sleep(0.01)


def all_that_was_rolled(lives):
    """A pattern: the one picture that was being spooled at a kill may be there, or not."""
    diaries = [Path(f"life-{life}").read_text().rpartition("\n") for life in range(1, lives + 1)]
    return "".join(f"{sure.replace(chr(10), '')}(?:{last})?" for sure, _, last in diaries)


@pytest.mark.study
@pytest.mark.parametrize("often", [False, True], ids=["each is killed once", "often"])
def test_no_roll_is_lost_doubled_or_dealt_twice(bench_file, wait_until, missing, study_size, often):
    kills = study_size(4, 100) if often else 2
    if not find_spec("httpx"):
        missing("needs the bank extra")
    luck = random.Random(8)
    with ExitStack() as stack:
        site = Site(stack, bench_file("relays", "ir_sync"))
        (player := Player(site.address)).start()
        for kill in range(kills):
            for site.line.down in (False, luck.random() < 0.3):
                wait_until(site.spooled)
                goal = site.spooled() + luck.randrange(600, 2000)
                wait_until(lambda goal=goal: site.spooled() > goal)
            site.kill(site.server if kill % 2 else site.machine)
            site.line.down = False
            site.start_server() if kill % 2 else site.start_machine()
        wait_until(site.spooled)
        site.kill(site.machine)
        spool = stack.enter_context(closing(Spool(Path("spool"), simulated=True)))
        courier = Courier(spool, stack.enter_context(open_bank(site.address)))
        wait_until(lambda: courier.deliver() or not spool.count(), seconds=600)
        player.enough = True
        player.join()
    with closing(BankFile(Path("simulated-bank.sqlite"))) as bank:
        banked, dealt = banked_in("simulated-bank.sqlite"), bank.level().dealt
    with closing(sqlite3.connect("spool")) as db:
        (loose,) = db.execute("SELECT loose FROM machine").fetchone()
    print(f"{len(banked)} rolls banked, {dealt} dealt, {site.line.losses} messages lost")
    assert re.fullmatch(all_that_was_rolled(site.lives), "".join(map(str, banked)) + loose)
    assert player.rolls == banked[:dealt]
    assert len(banked) - dealt < 377 < 500 * kills < len(banked)
