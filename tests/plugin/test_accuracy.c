/* The sample room's mesh against its true surface: 40 views, millimetre depth, 1 cm voxels.
 * The limits are shares of Open3D 0.20's errors, which bench/accuracy.py measures. */
#include "tests/plugin/meshes.h"

typedef struct tour {
    const char *name;
    double exact_peer_error, noisy_peer_error; /* metres */
    double exact_share, weighted_share;        /* of those, that ours may be */
    GPtrArray *views;
} tour;

static tour walk = {"room", 0.001615, 0.003168, 1.0 / 5, 2.0 / 3, NULL};
/* Here the edges of furniture alone, which the truncation band fattens, give a tenth of Open3D's
 * error. */
static tour grazing = {"room-grazing", 0.001073, 0.004698, 0.26, 0.75, NULL};

static int render_room(void **state)
{
    walk.views = views_of_tour(walk.name, 640, 480, 40);
    grazing.views = views_of_tour(grazing.name, 640, 480, 40);
    return rig_load(state);
}

static int free_room(void **state)
{
    g_ptr_array_unref(walk.views);
    g_ptr_array_unref(grazing.views);
    return rig_unload(state);
}

static void submit_as_sensor(svx_map *map, const view *seen, svx_weighting weighting)
{
    g_autofree uint16_t *millimetres = g_new(uint16_t, seen->pixels);
    scene_depth_to_millimetres(seen->depth, seen->pixels, millimetres);
    svx_frame frame = without_color(frame_of(seen));
    frame.depth.data = millimetres;
    frame.depth.format = SVX_FORMAT_U16;
    frame.weighting = weighting;
    submit(map, frame);
}

/* Gives the mean error in metres. */
static double measure(svx_map *map, const tour *path, const char *label, double *coverage)
{
    AUTO_MESH mesh = mesh_of(map);
    double error = measure_error(mesh, &scene_find_tour(path->name)->world).mean;
    *coverage = fmin(*coverage, measure_coverage(mesh, path->views, 0.01));
    print_message("%s: mean error %.3f mm, coverage %.2f%%\n", label, 1000 * error,
                  100 * *coverage);
    return error;
}

#define MIN_COVERAGE 0.995 /* accuracy may not be bought by leaving surface out */

static void check_exact(const tour *path)
{
    AUTO_MAP map = NEW_MAP(.flags = SVX_MAP_NO_COLOR);
    for (uint32_t i = 0; i < path->views->len; i++) {
        submit_as_sensor(map, path->views->pdata[i], SVX_WEIGHTING_UNIFORM);
    }
    double coverage = 1;
    assert_between(measure(map, path, "uniform", &coverage), 0,
                   path->exact_peer_error * path->exact_share);
    assert_between(coverage, MIN_COVERAGE, 1);
}

static void check_noisy(const tour *path)
{
    AUTO_MAP uniform = NEW_MAP(.flags = SVX_MAP_NO_COLOR);
    AUTO_MAP weighted = NEW_MAP(.flags = SVX_MAP_NO_COLOR);
    for (uint32_t i = 0; i < path->views->len; i++) {
        view noisy = *(const view *)path->views->pdata[i];
        g_autofree float *depth = g_memdup2(noisy.depth, noisy.pixels * sizeof(float));
        noisy.depth = depth;
        scene_add_noise(depth, noisy.pixels, i);
        submit_as_sensor(uniform, &noisy, SVX_WEIGHTING_UNIFORM);
        submit_as_sensor(weighted, &noisy, SVX_WEIGHTING_DISTANCE);
    }
    double coverage = 1;
    double uniform_error = measure(uniform, path, "uniform", &coverage);
    double weighted_error = measure(weighted, path, "by distance", &coverage);
    assert_between(uniform_error, 0, path->noisy_peer_error);
    assert_between(weighted_error, 0, path->noisy_peer_error * path->weighted_share);
    assert_between(coverage, MIN_COVERAGE, 1);
}

TEST(exact_depth)
{
    check_exact(&walk);
}

TEST(noisy_depth)
{
    check_noisy(&walk);
}

TEST(exact_depth_at_grazing_angles)
{
    check_exact(&grazing);
}

TEST(noisy_depth_at_grazing_angles)
{
    check_noisy(&grazing);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_depth),
        cmocka_unit_test(noisy_depth),
        cmocka_unit_test(exact_depth_at_grazing_angles),
        cmocka_unit_test(noisy_depth_at_grazing_angles),
    };
    return SUITE_RUN(argc, argv, tests, render_room, free_room);
}
