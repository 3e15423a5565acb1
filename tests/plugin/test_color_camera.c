/* A colour camera with its own size, intrinsics, lens and pose; and grey images. */
#include "tests/plugin/buffers.h"
#include "tests/plugin/lenses.h"
#include "tests/plugin/voxels.h"

#include <string.h>

#define VOXEL 0.01 /* metres */

/* Seen from above: a red tiled board, 45 cm over a blue tiled floor. */
static const scene_shape shapes[] = {
    {SHAPE_PLANE, {0, 0, 240}, {0, 0.003, 0}, .normal = {0, 1, 0}, .tile = 0.087},
    {SHAPE_BOX,
     {240, 0, 0},
     {0.004, 0.45, -0.003},
     .half_size = {0.1, 0.004, 0.08},
     .tile = 0.087}};
static const scene floor_alone = {shapes, 1};
static const scene with_board = {shapes, 2};

#define EYE ((vec3){0, 0.9, 0})

static scene_camera looking_down(scene_camera camera, vec3 offset)
{
    vec3 eye = vec3_add(EYE, offset);
    return camera_at(camera, eye, vec3_sub(eye, (vec3){0, 1, 0}));
}

typedef struct pair {
    const scene *world;
    scene_camera depth, color;
    double reach; /* degrees, of the colour camera's lens */
} pair;

static uint32_t packed(const uint8_t rgb[3])
{
    return (uint32_t)(rgb[0] << 16 | rgb[1] << 8 | rgb[2]);
}

/* The colour image at the surface that the depth camera sees towards `point`; 0 if it is hidden. */
static uint32_t true_color(const pair *both, const view *color, vec3 point)
{
    uint8_t rgb[3];
    vec3 ray = in_camera(&both->depth, point);
    double along = scene_trace(both->world, both->depth.pose, ray, rgb);
    vec3 local = in_camera(&both->color, vec3_move(both->depth.pose, vec3_scale(ray, along)));
    lens_point at = pixel_of(&both->color, local);
    bool visible = degrees_off_axis(local) < both->reach && fmin(at.x, at.y) > -0.5 &&
                   at.x < both->color.width - 0.5 && at.y < both->color.height - 0.5 &&
                   scene_trace(both->world, both->color.pose, local, rgb) > 1 - 1e-6;
    return visible ? packed(color->rgb + 3 * (lround(at.y) * both->color.width + lround(at.x))) : 0;
}

static bool is_true_within_a_voxel(const pair *both, const view *color, voxel found)
{
    enum { STEPS = 20 };
    for (int i = 0; i < STEPS * STEPS; i++) { /* the voxel's own place first */
        const int row = i / STEPS;
        vec3 steps = {remainder(i, STEPS), 0, remainder(row, STEPS)};
        vec3 point = vec3_add(found.position, vec3_scale(steps, 2 * VOXEL / STEPS));
        if (true_color(both, color, point) == packed(found.rgb)) {
            return true;
        }
    }
    return false;
}

/* Fails if a voxel at the surface has a wrong colour, or if more than a few lack theirs. Gives the
 * share of them that has colour. */
static double check_colors(const snapshot *copy, const pair *both, const view *color)
{
    double surface = 0;
    double colored = 0;
    double lacking = 0;
    for (size_t i = 0; i < copy->count; i++) {
        voxel found = snapshot_voxel(copy, i);
        if (both->color.fx > 4 * both->depth.fx) { /* else its pixels straddle the board's edge */
            assert_int_equal(found.rgb[found.position.y > 0.2 ? 2 : 0], 0);
        }
        if (found.weight == 0 || fabs(found.distance) > VOXEL) {
            continue;
        }
        bool is_true = is_true_within_a_voxel(both, color, found);
        if (!is_true && packed(found.rgb)) {
            fail_msg("the voxel at (%.2f, %.2f, %.2f) has colour %06x for %06x", found.position.x,
                     found.position.y, found.position.z, packed(found.rgb),
                     true_color(both, color, found.position));
        }
        surface++;
        colored += packed(found.rgb) != 0;
        lacking += !is_true;
    }
    assert_between(lacking / surface, 0, 0.01);
    return colored / surface;
}

static double check_pair(pair both)
{
    g_autoptr(view) depth = view_of(both.world, both.depth);
    g_autoptr(view) color = view_of(both.world, both.color);
    for (size_t i = 0; i < color->pixels; i++) { /* so that a pixel without a ray shows if used */
        color->rgb[3 * i + 1] = color->depth[i] == 0 ? 255 : 0;
    }
    AUTO_MAP map = NEW_MAP();
    AUTO_MAP plain = NEW_MAP();
    submit_copy(map, frame_of_pair(depth, color), ALL_MOVED);
    submit(plain, without_color(frame_of(depth)));
    g_autoptr(snapshot) copy = snapshot_of(map);
    g_autoptr(snapshot) geometry = snapshot_of(plain);
    assert_arrays_equal(copy->voxels.distance, geometry->voxels.distance);
    assert_arrays_equal(copy->voxels.weight, geometry->voxels.weight);
    return check_colors(copy, &both, color);
}

static scene_camera phone_depth(void)
{
    return looking_down(scene_camera_of_size(256, 192), (vec3){0});
}

TEST(a_phones_color_edges_lie_within_a_voxel)
{
    scene_camera color = looking_down(scene_camera_of_size(1920, 1440), (vec3){0.05, 0, 0});
    assert_between(check_pair((pair){&with_board, phone_depth(), color, 82}), 0.85, 0.96);
}

TEST(what_is_hidden_from_it_gets_no_color)
{
    const vec3 offsets[] = {
        {-0.09, 0, 0}, {0, 0, 0.07}, {0.06, 0, -0.06}, {0, -0.15, 0}, {0.15, 0.2, 0.04}};
    for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
        scene_camera color = looking_down(zoomed_camera(400, 300, 200), offsets[i]);
        assert_between(check_pair((pair){&with_board, phone_depth(), color, 82}), 0.7, 0.995);
    }
}

TEST(what_is_outside_its_image_gets_no_color)
{
    scene_camera narrow =
        camera_at(zoomed_camera(90, 160, 300), (vec3){0.05, 0.9, 0}, (vec3){0.2, 0, 0.1});
    narrow.fy = -narrow.fy;
    assert_between(check_pair((pair){&floor_alone, phone_depth(), narrow, 82}), 0.1, 0.2);
}

TEST(what_is_behind_it_gets_no_color)
{
    const scene_camera color = scene_camera_of_size(64, 48);
    const scene_camera turned[] = {camera_at(color, EYE, (vec3){0, 2, 0}),
                                   looking_down(color, (vec3){0, -1.5, 0})};
    for (size_t i = 0; i < G_N_ELEMENTS(turned); i++) {
        assert_near(check_pair((pair){&floor_alone, phone_depth(), turned[i], 82}), 0, 0);
    }
}

/* It hangs low, so that the depth camera sees floor beyond the reach of each lens. */
TEST(it_may_have_any_lens)
{
    for (const sample_lens *glass = sample_lenses; glass < sample_lenses + LENS_COUNT; glass++) {
        const double height = glass->focal < 0.3 ? 0.07 : 0.3;
        scene_camera color = looking_down(camera_with(glass, 320), (vec3){0.02, height - EYE.y, 0});
        assert_between(check_pair((pair){&floor_alone, phone_depth(), color, glass->reach}), 0.1,
                       0.9);
    }
}

TEST(the_depth_camera_may_have_a_lens_of_its_own)
{
    scene_camera color = looking_down(camera_with(&sample_lenses[2], 320), (vec3){0, 0, 0.05});
    for (int i = 1; i <= 4; i += 3) {
        scene_camera depth = looking_down(camera_with(&sample_lenses[i], 256), (vec3){0});
        assert_between(check_pair((pair){&with_board, depth, color, 82}), 0.2, 0.9);
    }
}

TEST(one_that_equals_the_depth_camera_changes_nothing)
{
    g_autoptr(view) seen = view_of(&with_board, phone_depth());
    svx_frame frame = frame_of_pair(seen, seen);
    AUTO_MAP expected = NEW_MAP();
    AUTO_MAP map = NEW_MAP();
    submit(expected, frame_of(seen));
    submit(expected, frame_of(seen));
    submit(map, frame);
    memset(frame.color_camera.pose, 0, sizeof frame.color_camera.pose);
    submit(map, frame);
    assert_int_equal(digest_of(map), digest_of(expected));
}

static uint64_t digest_in_format(svx_frame frame, svx_format format, uint32_t placing)
{
    g_autofree uint8_t *colors =
        colors_as(format, frame.color.data, (size_t)frame.color.width * frame.color.height);
    frame.color.data = colors;
    frame.color.format = format;
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.04);
    submit_copy(map, frame, placing);
    return digest_of(map);
}

static void check_format(svx_frame frame, svx_format format)
{
    const uint64_t expected = digest_in_format(frame, SVX_FORMAT_RGB8, 0);
    assert_int_equal(digest_in_format(frame, format, PADDED), expected);
    assert_int_equal(digest_in_format(frame, format, ALL_MOVED), expected);
    assert_int_equal(digest_in_format(frame, format, ALL_MOVED | PADDED), expected);
}

TEST(every_format_gives_the_same_map_and_grey_is_three_equal_channels)
{
    g_autoptr(view) depth = view_of_room(scene_camera_of_size(81, 61), 1);
    g_autoptr(view) color = view_of_room(scene_camera_of_size(131, 97), 1);
    for (svx_format format = SVX_FORMAT_BGR8; format <= SVX_FORMAT_BGRA8; format++) {
        check_format(frame_of_pair(depth, color), format);
    }
    for (size_t i = 0; i < 3 * color->pixels; i++) {
        color->rgb[i] = color->rgb[i / 3 * 3];
    }
    check_format(frame_of_pair(depth, color), SVX_FORMAT_U8);
    check_format(frame_of(color), SVX_FORMAT_U8);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_phones_color_edges_lie_within_a_voxel),
        cmocka_unit_test(what_is_hidden_from_it_gets_no_color),
        cmocka_unit_test(what_is_outside_its_image_gets_no_color),
        cmocka_unit_test(what_is_behind_it_gets_no_color),
        cmocka_unit_test(it_may_have_any_lens),
        cmocka_unit_test(the_depth_camera_may_have_a_lens_of_its_own),
        cmocka_unit_test(one_that_equals_the_depth_camera_changes_nothing),
        cmocka_unit_test(every_format_gives_the_same_map_and_grey_is_three_equal_channels),
    };
    return RIG_RUN(argc, argv, tests);
}
