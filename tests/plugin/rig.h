/* The loaded plugin, and calls into it that fail the test unless they succeed. */
#ifndef TESTS_PLUGIN_RIG_H
#define TESTS_PLUGIN_RIG_H

#include "tests/support/suite.h"

#include <slabvox.h>

#define RIG_RUN(argc, argv, tests) SUITE_RUN(argc, argv, tests, rig_load, rig_unload)

extern const svx_api *api;
extern const svx_sensor_api *sensor_api;
extern const svx_mesh_api *mesh_api;
extern const svx_changes_api *changes_api;
extern const svx_view_api *view_api;
extern const svx_field_api *field_api;
extern const svx_edit_api *edit_api;
extern const svx_store_api *store_api;
extern const svx_hash_api *hash_api;
extern const svx_tracker_api *tracker_api;
extern const svx_distance_api *distance_api;
extern svx_error last_error;

/* Between these one map stays alive, so that a GPU is set up once a suite. */
int rig_load(void **state);
int rig_unload(void **state);

/* `call` is given &last_error. `cause` is a regular expression that the message must match. */
#define assert_ok(call) rig_assert_status(call, SVX_OK, "^$", __FILE__, __LINE__)
#define assert_fails(call, status, cause) rig_assert_status(call, status, cause, __FILE__, __LINE__)
#define assert_refused(call, cause) assert_fails(call, SVX_ERROR_ARGUMENT, cause)
void rig_assert_status(svx_status status, svx_status expected, const char *cause, const char *file,
                       int line);

/* Copies `original` to `changed`, applies `change` to the copy and expects `call` to be refused. */
#define assert_refused_after(original, change, call, cause)                                        \
    do {                                                                                           \
        __typeof__(original) changed = original;                                                   \
        changed.change;                                                                            \
        assert_refused(call, cause);                                                               \
    } while (0)

svx_device tested_device(void);

/* Takes fields of svx_map_desc. Unless they name a device, the map is on the tested one. */
#define NEW_MAP(...) new_map((svx_map_desc){.struct_size = sizeof(svx_map_desc), __VA_ARGS__})
svx_map *new_map(svx_map_desc desc);

/* The fields for a map that all others must equal. */
#define PLAINEST .device = SVX_DEVICE_CPU, .threads = 1, .max_simd = SVX_SIMD_BASELINE

svx_ticket submit(svx_map *map, svx_frame frame);
svx_frame_report report_of(svx_map *map, svx_ticket ticket);
svx_frame_report fuse(svx_map *map, svx_frame frame); /* submits and waits */
svx_ticket submit_cloud(svx_map *map, svx_cloud cloud);
svx_frame_report fuse_cloud(svx_map *map, svx_cloud cloud);

void assert_pixels(svx_pixel_counts counts, svx_pixel_counts expected);
void assert_reports_equal(svx_frame_report report, svx_frame_report expected);

svx_agreement compare_frame(svx_map *map, svx_frame frame, uint32_t min_weight);
svx_agreement compare_cloud(svx_map *map, svx_cloud cloud, uint32_t min_weight);

uint64_t digest_of(svx_map *map);
svx_map_info info_of(svx_map *map);
uint64_t bytes_in(svx_map *map, svx_memory memory);
svx_revision revision_of(svx_map *map);

const svx_mesh *mesh_of(svx_map *map);
const svx_mesh *mesh_with(svx_map *map, uint32_t min_weight, svx_memory memory);
const svx_block_list *blocks_of(svx_map *map, const svx_box *box, svx_memory memory);
const svx_block_list *blocks_in_view(svx_map *map, svx_camera camera, svx_memory memory);
const svx_changes *changes_since(svx_map *map, svx_revision since, svx_memory memory);
const svx_mesh *points_of(svx_map *map, uint32_t min_weight, svx_memory memory);
const svx_raw_view *raw_view_of(svx_map *map);

/* These take fields of svx_pieces_desc. */
#define PIECES_DESC(...) ((svx_pieces_desc){.struct_size = sizeof(svx_pieces_desc), __VA_ARGS__})
#define PIECES_OF(map, ...) pieces_of(map, PIECES_DESC(__VA_ARGS__))
const svx_pieces *pieces_of(svx_map *map, svx_pieces_desc desc);

uint64_t erase_keys(svx_map *map, svx_array keys); /* gives the number that were active */

/* Types for variables that let go of what they hold at the end of their scope. */
#define AUTO_MAP __attribute__((cleanup(destroy_map_at))) svx_map *
#define AUTO_MESH __attribute__((cleanup(release_at))) const svx_mesh *
#define AUTO_LIST __attribute__((cleanup(release_at))) const svx_block_list *
#define AUTO_CHANGES __attribute__((cleanup(release_at))) const svx_changes *
#define AUTO_PIECES __attribute__((cleanup(release_at))) const svx_pieces *
#define AUTO_BUFFER __attribute__((cleanup(release_at))) const svx_buffer *
#define AUTO_RAW __attribute__((cleanup(release_at))) const svx_raw_view *
void destroy_map_at(svx_map **map);
void release_at(const void *variable);

#endif
