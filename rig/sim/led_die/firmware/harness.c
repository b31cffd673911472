/* Runs an AVR program in simavr for as many cycles as it is told, and reports what its pins did.
 *
 *     harness FILE.elf CHIP HERTZ DDRB_ADDRESS PI_PORT
 *
 * Each line of input is a letter and a number. Each event of output is 64 bits: the cycle in the
 * upper 40, then a byte for its kind, then 16 bits of data. chip.py is the other end. */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <avr_adc.h>
#include <avr_ioport.h>
#include <avr_uart.h>
#include <sim_avr.h>
#include <sim_elf.h>

enum { DONE, PORT, SERIAL };
enum { UCSR0A = 0xC0, UBRR0L = 0xC4, UBRR0H = 0xC5, U2X0 = 0x02 };

#define PI_PIN 3
#define BAUD 9600

static avr_t *avr;
static FILE *events;
static int ddrb;
static char pi_port;

static void report(uint64_t cycle, int kind, uint16_t data)
{
    uint64_t event = cycle << 24 | kind << 16 | data;
    fwrite(&event, sizeof event, 1, events);
}

/* simavr passes bytes at any rate. A real line loses them when its ends differ by about 4 %. */
static bool baud_agrees(void)
{
    int divisor = (avr->data[UBRR0H] << 8 | avr->data[UBRR0L]) + 1;
    int baud = avr->frequency / (avr->data[UCSR0A] & U2X0 ? 8 : 16) / divisor;
    return abs(baud - BAUD) < BAUD / 25;
}

static void on_serial(avr_irq_t *irq, uint32_t byte, void *unused)
{
    if (baud_agrees())
        report(avr->cycle, SERIAL, byte);
}

static void never_wait(avr_t *avr, avr_cycle_count_t cycles) {}

static avr_cycle_count_t wake(avr_t *avr, avr_cycle_count_t when, void *unused) { return 0; }

static void run_until(uint64_t end)
{
    static uint16_t reported;

    if (end > avr->cycle) /* or a sleeping program would overshoot */
        avr_cycle_timer_register(avr, end - avr->cycle, wake, NULL);
    while (avr->cycle < end && (avr->state == cpu_Running || avr->state == cpu_Sleeping)) {
        uint64_t cycle = avr->cycle;
        avr_run(avr);
        uint16_t port = avr->data[ddrb] << 8 | avr->data[ddrb + 1];
        if (port != reported)
            report(cycle, PORT, reported = port);
    }
    /* Each port's three registers follow the last one's. */
    report(end, DONE, avr->data[ddrb + 1 + 3 * (pi_port - 'B')] >> PI_PIN & 1);
    fflush(events);
}

static void set_input(uint32_t peripheral, int line, uint32_t value)
{
    avr_irq_t *irq = avr_io_getirq(avr, peripheral, line);
    if (irq)
        avr_raise_irq(irq, value);
}

static void obey(char command, uint64_t number)
{
    switch (command) {
    case 'r':
        run_until(number);
        break;
    case 's':
        if (baud_agrees())
            set_input(AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_INPUT, number);
        break;
    case 'l':
        avr_ioctl(avr, AVR_IOCTL_IOPORT_SET_EXTERNAL('B'),
                  &(avr_ioport_external_t){.name = 'B', .mask = number, .value = 0});
        break;
    case 'v':
        avr->vcc = avr->avcc = avr->aref = number;
        break;
    case 'p':
        set_input(AVR_IOCTL_ADC_GETIRQ, ADC_IRQ_ADC0 + PI_PIN, number);
        set_input(AVR_IOCTL_IOPORT_GETIRQ(pi_port), PI_PIN, 2 * number > avr->vcc);
        break;
    }
}

static void listen_to_serial(void)
{
    uint32_t no_echo_and_no_naps = 0;
    avr_irq_t *output = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_OUTPUT);

    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_echo_and_no_naps);
    if (output)
        avr_irq_register_notify(output, on_serial, NULL);
}

static bool load(const char *file, const char *chip, uint32_t hertz)
{
    static elf_firmware_t firmware;

    if (elf_read_firmware(file, &firmware) || !firmware.flashsize)
        return false;
    if (!(avr = avr_make_mcu_by_name(chip)) || avr_init(avr))
        return false;
    firmware.frequency = hertz;
    firmware.tracecount = 0; /* a program may ask simavr to write files */
    avr_load_firmware(avr, &firmware);
    avr->sleep = never_wait;
    return true;
}

int main(int argc, char **argv)
{
    char command;
    uint64_t number;

    events = fdopen(dup(STDOUT_FILENO), "wb");
    dup2(STDERR_FILENO, STDOUT_FILENO); /* simavr chats on standard output */
    if (argc != 6 || !load(argv[1], argv[2], atol(argv[3])))
        return EXIT_FAILURE;
    ddrb = atoi(argv[4]);
    pi_port = argv[5][0];
    listen_to_serial();
    while (scanf(" %c %" SCNu64, &command, &number) == 2)
        obey(command, number);
    return EXIT_SUCCESS;
}
