#include "scan.h"

#include <avr/interrupt.h>
#include <util/atomic.h>
#include <util/delay.h>

#include "board.h"
#include "bynase.h"
#include "faces.h"

#define SLOTS 5
#define SLOTS_PER_SECOND 1000
#define RISE_MICROSECONDS 200 /* four time constants of 50 kilohms and 1 nF */

struct drive {
    uint8_t value, direction;
};

static const struct drive channels[STEADY_DRIVES] = {
    {P0, P0}, {0, P0}, {P1, P1}, {0, P1}, {P2, P2}, {0, P2},
};

static volatile struct order asked = {RELEASE, 0};
static volatile uint8_t face;

void scan_start(void)
{
    TCCR0A = _BV(WGM01); /* count up to OCR0A */
    TCCR0B = _BV(CS01);  /* at an eighth of the clock */
    OCR0A = F_CPU / 8 / SLOTS_PER_SECOND - 1;
    TIMER_INTERRUPTS = _BV(OCIE0A);
}

void scan_obey(struct order order)
{
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE) { asked = order; }
}

struct order scan_order(void) { return asked; }

uint8_t scan_face(void) { return face; }

/* A pin floats while its value changes, or the opposite pair would flash. One that has
 * nothing to change stays driven, so a steady channel has no gaps. */
static void drive_pins(struct drive drive)
{
    DDRB &= ~LED_PINS | (drive.direction & ~(PORTB ^ drive.value));
    PORTB = (PORTB & ~LED_PINS) | drive.value;
    DDRB |= drive.direction;
}

#if HAS_TEST_PORT
uint8_t scan_try_pull_ups(void)
{
    uint8_t risen;

    ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
        asked = (struct order){RELEASE, 0};
        DDRB &= ~LED_PINS;
        PORTB |= LED_PINS;
        _delay_us(RISE_MICROSECONDS);
        risen = PINB & LED_PINS;
        PORTB &= ~LED_PINS;
    }
    return risen;
}
#endif

static struct picture next_picture(struct order order)
{
    switch (order.command) {
    case FACE:
        return picture_of(order.argument);
    case SPIN:
        return spin(order.argument);
    case AUTONOMOUS:
        return spin(bynase_level());
    default:
        return (struct picture){0, 0};
    }
}

static struct drive next_drive(void)
{
    static uint8_t slot = SLOTS - 1, pattern, steady_channel;

    pattern <<= 1;
    if (++slot == SLOTS) {
        struct order order = asked;
        struct picture picture = next_picture(order);
        slot = 0;
        pattern = picture.pattern;
        face = picture.face;
        steady_channel = order.command == CHANNEL ? order.argument : 0;
    }
    if (steady_channel)
        return channels[steady_channel - 1];
    return pattern & CHANNEL_A ? channels[slot] : (struct drive){0, 0};
}

/* Each slot is worked out during the one before, so all begin after the same delay. */
ISR(TIMER0_COMPA_vect)
{
    static struct drive next;

    drive_pins(next);
    next = next_drive();
    bynase_sample();
}
