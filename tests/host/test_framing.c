/* The up direction of a scan, and the view that frames its map. */
#include "host/cli/framing.h"

#include "data/vec3.h"
#include "tests/host/files.h"

#define DEGREE (G_PI / 180)

enum { MAX_FRAMES = 20, SIDE = 10, GRID_POINTS = SIDE * SIDE * SIDE };

static const svx_map_desc map = {.voxel_size = 0.01};

typedef struct walk {
    scan source;
    scan_frame frames[MAX_FRAMES];
} walk;

/* The world of the poses is tilted, so that none of its axes is up. */
static vec3 tilted(vec3 v)
{
    return (vec3){0.6 * v.x - 0.8 * v.y, 0.48 * v.x + 0.36 * v.y - 0.8 * v.z,
                  0.64 * v.x + 0.48 * v.y + 0.6 * v.z};
}

/* The camera turns by `turn` in all, looks down by `pitch`, and rolls to either side in turn. */
static const scan *take_walk(walk *path, unsigned frames, double turn, double pitch, double roll)
{
    *path = (walk){.source.frames = g_ptr_array_new()};
    for (unsigned i = 0; i < frames; i++) {
        double yaw = turn * i / frames;
        double lean = i % 2 ? roll : -roll;
        vec3 forward = {-sin(yaw) * cos(pitch), -sin(pitch), -cos(yaw) * cos(pitch)};
        vec3 level = {cos(yaw), 0, -sin(yaw)};
        vec3 right = vec3_add(vec3_scale(level, cos(lean)),
                              vec3_scale(vec3_cross(forward, level), sin(lean)));
        const vec3 columns[] = {right, vec3_cross(forward, right), forward, {0, 1.5, -0.1 * i}};
        for (int column = 0; column < 4; column++) {
            vec3 world = tilted(columns[column]);
            double *pose = path->frames[i].pose + column;
            pose[0] = world.x;
            pose[4] = world.y;
            pose[8] = world.z;
        }
        g_ptr_array_add(path->source.frames, &path->frames[i]);
    }
    return &path->source;
}

static vec3 vector_of(const float *xyz)
{
    return (vec3){xyz[0], xyz[1], xyz[2]};
}

static double degrees_off(const scan *source, vec3 truth)
{
    const stance upright = framing_stance(source);
    const float *up = upright.up;
    assert_near(vec3_length(vector_of(up)), 1, 1e-5);
    return acos(MIN(vec3_dot(vector_of(up), truth) / vec3_length(truth), 1)) / DEGREE;
}

static double walk_degrees_off(unsigned frames, double turn, double pitch, double roll)
{
    walk path;
    double off = degrees_off(take_walk(&path, frames, turn * DEGREE, pitch * DEGREE, roll * DEGREE),
                             tilted((vec3){0, 1, 0}));
    g_ptr_array_unref(path.source.frames);
    return off;
}

static void turning_reveals_up_however_the_camera_pitches(void **state G_GNUC_UNUSED)
{
    assert_between(walk_degrees_off(20, 90, 30, 3), 0, 1);
    assert_between(walk_degrees_off(20, 360, 70, 3), 0, 1);
    assert_between(walk_degrees_off(2, 90, -20, 0), 0, 1);
}

static void without_turning_up_is_the_top_of_the_images(void **state G_GNUC_UNUSED)
{
    assert_near(walk_degrees_off(1, 0, 10, 0), 10, 0.1);
    assert_near(walk_degrees_off(20, 0, 10, 3), 10, 3);
}

static void the_samples_have_y_up(void **state G_GNUC_UNUSED)
{
    g_autoptr(scan) room = scan_open(suite_data_path("room"), SLICE_ALL, NULL, NULL);
    g_autoptr(scan) sphere = scan_open(suite_data_path("sphere"), SLICE_ALL, NULL, NULL);
    assert_between(degrees_off(room, (vec3){0, 1, 0}), 0, 0.1);
    assert_between(degrees_off(sphere, (vec3){0, 1, 0}), 0, 0.1);
}

static void the_kitchen_stands_on_its_floor(void **state G_GNUC_UNUSED)
{
    g_autoptr(scan) kitchen = scan_open(suite_scan_path("kitchen"), SLICE_ALL, NULL, NULL);
    assert_between(degrees_off(kitchen, (vec3){0, -0.89, -0.45}), 0, 3);
}

/* The largest share of the way from the picture's middle to its edge that a point lies. */
static double filled_share(const svx_camera *camera, float (*points)[3], size_t count)
{
    const double *pose = camera->pose;
    double share = 0;
    for (size_t i = 0; i < count; i++) {
        vec3 offset = vec3_sub(vector_of(points[i]), (vec3){pose[3], pose[7], pose[11]});
        double x = vec3_dot(offset, (vec3){pose[0], pose[4], pose[8]});
        double y = vec3_dot(offset, (vec3){pose[1], pose[5], pose[9]});
        double z = vec3_dot(offset, (vec3){pose[2], pose[6], pose[10]});
        assert_true(z > 0);
        share = fmax(share, fmax(fabs(x / z) * camera->fx / camera->cx,
                                 fabs(y / z) * camera->fy / camera->cy));
    }
    return share;
}

static void the_view_is_tight_level_and_ignores_outliers(void **state G_GNUC_UNUSED)
{
    int32_t keys[GRID_POINTS + 2][3] = {[GRID_POINTS] = {900, 0, 0}, {135, 9, 0}};
    float centres[GRID_POINTS + 2][3];
    for (int i = 0; i < GRID_POINTS + 2; i++) {
        const int32_t key[3] = {100 + 3 * (i % SIDE), i / SIDE % SIDE, -2 * (i / SIDE / SIDE)};
        for (int axis = 0; axis < 3; axis++) {
            keys[i][axis] = i < GRID_POINTS ? key[axis] : keys[i][axis];
            centres[i][axis] = ((float)keys[i][axis] + 0.5F) * 0.08F;
        }
    }
    const svx_array blocks = {keys, .format = SVX_FORMAT_I32X3, .count = GRID_POINTS + 2};
    const svx_array points = {centres, .format = SVX_FORMAT_F32X3, .count = GRID_POINTS + 2};
    walk path;
    const scan *source = take_walk(&path, 20, 90 * DEGREE, 30 * DEGREE, 0);
    for (uint32_t width = 200; width <= 3200; width *= 4) {
        const framing views[] = {framing_of_scan(source, &points, &map, width / 800.0),
                                 framing_of_scan(source, &blocks, &map, width / 800.0)};
        for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
            svx_camera camera = framing_camera(&views[i], width, 800);
            assert_between(filled_share(&camera, centres, GRID_POINTS), 0.85, 0.98);
            const double *pose = camera.pose;
            vec3 forward = {pose[2], pose[6], pose[10]};
            vec3 up = tilted((vec3){0, 1, 0});
            assert_near(vec3_dot((vec3){pose[0], pose[4], pose[8]}, up), 0, 0.02);
            assert_between(vec3_dot((vec3){pose[1], pose[5], pose[9]}, up), -0.9, -0.7);
            assert_between(vec3_dot(forward, up), -0.7, -0.4);
            assert_between(vec3_dot(forward, tilted((vec3){-G_SQRT2 / 2, 0, -G_SQRT2 / 2})), 0.5,
                           1);
        }
    }
    g_ptr_array_unref(path.source.frames);
}

/* The sensor faces the world's z, and up is -y. */
static void assert_upright(scan source, scan_frame frame, const double pose[16])
{
    g_autoptr(GPtrArray) frames = source.frames = g_ptr_array_new();
    g_ptr_array_add(frames, &frame);
    pose_copy(pose, frame.pose);
    framing view = framing_of_scan(&source, &(svx_array){0}, &map, 1);
    vec3 sight = vec3_unit(vec3_sub(vector_of(view.target), vector_of(view.eye)));
    assert_near(view.up[1], -1, 1e-6);
    assert_near(view.target[2], 2, 1e-4);
    assert_between(sight.z, 0.7, 0.8);
}

static void any_sensor_is_seen_upright_and_from_behind(void **state G_GNUC_UNUSED)
{
    static const double lidar[16] = {0, -1, 0, 0, 0, 0, -1, 0, 1, 0, 0, 0, 0, 0, 0, 1};
    static const double upside_down[16] = {-1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    static const double on_its_side[16] = {0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    assert_upright((scan){.kind = SCAN_POINT_CLOUDS}, (scan_frame){0}, lidar);
    assert_upright((scan){0}, (scan_frame){.camera.fy = -480}, upside_down);
    assert_upright((scan){.up = {0, -1, 0}}, (scan_frame){0}, on_its_side);
}

static void the_far_returns_of_a_lidar_are_left_out(void **state G_GNUC_UNUSED)
{
    float rings[GRID_POINTS][3];
    for (int i = 0; i < GRID_POINTS; i++) {
        float radius = i < 0.7 * GRID_POINTS ? 5 : 0.03F * (float)i;
        memcpy(rings[i], (float[]){radius * cosf((float)i), 0, radius * sinf((float)i)},
               sizeof *rings);
    }
    walk path;
    take_walk(&path, 1, 0, 0, 0);
    path.source.kind = SCAN_POINT_CLOUDS;
    framing view = framing_of_scan(
        &path.source, &(svx_array){rings, .format = SVX_FORMAT_F32X3, .count = GRID_POINTS}, &map,
        1);
    svx_camera camera = framing_camera(&view, 800, 800);
    assert_between(filled_share(&camera, rings, GRID_POINTS / 2), 0.85, 0.98);
    g_ptr_array_unref(path.source.frames);
}

static void an_empty_map_is_framed_ahead_of_the_first_camera(void **state G_GNUC_UNUSED)
{
    walk path;
    framing view = framing_of_scan(take_walk(&path, 1, 0, 0, 0), &(svx_array){0}, &map, 1);
    assert_near(vec3_length(vec3_sub(vector_of(view.target), tilted((vec3){0, 1.5, -2}))), 0, 1e-4);
    assert_between(vec3_length(vec3_sub(vector_of(view.target), vector_of(view.eye))), 2, 5);
    g_ptr_array_unref(path.source.frames);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(turning_reveals_up_however_the_camera_pitches),
        cmocka_unit_test(without_turning_up_is_the_top_of_the_images),
        cmocka_unit_test(the_samples_have_y_up),
        cmocka_unit_test(the_kitchen_stands_on_its_floor),
        cmocka_unit_test(the_view_is_tight_level_and_ignores_outliers),
        cmocka_unit_test(any_sensor_is_seen_upright_and_from_behind),
        cmocka_unit_test(the_far_returns_of_a_lidar_are_left_out),
        cmocka_unit_test(an_empty_map_is_framed_ahead_of_the_first_camera),
    };
    return SUITE_RUN(argc, argv, tests, NULL, NULL);
}
