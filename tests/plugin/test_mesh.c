/* Marching cubes and rays on fields written voxel by voxel, and the mesh's options. */
#include "tests/plugin/casts.h"
#include "tests/plugin/meshes.h"
#include "tests/plugin/voxels.h"

typedef double (*field)(coord at, GRand *random);

/* Rays from outside pass through each solid voxel, along lattice lines, diagonals and neither. */
static void check_rays_stop_in_time(svx_map *map)
{
    const double length = 40; /* metres to the voxel */
    g_autoptr(snapshot) copy = snapshot_of(map);
    g_autoptr(GArray) rays = g_array_new(FALSE, FALSE, sizeof(ray));
    const vec3 ways[] = {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}, {1, -1, 0}, {-1, 1, 1}, {-2, -3, -7}};
    for (size_t i = 0; i < copy->count; i++) {
        const voxel target = snapshot_voxel(copy, i);
        for (size_t way = 0; target.distance < -0.01 && way < G_N_ELEMENTS(ways); way++) {
            vec3 back = vec3_scale(vec3_unit(ways[way]), length);
            ray aimed = {vec3_sub(target.position, back), ways[way]};
            g_array_append_val(rays, aimed);
        }
    }
    g_auto(hits) found = CAST(map, (const ray *)rays->data, rays->len, .max_range = length);
    assert_int_equal(count_hits(&found), rays->len);
}

/* Fills the cube from `low` to `high` and wraps it in free space, so its surface must be closed. */
static mesh_shape check_field(field distance_at, int low, int high)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    AUTO_MAP map = new_sketch_map();
    for (int z = low - 1; z <= high + 1; z++) {
        for (int y = low - 1; y <= high + 1; y++) {
            for (int x = low - 1; x <= high + 1; x++) {
                coord at = {x, y, z};
                bool inside = MIN(x, MIN(y, z)) >= low && MAX(x, MAX(y, z)) <= high;
                observe_voxel(map, at, inside ? distance_at(at, random) : 0.25, wall_color);
            }
        }
    }
    AUTO_MESH mesh = mesh_of(map);
    mesh_shape shape = check_mesh(mesh);
    assert_int_equal(shape.open_edges, 0);
    assert_true(shape.volume > 0);
    assert_one_color(mesh, wall_color);
    check_rays_stop_in_time(map);
    return shape;
}

static double solid(coord at G_GNUC_UNUSED, GRand *random G_GNUC_UNUSED)
{
    return -0.25;
}

static double alternating(coord at, GRand *random G_GNUC_UNUSED)
{
    return (at.x + at.y + at.z) & 1 ? 0.25 : -0.25;
}

static double random_distance(coord at G_GNUC_UNUSED, GRand *random)
{
    return g_rand_double_range(random, -0.3, 0.3);
}

static double zero_or_solid(coord at G_GNUC_UNUSED, GRand *random)
{
    return g_rand_boolean(random) ? 0 : -0.25;
}

/* Each of its edges lies in another group of blocks. */
TEST(one_voxel_at_a_block_corner_is_an_octahedron)
{
    for (int at = -1; at <= 0; at++) {
        mesh_shape shape = check_field(solid, at, at);
        assert_int_equal(shape.euler, 2);
        assert_near(shape.volume, 1.0 / 6, 1e-4);
    }
}

TEST(a_block_of_alternating_signs_is_manifold)
{
    check_field(alternating, 0, 7);
}

TEST(random_signs_are_manifold)
{
    check_field(random_distance, -7, 6);
}

TEST(distances_of_exactly_zero_leave_no_degenerate_triangle)
{
    check_field(zero_or_solid, -4, 3);
}

TEST(a_noisy_room_is_manifold)
{
    g_autoptr(GPtrArray) views = views_of_tour("room", 160, 120, 6);
    add_noise(views);
    AUTO_MAP map = NEW_MAP(.voxel_size = 0.02);
    submit_all(map, views);
    for (uint32_t min_weight = 1; min_weight <= 2; min_weight++) {
        AUTO_MESH mesh = mesh_with(map, min_weight, SVX_MEMORY_HOST);
        check_mesh(mesh);
    }
}

TEST(min_weight_keeps_voxels_seen_that_often)
{
    g_autoptr(view) whole = view_of_wall(vga_camera(), WALL_DEPTH);
    g_autoptr(view) middle = view_of_wall(tiny_camera(), WALL_DEPTH);
    AUTO_MAP map = NEW_MAP();
    AUTO_MAP middle_only = NEW_MAP();
    submit(map, frame_of(whole));
    submit(map, frame_of(middle));
    submit(middle_only, frame_of(middle));

    AUTO_MESH once = mesh_with(map, 0, SVX_MEMORY_HOST);
    AUTO_MESH twice = mesh_with(map, 2, SVX_MEMORY_HOST);
    AUTO_MESH thrice = mesh_with(map, 3, SVX_MEMORY_HOST);
    AUTO_MESH expected = mesh_of(middle_only);
    assert_between(check_mesh(once).area, 1, 1.2);
    assert_between(check_mesh(twice).area, 0.006, 0.0101);
    assert_arrays_equal(twice->triangles, expected->triangles);
    assert_int_equal(thrice->positions.count + thrice->triangles.count, 0);
}

TEST(an_empty_map_has_an_empty_mesh)
{
    AUTO_MAP map = NEW_MAP();
    for (svx_memory memory = SVX_MEMORY_HOST; memory <= last_memory(); memory++) {
        AUTO_MESH mesh = mesh_with(map, 1, memory);
        assert_int_equal(mesh->positions.count + mesh->normals.count + mesh->colors.count, 0);
        assert_int_equal(mesh->triangles.count, 0);
    }
}

TEST(a_mesh_describes_itself_and_outlives_its_map)
{
    g_autoptr(GPtrArray) views = views_of_tour("sphere", 160, 120, 3);
    AUTO_MAP reference = NEW_MAP();
    submit_all(reference, views);
    AUTO_MESH expected = mesh_of(reference);
    for (svx_memory memory = SVX_MEMORY_HOST; memory <= last_memory(); memory++) {
        svx_map *map = NEW_MAP();
        submit_all(map, views);
        AUTO_MESH mesh = mesh_with(map, 1, memory);
        g_autoptr(view) later = view_of_wall(vga_camera(), WALL_DEPTH);
        submit(map, frame_of(later));
        api->release(mesh_with(map, 1, memory));
        api->destroy_map(map);

        assert_meshes_equal(mesh, expected);
        assert_int_equal(mesh->struct_size, sizeof *mesh);
        const svx_array arrays[] = {mesh->positions, mesh->normals, mesh->colors, mesh->triangles};
        const svx_format formats[] = {SVX_FORMAT_F32X3, SVX_FORMAT_F32X3, SVX_FORMAT_RGB8,
                                      SVX_FORMAT_U32X3};
        for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
            assert_int_equal(arrays[i].memory, memory);
            assert_int_equal(arrays[i].format, formats[i]);
        }
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_voxel_at_a_block_corner_is_an_octahedron),
        cmocka_unit_test(a_block_of_alternating_signs_is_manifold),
        cmocka_unit_test(random_signs_are_manifold),
        cmocka_unit_test(distances_of_exactly_zero_leave_no_degenerate_triangle),
        cmocka_unit_test(a_noisy_room_is_manifold),
        cmocka_unit_test(min_weight_keeps_voxels_seen_that_often),
        cmocka_unit_test(an_empty_map_has_an_empty_mesh),
        cmocka_unit_test(a_mesh_describes_itself_and_outlives_its_map),
    };
    return RIG_RUN(argc, argv, tests);
}
