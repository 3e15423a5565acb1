/* Input that would touch more than SVX_MAX_FRAME_BLOCKS is refused before memory is spent on it. */
#include "tests/plugin/subjects.h"
#include "tests/plugin/sweeps.h"

#include <sys/resource.h>

#define FINE .voxel_size = 0.0001, .truncation = 32
#define MAX_BYTES 300e6

static double peak_bytes(void)
{
    struct rusage usage;
    assert_int_equal(getrusage(RUSAGE_SELF, &usage), 0);
    return 1024.0 * (double)usage.ru_maxrss;
}

static void submit_speck(svx_map *map)
{
    g_autoptr(view) seen = view_of_wall(zoomed_camera(16, 16, 4000), 0.5);
    g_autoptr(sweep) swept = sweep_of_points((vec3){0}, &(vec3){0, 0, 0.5}, 1);
    svx_cloud cloud = cloud_of(swept);
    cloud.max_range = 1;
    submit(map, frame_of(seen));
    submit_cloud(map, cloud);
}

/* Takes a frame or a cloud. */
static void check_refusal(const svx_frame *frame, const svx_cloud *cloud)
{
    AUTO_MAP expected = NEW_MAP(FINE);
    submit_speck(expected);
    submit_speck(expected);
    const uint64_t digest = digest_of(expected);
    const double peak_before G_GNUC_UNUSED = peak_bytes();

    AUTO_MAP map = NEW_MAP(FINE);
    submit_speck(map);
    svx_ticket ticket = frame ? submit(map, *frame) : submit_cloud(map, *cloud);
    submit_speck(map);
    assert_fails(api->wait(map, ticket, NULL, &last_error), SVX_ERROR_MEMORY, "blocks");
    assert_fails(api->flush(map, &last_error), SVX_ERROR_MEMORY, "blocks");
    svx_map_info info = info_of(map);
    assert_int_equal(digest_of(map), digest);
    assert_int_equal(info.frames_refused, 1);
    /* A cloud needs scratch of its own, and on a GPU staging too. */
    assert_between((double)(info.host_bytes + info.device_bytes), 0,
                   cloud ? 2 * MAX_BYTES : MAX_BYTES);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    assert_between(peak_bytes() - peak_before, 0, MAX_BYTES);
#endif
}

TEST(a_noisy_frame_at_tiny_voxels)
{
    g_autoptr(view) seen = view_of_wall(vga_camera(), 1.5);
    scene_add_noise(seen->depth, seen->pixels, 1);
    const svx_frame frame = frame_of(seen);
    check_refusal(&frame, NULL);
}

TEST(a_scattered_cloud_at_tiny_voxels)
{
    enum { POINTS = 600000 }; /* each band has 8 blocks or more to itself */
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autofree vec3 *points = g_new(vec3, POINTS);
    for (size_t i = 0; i < POINTS; i++) {
        points[i] = random_point(random, 5);
    }
    g_autoptr(sweep) swept = sweep_of_points((vec3){0}, points, POINTS);
    svx_cloud cloud = cloud_of(swept);
    cloud.max_range = 10;
    check_refusal(NULL, &cloud);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_noisy_frame_at_tiny_voxels),
        cmocka_unit_test(a_scattered_cloud_at_tiny_voxels),
    };
    return RIG_RUN(argc, argv, tests);
}
