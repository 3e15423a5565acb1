/* Fails each request that a step makes of the system, in turn. Every trial has a fresh map, since a
 * second attempt on the same one would find part of its memory already there. */
#include "tests/plugin/buffers.h"
#include "tests/plugin/sweeps.h"
#include "tests/plugin/views.h"
#include "tests/store/failing.h"
#include "tests/store/saving.h"

#include <signal.h>
#include <slabvox_loader.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WIDTH = 32,
    HEIGHT = 24,
    PIXELS = WIDTH * HEIGHT,
    WALLS = 3,
    FIRST_ROOM = 64 /* blocks: enough for one wall */
};

/* What a step starts from, if not a map of the first wall; and what it must bring about. */
enum {
    NO_MAP = 1 << 0,
    TWO_WALLS = 1 << 1,
    BUDGET = 1 << 2, /* of FIRST_ROOM, which the map must have outgrown in the end */
    CARVING = 1 << 3,
    SOURCE = 1 << 4, /* another map, of the last wall */
    SOURCE_ON_CPU = 1 << 5,
    GROWS = 1 << 6,
    EACH_WALL = 1 << 7, /* the step has a part for each wall; others have one part */
    CLOUD = 1 << 8,
    PAGED = TWO_WALLS | BUDGET,
};

typedef struct trial {
    svx_map_desc desc;
    svx_map *map, *source;
    unsigned parts; /* to do, a bit each */
    guint output;   /* a hash of what the step has read */
} trial;

typedef struct step {
    const char *name;
    unsigned (*run)(trial *on); /* returns the parts that were accepted */
    unsigned flags;
} step;

static svx_plugin plugin;
static const failing_control *faults;
static void *folder;
static const char *saved_path, *loaded_path;
static view *walls[WALLS], *far_wall; /* the former overlap */
static sweep *row_of_points;

/* Whether a call succeeded. If not, it must say what ran out. */
static bool accepted(svx_status status)
{
    if (status != SVX_OK) {
        assert_fails(status, status == SVX_ERROR_FILE ? SVX_ERROR_FILE : SVX_ERROR_MEMORY,
                     status == SVX_ERROR_FILE ? "no space left|input/output" : ".");
    }
    return status == SVX_OK;
}

#define TRY(slot, ...) accepted(plugin.slot(__VA_ARGS__, &last_error))

static guint hash_bytes(const void *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
    return g_bytes_hash(bytes);
}

static guint hash_array(svx_array array)
{
    return hash_bytes(array.data, array.count * format_size(array.format));
}

/* ---- Steps that change a map ---- */

static unsigned create(trial *on)
{
    on->desc.threads = 2;
    return TRY(api->create_map, &on->desc, &on->map);
}

static unsigned load(trial *on)
{
    return TRY(store->load, loaded_path, &on->desc, &on->map);
}

static bool try_frame(svx_map *map, svx_frame frame)
{
    svx_ticket ticket = 0;
    return TRY(api->integrate, map, &frame, &ticket) && TRY(api->wait, map, ticket, NULL);
}

static unsigned queue_frames(trial *on)
{
    svx_ticket tickets[WALLS] = {0};
    for (int i = 0; i < WALLS; i++) {
        const svx_frame frame = frame_of(walls[i]);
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

static unsigned fuse_a_cloud(trial *on)
{
    const svx_cloud cloud = cloud_of(row_of_points);
    svx_ticket ticket = 0;
    return TRY(sensor->integrate_cloud, on->map, &cloud, &ticket) &&
           TRY(api->wait, on->map, ticket, NULL);
}

static unsigned remove_a_frame(trial *on)
{
    const svx_frame frame = frame_of(walls[0]);
    svx_ticket ticket = 0;
    return TRY(edit->remove_frame, on->map, &frame, &ticket) &&
           TRY(api->wait, on->map, ticket, NULL);
}

static unsigned repose_a_cloud(trial *on)
{
    const svx_cloud cloud = cloud_of(row_of_points);
    return TRY(edit->repose_cloud, on->map, &cloud, walls[2]->camera.pose, NULL);
}

static unsigned repose(trial *on)
{
    const svx_frame frame = frame_of(walls[0]);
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
                                     .weight = host_array(weights, SVX_FORMAT_U16, VOXELS)};
    return TRY(edit->write_blocks, on->map, &key_array, &voxels);
}

static unsigned erase_by_key(trial *on)
{
    const svx_array keys = host_array((int32_t[]){0, 0, 6}, SVX_FORMAT_I32X3, 1);
    return TRY(edit->erase_blocks, on->map, &keys, NULL);
}

static unsigned erase_a_ball(trial *on)
{
    return TRY(edit->erase_ball, on->map, &((svx_ball){{0, 0, 1}, 0.1}), SVX_OUTSIDE, NULL);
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

static unsigned extract_mesh(trial *on)
{
    const svx_mesh *mesh = NULL;
    const bool done = TRY(mesh->extract, on->map, NULL, &mesh);
    on->output = done ? hash_array(mesh->positions) + hash_array(mesh->triangles) : 0;
    plugin.mesh->release(mesh);
    return done;
}

static int32_t hash_pieces(void *context, const svx_pieces *part, double progress G_GNUC_UNUSED)
{
    *(guint *)context += hash_array(part->positions) + hash_array(part->triangles);
    return 0;
}

static unsigned extract_pieces(trial *on)
{
    const svx_pieces *pieces = NULL;
    if (!TRY(mesh->extract_pieces, on->map, NULL, &pieces)) {
        return false;
    }
    hash_pieces(&on->output, pieces, 1);
    plugin.mesh->release_pieces(pieces);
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
    plugin.changes->release(changes);
    return done;
}

static unsigned view_raw(trial *on)
{
    const svx_raw_view *raw = NULL;
    const bool done = TRY(field->acquire_raw, on->map, &raw);
    on->output = done ? (guint)raw->revision : 0;
    plugin.field->release_raw(raw);
    return done;
}

static unsigned raycast(trial *on)
{
    float depth[PIXELS];
    const svx_camera camera = camera_of(walls[0]->camera);
    const svx_cast_desc desc = {sizeof desc, .depth = host_array(depth, SVX_FORMAT_F32, PIXELS)};
    const bool done = TRY(view->raycast, on->map, &camera, &desc);
    on->output = done ? hash_array(desc.depth) : 0;
    return done;
}

static guint hash_file(const char *path)
{
    g_autoptr(GByteArray) bytes = read_file(path);
    return hash_bytes(bytes->data, bytes->len);
}

static void put_earlier_file(void)
{
    (void)remove(saved_path);
    write_text(saved_path, "earlier");
}

/* If only the folder cannot be synchronised, the new file is in place, and the message says so. */
static unsigned save(trial *on)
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

static const step steps[] = {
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
};

/* ---- Trials ---- */

static svx_map *map_of_wall(svx_map_desc desc, int wall)
{
    svx_map *map = NULL;
    assert_ok(plugin.api->create_map(&desc, &map, &last_error));
    assert_true(try_frame(map, frame_of(walls[wall])));
    return map;
}

static trial begin_trial(unsigned flags, svx_device device)
{
    trial on = {.desc = {.struct_size = sizeof on.desc,
                         .flags = flags & CARVING ? SVX_MAP_CARVE : 0,
                         .voxel_size = 0.02,
                         .initial_blocks = FIRST_ROOM,
                         .max_blocks = 8 * FIRST_ROOM, /* keeps growth cheap */
                         .device = device,
                         .threads = 1,
                         .budget_bytes = flags & BUDGET ? FIRST_ROOM * BLOCK_BYTES : 0}};
    on.map = flags & NO_MAP ? NULL : map_of_wall(on.desc, 0);
    assert_true(!(flags & TWO_WALLS) || try_frame(on.map, frame_of(walls[1])));
    assert_true(!(flags & CLOUD) || fuse_a_cloud(&on));
    if (flags & SOURCE) {
        svx_map_desc desc = on.desc;
        desc.device = flags & SOURCE_ON_CPU ? SVX_DEVICE_CPU : device;
        on.source = map_of_wall(desc, WALLS - 1);
    }
    return on;
}

static void end_trial(const trial *on)
{
    plugin.api->destroy_map(on->map);
    plugin.api->destroy_map(on->source);
}

static svx_map_info info_in(const trial *on)
{
    svx_map_info info = {.struct_size = sizeof info};
    assert_ok(plugin.api->get_info(on->map, &info, &last_error));
    return info;
}

/* A hash of the map, and of what was read from it. */
static uint64_t outcome_of(const trial *on)
{
    if (!on->map) {
        return 0;
    }
    uint64_t digest = 0;
    assert_ok(plugin.api->get_digest(on->map, &digest, &last_error));
    const svx_map_info info = info_in(on);
    const uint64_t all[] = {info.blocks, info.geometry_exact, info.color_exact, on->output};
    return digest ^ hash_bytes(all, sizeof all);
}

/* The outcome of other work, which a failed step must leave nothing behind to disturb. */
static uint64_t go_on(trial *on)
{
    assert_true(!on->map || (try_frame(on->map, frame_of(walls[1])) && extract_mesh(on)));
    return outcome_of(on);
}

static void run_parts(const step *which, trial *on, unsigned parts)
{
    on->parts = parts;
    if (parts) {
        assert_int_equal(which->run(on), parts);
    }
}

static unsigned all_parts(const step *which)
{
    return which->flags & EACH_WALL ? (1U << WALLS) - 1 : 1;
}

typedef struct outcome {
    uint64_t at_once, after_going_on;
} outcome;

/* The outcome of each choice of parts, when nothing fails. */
static void rehearse(const step *which, outcome *outcomes)
{
    for (unsigned parts = 0; parts <= all_parts(which); parts++) {
        trial on = begin_trial(which->flags, tested_device());
        assert_true(!on.map || !(which->flags & GROWS) ||
                    info_in(&on).block_capacity == FIRST_ROOM);
        run_parts(which, &on, parts);
        outcomes[parts].at_once = outcome_of(&on);
        if (parts == all_parts(which)) {
            assert_true(outcomes[parts].at_once != outcomes[0].at_once);
            assert_true(!(which->flags & GROWS) || info_in(&on).block_capacity > FIRST_ROOM);
            assert_true(!(which->flags & BUDGET) || info_in(&on).paged_bytes > 0);
        }
        outcomes[parts].after_going_on = go_on(&on);
        end_trial(&on);
    }
}

/* A GPU's driver opens files of its own. */
static unsigned count_held(void)
{
    return faults->count_held() + (suite_uses_cuda() ? 0 : count_entries("/proc/self/fd"));
}

/* False if the step makes no more requests than are spared. */
static bool try_failing(const step *which, const outcome *outcomes, failure_kind kind,
                        unsigned spared)
{
    const unsigned held = count_held();
    const unsigned all = all_parts(which);
    trial on = begin_trial(which->flags, tested_device());
    on.parts = all;
    faults->arm(kind, spared);
    const unsigned done = which->run(&on);
    if (on.map) { /* some work is left to the next read */
        (void)TRY(api->count_blocks, on.map, NULL, &(uint64_t){0});
    }
    const char *request = faults->disarm();
    assert_true(request || done == all);
    const bool is_right = outcome_of(&on) == outcomes[done].at_once;
    /* One kind of trial goes on to other work, and the other makes a second attempt. */
    run_parts(which, &on, kind == FAIL_ONCE ? all & ~done : 0);
    const bool recovers = kind == FAIL_ONCE ? outcome_of(&on) == outcomes[all].at_once
                                            : go_on(&on) == outcomes[done].after_going_on;
    end_trial(&on);
    if (!is_right || !recovers || count_held() != held) {
        fail_msg("request %u (%s) failed %s, and parts %u of %u were accepted: %s", spared,
                 request ? request : "none", kind == FAIL_ONCE ? "alone" : "with all later ones",
                 done, all,
                 !is_right   ? "the result is not that of those parts"
                 : !recovers ? "later work gave a wrong result"
                             : "something leaked");
    }
    return request;
}

static void survives_every_failure(void **state)
{
    const step *which = *state;
    outcome outcomes[1 << WALLS];
    (void)faults->disarm(); /* in case an earlier test was cut short */
    rehearse(which, outcomes);
    unsigned requests = 0;
    while (try_failing(which, outcomes, FAIL_ONCE, requests)) {
        assert_true(try_failing(which, outcomes, FAIL_FROM_THEN_ON, requests++));
    }
    assert_true(requests > 0);
}

/* A child may use only CPU maps. It is killed at each request in turn. */
TEST(a_kill_while_saving_leaves_a_whole_file)
{
    (void)faults->disarm();
    trial on = begin_trial(0, SVX_DEVICE_CPU);
    assert_true(save(&on));
    unsigned replaced = 0;
    int status = -1;
    for (unsigned spared = 0; status != 0; spared++) {
        put_earlier_file();
        const pid_t child = fork();
        if (child == 0) {
            faults->arm(FAIL_BY_DYING, spared);
            _exit(plugin.store->save(on.map, saved_path, NULL));
        }
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_true(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
        if (hash_file(saved_path) == on.output) {
            replaced++;
        } else {
            assert_file_holds(saved_path, "earlier");
        }
    }
    assert_int_equal(replaced, 2); /* killed at the folder's fsync, and not killed */
    end_trial(&on);
}

static int set_up(void **state)
{
    rig_load(state);
    assert_ok(svx_load(suite_build_path("lib/libslabvox_failing.so"), &plugin, &last_error));
    faults = dlsym(plugin.library, FAILING_CONTROL);
    assert_non_null(faults);
    for (int i = 0; i < WALLS; i++) {
        scene_camera camera = zoomed_camera(WIDTH, HEIGHT, 54);
        camera.pose[3] = 0.48 * i;
        camera.pose[7] = 0.16 * i;
        walls[i] = view_of_wall(camera, WALL_DEPTH);
    }
    far_wall = view_of_wall(walls[0]->camera, 1.5);
    vec3 points[FIRST_ROOM / 2];
    for (int i = 0; i < FIRST_ROOM / 2; i++) {
        points[i] = (vec3){0.2 * i, 0.1, 1};
    }
    row_of_points = sweep_of_points((vec3){0}, points, G_N_ELEMENTS(points));
    assert_int_equal(scratch_folder_setup(&folder), 0);
    saved_path = path_in(folder, "saved.svx");
    g_autoptr(GByteArray) file = sound_file(FIRST_ROOM + 1);
    loaded_path = write_file(path_in(folder, "loaded.svx"), file);
    return 0;
}

static int tear_down(void **state)
{
    for (int i = 0; i < WALLS; i++) {
        view_free(walls[i]);
    }
    view_free(far_wall);
    sweep_free(row_of_points);
    svx_unload(&plugin);
    return rig_unload(state) | scratch_folder_teardown(&folder);
}

int main(int argc, char **argv)
{
    struct CMUnitTest tests[1 + G_N_ELEMENTS(steps)] = {
        cmocka_unit_test(a_kill_while_saving_leaves_a_whole_file)};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        tests[1 + i] = (struct CMUnitTest){steps[i].name, survives_every_failure,
                                           .initial_state = (void *)&steps[i]};
    }
    return SUITE_RUN(argc, argv, tests, set_up, tear_down);
}
