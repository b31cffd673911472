import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.errors import InputError
from rig.devices.dice_o_matic.bank.courier import Courier
from rig.devices.dice_o_matic.bank.file import BankFile
from rig.devices.dice_o_matic.bank.spool import Spool
from rig.devices.dice_o_matic.bank.terms import BankAway, Block, Take
from tests.rig.devices.dice_o_matic.banked import banked_in

PATH = Path("bank.sqlite")


def block(number, simulated=True):
    rolls = "".join(random.Random(number).choices("123456", k=1000))
    return Block(id=f"block-{number}", simulated=simulated, rolls=rolls)


def rolls_of(*numbers):
    return [int(roll) for number in numbers for roll in block(number).rolls]


@pytest.fixture
def bank():
    with closing(BankFile(PATH, simulated=True)) as opened:
        yield opened


@pytest.fixture
def spool():
    with closing(Spool(Path("spool"), simulated=True)) as opened:
        yield opened


def fill(spool, *numbers, halt=""):
    for number in numbers:
        spool.add(rolls_of(number))
        spool.seal(halt)


@given(st.lists(st.integers(1, 1100) | st.just(1000), max_size=4))
def test_takes_deal_the_blocks_in_order_and_repeat_exactly(counts):
    with closing(BankFile(Path(":memory:"), simulated=True)) as bank:
        for number in (0, 1, 1, 2, 0, 3, 4):
            bank.add(block(number))
        takes = [Take(id=f"take-{n}", count=count) for n, count in enumerate(counts)]
        hands = [bank.take(take).rolls for take in takes]
        assert [roll for hand in hands for roll in hand] == rolls_of(*range(5))[: sum(counts)]
        assert [bank.take(take).rolls for take in takes] == hands
        assert bank.level().level == 5000 - sum(counts)


def test_a_refusal_changes_nothing(bank):
    bank.add(block(0))
    bank.take(Take(id="a", count=10))
    with pytest.raises(InputError, match="only 990 rolls"):
        bank.take(Take(id="b", count=991))
    with pytest.raises(InputError, match="was for 10 rolls"):
        bank.take(Take(id="a", count=11))
    with pytest.raises(InputError, match="other rolls"):
        bank.add(block(1).model_copy(update={"id": "block-0"}))
    assert bank.take(Take(id="b", count=990)).rolls == rolls_of(0)[10:]


def test_takers_at_once_share_no_roll(bank):
    def take(number):
        with closing(BankFile(PATH)) as own:
            return own.take(Take(id=str(number), count=250)).rolls

    bank.add(block(0))
    with ThreadPoolExecutor(4) as pool:
        hands = sorted(pool.map(take, range(4)))
    assert hands == sorted(rolls_of(0)[start : start + 250] for start in range(0, 1000, 250))


def test_simulated_rolls_never_enter_a_real_bank(spool):
    fill(spool, 0)
    with closing(BankFile(PATH, simulated=False)) as real:
        with pytest.raises(InputError, match="takes no simulated"):
            Courier(spool, real).deliver()
        assert (real.level().level, spool.count()) == (0, 1)
    with pytest.raises(InputError, match="for real rolls, not simulated"):
        BankFile(PATH, simulated=True)
    with pytest.raises(InputError, match="for simulated rolls, not real"):
        Spool(Path("spool"), simulated=False)


@pytest.mark.parametrize(
    ("change", "cause"), [("user_version = 3", "version 3"), ("application_id = 0", "not a bank")]
)
def test_another_format_is_refused_and_left_alone(bank, change, cause):
    with closing(sqlite3.connect(PATH)) as db:
        db.execute(f"PRAGMA {change}")
    before = PATH.read_bytes()
    with pytest.raises(InputError, match=cause):
        BankFile(PATH, simulated=True)
    assert PATH.read_bytes() == before


def test_a_file_that_is_missing_or_no_database():
    with pytest.raises(InputError, match="there is no bank"):
        BankFile(PATH)
    PATH.write_text("face,count\n" * 100)
    with pytest.raises(InputError, match="not a database"):
        BankFile(PATH, simulated=True)


def test_the_spool_keeps_loose_rolls_and_a_halt():
    with closing(Spool(Path("spool"), simulated=True)) as first:
        first.add(rolls_of(0)[:999])
        first.latch("jam")
        assert not first.unsealed()
    with closing(Spool(Path("spool"), simulated=True)) as second:
        second.add(rolls_of(0, 1)[999:])
        second.seal()
        assert (second.oldest().rolls, second.unsealed()) == (block(0).rolls, rolls_of(1))
        assert second.halt == "jam"


def test_held_blocks_never_leave(spool, bank):
    fill(spool, 0)
    fill(spool, 1, halt="biased rolls")
    assert spool.halt == "biased rolls"  # stored with the hold, so that no kill can part them
    fill(spool, 2)
    Courier(spool, bank).deliver()
    assert (banked_in(PATH), spool.count(held=True)) == (rolls_of(2), 2)


class BadLine:
    """Loses a third of the requests, and a third of the answers."""

    def __init__(self, bank):
        self._bank, self._luck = bank, random.Random(0)

    def __getattr__(self, name):
        def ask(*message):
            fate = self._luck.randrange(3)
            answer = getattr(self._bank, name)(*message) if fate else None
            if fate < 2:
                raise BankAway("lost")
            return answer

        return ask


def test_a_bad_line_neither_loses_nor_doubles_a_block(spool, bank):
    fill(spool, *range(20))
    courier, rounds = Courier(spool, BadLine(bank)), 0
    while spool.count():
        courier.deliver()
        assert courier.stock() in (None, 20_000)
        rounds += 1
    assert rounds > 20
    assert banked_in(PATH) == rolls_of(*range(20))
