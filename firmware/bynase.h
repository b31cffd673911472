/* Bynase, on pi and po: a level is the share of the time for which a wire is high. */
#pragma once

#include <stdint.h>

void bynase_start(void);

/* Call it once a slot. */
void bynase_sample(void);

/* The level on pi, from 0 at gnd to 255 at vcc. */
uint8_t bynase_level(void);

/* Sends a pulse on po if one is due. Faces 1 to 6 are 0 to 100 %, and 0 is silence. */
void bynase_poll(uint8_t face);
