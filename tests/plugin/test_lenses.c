/* The depth camera's intrinsics: distortion, a negative fy, and changes from frame to frame. */
#include "tests/plugin/casts.h"
#include "tests/plugin/lenses.h"
#include "tests/plugin/meshes.h"
#include "tests/plugin/voxels.h"

#include <string.h>

#define DEPTH 0.403 /* metres, of a wall */
#define SLACK 0.05  /* pixels */
#define RIM 4       /* pixels by which a lens may end early */

/* Every pixel has depth, beyond the lens too, and a colour that says which pixel it is. */
static view *view_of_numbered_wall(const sample_lens *glass, uint32_t width)
{
    view *seen = view_of_wall(camera_with(glass, width), DEPTH);
    for (size_t i = 0; i < seen->pixels; i++) {
        seen->rgb[3 * i] = (uint8_t)(i % width);
        seen->rgb[3 * i + 1] = (uint8_t)(i / width);
    }
    return seen;
}

static bool has_ray(const scene_camera *camera, long u, long v, double degrees)
{
    lens_point at = {((double)u - camera->cx) / camera->fx, ((double)v - camera->cy) / camera->fy};
    vec3 along;
    return lens_find_ray(&camera->lens, at, &along) && degrees_off_axis(along) < degrees;
}

/* Whether a pixel has depth, and lies that many pixels inside the lens. */
static bool is_usable(const view *seen, const sample_lens *glass, long u, long v, long margin)
{
    bool usable = u >= 0 && v >= 0 && u < seen->camera.width && v < seen->camera.height &&
                  seen->depth[v * seen->camera.width + u] > 0;
    for (int i = 0; usable && i < (margin ? 4 : 1); i++) {
        usable = has_ray(&seen->camera, u + (i % 2 ? margin : -margin),
                         v + (i / 2 ? margin : -margin), glass->reach + 0.1);
    }
    return usable;
}

static void check_no_voxel_is_misplaced(const snapshot *copy, const view *seen,
                                        const sample_lens *glass)
{
    for (size_t i = 0; i < copy->count; i++) {
        voxel found = snapshot_voxel(copy, i);
        if (found.weight > 0) {
            assert_between(degrees_off_axis(found.position), 0, glass->reach + 1);
        }
        if (found.weight > 0 && fabs(found.position.z - DEPTH) < 0.03) {
            lens_point at = pixel_of(&seen->camera, found.position);
            assert_near(found.rgb[0], at.x, 0.5 + SLACK);
            assert_near(found.rgb[1], at.y, 0.5 + SLACK);
            assert_near(found.distance, DEPTH - found.position.z, 1e-5);
        }
    }
}

static void check_no_voxel_is_missed(const snapshot *copy, const view *seen,
                                     const sample_lens *glass)
{

    const int radius = (int)(40 * tan(glass->reach * G_PI / 180));
    size_t observed = 0;
    for (int y = -radius; y <= radius; y++) {
        for (int x = -radius; x <= radius; x++) {
            lens_point at = pixel_of(&seen->camera, (vec3){x, y, 40});
            bool is_tie = fmax(fabs(remainder(at.x, 1)), fabs(remainder(at.y, 1))) > 0.5 - SLACK;
            if (snapshot_find(copy, (coord){x, y, 40}).weight == 1) {
                observed++;
            } else if (!is_tie && hypot(x, y) < radius &&
                       is_usable(seen, glass, lround(at.x), lround(at.y), RIM)) {
                fail_msg("%s: voxel (%d, %d, 40), at pixel (%.2f, %.2f), was missed", glass->name,
                         x, y, at.x, at.y);
            }
        }
    }
    assert_true(observed > 100);
}

static void check_numbered_wall(const view *seen, const sample_lens *glass)
{
    AUTO_MAP map = NEW_MAP();
    svx_frame frame = frame_of(seen);
    frame.max_depth = 0.5;
    svx_pixel_counts counts = report_of(map, submit_copy(map, frame, ALL_MOVED)).pixels;
    uint64_t fewest = 0;
    uint64_t most = 0;
    for (long v = 0; v < seen->camera.height; v++) {
        for (long u = 0; u < seen->camera.width; u++) {
            fewest += is_usable(seen, glass, u, v, RIM);
            most += is_usable(seen, glass, u, v, 0);
        }
    }
    assert_in_range(counts.used, fewest, most);
    assert_int_equal(counts.used + counts.invalid, seen->pixels);
    g_autoptr(snapshot) copy = snapshot_of(map);
    check_no_voxel_is_misplaced(copy, seen, glass);
    check_no_voxel_is_missed(copy, seen, glass);
}

TEST(voxels_meet_the_pixels_that_opencv_would_give_them_and_no_ghosts)
{
    for (const sample_lens *glass = sample_lenses; glass < sample_lenses + LENS_COUNT; glass++) {
        g_autoptr(view) seen = view_of_numbered_wall(glass, 160);
        check_numbered_wall(seen, glass);
    }
}

TEST(thin_rods_out_to_the_rim_get_their_blocks)
{
    for (const sample_lens *glass = sample_lenses; glass < sample_lenses + LENS_COUNT; glass++) {
        g_autoptr(view) seen = view_of_numbered_wall(glass, 80);
        for (size_t i = 0; i < seen->pixels; i++) {
            bool is_rod = i % 80 % 26 < 2 || i / 80 % 29 < 2; /* the image's borders among them */
            seen->depth[i] = is_rod ? seen->depth[i] : 0;
        }
        check_numbered_wall(seen, glass);
    }
}

TEST(the_room_keeps_its_shape_through_every_lens)
{
    for (uint32_t i = 0; i < LENS_COUNT; i++) {
        g_autoptr(view) seen = view_of_room(camera_with(&sample_lenses[i], 240), i);
        AUTO_MAP map = NEW_MAP(.voxel_size = 0.03);
        submit(map, frame_of(seen));
        AUTO_MESH mesh = mesh_of(map);
        mesh_error error = measure_error(mesh, &scene_find_tour("room")->world);
        assert_between(error.mean, 0, i < FIRST_CUT_LENS ? 0.004 : 0.012); /* rim pixels are wide */
        assert_near(error.bias, 0, 0.001);
        assert_true(mesh->positions.count > 5000);
    }
}

/* A voxel on the border of two pixels may be rounded to either. */
static double share_of_unequal_voxels(svx_map *map, svx_map *expected)
{
    g_autoptr(snapshot) copy = snapshot_of(map);
    g_autoptr(snapshot) other = snapshot_of(expected);
    assert_arrays_equal(copy->keys, other->keys);
    double unequal = 0;
    for (size_t i = 0; i < copy->count; i++) {
        voxel a = snapshot_voxel(copy, i);
        voxel b = snapshot_voxel(other, i);
        /* A pixel's slopes, whose signs flip, sway the last bits of its depth. */
        unequal += a.weight != b.weight || fabs(a.distance - b.distance) > 3e-4 ||
                   memcmp(a.rgb, b.rgb, 3) != 0;
    }
    return unequal / (double)copy->count;
}

TEST(a_negative_fy_gives_the_map_of_the_flipped_image)
{
    for (uint32_t i = 0; i < 6; i++) {
        scene_camera camera = camera_with(&sample_lenses[i], 160);
        camera.lens = i == 2 ? (svx_lens){0} : camera.lens;
        g_autoptr(view) seen = view_of_room(camera, i);
        g_autoptr(view) flipped = view_upside_down(seen);
        AUTO_MAP map = NEW_MAP(.voxel_size = 0.03);
        AUTO_MAP expected = NEW_MAP(.voxel_size = 0.03);
        svx_frame frame = frame_of(flipped);
        svx_frame upright = frame_of(seen);
        frame.weighting = upright.weighting = i % 3;
        assert_pixels(fuse(map, frame).pixels, fuse(expected, upright).pixels);
        assert_between(share_of_unequal_voxels(map, expected), 0, 1e-3);
    }
}

TEST(a_viewer_may_have_a_negative_fy_too)
{
    g_autoptr(view) seen = view_of_room(scene_camera_of_size(160, 120), 1);
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.03);
    submit(map, frame_of(seen));
    scene_camera camera = zoomed_camera(40, 30, 70);
    camera.cy = 5;
    g_autoptr(view) part = view_of_room(camera, 1);
    g_autoptr(view) flipped = view_upside_down(part);
    g_auto(hits) expected = raycast_of(map, part->camera);
    g_auto(hits) found = raycast_of(map, flipped->camera);
    assert_true(count_hits(&expected) > part->pixels / 2);
    for (size_t i = 0; i < part->pixels; i++) {
        assert_near(hit_at(&found, i).depth, hit_at(&expected, (29 - i / 40) * 40 + i % 40).depth,
                    1e-5);
    }
    AUTO_LIST upright_list = blocks_in_view(map, camera_of(part->camera), SVX_MEMORY_HOST);
    AUTO_LIST list = blocks_in_view(map, camera_of(flipped->camera), SVX_MEMORY_HOST);
    assert_in_range(list->keys.count, 10, info_of(map).blocks - 10);
    assert_arrays_equal(list->keys, upright_list->keys);
}

/* Changes one thing, as a zoom or a focus would, so that nothing kept from before may be used. */
static void adjust(scene_camera *camera, int step)
{
    double *const values[] = {&camera->fx, &camera->fy, &camera->cx, &camera->cy};
    if (step % 14 < 4) {
        *values[step % 14] += 3;
    } else if (step % 14 < 12) {
        camera->lens.coefficients[step % 14 - 4] += 0.03;
    } else if (step % 14 == 12) {
        camera->width -= 5;
    } else {
        camera->lens = (svx_lens){SVX_LENS_RADTAN, 0, {-0.01 * step / 14}};
    }
}

TEST(intrinsics_and_lenses_may_change_within_a_batch)
{
    AUTO_MAP together = NEW_MAP(.voxel_size = 0.02, .batch_frames = SVX_MAX_BATCH_FRAMES);
    g_autoptr(GPtrArray) singles = g_ptr_array_new_with_free_func((GDestroyNotify)snapshot_free);
    scene_camera camera = camera_with(&sample_lenses[0], 64);
    for (int step = 0; step < SVX_MAX_BATCH_FRAMES + 6; step++) {
        adjust(&camera, step);
        g_autoptr(view) seen = view_of_wall(camera, 0.803);
        AUTO_MAP alone = NEW_MAP(.voxel_size = 0.02, .threads = 1, .device = SVX_DEVICE_CPU);
        submit(alone, frame_of(seen));
        submit_copy(together, frame_of(seen), (uint32_t)step);
        g_ptr_array_add(singles, snapshot_of(alone));
    }
    g_autoptr(snapshot) copy = snapshot_of(together);
    for (int i = 0; i < 100 * 100; i++) {
        const coord at = {i % 100 - 50, i / 100 - 50, 40};
        int weight = 0;
        for (guint step = 0; step < singles->len; step++) {
            weight += snapshot_find(singles->pdata[step], at).weight;
        }
        assert_int_equal(snapshot_find(copy, at).weight, weight);
    }
    assert_int_equal(snapshot_find(copy, (coord){0, 0, 40}).weight, singles->len);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(voxels_meet_the_pixels_that_opencv_would_give_them_and_no_ghosts),
        cmocka_unit_test(thin_rods_out_to_the_rim_get_their_blocks),
        cmocka_unit_test(the_room_keeps_its_shape_through_every_lens),
        cmocka_unit_test(a_negative_fy_gives_the_map_of_the_flipped_image),
        cmocka_unit_test(a_viewer_may_have_a_negative_fy_too),
        cmocka_unit_test(intrinsics_and_lenses_may_change_within_a_batch),
    };
    return RIG_RUN(argc, argv, tests);
}
