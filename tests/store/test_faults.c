/* Fails each request that a step makes of the system, in turn. Every trial has a fresh map, since a
 * second attempt on the same one would find part of its memory already there. */
#include "tests/store/failing.h"
#include "tests/store/steps.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const failing_control *faults;

static svx_map *map_of_wall(svx_map_desc desc, int wall)
{
    svx_map *map = NULL;
    assert_true(try_creating(&desc, &map));
    assert_true(try_frame(map, frame_of(walls[wall])));
    return map;
}

static trial begin_trial(unsigned flags, svx_device device)
{
    with_channels = flags & CHANNELS;
    const uint64_t block_bytes = with_channels ? CHANNEL_BLOCK_BYTES : BLOCK_BYTES;
    trial on = {.desc = {.struct_size = sizeof on.desc,
                         .flags = (flags & CARVING ? SVX_MAP_CARVE : 0U) |
                                  (flags & AIR ? SVX_MAP_FREE_SPACE : 0U),
                         .voxel_size = 0.02,
                         .initial_blocks = FIRST_ROOM,
                         .max_blocks = 8 * FIRST_ROOM, /* keeps growth cheap */
                         .device = device,
                         .threads = 1,
                         .budget_bytes = flags & BUDGET ? FIRST_ROOM * block_bytes : 0}};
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
    const unsigned entries = count_entries(folder);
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
    assert_int_equal(count_entries(folder), entries + 1); /* killed between its two names */
    end_trial(&on);
}

static const char *save_all_walls(unsigned flags, const char *name)
{
    const trial on = begin_trial(flags | TWO_WALLS, SVX_DEVICE_CPU);
    assert_true(try_frame(on.map, frame_of(walls[2])));
    assert_true(TRY(store->save, on.map, path_in(folder, name)));
    end_trial(&on);
    return path_in(folder, name);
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
    channels_path = save_all_walls(CHANNELS, "channels.svx");
    air_path = save_all_walls(AIR, "air.svx");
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
    struct CMUnitTest tests[1 + step_count];
    tests[0] = (struct CMUnitTest)cmocka_unit_test(a_kill_while_saving_leaves_a_whole_file);
    for (size_t i = 0; i < step_count; i++) {
        tests[1 + i] = (struct CMUnitTest){steps[i].name, survives_every_failure,
                                           .initial_state = (void *)&steps[i]};
    }
    return SUITE_RUN(argc, argv, tests, set_up, tear_down);
}
