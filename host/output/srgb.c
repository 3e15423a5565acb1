#include "host/output/srgb.h"

#include <glib.h>
#include <math.h>

srgb_table srgb_table_make(void)
{
    srgb_table table;
    for (int byte = 0; byte <= UINT8_MAX; byte++) {
        float coded = (float)byte / UINT8_MAX;
        table.linear[byte] =
            coded <= 0.04045F ? coded / 12.92F : powf((coded + 0.055F) / 1.055F, 2.4F);
    }
    return table;
}

uint8_t srgb_from_linear(float light)
{
    float coded = light <= 0.0031308F ? light * 12.92F : 1.055F * powf(light, 1 / 2.4F) - 0.055F;
    return (uint8_t)(CLAMP(coded, 0, 1) * UINT8_MAX + 0.5F);
}
