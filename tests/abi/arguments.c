#include "tests/abi/arguments.h"

#include "hashcore/slab_hash.h"
#include "tests/support/programs.h"

#include <stdalign.h>

#define FOCAL_LENGTH 320.0 /* pixels */

outputs written;
svx_plugin plugin;
void *passed[ARGUMENTS];

static svx_map *map, *source;
static svx_hash *hash;
static char path[1024];
static uint64_t latest_ticket;
static void *allocations[ARGUMENTS];

/* ---- Data ---- */

static float depth[COUNT], points[COUNT][3], origins[COUNT][3], halves[COUNT];
static uint8_t ones[COUNT][3];
static uint16_t votes[COUNT];
static int32_t block_key[3] = {0, 0, 12};
static int32_t hash_keys[HASH_KEYS][3] = {{1, 0, 0}, {2, 0, 0}, {3, 0, 0}, {4, 0, 0}};
static uint32_t hash_values[HASH_KEYS] = {1, 2, 3, 4};
static uint32_t held_rows[HELD_KEYS];

static void make_data(void)
{
    for (int i = 0; i < COUNT; i++) {
        const int row = i / WIDTH;
        depth[i] = points[i][2] = (float)WALL_DEPTH;
        points[i][0] = (float)((i % WIDTH - 0.5 * WIDTH) / FOCAL_LENGTH);
        points[i][1] = (float)((row - 0.5 * HEIGHT) / FOCAL_LENGTH);
        halves[i] = 0.5F;
        votes[i] = 1;
    }
    memset(ones, 1, sizeof ones);
}

/* ---- The arguments ---- */

// clang-format off
#define IDENTITY {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}
#define INTRINSICS .fx = FOCAL_LENGTH, .fy = FOCAL_LENGTH, .cx = 0.5 * WIDTH, .cy = 0.5 * HEIGHT
#define ARRAY_OF(data, format, count) {data, SVX_MEMORY_HOST, SVX_FORMAT_##format, count, 0}
#define ARRAY(data, format) ARRAY_OF(data, format, COUNT)
#define IMAGE(data, format) {data, SVX_MEMORY_HOST, SVX_FORMAT_##format, WIDTH, HEIGHT, 0}

static svx_map_desc map_desc = {
    sizeof map_desc, .channel_count = 1, .channels = {{"red", .max = 1}}, .threads = 1};
static svx_hash_desc hash_desc = {sizeof hash_desc, .value_bytes = {4}, .threads = 1};

#define AT(id, what, type, address) \
    [id] = {.name = #id, .kind = what, .size = sizeof(type), .alignment = alignof(type), \
            .good = address
#define VALUE(id, what, type, ...) AT(id, what, type, (&(const type){__VA_ARGS__}))
#define SIZED(id, what, type, ...) VALUE(id, what, type, .struct_size = sizeof(type), __VA_ARGS__)
#define ONE_ARRAY(id, name, traits, array) \
    AT(id, INPUT, svx_array, (&(const svx_array)array)), .views = {{name, 0, traits}}
#define FIELD(type, field, traits) {#field, offsetof(type, field), traits}
#define OPTIONAL(type, field) FIELD(type, field, IS_OPTIONAL)
#define COMPANION(field) FIELD(svx_frame, field, IS_IMAGE | IS_OPTIONAL)
#define RESERVED(type) .reserved_at = offsetof(type, reserved)
#define CHANNELS(type, id) .channels_at = offsetof(type, channels), .channels = id

const argument arguments[ARGUMENTS] = {
    AT(MAP, HANDLE, void *, &map)},
    AT(SOURCE, HANDLE, void *, &source)},
    AT(HASH, HANDLE, void *, &hash)},

    /* They start with a stale pointer. */
    VALUE(NEW_MAP, NEW_POINTER, uintptr_t, 64)},
    VALUE(NEW_HASH, NEW_POINTER, uintptr_t, 64)},
    VALUE(RESULT, NEW_POINTER, uintptr_t, 64)},

    AT(MAP_DESC, SIZED_INPUT, svx_map_desc, &map_desc), RESERVED(svx_map_desc),
        .stream_at = offsetof(svx_map_desc, cuda_stream)},
    SIZED(FRAME, SIZED_INPUT, svx_frame, .depth = IMAGE(depth, F32), .color = IMAGE(ones, RGB8),
          .mask = IMAGE(ones, U8), .weight = IMAGE(ones, U8), INTRINSICS, .pose = IDENTITY),
        {FIELD(svx_frame, depth, IS_IMAGE), COMPANION(color), COMPANION(mask), COMPANION(weight)},
        .reserved_at = offsetof(svx_frame, lens.reserved), CHANNELS(svx_frame, CHANNEL_IMAGES)},
    SIZED(CLOUD, SIZED_INPUT, svx_cloud, .points = ARRAY(points, F32X3), .color = ARRAY(ones, RGB8),
          .pose = IDENTITY),
        {FIELD(svx_cloud, points, SETS_COUNT), OPTIONAL(svx_cloud, color)},
        CHANNELS(svx_cloud, CHANNEL_INPUTS)},
    SIZED(MESH_DESC, SIZED_INPUT, svx_mesh_desc, .channel_mask = 1)},
    SIZED(PIECES_DESC, SIZED_INPUT, svx_pieces_desc, .channel_mask = 1)},
    SIZED(CAMERA, SIZED_INPUT, svx_camera, .width = WIDTH, .height = HEIGHT, INTRINSICS,
          .pose = IDENTITY),
        RESERVED(svx_camera)},
    SIZED(RAYS, SIZED_INPUT, svx_rays, .origins = ARRAY(origins, F32X3),
          .directions = ARRAY(points, F32X3)),
        {FIELD(svx_rays, origins, SETS_COUNT), FIELD(svx_rays, directions, 0)}, RESERVED(svx_rays)},
    SIZED(CAST_DESC, SIZED_INPUT, svx_cast_desc, .depth = ARRAY(written.distance, F32),
          .position = ARRAY(written.position, F32X3), .normal = ARRAY(written.normal, F32X3),
          .color = ARRAY(written.color, RGB8)),
        {OPTIONAL(svx_cast_desc, depth), OPTIONAL(svx_cast_desc, position),
         OPTIONAL(svx_cast_desc, normal), OPTIONAL(svx_cast_desc, color)},
        CHANNELS(svx_cast_desc, CHANNEL_OUTPUTS)},
    SIZED(SAMPLE_DESC, SIZED_INPUT, svx_sample_desc, .points = ARRAY(points, F32X3),
          .known = ARRAY(written.flags, U8), .distance = ARRAY(written.distance, F32),
          .gradient = ARRAY(written.normal, F32X3), .weight = ARRAY(written.weight, F32),
          .color = ARRAY(written.color, RGB8)),
        {FIELD(svx_sample_desc, points, SETS_COUNT), OPTIONAL(svx_sample_desc, known),
         OPTIONAL(svx_sample_desc, distance), OPTIONAL(svx_sample_desc, gradient),
         OPTIONAL(svx_sample_desc, weight), OPTIONAL(svx_sample_desc, color)},
        CHANNELS(svx_sample_desc, CHANNEL_OUTPUTS)},
    SIZED(TRACK_DESC, SIZED_INPUT, svx_track_desc, .max_distance = 0.1)},
    SIZED(DISTANCE_DESC, SIZED_INPUT, svx_distance_desc, .range = 0.05)},
    SIZED(DISTANCES, SIZED_INPUT, svx_distance_arrays, .distance = ARRAY(written.distance, F32),
          .gradient = ARRAY(written.normal, F32X3), .state = ARRAY(written.flags, U8)),
        {OPTIONAL(svx_distance_arrays, distance), OPTIONAL(svx_distance_arrays, gradient),
         OPTIONAL(svx_distance_arrays, state)},
        RESERVED(svx_distance_arrays)},
    SIZED(SLICE, SIZED_INPUT, svx_slice, .width = WIDTH, .height = HEIGHT, .pose = IDENTITY,
          .low = 0.95, .high = 1.05),
        RESERVED(svx_slice)},
    SIZED(VOXELS, SIZED_INPUT, svx_voxel_arrays, .distance = ARRAY(written.distance, F32),
          .weight = ARRAY(written.votes, U16), .color = ARRAY(written.color, RGB8)),
        {OPTIONAL(svx_voxel_arrays, distance), OPTIONAL(svx_voxel_arrays, weight),
         OPTIONAL(svx_voxel_arrays, color)},
        RESERVED(svx_voxel_arrays), CHANNELS(svx_voxel_arrays, CHANNEL_OUTPUTS)},
    SIZED(NEW_VOXELS, SIZED_INPUT, svx_voxel_arrays, .distance = ARRAY(halves, F32),
          .weight = ARRAY(votes, U16), .color = ARRAY(ones, RGB8)),
        {FIELD(svx_voxel_arrays, distance, 0), FIELD(svx_voxel_arrays, weight, 0),
         OPTIONAL(svx_voxel_arrays, color)},
        RESERVED(svx_voxel_arrays), CHANNELS(svx_voxel_arrays, CHANNEL_INPUTS)},
    AT(HASH_DESC, SIZED_INPUT, svx_hash_desc, &hash_desc), RESERVED(svx_hash_desc),
        .stream_at = offsetof(svx_hash_desc, cuda_stream)},
    SIZED(BATCH, SIZED_INPUT, svx_hash_batch, .keys = ARRAY_OF(hash_keys, I32X3, HASH_KEYS),
          .rows = ARRAY_OF(written.rows, U32, HASH_KEYS),
          .flags = ARRAY_OF(written.flags, U8, HASH_KEYS)),
        {FIELD(svx_hash_batch, keys, SETS_COUNT), OPTIONAL(svx_hash_batch, rows),
         OPTIONAL(svx_hash_batch, flags)},
        RESERVED(svx_hash_batch)},

    SIZED(MAP_INFO, SIZED_OUTPUT, svx_map_info, )},
    SIZED(REPORT, SIZED_OUTPUT, svx_frame_report, )},
    SIZED(AGREEMENT, SIZED_OUTPUT, svx_agreement, )},
    SIZED(TRACKING, SIZED_OUTPUT, svx_tracking, )},
    SIZED(HASH_INFO, SIZED_OUTPUT, svx_hash_info, )},

    VALUE(BOX, INPUT, svx_box, {0.01, 0.01, 1}, {0.02, 0.02, 1.01})}, /* in the block of KEYS */
    VALUE(BALL, INPUT, svx_ball, {0.04, 0.04, 1}, 0.01)},
    VALUE(VOXEL_BOX, INPUT, svx_voxel_box, {0, 0, 96}, {8, 8, 8})},
    AT(POSE, INPUT, double[16], ((const double[])IDENTITY))},
    ONE_ARRAY(KEYS, "keys", SETS_COUNT, ARRAY_OF(block_key, I32X3, 1))},
    ONE_ARRAY(FOUND, "found", 0, ARRAY_OF(written.flags, U8, 1))},
    ONE_ARRAY(POINTS, "points", SETS_COUNT, ARRAY(points, F32X3))},
    ONE_ARRAY(ROWS, "rows", SETS_COUNT, ARRAY_OF(held_rows, U32, HELD_KEYS))},
    ONE_ARRAY(VALUES, "values", 0, ARRAY_OF(hash_values, ROW, HASH_KEYS))},
    ONE_ARRAY(ELEMENTS, "elements", 0, ARRAY_OF(written.rows, ROW, HELD_KEYS))},
    AT(CHANNEL_IMAGES, INPUT, svx_image, (&(const svx_image)IMAGE(halves, F32))),
        {{"channel red", 0, IS_IMAGE | IS_OPTIONAL}}},
    ONE_ARRAY(CHANNEL_INPUTS, "channel red", IS_OPTIONAL, ARRAY(halves, F32))},
    ONE_ARRAY(CHANNEL_OUTPUTS, "channel red", IS_OPTIONAL, ARRAY(written.channel, F32))},

    VALUE(NUMBER_OUT, OUTPUT, uint64_t, 0)},
    VALUE(FLAG_OUT, OUTPUT, uint32_t, 0)},
    AT(KERNEL_VIEW, OUTPUT, char[sizeof(hc_table_view)], ones)},
    AT(PATH, TEXT, char[sizeof path], path)},

    VALUE(MEMORY, NUMBER, uint64_t, SVX_MEMORY_HOST)},
    VALUE(BYTES, NUMBER, uint64_t, 100)},
    AT(TICKET, NUMBER, uint64_t, &latest_ticket)},
    VALUE(SINCE, NUMBER, uint64_t, 0)},
    VALUE(WEIGHT, NUMBER, uint64_t, 1)},
    VALUE(SIDE, NUMBER, uint64_t, SVX_SIDE_INSIDE)},
    VALUE(FACTOR, NUMBER, uint64_t, 0)},
    VALUE(CARVE, NUMBER, uint64_t, 0)},
    VALUE(BUFFER, NUMBER, uint64_t, 0)},
    VALUE(CAPACITY, NUMBER, uint64_t, 100)},
    VALUE(LAYOUT, NUMBER, uint64_t, HC_LAYOUT_VERSION)},
    VALUE(VIEW_BYTES, NUMBER, uint64_t, sizeof(hc_table_view))},
};
// clang-format on

void argument_move(argument_id id, size_t offset, size_t size)
{
    char *allocation = g_malloc0(offset + size);
    memcpy(allocation + offset, arguments[id].good, MIN(size, arguments[id].size));
    g_free(allocations[id]);
    allocations[id] = allocation;
    passed[id] = allocation + offset;
}

void arguments_reset(void)
{
    memset(&written, 0, sizeof written);
    for (argument_id id = 0; id < ARGUMENTS; id++) {
        if (arguments[id].kind == HANDLE) {
            passed[id] = *(void *const *)arguments[id].good;
        } else {
            argument_move(id, 0, arguments[id].size);
        }
    }
}

/* ---- The map and the hash ---- */

#define assert_done(call) assert_int_equal(call, SVX_OK)

static void fill_map(svx_map *empty)
{
    svx_frame frame = *(const svx_frame *)arguments[FRAME].good;
    svx_cloud cloud = *(const svx_cloud *)arguments[CLOUD].good;
    frame.channels = arguments[CHANNEL_IMAGES].good;
    cloud.channels = arguments[CHANNEL_INPUTS].good;
    assert_done(plugin.sensor->integrate_cloud(empty, &cloud, NULL, NULL));
    assert_done(plugin.api->integrate(empty, &frame, &latest_ticket, NULL));
}

void restore_content(void)
{
    (void)plugin.api->flush(map, NULL); /* forgets a removal that was refused */
    assert_done(plugin.edit->clear(map, NULL));
    assert_done(plugin.edit->set_forgetting(map, 0, 0, NULL));
    fill_map(map);

    const svx_hash_batch held = {sizeof held, .keys = ARRAY_OF(hash_keys, I32X3, HELD_KEYS),
                                 .rows = ARRAY_OF(held_rows, U32, HELD_KEYS)};
    assert_done(plugin.hash->clear(hash, NULL));
    assert_done(plugin.hash->insert(hash, &held, arguments[VALUES].good, NULL));
}

uint64_t content_digest(void)
{
    uint64_t digest = 0;
    uint32_t rows[HASH_KEYS];
    uint32_t values[HASH_KEYS];
    const svx_hash_batch batch = {sizeof batch, .keys = ARRAY_OF(hash_keys, I32X3, HASH_KEYS),
                                  .rows = ARRAY_OF(rows, U32, HASH_KEYS)};
    const svx_array elements = ARRAY_OF(values, ROW, HASH_KEYS);
    assert_done(plugin.api->get_digest(map, &digest, NULL));
    assert_done(plugin.hash->find(hash, &batch, NULL));
    assert_done(plugin.hash->read_rows(hash, 0, &batch.rows, &elements, NULL));
    for (int i = 0; i < HASH_KEYS; i++) {
        digest = 31 * digest + (rows[i] == SVX_NO_ROW ? 0 : values[i] + 1);
    }
    return digest;
}

uint64_t frames_taken(void)
{
    svx_map_info info = {.struct_size = sizeof info};
    assert_done(plugin.api->get_info(map, &info, NULL));
    return info.frames_fused + info.frames_removed + info.frames_refused;
}

int arguments_open(void **state)
{
    assert_int_equal(scratch_folder_setup(state), 0);
    (void)g_strlcpy(path, path_in(*state, "map.svx"), sizeof path);
    make_data();
    map_desc.device = hash_desc.device = suite_uses_cuda() ? SVX_DEVICE_CUDA : SVX_DEVICE_CPU;
    if (svx_load(suite_plugin_path(), &plugin, NULL) != SVX_OK) {
        return -1;
    }
    assert_done(plugin.api->create_map(&map_desc, &map, NULL));
    assert_done(plugin.api->create_map(&map_desc, &source, NULL));
    assert_done(plugin.hash->create(&hash_desc, &hash, NULL));
    fill_map(source);
    restore_content();
    assert_done(plugin.store->save(map, path, NULL));
    arguments_reset();
    return 0;
}

int arguments_close(void **state)
{
    plugin.api->destroy_map(map);
    plugin.api->destroy_map(source);
    plugin.hash->destroy(hash);
    svx_unload(&plugin);
    return scratch_folder_teardown(state);
}
