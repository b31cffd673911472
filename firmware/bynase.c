#include "bynase.h"

#include <avr/interrupt.h>
#include <stdbool.h>

#include "board.h"

#define SAMPLES 32
#define PULSE_BEAT 0xF8 /* these bits of the slot timer change every 64 us */

static const uint8_t face_levels[] = {0, 51, 102, 153, 204, 255};

static uint8_t level;

/* The ADC reads pi, since its mean suits a ramp or a knob as well as another die's pulses. */
void bynase_start(void)
{
    ADMUX = ADC_REFERENCE_VCC | _BV(ADLAR) | PI_ADC_CHANNEL;
    ADCSRA = _BV(ADEN) | _BV(ADSC) | _BV(ADPS1) | _BV(ADPS0); /* 125 kHz */
}

void bynase_sample(void)
{
    static uint16_t sum;
    static uint8_t taken;

    sum += ADCH;
    ADCSRA |= _BV(ADSC);
    if (++taken == SAMPLES) {
        level = sum / SAMPLES;
        sum = taken = 0;
    }
}

uint8_t bynase_level(void) { return level; }

/* Evenly 1 to 255, from Marsaglia's xorshift with shifts that are cheap in 8 bits. */
static uint8_t draw(void)
{
    static uint16_t state = 1;

    do {
        state ^= state << 7;
        state ^= state >> 9;
        state ^= state << 8;
    } while (!(uint8_t)state);
    return state;
}

/* The scan waits these few cycles: a pulse that it stretched would fight other senders. */
static void pulse(bool high)
{
    cli();
    if (high)
        PORTB |= PO;
    DDRB |= PO;
    DDRB &= ~PO;
    sei(); /* takes effect after the next instruction */
    PORTB &= ~PO;
}

void bynase_poll(uint8_t face)
{
    static uint8_t last_beat;
    uint8_t beat = TCNT0 & PULSE_BEAT;

    if (face && beat != last_beat) {
        last_beat = beat;
        pulse(draw() <= face_levels[face - 1]);
    }
}
