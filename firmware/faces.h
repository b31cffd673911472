/* The faces, and the spin through them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A variation is a face, 1 to 6, plus TURNED for a quarter turn. */
#define TURNED 0x10
#define FACE_OF(variation) ((variation) & ~TURNED)

/* A pattern has a bit for each channel, from A down to E. */
#define CHANNEL_A 0x10
#define ALL_CHANNELS 0x1F

struct picture {
    uint8_t pattern;
    uint8_t face; /* what po tells: 0 for nothing */
};

struct picture picture_of(uint8_t variation);

/* Moves the spin on by one frame. */
struct picture spin(uint8_t speed);
