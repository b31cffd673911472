#include "faces.h"

/* From here up, a face and its complement pass at 50 Hz or more, and the eye blends them. */
#define PADDING_SPEED 128

static const uint8_t upright[] = {0b00001, 0b10000, 0b00101, 0b10100, 0b10101, 0b11100};
static const uint8_t turned[] = {0b00001, 0b00100, 0b10001, 0b10100, 0b10101, 0b10110};

static const __flash uint8_t table[] = {
#include "table.inc"
};

struct picture picture_of(uint8_t variation)
{
    uint8_t face = FACE_OF(variation);
    return (struct picture){(variation & TURNED ? turned : upright)[face - 1], face};
}

struct picture spin(uint8_t speed)
{
    static uint8_t phase, place;
    static bool complement;
    bool padded = speed >= PADDING_SPEED;

    phase += speed;
    if (phase < speed) { /* it overflowed */
        complement = padded && !complement;
        if (!complement && ++place == sizeof table)
            place = 0;
    }
    if (!padded)
        complement = false; /* a die that stops dead must rest on a real face */

    struct picture picture = picture_of(table[place]);
    if (complement)
        picture.pattern ^= ALL_CHANNELS;
    return picture;
}
