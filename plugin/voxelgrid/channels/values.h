/* The host's images or arrays for the channels, and their copy in the channels' steps. */
#ifndef VOXELGRID_CHANNELS_VALUES_H
#define VOXELGRID_CHANNELS_VALUES_H

#include "plugin/voxelgrid/grid.h"

typedef struct vg_given_channel {
    hc_rows rows;        /* of an image, or the elements of an array; absent if its count is 0 */
    int width;           /* pixels; 0 for an array */
    int component_bytes; /* 1 or 2 for whole numbers, 4 for floats */
} vg_given_channel;

typedef struct vg_given_channels {
    uint32_t present;  /* a bit for each */
    int width, height; /* pixels of depth, beyond which an image's are of no use */
    vg_given_channel items[VG_MAX_CHANNELS];
} vg_given_channels;

enum { VG_ABSENT, VG_IN_RANGE, VG_CUT_OFF };

/* An array counts as an image of one row. */
typedef struct vg_values {
    int16_t *steps;  /* each element's side by side; NULL if the channel is absent */
    uint8_t *states; /* VG_ABSENT and so on, for each element */
    int width, height;
} vg_values;

/* The start of a copy. */
typedef struct vg_value_set {
    alignas(64) vg_values items[VG_MAX_CHANNELS];
} vg_value_set;

/* Of the copy: a multiple of 64, and 0 if all channels are absent. */
size_t vg_values_bytes(const vg_grid *grid, const vg_given_channels *given);

/* Device memory for copies. Fails at once where the system would only find out on using it. */
bool vg_allocate_values(hc_device *device, hc_buffer *buffer, size_t bytes);

/* Makes the copy. Host memory is no longer needed on return. */
bool vg_copy_values(vg_grid *grid, const vg_given_channels *given, vg_value_set *copy);

#endif
