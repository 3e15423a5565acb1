/* Depth edges must leave no skirt, yet thin and steep surfaces must survive. */
#include "tests/plugin/casts.h"
#include "tests/plugin/meshes.h"
#include "tests/plugin/voxels.h"

#define VOXEL 0.01 /* metres, by default */

enum { LEFT = 203, RIGHT = 431, TOP = 142, BOTTOM = 351 }; /* the plate's outermost pixels */

/* A plate at WALL_DEPTH, `jump` metres before a wall. With `flying`, the pixels round the plate
 * mix both depths, as a real sensor's do. */
static view *view_of_plate(double jump, bool flying)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    view *seen = view_of_wall(vga_camera(), WALL_DEPTH + jump);
    for (int v = TOP - 1; v <= BOTTOM + 1; v++) {
        for (int u = LEFT - 1; u <= RIGHT + 1; u++) {
            bool on_plate = u >= LEFT && u <= RIGHT && v >= TOP && v <= BOTTOM;
            double wall_share = flying ? g_rand_double_range(random, 0.25, 0.75) : 1;
            seen->depth[v * 640 + u] = (float)(WALL_DEPTH + (on_plate ? 0 : wall_share * jump));
        }
    }
    return seen;
}

static void assert_on_plate_or_wall(vec3 at, double jump)
{
    if (fabs(at.z - WALL_DEPTH) >= VOXEL && fabs(at.z - WALL_DEPTH - jump) >= VOXEL) {
        fail_msg("there is surface between plate and wall, at %g %g %g", at.x, at.y, at.z);
    }
}

/* Looks into the gap from each side, and then at the backs of both surfaces. */
static void check_raycasts_of_plate(svx_map *map, double jump)
{
    const vec3 plate = {0, 0, WALL_DEPTH};
    const vec3 eyes[] = {
        {0, 0, 0}, {0.8, 0.1, 0.6}, {-0.8, 0, 0.8}, {0.1, 0.8, 0.7}, {-0.5, -0.7, 0.9}};
    for (size_t i = 0; i < G_N_ELEMENTS(eyes); i++) {
        g_auto(hits) found =
            raycast_of(map, camera_at(scene_camera_of_size(160, 120), eyes[i], plate));
        assert_true(count_hits(&found) > 300);
        for (size_t pixel = 0; pixel < found.depth.count; pixel++) {
            hit one = hit_at(&found, pixel);
            if (one.found) {
                assert_on_plate_or_wall(one.position, jump);
            }
        }
    }
    g_auto(hits) backs =
        raycast_of(map, camera_at(scene_camera_of_size(160, 120), (vec3){0, 0, 3.5}, plate));
    assert_int_equal(count_hits(&backs), 0);
}

static svx_pixel_counts check_no_skirt(double jump, bool flying)
{
    g_autoptr(view) seen = view_of_plate(jump, flying);
    AUTO_MAP map = NEW_MAP();
    svx_frame_report report = fuse(map, frame_of(seen));
    AUTO_MESH mesh = mesh_of(map);
    check_mesh(mesh);
    double on_plate = 0;
    double on_wall = 0;
    for (size_t i = 0; i < mesh->positions.count; i++) {
        vec3 at = mesh_position(mesh, i);
        double behind_plate = at.z - WALL_DEPTH;
        on_plate += fabs(behind_plate) < VOXEL;
        on_wall += fabs(behind_plate - jump) < VOXEL;
        assert_on_plate_or_wall(at, jump);
    }
    check_raycasts_of_plate(map, jump);

    /* Each voxel column through a surface holds one vertex. */
    double plate_pixels = (RIGHT - LEFT + 1) * (BOTTOM - TOP + 1);
    double plate_columns = plate_pixels * pow(WALL_DEPTH / 525 / VOXEL, 2);
    double wall_columns = (640 * 480 - plate_pixels) * pow((WALL_DEPTH + jump) / 525 / VOXEL, 2);
    assert_between(on_plate / plate_columns, 0.9, 1.15);
    assert_between(on_wall / wall_columns, 0.95, 1.05);
    return report.pixels;
}

TEST(a_jump_of_5_cm_leaves_no_skirt)
{
    assert_int_equal(check_no_skirt(0.05, false).flying, 0);
}

TEST(a_jump_of_10_cm_leaves_no_skirt)
{
    assert_int_equal(check_no_skirt(0.1, false).flying, 0);
}

TEST(a_jump_of_1_m_leaves_no_skirt)
{
    assert_int_equal(check_no_skirt(1, false).flying, 0);
}

TEST(flying_pixels_on_a_jump_of_5_cm_leave_no_skirt)
{
    check_no_skirt(0.05, true);
}

TEST(flying_pixels_on_a_jump_of_10_cm_leave_no_skirt)
{
    check_no_skirt(0.1, true);
}

TEST(flying_pixels_on_a_jump_of_1_m_are_counted_and_leave_no_skirt)
{
    const double rim = 2 * (RIGHT - LEFT + 1) + 2 * (BOTTOM - TOP + 1) + 4;
    svx_pixel_counts pixels = check_no_skirt(1, true);
    assert_between((double)pixels.flying, 0.95 * rim, rim);
    assert_int_equal(pixels.used + pixels.flying, 640 * 480);
}

TEST(a_step_within_the_truncation_distance_is_closed)
{
    g_autoptr(view) seen = view_of_plate(0.02, false);
    AUTO_MAP map = NEW_MAP();
    submit(map, frame_of(seen));
    AUTO_MESH mesh = mesh_of(map);
    assert_int_equal(check_mesh(mesh).euler, 1);
}

/* From 0.5 m up and 2.5 m away, rays meet the floor at 11 degrees. */
TEST(a_floor_at_a_grazing_angle_is_kept)
{
    const scene_shape floor = {SHAPE_PLANE, .center = {0, 0.003, 0}, .normal = {0, 1, 0}};
    const scene world = {&floor, 1};
    scene_camera camera = camera_at(vga_camera(), (vec3){0, 0.5, 0}, (vec3){0, 0.5, 1});
    view *seen = view_of(&world, camera);
    g_autoptr(GPtrArray) views = g_ptr_array_new_with_free_func((GDestroyNotify)view_free);
    g_ptr_array_add(views, seen);
    AUTO_MAP map = NEW_MAP();
    assert_int_equal(fuse(map, frame_of(seen)).pixels.flying, 0);

    AUTO_MESH mesh = mesh_of(map);
    assert_between(measure_error(mesh, &world).worst, 0, VOXEL);
    for (size_t i = 0; i < seen->pixels; i++) {
        seen->depth[i] = seen->depth[i] > 1.3F && seen->depth[i] < 2.5F ? seen->depth[i] : 0;
    }
    assert_between(measure_coverage(mesh, views, VOXEL), 0.98, 1);
}

/* The rod starts on the voxel column x = `column`, before a wall or before nothing. */
static svx_map *new_rod(int column, size_t pixels, double background)
{
    g_autoptr(view) seen = view_of_wall(vga_camera(), background);
    size_t u = (size_t)(319.5 + 525 * column * VOXEL);
    for (size_t i = 0; i < 480 * pixels; i++) {
        seen->depth[i / pixels * 640 + u + i % pixels] = (float)WALL_DEPTH;
    }
    svx_map *map = NEW_MAP();
    submit(map, frame_of(seen));
    return map;
}

static void check_rod(int column, double background)
{
    AUTO_MAP map = new_rod(column, 2, background);
    g_autoptr(snapshot) copy = snapshot_of(map);
    for (int y = -45; y <= 45; y++) {
        voxel on_rod = snapshot_find(copy, (coord){column, y, 100});
        assert_int_equal(on_rod.weight, 1);
        assert_near(on_rod.distance, WALL_DEPTH - 1, 1e-5);
    }
}

TEST(a_rod_two_pixels_wide_is_fused)
{
    for (int column = -4; column < 4; column++) {
        check_rod(column, 0);
        check_rod(column, 1.5);
    }
}

/* Eight pixels cover two columns of voxels, the fewest that make a cell. */
TEST(rays_from_any_side_hit_a_rod_one_cell_wide)
{
    enum { RAYS = 90 };
    for (int column = -2; column <= 0; column++) {
        AUTO_MAP map = new_rod(column, 8, column % 2 ? 1.5 : 0);
        ray rays[RAYS];
        for (int i = 0; i < RAYS; i++) {
            vec3 target = {(column + 0.2 + 0.3 * (i % 3)) * VOXEL, 0.009 * i - 0.4, WALL_DEPTH};
            vec3 heading = vec3_unit((vec3){i % 7 - 3, i % 5 - 2, 1.5});
            rays[i] = (ray){vec3_sub(target, vec3_scale(heading, 20)), heading};
        }
        g_auto(hits) found = CAST(map, rays, RAYS, 0);
        assert_all_at_depth(&found, 20);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_jump_of_5_cm_leaves_no_skirt),
        cmocka_unit_test(a_jump_of_10_cm_leaves_no_skirt),
        cmocka_unit_test(a_jump_of_1_m_leaves_no_skirt),
        cmocka_unit_test(flying_pixels_on_a_jump_of_5_cm_leave_no_skirt),
        cmocka_unit_test(flying_pixels_on_a_jump_of_10_cm_leave_no_skirt),
        cmocka_unit_test(flying_pixels_on_a_jump_of_1_m_are_counted_and_leave_no_skirt),
        cmocka_unit_test(a_step_within_the_truncation_distance_is_closed),
        cmocka_unit_test(a_floor_at_a_grazing_angle_is_kept),
        cmocka_unit_test(a_rod_two_pixels_wide_is_fused),
        cmocka_unit_test(rays_from_any_side_hit_a_rod_one_cell_wide),
    };
    return RIG_RUN(argc, argv, tests);
}
