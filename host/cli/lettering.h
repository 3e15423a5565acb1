/* Boxes and a few letters on an RGB8 image, for a picture's key. */
#ifndef HOST_CLI_LETTERING_H
#define HOST_CLI_LETTERING_H

#include "host/scan/image.h"

enum { LETTER_WIDTH = 12, LETTER_HEIGHT = 14 }; /* pixels, with the gap to the next */

typedef struct ink {
    uint8_t rgb[3];
} ink;

/* Both draw from a top left pixel, and leave out what lies beyond the picture. */
void draw_box(image *picture, uint32_t x, uint32_t y, uint32_t width, uint32_t height, ink color);

/* Knows digits, the point, m, and the capitals of FREE, OCCUPIED and UNKNOWN. */
void draw_text(image *picture, uint32_t x, uint32_t y, const char *text, ink color);

#endif
