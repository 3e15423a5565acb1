/* Calls of the distance table that fail the test unless they succeed, and brute force. */
#ifndef TESTS_DISTANCE_CLEARANCES_H
#define TESTS_DISTANCE_CLEARANCES_H

#include "tests/plugin/buffers.h"
#include "tests/plugin/edits.h"

/* Takes fields of svx_distance_desc. */
#define FIELD(...) (&(svx_distance_desc){.struct_size = sizeof(svx_distance_desc), __VA_ARGS__})

typedef struct clearances {
    size_t count;
    float *distance;
    float (*gradient)[3];
    uint8_t *state;
} clearances;

void clearances_free(clearances *found);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(clearances, clearances_free)

/* Their arrays are padded, and in last_memory(), if they have an odd number of elements. */
clearances *at_points(svx_map *map, const svx_distance_desc *desc, const vec3 *points,
                      size_t count);
clearances *in_box(svx_map *map, const svx_distance_desc *desc, svx_voxel_box box);
clearances *in_slice(svx_map *map, const svx_distance_desc *desc, svx_slice slice);

double distance_at(svx_map *map, const svx_distance_desc *desc, vec3 point);
int state_at(svx_map *map, vec3 point);
vec3 gradient_of(const clearances *found, size_t index);

void assert_clearances_equal(const clearances *a, const clearances *b);

svx_voxel_box box_around(svx_map *map, int margin); /* its blocks, and so many voxels */
vec3 voxel_in_box(svx_voxel_box box, size_t index); /* in voxels */
vec3 *random_points(svx_box within, size_t count, uint32_t seed);

/* Of vec3, in voxels: those with a neighbour of the other sign and, if asked, all negative ones. */
GArray *crossing_voxels(svx_map *map, uint32_t min_weight, bool with_negative);
double distance_to_nearest(const GArray *voxels, vec3 point);

#endif
