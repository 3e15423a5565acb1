/* Living in someone else's process: its signals, forks, limits and floating-point modes. */
#include "tests/plugin/views.h"

#include <fenv.h>
#include <math.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Under a sanitizer, a limit on addresses starves the sanitizer itself. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SKIP_UNDER_SANITIZER() skip()
#else
#define SKIP_UNDER_SANITIZER()
#endif

static view *view_of_slope(void)
{
    const scene_shape plane = {SHAPE_PLANE, .center = {0, 0, 1}, .normal = {0.6, 0, -0.8}};
    return view_of(&(scene){&plane, 1}, scene_camera_of_size(160, 120));
}

/* Returns whether `body` gave true in a child process, which has a few seconds for it. */
static bool holds_in_child(bool (*body)(svx_map *map, const view *seen), svx_map *map)
{
    g_autoptr(view) seen = view_of_slope();
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        _exit(body(map, seen) ? 0 : 1);
    }
    int status = -1;
    return waitpid(child, &status, 0) == child && status == 0;
}

static bool fuses(svx_map *map, const view *seen)
{
    const svx_frame frame = frame_of(seen);
    return api->integrate(map, &frame, NULL, NULL) == SVX_OK && api->flush(map, NULL) == SVX_OK;
}

static bool fuses_and_destroys(svx_map *map, const view *seen)
{
    bool fused = fuses(map, seen);
    api->destroy_map(map);
    return fused;
}

TEST(a_forked_child_can_use_and_destroy_a_cpu_map)
{
    AUTO_MAP map = NEW_MAP(.device = SVX_DEVICE_CPU, .threads = 4);
    g_usleep(20000); /* so that the workers are asleep, as they mostly are */
    assert_true(holds_in_child(fuses_and_destroys, map));
}

static bool is_refused(svx_map *map, const view *seen)
{
    const svx_frame frame = frame_of(seen);
    return api->integrate(map, &frame, NULL, NULL) == SVX_ERROR_ARGUMENT;
}

TEST(a_forked_child_does_not_wait_for_its_parents_raw_view)
{
    AUTO_MAP map = NEW_MAP(.device = SVX_DEVICE_CPU);
    const svx_raw_view *held = NULL;
    assert_ok(field_api->acquire_raw(map, &held, &last_error));
    assert_true(holds_in_child(is_refused, map));
    api->release(held);
}

static bool four_maps_fit_in_4_gb_more(svx_map *map, const view *seen)
{
    g_autofree char *statm = NULL;
    bool fits = g_file_get_contents("/proc/self/statm", &statm, NULL, NULL);
    rlim_t limit = g_ascii_strtoull(statm, NULL, 10) * (rlim_t)getpagesize() + ((rlim_t)4 << 30);
    fits = fits && setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) == 0;
    const svx_map_desc desc = {.struct_size = sizeof desc, .device = SVX_DEVICE_CPU, .threads = 1};
    for (int i = 0; fits && i < 4; i++) {
        fits = api->create_map(&desc, &map, NULL) == SVX_OK && fuses(map, seen);
    }
    return fits;
}

TEST(several_maps_work_under_a_limit_on_addresses)
{
    SKIP_UNDER_SANITIZER();
    assert_true(holds_in_child(four_maps_fit_in_4_gb_more, NULL));
}

/* A thread that had not blocked the signal would take it, and end the process. */
static bool takes_its_own_signal(svx_map *map, const view *seen)
{
    const svx_map_desc desc = {.struct_size = sizeof desc, .device = SVX_DEVICE_CPU, .threads = 4};
    if (api->create_map(&desc, &map, NULL) != SVX_OK || !fuses(map, seen)) {
        return false;
    }
    sigset_t signals;
    sigset_t before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    kill(getpid(), SIGTERM);
    g_usleep(20000);
    int taken = 0;
    return !sigismember(&before, SIGTERM) && sigwait(&signals, &taken) == 0;
}

TEST(the_plugins_threads_leave_signals_to_the_host)
{
    assert_true(holds_in_child(takes_its_own_signal, NULL));
}

TEST(the_hosts_floating_point_modes_neither_matter_nor_change)
{
    g_autoptr(view) seen = view_of_slope();
    seen->depth[100] = NAN;
    const svx_frame frame = frame_of(seen);
    AUTO_MAP plain = NEW_MAP();
    submit(plain, frame);

    fesetround(FE_UPWARD);
    AUTO_MAP map = NEW_MAP(.threads = 3);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    submit(map, frame);
    const uint64_t digest = digest_of(map);
    const int rounding = fegetround();
    fesetenv(FE_DFL_ENV);
    assert_int_equal(rounding, FE_UPWARD);
    assert_int_equal(digest, digest_of(plain));
}

TEST(a_setting_of_nan_is_refused_where_the_host_traps_it)
{
    const svx_map_desc descs[] = {{.struct_size = sizeof *descs, .voxel_size = NAN},
                                  {.struct_size = sizeof *descs,
                                   .channel_count = 1,
                                   .channels = {{"heat", SVX_CHANNEL_VECTOR, 1, NAN, 1}}}};
    for (size_t i = 0; i < G_N_ELEMENTS(descs); i++) {
        svx_map *map = NULL;
        feenableexcept(FE_INVALID);
        const svx_status created = api->create_map(&descs[i], &map, NULL);
        const svx_status loaded =
            store_api->load(suite_data_path("formats/2.svx"), &descs[i], &map, NULL);
        const int traps = fegetexcept();
        fesetenv(FE_DFL_ENV);
        assert_int_equal(created, SVX_ERROR_ARGUMENT);
        assert_int_equal(loaded, SVX_ERROR_ARGUMENT);
        assert_int_equal(traps, FE_INVALID);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_forked_child_can_use_and_destroy_a_cpu_map),
        cmocka_unit_test(a_forked_child_does_not_wait_for_its_parents_raw_view),
        cmocka_unit_test(several_maps_work_under_a_limit_on_addresses),
        cmocka_unit_test(the_plugins_threads_leave_signals_to_the_host),
        cmocka_unit_test(the_hosts_floating_point_modes_neither_matter_nor_change),
        cmocka_unit_test(a_setting_of_nan_is_refused_where_the_host_traps_it),
    };
    return RIG_RUN(argc, argv, tests);
}
