/* A pixel as fusion reads it. It holds a small piece of plane, so that one load gives a voxel the
 * depth at its own place in the pixel. The nearest pixel's depth alone would double the surface's
 * error.
 *
 * The two slopes take twelve bits: the top three of `color`, and the lowest nine of `depth`, which
 * is then still good to one part in 32,000. */
#ifndef VOXELGRID_PIXEL_H
#define VOXELGRID_PIXEL_H

#include "plugin/voxelgrid/blocks.h"

enum {
    /* In `color`, red and green lie as in the low half of a voxel's colour word, and blue and
     * VG_HAS_COLOR as in its high half but for a shift. The weight less 1 fills two gaps. */
    VG_BLUE_SHIFT = 8,
    VG_GREEN_SHIFT = VG_COLOR_SUM_BITS,
    VG_HAS_COLOR = 1 << (VG_BLUE_SHIFT + VG_COLOR_SUM_BITS),
    VG_LOW_WEIGHT_SHIFT = 16,
    VG_HIGH_WEIGHT_SHIFT = 25,

    VG_SLOPE_STEPS = 4, /* to a rise of one pixel's width from pixel to pixel */
    VG_MAX_SLOPE = 31,  /* steps: 83 degrees */
    VG_SLOPE_BITS_OF_DEPTH = (1 << 9) - 1
};

typedef struct vg_pixel {
    alignas(8) float depth; /* metres; VG_NO_DEPTH or less for none */
    uint32_t color;
} vg_pixel;

/* A GPU converts between integers and floats at a fraction of the speed at which it adds. Adding
 * this rounds a small number to a whole one, which the sum's low bits then hold. */
#define VG_ROUNDER 0x1.8p23F
#define VG_ROUNDER_BITS 0x4B400000U

HC_FN int vg_nearest_whole(float value)
{
    return (int)(hc_bits_of_float(value + VG_ROUNDER) - VG_ROUNDER_BITS);
}

/* The six bits of `word` from `shift` up, as a signed number; the same trick backwards. */
HC_FN float vg_slope_in(uint32_t word, int shift)
{
    const float zero = (float)((1 << (23 - shift)) + 32);
    return hc_float_from_bits(hc_mask_and_flip(word, 63U << shift, hc_bits_of_float(zero))) - zero;
}

/* Slopes are in steps. */
HC_FN vg_pixel vg_make_pixel(float depth, int slope_x, int slope_y, uint32_t color)
{
    const uint32_t low = ((uint32_t)slope_x & 63) << 3 | ((uint32_t)slope_y >> 3 & 7);
    const uint32_t nearest = hc_bits_of_float(depth) - low + VG_SLOPE_BITS_OF_DEPTH / 2;
    const vg_pixel pixel = {hc_float_from_bits((nearest & ~(uint32_t)VG_SLOPE_BITS_OF_DEPTH) | low),
                            color | (uint32_t)slope_y << 29};
    return pixel;
}

/* As one little-endian word. A CPU's compiler would else store each field of each lane by itself.
 */
HC_FN void vg_store_pixel(vg_pixel *place, vg_pixel pixel)
{
    typedef uint64_t __attribute__((may_alias)) word;
    *(word *)place = (uint64_t)pixel.color << 32 | hc_bits_of_float(pixel.depth);
}

/* At (x, y) pixels from its centre. `step` is the frame's pixel_angle over VG_SLOPE_STEPS. */
HC_FN float vg_depth_within(vg_pixel pixel, float x, float y, float step)
{
    const uint32_t bits = hc_bits_of_float(pixel.depth);
    const float rise = vg_slope_in(bits, 3) * x + vg_slope_in(bits << 3 | pixel.color >> 29, 0) * y;
    return pixel.depth * (1.0F + rise * step);
}

HC_FN uint32_t vg_weight_of(vg_pixel pixel)
{
    return (pixel.color >> VG_LOW_WEIGHT_SHIFT & 3) + (pixel.color >> VG_HIGH_WEIGHT_SHIFT & 12) +
           1;
}

HC_FN uint32_t vg_weight_bits(uint32_t weight)
{
    return ((weight - 1) & 3) << VG_LOW_WEIGHT_SHIFT | ((weight - 1) & 12) << VG_HIGH_WEIGHT_SHIFT;
}

HC_FN uint32_t vg_primary_in(uint32_t color, int channel)
{
    return color >> (channel == 0 ? 0 : channel == 1 ? VG_GREEN_SHIFT : VG_BLUE_SHIFT) & 0xFF;
}

/* What a colour adds to the two halves of a voxel's colour word. */
HC_FN uint32_t vg_low_color_gain(uint32_t color)
{
    return color & (0xFFU | 0xFFU << VG_GREEN_SHIFT);
}

HC_FN uint32_t vg_high_color_gain(uint32_t color)
{
    return (color & (0xFFU << VG_BLUE_SHIFT | VG_HAS_COLOR)) >>
           (VG_BLUE_SHIFT + 32 - 2 * VG_COLOR_SUM_BITS);
}

#endif
