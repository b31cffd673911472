"""The role `console`, against what boards' shells really print."""

import pytest

import rig
from drivers.errors import BenchError, BoardFault, InputError
from rig.bench.doctor.contract import try_contract
from rig.bench.file import BenchFile
from rig.bench.host import host_for
from tests.rig.sim.instruments.test_contracts import world_of


@pytest.fixture
def open_(bench_of, choices):
    benches = []

    def open_bench(*replies, **keys):
        """The board answers each line with these pieces, 10 ms apart."""
        file = bench_of(supply=choices["a_supply"]["DP832"], console={"driver": "serial", **keys})
        benches.append(bench := rig.sim.bench(file))
        uart, bench.heard = world_of(bench).uarts["console"], []

        def hear(data):
            bench.heard.append(data)
            for n, piece in enumerate(replies):
                world_of(bench).after(n * 0.01, lambda piece=piece: uart.say(piece))

        uart.hear, bench.say = hear, uart.say
        assert bench.console
        return bench

    yield open_bench
    for bench in benches:
        bench.close()


def test_it_keeps_the_harmless_contract(bench_of, a_console):
    file = BenchFile.read(bench_of(console=a_console))
    findings, _ = try_contract(file, host_for(file))
    assert [(each.status, each.text) for each in findings][-1:] == [
        ("ok", "it stays silent with no board")
    ]


@pytest.mark.parametrize(
    ("replies", "keys"),
    [
        ([b"1.4.2\n"], {}),
        ([b"1.4.2\r"], {}),
        ([b"\r\n1.", b"4.2\r", b"\n"], {}),
        ([b"version\r\n", b"1.4.2\r\n> "], {}),
        ([b"\x001.4.2\r\n"], {}),
        ([b"\x1b[1;3", b"2muart:~$ \x1b[mversion\r\n1.4.2\r\n"], {"prompt": "uart:~$ "}),
    ],
)
def test_an_answer_is_the_same_however_the_board_dresses_it(open_, replies, keys):
    bench = open_(*replies, **keys)
    assert [bench.console.ask("version") for _ in range(2)] == ["1.4.2"] * 2


def test_a_line_is_sent_once_with_the_ending_of_the_bench_file(open_):
    bench = open_(line_end="\r", timeout=5)
    with pytest.raises(
        BoardFault, match="no answer to 'erase' on console within 5 s: it is silent"
    ):
        bench.console.ask("erase")
    assert bench.heard == [b"erase\r"]


def test_a_number_that_is_still_arriving_is_not_cut_short(open_):
    bench = open_(b"adc=12", b"34", b" mV")
    bench.console.send("adc")
    assert bench.console.expect(r"adc=(\d+)")[1] == "1234"


def test_each_match_moves_on(open_):
    bench = open_()
    bench.say("boot 1\r\n25 °C\r\nboot 2\r\n".encode())
    assert [bench.console.expect(r"^boot (\d)$")[1] for _ in range(2)] == ["1", "2"]


@pytest.mark.parametrize("then", [lambda b: b.supply.apply(3), lambda b: b.mark("next test")])
def test_what_was_said_before_a_power_up_or_a_test_proves_nothing(open_, then):
    bench = open_()
    bench.say(b"ready\n")
    then(bench)
    with pytest.raises(BoardFault, match="nothing like 'ready'"):
        bench.console.expect("ready")


def test_a_board_that_chatters_still_fails_in_time(open_):
    bench = open_(*[b"\xff\xfe tick\n"] * 500)
    bench.console.send("go")
    with pytest.raises(BoardFault, match=r"within 1 s: its last words were .*tick.*wrong `baud`"):
        bench.console.expect("done", timeout=1)


def test_closing_does_not_wait_for_a_board_that_chatters(open_):
    bench = open_(*[b"tick\n"] * 500)
    bench.console.send("go")
    began = bench.clock.now_ns()
    bench.close()
    assert (bench.clock.now_ns() - began) / 1e9 < 0.5


def test_a_missing_port_is_the_benchs_error(open_):
    bench = open_(b"1.4.2\n")
    bench._host.simulation.rear_ports["console"].unplugged = True
    with pytest.raises(BenchError, match=r"console: .*check its power, cable and address"):
        bench.console.ask("version")


def test_a_tripped_supply_is_not_blamed_on_the_board(open_):
    bench = open_()
    world_of(bench).chances = {"supply_trips": 1}
    with pytest.raises(BenchError, match="supply switched its output off"):  # noqa: PT012
        bench.supply.apply(3)
        bench.console.ask("version")


def test_a_mistake_in_the_plan_is_named(open_):
    console = open_().console
    with pytest.raises(InputError, match="not one line"):
        console.ask("version\nerase")
    with pytest.raises(InputError, match="is no pattern"):
        console.expect("ready (")
    with pytest.raises(InputError, match="`timeout`"):
        console.expect("ready", timeout=0)
