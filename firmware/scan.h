/* The scan loop: five slots of 1 ms make a frame. */
#pragma once

#include <stdint.h>

/* Channels A to E, and then p2 low, which lights nothing on a sound card. */
#define STEADY_DRIVES 6

/* The letters are the serial protocol's. */
enum { RELEASE = 'R', FACE = 'F', SPIN = 'S', CHANNEL = 'C', AUTONOMOUS = 'A' };

struct order {
    char command;
    uint8_t argument;
};

void scan_start(void);

/* The order holds from the start of a frame, within 6 ms. */
void scan_obey(struct order order);
struct order scan_order(void);

/* Releases the pins, and gives those that rise on their pull-ups, as bits. None is driven. */
uint8_t scan_try_pull_ups(void);

/* The last real face shown, or 0 if the order shows none. */
uint8_t scan_face(void);
