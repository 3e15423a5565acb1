#include "tests/abi/slots.h"

use uses[ARGUMENTS];

static void *take(argument_id id, use how)
{
    const argument *shape = &arguments[id];
    uses[id] = how;
    if (!shape->channels_at || !passed[id]) {
        return passed[id];
    }
    uint32_t size = 0; /* a struct that has been cut short may have no room for the pointer */
    memcpy(&size, passed[id], sizeof size);
    if (size >= shape->channels_at + sizeof(void *)) {
        memcpy((char *)passed[id] + shape->channels_at, &passed[shape->channels], sizeof(void *));
        uses[shape->channels] = OPTIONAL;
    }
    return passed[id];
}

#define NEED(id) take(id, REQUIRED)
#define MAY(id) take(id, OPTIONAL)
#define U64(id) (*(const uint64_t *)NEED(id))
#define U32(id) ((uint32_t)U64(id))

static int32_t drop_part(void *context G_GNUC_UNUSED, const svx_pieces *part,
                         double progress G_GNUC_UNUSED)
{
    written.rows[0] += (uint32_t)part->triangles.count;
    plugin.api->release(part);
    return 0;
}

/* This is compiled against released headers too: a later slot goes under its minor version. */
// clang-format off
#define SLOTS(X) \
    X(api, create_map, MAY(MAP_DESC), NEED(NEW_MAP)) \
    X(api, allocate, NEED(MAP), U32(MEMORY), U64(BYTES), NEED(RESULT)) \
    X(api, follow_stream, NEED(MAP), NULL) \
    X(api, precede_stream, NEED(MAP), NULL) \
    X(api, integrate, NEED(MAP), NEED(FRAME), MAY(NUMBER_OUT)) \
    X(api, wait, NEED(MAP), U64(TICKET), MAY(REPORT)) \
    X(api, flush, NEED(MAP)) \
    X(api, get_info, NEED(MAP), NEED(MAP_INFO)) \
    X(api, get_digest, NEED(MAP), NEED(NUMBER_OUT)) \
    X(api, count_blocks, NEED(MAP), MAY(BOX), NEED(NUMBER_OUT)) \
    X(api, list_blocks, NEED(MAP), MAY(BOX), U32(MEMORY), NEED(RESULT)) \
    X(api, find_blocks, NEED(MAP), NEED(KEYS), NEED(FOUND)) \
    X(api, read_blocks, NEED(MAP), NEED(KEYS), NEED(VOXELS)) \
    X(sensor, integrate_cloud, NEED(MAP), NEED(CLOUD), MAY(NUMBER_OUT)) \
    X(sensor, compare_frame, NEED(MAP), NEED(FRAME), U32(WEIGHT), NEED(AGREEMENT)) \
    X(sensor, compare_cloud, NEED(MAP), NEED(CLOUD), U32(WEIGHT), NEED(AGREEMENT)) \
    X(changes, get_revision, NEED(MAP), NEED(NUMBER_OUT)) \
    X(changes, list, NEED(MAP), U64(SINCE), U32(MEMORY), NEED(RESULT)) \
    X(mesh, extract, NEED(MAP), MAY(MESH_DESC), NEED(RESULT)) \
    X(mesh, extract_points, NEED(MAP), MAY(MESH_DESC), NEED(RESULT)) \
    X(mesh, extract_pieces, NEED(MAP), MAY(PIECES_DESC), NEED(RESULT)) \
    X(mesh, stream, NEED(MAP), MAY(PIECES_DESC), drop_part, NULL) \
    X(view, list_blocks, NEED(MAP), NEED(CAMERA), U32(MEMORY), NEED(RESULT)) \
    X(view, raycast, NEED(MAP), NEED(CAMERA), NEED(CAST_DESC)) \
    X(view, cast_rays, NEED(MAP), NEED(RAYS), NEED(CAST_DESC)) \
    X(field, sample, NEED(MAP), NEED(SAMPLE_DESC)) \
    X(field, read_box, NEED(MAP), NEED(VOXEL_BOX), NEED(VOXELS)) \
    X(field, acquire_raw, NEED(MAP), NEED(RESULT)) \
    X(edit, erase_blocks, NEED(MAP), NEED(KEYS), MAY(NUMBER_OUT)) \
    X(edit, erase_box, NEED(MAP), NEED(BOX), U32(SIDE), MAY(NUMBER_OUT)) \
    X(edit, erase_ball, NEED(MAP), NEED(BALL), U32(SIDE), MAY(NUMBER_OUT)) \
    X(edit, prune, NEED(MAP), U32(WEIGHT), MAY(NUMBER_OUT)) \
    X(edit, clear, NEED(MAP)) \
    X(edit, write_blocks, NEED(MAP), NEED(KEYS), NEED(NEW_VOXELS)) \
    X(edit, decay, NEED(MAP), (double)U64(FACTOR)) \
    X(edit, set_forgetting, NEED(MAP), U32(WEIGHT), U32(CARVE)) \
    X(edit, remove_frame, NEED(MAP), NEED(FRAME), MAY(NUMBER_OUT)) \
    X(edit, remove_cloud, NEED(MAP), NEED(CLOUD), MAY(NUMBER_OUT)) \
    X(edit, repose_frame, NEED(MAP), NEED(FRAME), NEED(POSE), MAY(REPORT)) \
    X(edit, repose_cloud, NEED(MAP), NEED(CLOUD), NEED(POSE), MAY(REPORT)) \
    X(edit, merge, NEED(MAP), NEED(SOURCE), MAY(POSE), MAY(FLAG_OUT)) \
    X(store, save, NEED(MAP), NEED(PATH)) \
    X(store, load, NEED(PATH), MAY(MAP_DESC), NEED(NEW_MAP)) \
    X(tracker, track, NEED(MAP), NEED(FRAME), MAY(TRACK_DESC), NEED(TRACKING)) \
    X(tracker, track_and_integrate, NEED(MAP), NEED(FRAME), MAY(TRACK_DESC), NEED(TRACKING), \
      MAY(NUMBER_OUT)) \
    X(distance, update, NEED(MAP), MAY(DISTANCE_DESC), MAY(BOX)) \
    X(distance, sample, NEED(MAP), MAY(DISTANCE_DESC), NEED(POINTS), NEED(DISTANCES)) \
    X(distance, read_box, NEED(MAP), MAY(DISTANCE_DESC), NEED(VOXEL_BOX), NEED(DISTANCES)) \
    X(distance, read_slice, NEED(MAP), MAY(DISTANCE_DESC), NEED(SLICE), NEED(DISTANCES)) \
    X(distance, discard, NEED(MAP)) \
    X(hash, create, MAY(HASH_DESC), NEED(NEW_HASH)) \
    X(hash, allocate, NEED(HASH), U32(MEMORY), U64(BYTES), NEED(RESULT)) \
    X(hash, follow_stream, NEED(HASH), NULL) \
    X(hash, precede_stream, NEED(HASH), NULL) \
    X(hash, insert, NEED(HASH), NEED(BATCH), NEED(VALUES)) \
    X(hash, activate, NEED(HASH), NEED(BATCH)) \
    X(hash, find, NEED(HASH), NEED(BATCH)) \
    X(hash, erase, NEED(HASH), NEED(BATCH)) \
    X(hash, read_rows, NEED(HASH), U32(BUFFER), NEED(ROWS), NEED(ELEMENTS)) \
    X(hash, write_rows, NEED(HASH), U32(BUFFER), NEED(ROWS), NEED(ELEMENTS)) \
    X(hash, list_rows, NEED(HASH), U32(MEMORY), NEED(RESULT)) \
    X(hash, list_bucket_sizes, NEED(HASH), U32(MEMORY), NEED(RESULT)) \
    X(hash, clear, NEED(HASH)) \
    X(hash, reserve, NEED(HASH), U64(CAPACITY)) \
    X(hash, flush, NEED(HASH)) \
    X(hash, get_info, NEED(HASH), NEED(HASH_INFO)) \
    X(hash, get_kernel_view, NEED(HASH), U32(LAYOUT), NEED(KERNEL_VIEW), U64(VIEW_BYTES))

#define CALL(table, name, ...) \
    static svx_status table##_##name(svx_error *error) \
    { \
        return plugin.table->name(__VA_ARGS__, error); \
    }
#define ENTRY(table, name, call) \
    {#table "." #name, offsetof(svx_plugin, table), \
     offsetof(__typeof__(*plugin.table), name), call},
#define ENTRY_WITH_CALL(table, name, ...) ENTRY(table, name, table##_##name)

SLOTS(CALL)

const slot slots[] = {
    SLOTS(ENTRY_WITH_CALL)
    ENTRY(api, get_table, NULL)
    ENTRY(api, destroy_map, NULL)
    ENTRY(api, release, NULL)
    ENTRY(hash, destroy, NULL)
    {0}};
// clang-format on

svx_status slot_call(const slot *which, svx_error *error)
{
    memset(uses, 0, sizeof uses);
    return which->call(error);
}

void slot_drop_products(void)
{
    if (uses[NEW_MAP]) {
        plugin.api->destroy_map(*(svx_map **)passed[NEW_MAP]);
    }
    if (uses[NEW_HASH]) {
        plugin.hash->destroy(*(svx_hash **)passed[NEW_HASH]);
    }
    if (uses[RESULT]) {
        plugin.api->release(*(const void **)passed[RESULT]);
    }
}
