/* Between the sRGB bytes of images and maps, and linear light from 0 to 1. */
#ifndef HOST_OUTPUT_SRGB_H
#define HOST_OUTPUT_SRGB_H

#include <stdint.h>

typedef struct srgb_table {
    float linear[UINT8_MAX + 1];
} srgb_table;

srgb_table srgb_table_make(void);

/* Clamps. */
uint8_t srgb_from_linear(float light);

#endif
