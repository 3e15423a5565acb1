/* What the slots that find and read a map's blocks share with those of other tables. */
#ifndef PLUGIN_BLOCKS_H
#define PLUGIN_BLOCKS_H

#include "plugin/map.h"

/* `box` may be NULL for all. */
bool map_check_box(svx_map *map, const svx_box *box, vg_filter *filter);
bool map_check_voxel_box(svx_map *map, const svx_voxel_box *given, vg_voxel_box *box,
                         uint64_t *count);
bool map_check_blocks(svx_map *map, const svx_array *keys, const svx_voxel_arrays *voxels,
                      hc_rows arrays[VG_LOOKUP_ARRAYS]);

/* The work of a slot that lists blocks. */
bool map_list_blocks(svx_map *map, const vg_filter *filter, svx_memory memory,
                     const svx_block_list **list);

/* Counts the blocks that meet a host's box and, if there are any, gives their bounds. */
bool map_survey(svx_map *map, const svx_box *box, uint64_t *count, svx_box *bounds);

#endif
