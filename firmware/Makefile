# The LED die's firmware. docs/firmware.md says how to flash it.

PYTHON ?= python3
SHUFFLE ?= ../rig/devices/led_die/shuffle.py
COPIES ?= 6
SEED ?= 2008

CHIPS = attiny45 attiny85 atmega328p
CFLAGS = -std=gnu11 -Os -flto -Wall -Wextra -Werror -DF_CPU=1000000UL -Ibuild
SOURCES = main.c scan.c faces.c bynase.c

all: $(CHIPS:%=build/%.elf) $(CHIPS:%=build/%.hex)

build/atmega328p.elf: test_port.c

build/%.elf: $(SOURCES) $(wildcard *.h) build/table.inc Makefile
	@command -v avr-gcc >/dev/null || { echo "needs avr-gcc: apt install gcc-avr avr-libc"; exit 1; }
	avr-gcc -mmcu=$* $(CFLAGS) -o $@ $(filter %.c,$^)

build/%.hex: build/%.elf
	avr-objcopy -O ihex -j .text -j .data $< $@

# Made every time, since SEED or COPIES may have changed, but replaced only if it differs.
build/table.inc: FORCE
	@mkdir -p build
	@$(PYTHON) -I $(SHUFFLE) --copies $(COPIES) --seed $(SEED) > $@.new
	@cmp -s $@.new $@ && rm $@.new || mv $@.new $@

clean:
	rm -rf build

.PHONY: all clean FORCE
