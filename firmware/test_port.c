#include "test_port.h"

#include <stdbool.h>
#include <util/crc16.h>

#include "board.h"
#include "faces.h"
#include "scan.h"

#define BAUD 9600
#include <util/setbaud.h>

#define IDENTITY "LED-DIE,1,1.1"
#define LONGEST_REPLY 32

enum { IDENTIFY = 'I', PULL_UP = 'P', QUERY = 'Q' };

/* Where each field of a request begins. LENGTH leaves out the line feed. */
enum { TAG = 0, COMMAND = 1, ARGUMENT = 2, STAR = 4, CHECKSUM = 5, LENGTH = 7 };

static char line[LENGTH];
static uint8_t received;
static bool identified;

static char outbox[2 * LONGEST_REPLY];
static uint8_t queued, sent; /* both run on, and wrap together */
static uint8_t reply_checksum;

void test_port_start(void)
{
    UCSR0A = USE_2X << U2X0;
    UBRR0 = UBRR_VALUE;
    UCSR0B = _BV(RXEN0) | _BV(TXEN0);
}

static void put(char c)
{
    outbox[queued++ % sizeof outbox] = c;
    reply_checksum = _crc8_ccitt_update(reply_checksum, c);
}

static void put_text(const char *text)
{
    while (*text)
        put(*text++);
}

static void put_hex(uint8_t byte)
{
    static const char digits[] = "0123456789ABCDEF";
    put(digits[byte >> 4]);
    put(digits[byte & 0x0F]);
}

static void put_order(struct order order)
{
    put('=');
    put(order.command);
    put_hex(order.argument);
}

static int8_t hex_digit(char c)
{
    if (c >= '0' && c <= '9')
        return c - '0';
    return c >= 'A' && c <= 'F' ? c - 'A' + 10 : -1;
}

/* The byte that two capital hex digits spell, or -1. */
static int16_t hex_byte(const char *text)
{
    int8_t high = hex_digit(text[0]), low = hex_digit(text[1]);
    return high < 0 || low < 0 ? -1 : high << 4 | low;
}

static bool is_request(void)
{
    uint8_t checksum = 0;
    for (uint8_t n = 0; n < STAR; n++)
        checksum = _crc8_ccitt_update(checksum, line[n]);
    return line[TAG] >= 'a' && line[TAG] <= 'z' && line[STAR] == '*' &&
           hex_byte(line + CHECKSUM) == checksum;
}

/* Why the request cannot be obeyed, or null if it can. */
static const char *refusal(char command, int16_t argument)
{
    bool in_range;

    if (!identified && command != IDENTIFY)
        return "!RESET";
    switch (command) {
    case FACE:
        in_range = FACE_OF(argument) >= 1 && FACE_OF(argument) <= 6;
        break;
    case CHANNEL:
        in_range = argument >= 1 && argument <= STEADY_DRIVES;
        break;
    case SPIN:
        in_range = argument >= 0;
        break;
    case AUTONOMOUS:
    case IDENTIFY:
    case PULL_UP:
    case QUERY:
    case RELEASE:
        in_range = argument == 0;
        break;
    default:
        return "!COMMAND";
    }
    return in_range ? 0 : "!ARGUMENT";
}

static void obey(struct order order)
{
    if (order.command == IDENTIFY) {
        identified = true;
        scan_obey((struct order){RELEASE, 0});
        put_text("=" IDENTITY);
        return;
    }
    if (order.command == PULL_UP) {
        put_order((struct order){PULL_UP, scan_try_pull_ups()});
        return;
    }
    if (order.command != QUERY)
        scan_obey(order);
    put_order(scan_order());
}

static void answer(void)
{
    int16_t argument = hex_byte(line + ARGUMENT);
    const char *refused = refusal(line[COMMAND], argument);

    reply_checksum = 0;
    put(line[TAG]);
    if (refused)
        put_text(refused);
    else
        obey((struct order){line[COMMAND], argument});
    uint8_t checksum = reply_checksum;
    put('*');
    put_hex(checksum);
    put('\n');
}

static void receive(char c)
{
    if (c == '\n') {
        bool has_room = (uint8_t)(queued - sent) <= sizeof outbox - LONGEST_REPLY;
        if (received == LENGTH && has_room && is_request())
            answer();
        received = 0;
    } else if (received < LENGTH) {
        line[received++] = c;
    } else {
        received = LENGTH + 1; /* too long, however much more comes */
    }
}

void test_port_poll(void)
{
    if (UCSR0A & _BV(RXC0))
        receive(UDR0);
    if (sent != queued && UCSR0A & _BV(UDRE0))
        UDR0 = outbox[sent++ % sizeof outbox];
}
