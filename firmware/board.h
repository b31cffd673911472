/* What is wired where, and all that differs between the chips. */
#pragma once

#include <avr/io.h>

#define P0 _BV(PB0)
#define P1 _BV(PB1)
#define P2 _BV(PB2)
#define LED_PINS (P0 | P1 | P2)
#define PO _BV(PB4)
#define PI_ADC_CHANNEL 3 /* PB3 on the ATtiny, PC3 on the ATmega */

#if defined(__AVR_ATmega328P__)
#define HAS_TEST_PORT 1
#define TIMER_INTERRUPTS TIMSK0
#define ADC_REFERENCE_VCC _BV(REFS0)
#else
#define HAS_TEST_PORT 0
#define TIMER_INTERRUPTS TIMSK
#define ADC_REFERENCE_VCC 0
#endif
