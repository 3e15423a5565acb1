/* The functions behind the tables of slabvox.h, which documents them. */
#ifndef PLUGIN_SLOTS_H
#define PLUGIN_SLOTS_H

#include "slabvox.h"

#define TABLE_HEAD(type)                                                                           \
    .struct_size = sizeof(type), .major = SVX_VERSION_MAJOR, .minor = SVX_VERSION_MINOR

/* Each in the file of its name. */
extern const svx_changes_api changes_table;
extern const svx_distance_api distance_table;
extern const svx_edit_api edit_table;
extern const svx_field_api field_table;
extern const svx_hash_api hash_table;
extern const svx_mesh_api mesh_table;
extern const svx_sensor_api sensor_table;
extern const svx_store_api store_table;
extern const svx_tracker_api tracker_table;
extern const svx_view_api view_table;

/* map.c */
svx_status slot_create_map(const svx_map_desc *desc, svx_map **map, svx_error *error);
void slot_destroy_map(svx_map *map);
svx_status slot_allocate(svx_map *map, svx_memory memory, uint64_t bytes, const svx_buffer **buffer,
                         svx_error *error);
svx_status slot_follow_stream(svx_map *map, void *cuda_stream, svx_error *error);
svx_status slot_precede_stream(svx_map *map, void *cuda_stream, svx_error *error);

/* frames.c */
svx_status slot_integrate(svx_map *map, const svx_frame *frame, svx_ticket *ticket,
                          svx_error *error);
svx_status slot_integrate_cloud(svx_map *map, const svx_cloud *cloud, svx_ticket *ticket,
                                svx_error *error);
svx_status slot_remove_frame(svx_map *map, const svx_frame *frame, svx_ticket *ticket,
                             svx_error *error);
svx_status slot_remove_cloud(svx_map *map, const svx_cloud *cloud, svx_ticket *ticket,
                             svx_error *error);
svx_status slot_repose_frame(svx_map *map, const svx_frame *frame, const double new_pose[16],
                             svx_frame_report *report, svx_error *error);
svx_status slot_repose_cloud(svx_map *map, const svx_cloud *cloud, const double new_pose[16],
                             svx_frame_report *report, svx_error *error);
svx_status slot_wait(svx_map *map, svx_ticket ticket, svx_frame_report *report, svx_error *error);
svx_status slot_flush(svx_map *map, svx_error *error);

/* info.c */
svx_status slot_get_info(svx_map *map, svx_map_info *info, svx_error *error);
svx_status slot_get_digest(svx_map *map, uint64_t *digest, svx_error *error);

/* blocks.c */
svx_status slot_count_blocks(svx_map *map, const svx_box *box, uint64_t *count, svx_error *error);
svx_status slot_list_blocks(svx_map *map, const svx_box *box, svx_memory memory,
                            const svx_block_list **list, svx_error *error);
svx_status slot_find_blocks(svx_map *map, const svx_array *keys, const svx_array *found,
                            svx_error *error);
svx_status slot_read_blocks(svx_map *map, const svx_array *keys, const svx_voxel_arrays *voxels,
                            svx_error *error);
svx_status slot_read_box(svx_map *map, const svx_voxel_box *box, const svx_voxel_arrays *voxels,
                         svx_error *error);

/* raw.c */
svx_status slot_acquire_raw(svx_map *map, const svx_raw_view **view, svx_error *error);

#endif
