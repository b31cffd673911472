import subprocess
from pathlib import Path

import pytest

from drivers.errors import InputError, RigError
from rig.sim.led_die.firmware import harness
from rig.sim.led_die.firmware.chip import Chip, Program

HEADERS = "#include <avr/interrupt.h>\n#include <avr/sleep.h>\n#include <util/delay.h>\n"


@pytest.fixture
def compiled(program, simavr):
    def compile_main(body, chip="atmega328p"):
        Path("main.c").write_text(f"{HEADERS}int main(void) {{ {body} }}")
        flags = [f"-mmcu={chip}", "-Os", "-DF_CPU=1000000UL"]
        subprocess.run([program("avr-gcc"), *flags, "-o", "main.elf", "main.c"], check=True)
        return Program.read(Path("main.elf"))

    return compile_main


@pytest.mark.parametrize("chip", ["atmega328p", "attiny85"])
def test_changes_are_stamped_to_the_cycle_however_the_run_is_cut(compiled, chip):
    blink = compiled("DDRB = 2; PORTB |= 2; _delay_ms(3); PORTB &= ~2; for (;;);", chip)
    whole, stepped = Chip(blink).run_until(5000), Chip(blink)
    assert (whole.directions.tolist(), whole.values.tolist()) == ([2, 2, 2], [0, 2, 0])
    assert whole.cycles[2] - whole.cycles[1] == 3000 + 2  # sbi takes two cycles
    assert [c for end in range(0, 5000, 7) for c in stepped.run_until(end).cycles] == [
        *whole.cycles
    ]


@pytest.mark.parametrize(
    "ending",
    ["sei(); for (;;) sleep_mode();", "cli(); sleep_mode();", "((void (*)(void))0x3000)();"],
    ids=["sleeps", "halts", "runs wild"],
)
def test_a_program_that_stops_working_holds_nothing_up(compiled, ending):
    chip = Chip(compiled(f"DDRB = 1; {ending}"))
    assert chip.run_until(30_000_000).directions.tolist() == [1]


def test_another_chip_is_refused(compiled):
    with pytest.raises(InputError, match=r"built for the atmega8: .*atmega328p"):
        compiled("for (;;);", chip="atmega8")


@pytest.mark.parametrize("content", [b"", b":00000001FF\n", b"\x7fELF\x02\x01" + bytes(60)])
def test_a_file_that_is_no_avr_program_is_refused(content):
    Path("die.hex").write_bytes(content)
    with pytest.raises(InputError, match=r"die\.hex is no AVR program: give the \.elf"):
        Program.read(Path("die.hex"))


@pytest.mark.parametrize("name", ["absent.elf", "."])
def test_a_file_that_cannot_be_read_is_refused(name):
    with pytest.raises(InputError, match="cannot read the firmware"):
        Program.read(Path(name))


@pytest.mark.parametrize("kept", [0.01, 0.3, 0.6, 0.99])
def test_a_file_cut_short_is_refused(elf, kept):
    image = elf.read_bytes()
    Path("cut.elf").write_bytes(image[: int(kept * len(image))])
    with pytest.raises(RigError, match=r"cut\.elf"):
        Chip(Program.read(Path("cut.elf"))).run_until(1000)


def test_without_simavr_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(harness, "_PREFIXES", [tmp_path])
    with pytest.raises(InputError, match=r"apt install .*libsimavr-dev"):
        harness.harness()


def test_the_harness_is_built_once(simavr, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert harness.harness().is_file()
