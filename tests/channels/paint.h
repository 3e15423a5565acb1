/* Maps with channels, and input for them that follows from its colours. The map's own colour then
 * tells what each channel must hold. */
#ifndef TESTS_CHANNELS_PAINT_H
#define TESTS_CHANNELS_PAINT_H

#include "tests/plugin/buffers.h"
#include "tests/plugin/edits.h"
#include "tests/plugin/voxels.h"

/* A label of four values; red, as U8; all three colours, as U16; and floats made of them. */
enum { CLASS, RED, TINT, FEATURE, PAINTS, ALL_PAINTS = (1 << PAINTS) - 1, FEATURE_SIZE = 12 };
enum { PAINTED_BLOCK_BYTES = BLOCK_BYTES + 4 * SVX_BLOCK_VOXELS * (4 + 2 + 4 + 1 + FEATURE_SIZE) };

extern const svx_channel paints[PAINTS];

uint16_t class_of(uint8_t red);

/* Both take fields of svx_map_desc. */
#define CHANNEL_MAP(channels, count, ...)                                                          \
    channel_map((svx_map_desc){.struct_size = sizeof(svx_map_desc), __VA_ARGS__}, channels, count)
#define PAINTED_MAP(...) CHANNEL_MAP(paints, PAINTS, .voxel_size = 2 * ROOM_VOXEL, __VA_ARGS__)
svx_map *channel_map(svx_map_desc desc, const svx_channel *channels, uint32_t count);

uint32_t exact_channels(svx_map *map); /* a bit for each */

/* Small views of the room, whose colours are speckled. */
GPtrArray *speckled_views(uint32_t count);
sweep *speckled_sweep(uint32_t number);

/* Images or arrays for the paints. */
typedef struct paint {
    svx_image images[PAINTS];
    placed_array placed[PAINTS];
    svx_array arrays[PAINTS];
} paint;

/* Both make them from the colours, and point `channels` at them. `which` has a bit for each. */
paint *paint_frame(svx_frame *frame, uint32_t which, placement place);
paint *paint_cloud(svx_cloud *cloud, uint32_t which, placement place);
void paint_free(paint *made); /* overwrites them first */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(paint, paint_free)

/* With all paints, which are gone on return. `slot` is integrate, remove_frame or the like. */
svx_ticket send_frame(__typeof__(api->integrate) slot, svx_map *map, svx_frame frame);
svx_ticket send_cloud(__typeof__(edit_api->remove_cloud) slot, svx_map *map, svx_cloud cloud);
void paint_views(svx_map *map, const GPtrArray *views, uint32_t first, uint32_t step);

/* Arrays to read all of a map's channels into. */
typedef struct readout {
    svx_map_info info;
    placed_array placed[SVX_MAX_CHANNELS];
    svx_array arrays[SVX_MAX_CHANNELS];
} readout;

readout *readout_new(svx_map *map, size_t count, placement place);
void readout_free(readout *read);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(readout, readout_free)
void assert_readouts_equal(const readout *a, const readout *b);

/* In host memory and in the order of a snapshot. */
readout *readout_of_voxels(svx_map *map, svx_array keys);

/* For `count` unpadded elements in host memory: the vectors are within `tolerance` levels of what
 * the colours say, and are missing just where those are zero, like the label. Returns how many are
 * there. */
size_t assert_paints_match(const svx_array channels[PAINTS], const uint8_t *rgb, size_t count,
                           double tolerance);
void assert_voxels_match(svx_map *map, double tolerance);

/* Takes fields of svx_channel, for a map with that one channel. */
#define MAP_OF_CHANNEL(cap, ...) CHANNEL_MAP((&(svx_channel){__VA_ARGS__}), 1, .max_weight = cap)

/* A patch of wall with one value all over, for such a map; and what the map has there. */
svx_ticket send_patch(__typeof__(api->integrate) slot, svx_map *map, svx_format format,
                      const void *value);
void read_patch(svx_map *map, svx_format format, void *value);

#endif
