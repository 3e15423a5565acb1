#include "tests/store/steps.h"

#include "tests/plugin/buffers.h"

svx_plugin plugin;
void *folder;
const char *saved_path, *loaded_path, *channels_path, *air_path;
view *walls[WALLS], *far_wall;
sweep *row_of_points;
bool with_channels;

bool accepted(svx_status status)
{
    if (status != SVX_OK) {
        assert_fails(status, status == SVX_ERROR_FILE ? SVX_ERROR_FILE : SVX_ERROR_MEMORY,
                     status == SVX_ERROR_FILE ? "no space left|input/output" : ".");
    }
    return status == SVX_OK;
}

guint hash_bytes(const void *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
    return g_bytes_hash(bytes);
}

static guint hash_array(svx_array array)
{
    return hash_bytes(array.data, array.count * format_size(array.format));
}

/* ---- Channels ---- */

/* Any bytes will do for labels and pairs alike. */
static const svx_array *channel_arrays(void)
{
    static uint8_t bytes[2 * FIRST_ROOM * SVX_BLOCK_VOXELS] = {1, 2, 3};
    static const svx_array array = {bytes, SVX_MEMORY_HOST, SVX_FORMAT_U8, sizeof bytes / 2, 0};
    static svx_array arrays[2];
    arrays[0] = arrays[1] = array;
    return with_channels ? arrays : NULL;
}

static svx_frame dressed(svx_frame frame)
{
    static const uint8_t bytes[] = {1, 2, 3, 4};
    static const svx_image images[] = {{bytes, SVX_MEMORY_HOST, SVX_FORMAT_U8, 2, 2, 0},
                                       {bytes, SVX_MEMORY_HOST, SVX_FORMAT_U8, 2, 1, 0}};
    frame.channels = with_channels ? images : NULL;
    return frame;
}

static svx_cloud row_as_cloud(void)
{
    svx_cloud cloud = cloud_of(row_of_points);
    cloud.channels = channel_arrays();
    return cloud;
}

bool try_creating(const svx_map_desc *desc, svx_map **map)
{
    static const svx_channel channels[] = {{"label", .kind = SVX_CHANNEL_LABEL},
                                           {"pair", .size = 2, .max = 9}};
    svx_map_desc wanted = *desc;
    if (with_channels) {
        wanted.channel_count = G_N_ELEMENTS(channels);
        memcpy(wanted.channels, channels, sizeof channels);
    }
    return TRY(api->create_map, &wanted, map);
}

/* ---- Steps that change a map ---- */

static unsigned create(trial *on)
{
    on->desc.threads = 2;
    return try_creating(&on->desc, &on->map);
}

static unsigned load(trial *on)
{
    const char *plain_path = on->desc.flags & SVX_MAP_FREE_SPACE ? air_path : loaded_path;
    return TRY(store->load, with_channels ? channels_path : plain_path, &on->desc, &on->map);
}

bool try_frame(svx_map *map, svx_frame frame)
{
    svx_ticket ticket = 0;
    frame = dressed(frame);
    return TRY(api->integrate, map, &frame, &ticket) && TRY(api->wait, map, ticket, NULL);
}

static unsigned queue_frames(trial *on)
{
    svx_ticket tickets[WALLS] = {0};
    for (int i = 0; i < WALLS; i++) {
        const svx_frame frame = dressed(frame_of(walls[i]));
        if (on->parts >> i & 1 && !TRY(api->integrate, on->map, &frame, &tickets[i])) {
            assert_int_equal(tickets[i], 0);
        }
    }
    unsigned done = 0;
    for (int i = 0; i < WALLS; i++) {
        done |= (unsigned)(tickets[i] && TRY(api->wait, on->map, tickets[i], NULL)) << i;
    }
    return done;
}

static unsigned fuse_with_optics(trial *on)
{
    uint8_t mask[PIXELS];
    for (int i = 0; i < PIXELS; i++) {
        mask[i] = i > PIXELS / 4;
    }
    svx_frame frame = frame_of_pair(walls[2], walls[1]);
    frame.lens = (svx_lens){SVX_LENS_RADTAN, .coefficients = {0.1}};
    frame.mask = bytes_over(walls[2], mask);
    return try_frame(on->map, frame);
}

static unsigned carve(trial *on)
{
    return try_frame(on->map, frame_of(far_wall));
}

unsigned fuse_a_cloud(trial *on)
{
    const svx_cloud cloud = row_as_cloud();
    svx_ticket ticket = 0;
    return TRY(sensor->integrate_cloud, on->map, &cloud, &ticket) &&
           TRY(api->wait, on->map, ticket, NULL);
}

static unsigned remove_a_frame(trial *on)
{
    const svx_frame frame = dressed(frame_of(walls[0]));
    svx_ticket ticket = 0;
    return TRY(edit->remove_frame, on->map, &frame, &ticket) &&
           TRY(api->wait, on->map, ticket, NULL);
}

static unsigned repose_a_cloud(trial *on)
{
    const svx_cloud cloud = row_as_cloud();
    return TRY(edit->repose_cloud, on->map, &cloud, walls[2]->camera.pose, NULL);
}

static unsigned repose(trial *on)
{
    const svx_frame frame = dressed(frame_of(walls[0]));
    return TRY(edit->repose_frame, on->map, &frame, walls[2]->camera.pose, NULL);
}

static unsigned merge(trial *on)
{
    return TRY(edit->merge, on->map, on->source, NULL, NULL);
}

static unsigned merge_turned(trial *on)
{
    const double pose[16] = {0.8, -0.6, 0, 0, 0.6, 0.8, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    return TRY(edit->merge, on->map, on->source, pose, NULL);
}

/* The first block has no weight, and replaces one of the wall's. */
static unsigned write_blocks(trial *on)
{
    enum { BLOCKS = FIRST_ROOM, VOXELS = BLOCKS * SVX_BLOCK_VOXELS };
    static float distances[VOXELS];
    static uint16_t weights[VOXELS];
    int32_t keys[BLOCKS][3] = {0};
    for (int i = 0; i < BLOCKS; i++) {
        keys[i][2] = 6 + i;
        weights[i * SVX_BLOCK_VOXELS] = (uint16_t)i;
    }
    const svx_array key_array = host_array(keys, SVX_FORMAT_I32X3, BLOCKS);
    const svx_voxel_arrays voxels = {.struct_size = sizeof voxels,
                                     .distance = host_array(distances, SVX_FORMAT_F32, VOXELS),
                                     .weight = host_array(weights, SVX_FORMAT_U16, VOXELS),
                                     .channels = channel_arrays()};
    return TRY(edit->write_blocks, on->map, &key_array, &voxels);
}

static unsigned erase_by_key(trial *on)
{
    const svx_array keys = host_array((int32_t[]){0, 0, 6}, SVX_FORMAT_I32X3, 1);
    return TRY(edit->erase_blocks, on->map, &keys, NULL);
}

static unsigned erase_a_ball(trial *on)
{
    return TRY(edit->erase_ball, on->map, &((svx_ball){{0, 0, 1}, 0.1}), SVX_SIDE_OUTSIDE, NULL);
}

static unsigned prune(trial *on)
{
    return TRY(edit->prune, on->map, 2, NULL);
}

static unsigned decay(trial *on)
{
    return TRY(edit->decay, on->map, 0.5);
}

static unsigned clear(trial *on)
{
    return TRY(edit->clear, on->map);
}

/* ---- Steps that read one ---- */

unsigned extract_mesh(trial *on)
{
    const svx_mesh *mesh = NULL;
    const svx_mesh_desc desc = {sizeof desc, .channel_mask = with_channels ? 3 : 0};
    const bool done = TRY(mesh->extract, on->map, &desc, &mesh);
    on->output = done ? hash_array(mesh->positions) + hash_array(mesh->triangles) : 0;
    on->output += done && with_channels ? hash_array(mesh->channels[0]) : 0;
    plugin.api->release(mesh);
    return done;
}

static int32_t hash_pieces(void *context, const svx_pieces *part, double progress G_GNUC_UNUSED)
{
    *(guint *)context += hash_array(part->positions) + hash_array(part->triangles);
    plugin.api->release(part);
    return 0;
}

static unsigned extract_pieces(trial *on)
{
    const svx_pieces *pieces = NULL;
    if (!TRY(mesh->extract_pieces, on->map, NULL, &pieces)) {
        return false;
    }
    hash_pieces(&on->output, pieces, 1);
    return true;
}

static unsigned stream(trial *on)
{
    guint hash = 0;
    const svx_pieces_desc desc = PIECES_DESC(.scratch_bytes = SVX_MIN_SCRATCH_BYTES);
    const bool done = TRY(mesh->stream, on->map, &desc, hash_pieces, &hash);
    on->output = done ? hash : 0;
    return done;
}

static unsigned list_changes(trial *on)
{
    const svx_changes *changes = NULL;
    const bool done = TRY(changes->list, on->map, 0, SVX_MEMORY_HOST, &changes);
    on->output = done ? hash_array(changes->added) : 0;
    plugin.api->release(changes);
    return done;
}

static unsigned view_raw(trial *on)
{
    const svx_raw_view *raw = NULL;
    const bool done = TRY(field->acquire_raw, on->map, &raw);
    on->output = done ? (guint)raw->revision : 0;
    plugin.api->release(raw);
    return done;
}

static unsigned raycast(trial *on)
{
    float depth[PIXELS];
    const svx_camera camera = camera_of(walls[0]->camera);
    uint16_t labels[PIXELS] = {0};
    const svx_array channels[2] = {host_array(labels, SVX_FORMAT_U16, PIXELS)};
    const svx_cast_desc desc = {sizeof desc, .depth = host_array(depth, SVX_FORMAT_F32, PIXELS),
                                .channels = with_channels ? channels : NULL};
    const bool done = TRY(view->raycast, on->map, &camera, &desc);
    on->output = done ? hash_array(desc.depth) + hash_array(channels[0]) : 0;
    return done;
}

static unsigned read_distances(trial *on)
{
    enum { SIDE = 24 };
    float distances[2][SIDE * SIDE];
    const svx_distance_desc desc = {sizeof desc, .range = 0.1};
    const svx_voxel_box box = {{0, 0, 40}, {SIDE, 1, SIDE}};
    const svx_slice plan = {sizeof plan, .width = SIDE, .height = SIDE,
                            .pose = {1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0.8, 0, 0, 0, 1}};
    svx_distance_arrays arrays[2] = {{.struct_size = sizeof *arrays},
                                     {.struct_size = sizeof *arrays}};
    for (int i = 0; i < 2; i++) {
        arrays[i].distance = host_array(distances[i], SVX_FORMAT_F32, SIDE * SIDE);
    }
    const bool done = TRY(distance->read_box, on->map, &desc, &box, &arrays[0]) &&
                      TRY(distance->read_slice, on->map, &desc, &plan, &arrays[1]);
    on->output = done ? hash_bytes(distances, sizeof distances) : 0;
    return done;
}

static unsigned track(trial *on)
{
    const svx_frame frame = frame_of(walls[0]);
    svx_tracking found = {.struct_size = sizeof found};
    return TRY(tracker->track_and_integrate, on->map, &frame, NULL, &found, NULL);
}

guint hash_file(const char *path)
{
    g_autoptr(GByteArray) bytes = read_file(path);
    return hash_bytes(bytes->data, bytes->len);
}

void put_earlier_file(void)
{
    (void)remove(saved_path);
    write_text(saved_path, "earlier");
}

/* If only the folder cannot be synchronised, the new file is in place, and the message says so. */
unsigned save(trial *on)
{
    put_earlier_file();
    const unsigned entries = count_entries(folder);
    const svx_status status = plugin.store->save(on->map, saved_path, &last_error);
    const bool replaced = strstr(last_error.message, "disk has the new") || accepted(status);
    assert_int_equal(count_entries(folder), entries);
    if (replaced) {
        on->output = hash_file(saved_path);
    } else {
        assert_file_holds(saved_path, "earlier");
    }
    return replaced;
}

#define STEP(run, flags)                                                                           \
    {                                                                                              \
#run " " #flags, run, flags                                                                \
    }

const step steps[] = {
    STEP(create, NO_MAP),
    STEP(load, NO_MAP | GROWS),
    STEP(load, NO_MAP | BUDGET),
    STEP(queue_frames, EACH_WALL | GROWS),
    STEP(queue_frames, EACH_WALL | BUDGET),
    STEP(fuse_with_optics, GROWS),
    STEP(fuse_a_cloud, GROWS),
    STEP(carve, CARVING),
    STEP(remove_a_frame, PAGED),
    STEP(repose, GROWS),
    STEP(repose, PAGED),
    STEP(repose_a_cloud, CLOUD),
    STEP(merge, SOURCE | BUDGET),
    STEP(merge, SOURCE | SOURCE_ON_CPU | GROWS),
    STEP(merge_turned, SOURCE | GROWS),
    STEP(write_blocks, GROWS),
    STEP(erase_by_key, 0),
    STEP(erase_a_ball, 0),
    STEP(prune, TWO_WALLS),
    STEP(decay, TWO_WALLS),
    STEP(clear, 0),
    STEP(extract_mesh, 0),
    STEP(extract_mesh, PAGED),
    STEP(extract_pieces, 0),
    STEP(stream, 0),
    STEP(list_changes, 0),
    STEP(view_raw, 0),
    STEP(raycast, 0),
    STEP(raycast, PAGED),
    STEP(save, 0),
    STEP(load, CHANNELS | NO_MAP | GROWS),
    STEP(queue_frames, CHANNELS | EACH_WALL | BUDGET),
    STEP(fuse_a_cloud, CHANNELS | GROWS),
    STEP(repose, CHANNELS | GROWS),
    STEP(repose_a_cloud, CHANNELS | CLOUD),
    STEP(merge, CHANNELS | SOURCE | SOURCE_ON_CPU | GROWS),
    STEP(write_blocks, CHANNELS | GROWS),
    STEP(extract_mesh, CHANNELS),
    STEP(raycast, CHANNELS),
    STEP(save, CHANNELS),
    STEP(create, AIR | NO_MAP),
    STEP(load, AIR | NO_MAP | GROWS),
    STEP(queue_frames, AIR | EACH_WALL | GROWS),
    STEP(fuse_a_cloud, AIR | GROWS),
    STEP(repose, AIR | GROWS),
    STEP(merge_turned, AIR | SOURCE | GROWS),
    STEP(erase_a_ball, AIR),
    STEP(save, AIR),
    STEP(read_distances, 0),
    STEP(track, 0),
};

const size_t step_count = G_N_ELEMENTS(steps);
