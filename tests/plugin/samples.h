/* Point queries, and what they find. */
#ifndef TESTS_PLUGIN_SAMPLES_H
#define TESTS_PLUGIN_SAMPLES_H

#include "tests/plugin/buffers.h"

typedef svx_sample_desc samples; /* one that owns its arrays */

samples samples_new(const vec3 *points, size_t count, placement place);
void samples_clear(samples *taken);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(samples, samples_clear)

samples samples_of(svx_map *map, const vec3 *points, size_t count, uint32_t min_weight,
                   placement place);

typedef struct sample {
    vec3 point; /* as the plugin got it, in floats */
    bool known;
    double distance, weight;
    vec3 gradient;
    const uint8_t *rgb;
} sample;

/* Needs unpadded host memory. Fails unless an unknown point has NaN and zeros. */
sample sample_at(const samples *taken, size_t index);

void assert_samples_equal(const samples *a, const samples *b); /* in any placement */

/* The voxels of a box, for voxel_arrays_free. */
svx_voxel_arrays box_of(svx_map *map, svx_voxel_box box, placement place);

#endif
