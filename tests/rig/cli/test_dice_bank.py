import json
import os
import socket
import subprocess
import sys
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from drivers.errors import InputError
from rig.devices.dice_o_matic.bank.file import BankFile
from rig.devices.dice_o_matic.bank.opening import open_bank
from rig.devices.dice_o_matic.bank.terms import BankAway, Block
from rig.devices.dice_o_matic.commands.bank import dice_bank
from rig.devices.fair_dice.commands.fairness import dice_fairness

TOKEN = "a-token-of-some-length"
BLOCK = Block(id="first", simulated=False, rolls="1234566543" * 100)


def bank(*arguments):
    return CliRunner().invoke(dice_bank, arguments, catch_exceptions=False).stdout


@pytest.fixture(autouse=True)
def _no_token(monkeypatch):
    monkeypatch.delenv("RIG_BANK_TOKEN", raising=False)


@pytest.fixture(scope="module")
def extra(missing):
    if not find_spec("httpx"):
        missing("needs the bank extra")


def serving(folder, token):
    command = [sys.executable, "-m", "rig", "dice", "bank", "serve", "--port=0"]
    env = os.environ | {"RIG_BANK_TOKEN": token}
    with subprocess.Popen(
        command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def open_server(extra, tmp_path_factory):
    yield from serving(tmp_path_factory.mktemp("open"), "")


@pytest.fixture
def guarded_server(extra, tmp_path):
    yield from serving(tmp_path, TOKEN)


def test_level_and_take_from_a_file():
    with closing(BankFile(Path("bank.sqlite"), simulated=False)) as file:
        file.add(BLOCK)
    assert bank("take", "3", "--id", "game-1") == bank("take", "3", "--id", "game-1") == "1\n2\n3\n"
    assert json.loads(bank("take", "2", "--json"))["rolls"] == [4, 5]
    assert bank("level") == "995 rolls left, and 5 dealt.\n"
    with pytest.raises(InputError, match="--id must be"):
        bank("take", "1", "--id", "it's mine")


@pytest.mark.parametrize(("simulated", "advice"), [(True, "give"), (False, "leave out")])
def test_a_file_of_the_other_kind_is_not_served(simulated, advice):
    BankFile(Path("mine"), simulated).close()
    with pytest.raises(InputError, match=f"name another file, or {advice} --simulated"):
        bank("serve", "--port=0", "--bank=mine", *["--simulated"] * (not simulated))


def test_the_server_is_the_same_bank_on_loopback(open_server):
    assert open_server.startswith("http://127.0.0.1:")
    with open_bank(open_server) as served:
        assert served.add(BLOCK) == served.add(BLOCK)
        with pytest.raises(InputError, match=r"takes no simulated .* with --simulated"):
            served.add(Block(id="second", simulated=True, rolls=BLOCK.rolls))
    assert bank("take", "2", "--bank", open_server) == "1\n2\n"
    level = json.loads(bank("level", "--json", "--bank", open_server))
    assert level == {"simulated": False, "level": 998, "dealt": 2}


@pytest.mark.parametrize(
    ("change", "headers", "status"),
    [
        ({"rolls": "7" * 1000}, {}, 422),
        ({"rolls": "1" * 999}, {}, 422),
        ({"rolls": "1" * 1000 + "\n"}, {}, 422),
        ({"simulated": None}, {}, 422),
        ({"rolls": "1" * 20_000}, {}, 413),
        ({}, {"Origin": "null"}, 403),
        ({}, {"Host": "bank.invalid"}, 403),
    ],
)
def test_a_bad_request_is_refused(open_server, change, headers, status):
    import httpx

    body = BLOCK.model_dump() | {"id": "bad"} | change
    reply = httpx.post(f"{open_server}/v1/blocks", json=body, headers=headers, trust_env=False)
    assert reply.status_code == status


@pytest.mark.parametrize("count", [b"NaN", b"-Infinity", b"1e999", rb'"\ud800"'])
@pytest.mark.parametrize("kind", ["application/json", "text/plain"])
def test_what_json_cannot_repeat_is_refused_like_any_other_mistake(open_server, count, kind):
    import httpx

    body, headers = b'{"id": "a", "count": %s}' % count, {"content-type": kind}
    reply = httpx.post(f"{open_server}/v1/takes", content=body, headers=headers, trust_env=False)
    assert (reply.status_code, reply.json()["detail"][0]["loc"][0]) == (422, "body")


def test_a_token_is_asked_of_everyone(guarded_server, monkeypatch):
    for wrong in ("", TOKEN[:-1]):
        monkeypatch.setenv("RIG_BANK_TOKEN", wrong)
        with pytest.raises(InputError, match="set RIG_BANK_TOKEN"):
            bank("level", "--bank", guarded_server)
    monkeypatch.setenv("RIG_BANK_TOKEN", TOKEN)
    assert bank("level", "--bank", guarded_server).startswith("0 rolls")


@pytest.mark.parametrize("token", ["", "short"])
@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "bank.invalid"])
def test_any_other_address_is_refused_before_it_is_bound(extra, monkeypatch, host, token):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it went to bind"))
    monkeypatch.setenv("RIG_BANK_TOKEN", token)
    with pytest.raises(InputError, match="needs a token"):
        bank("serve", "--host", host)
    assert not Path("bank.sqlite").exists()


@pytest.mark.parametrize("address", ["http://", "http://:80", "http://a:b", "http://a:99999"])
def test_a_broken_address_is_refused_before_it_is_used(extra, address):
    with pytest.raises(InputError, match="is no address"):
        open_bank(address)


def test_a_server_that_is_down_is_an_outage(extra):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(BankAway, match="does not answer"):
            bank("level", "--bank", f"http://127.0.0.1:{ours.getsockname()[1]}")


def test_a_served_bank_is_audited_and_shows_no_roll(guarded_server, monkeypatch):
    import httpx

    monkeypatch.setenv("RIG_BANK_TOKEN", TOKEN)
    headers = {"Authorization": f"Bearer {TOKEN}"}
    with httpx.Client(base_url=guarded_server, headers=headers, trust_env=False) as old_client:
        of_version_1 = {"id": "old", "simulated": False, "rolls": "12" * 500}
        assert old_client.post("/v1/blocks", json=of_version_1).json()["level"] == 1000
        assert "1212" not in old_client.get("/v1/audit").text
    with open_bank(guarded_server) as served:
        served.add(BLOCK.model_copy(update={"time": 1000}))
        assert served.audit(until=1001).counts == (100, 100, 200, 200, 200, 200)
        assert served.audit(since=1001).counts == (500, 500, 0, 0, 0, 0)
    app = typer.Typer()
    app.command()(dice_fairness)
    report = json.loads(CliRunner().invoke(app, [guarded_server, "--json"]).stdout)
    assert (report["rolls"], report["order"]["lags"]["p"] < 1e-9) == (2000, True)
