/* Reading all of a map's voxels, and writing single ones. */
#ifndef TESTS_PLUGIN_VOXELS_H
#define TESTS_PLUGIN_VOXELS_H

#include "data/vec3.h"
#include "tests/plugin/rig.h"

enum { BLOCK_BYTES = 14 * SVX_BLOCK_VOXELS }; /* with colour */

typedef struct coord {
    int32_t x, y, z;
} coord;

typedef struct voxel {
    vec3 position;   /* metres */
    double distance; /* metres */
    uint16_t weight;
    uint8_t rgb[3];
} voxel;

coord voxel_in_block(coord key, int index);

/* A copy of a map. */
typedef struct snapshot {
    double voxel_size; /* metres */
    size_t count;      /* voxels */
    svx_array keys;
    svx_voxel_arrays voxels;
} snapshot;

snapshot *snapshot_of(svx_map *map);
void snapshot_free(snapshot *copy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(snapshot, snapshot_free)

voxel snapshot_voxel(const snapshot *copy, size_t index);
voxel snapshot_find(const snapshot *copy, coord coordinates); /* weight 0 if its block is absent */

/* For one observation. Either whole number next to a weighting's formula will do. */
void assert_weight_near(voxel found, double formula);

/* The order of a block list, for qsort and bsearch. */
int compare_keys(const void *first, const void *second);

bool has_key(svx_array keys, coord key); /* `keys` are in that order, in host memory */
svx_array keys_in(const GArray *keys);

/* The keys of `list`, each followed by one that is absent. Some of those equal a present key in
 * their low bits, which a map that packs its keys could confuse. */
coord *mix_with_absent_keys(svx_array list);

/* These give the number of blocks that were active. */
uint64_t erase_block(svx_map *map, coord key);
uint64_t erase_within(svx_map *map, const svx_box *box);

/* Arrays for `count` voxels, each element followed by `gaps` unused ones. */
svx_voxel_arrays voxel_arrays_new(svx_memory memory, size_t count, size_t gaps);
void voxel_arrays_free(svx_voxel_arrays voxels);
void assert_voxel_arrays_equal(svx_voxel_arrays a, svx_voxel_arrays b);

/* Compares the digests, keys, voxels and meshes. */
void assert_maps_equal(svx_map *a, svx_map *b);

/* A map for observe_voxel: voxels and a truncation distance of 1 m. */
svx_map *new_sketch_map(void);

/* Adds one observation to one voxel and to no other. `distance` is within 0.35 m of zero. */
void observe_voxel(svx_map *sketch, coord coordinates, double distance, const uint8_t rgb[3]);

#endif
