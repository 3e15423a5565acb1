/* Mesh pieces and surface points, against the whole mesh. */
#include "tests/plugin/buffers.h"
#include "tests/plugin/meshes.h"
#include "tests/plugin/replica.h"
#include "tests/plugin/subjects.h"

static coord neighbour_of(coord key, int number) /* number 13 of the 27 is the key itself */
{
    return (coord){key.x + number % 3 - 1, key.y + number / 3 % 3 - 1, key.z + number / 9 - 1};
}

static void assert_near_a_change(const svx_changes *changes, coord id)
{
    bool near = false;
    for (int i = 0; i < 27; i++) {
        coord key = neighbour_of(id, i);
        near = near || has_key(changes->added, key) || has_key(changes->changed, key) ||
               has_key(changes->removed, key);
    }
    assert_true(near);
}

static void assert_lies_in_its_block(const svx_pieces *pieces, size_t index)
{
    const svx_piece piece = ((const svx_piece *)pieces->pieces.data)[index];
    for (size_t i = 0; i < piece.vertex_count; i++) {
        vec3 position = vector_at(pieces->positions, piece.first_vertex + i);
        for (int axis = 0; axis < 3; axis++) {
            double blocks = vec3_at(position, axis) / (SVX_BLOCK_EDGE * HISTORY_VOXEL);
            assert_between(blocks, piece.key[axis], piece.key[axis] + 1);
        }
    }
}

TEST(replayed_pieces_equal_the_whole_mesh)
{
    enum { STEPS = 40, VIEWERS = 4 };
    const uint32_t paces[VIEWERS] = {1, 2, 5, 8};
    for (uint32_t seed = 0; seed < 3; seed++) {
        AUTO_MAP map = NEW_HISTORY_MAP(.initial_blocks = 1);
        replica *viewers[VIEWERS] = {replica_new(1, SVX_MEMORY_HOST), replica_new(2, last_memory()),
                                     replica_new(1, last_memory()),
                                     replica_new(3, SVX_MEMORY_HOST)};
        for (uint32_t step = 1; step <= STEPS; step++) {
            take_step(map, 100 * seed + step, NULL);
            for (int i = 0; i < VIEWERS; i++) {
                if (step % paces[i] == 0) {
                    replica_catch_up(viewers[i], map);
                    assert_replica_matches(viewers[i], map);
                }
            }
        }
        for (int i = 0; i < VIEWERS; i++) {
            assert_true(g_tree_nnodes(viewers[i]->pieces) > 10);
            replica_free(viewers[i]);
        }
    }
}

TEST(pieces_lie_in_their_blocks_and_come_only_near_changes)
{
    AUTO_MAP map = NEW_HISTORY_MAP();
    size_t count = 0;
    for (uint32_t step = 0; step < 30; step++) {
        svx_revision since = revision_of(map);
        take_step(map, step, NULL);
        AUTO_CHANGES changes = changes_since(map, since, SVX_MEMORY_HOST);
        AUTO_PIECES pieces = PIECES_OF(map, .since = since);
        assert_int_equal(pieces->revision, changes->revision);
        for (size_t i = 0; i < pieces->pieces.count; i++, count++) {
            assert_near_a_change(changes, id_of(pieces, i));
            assert_lies_in_its_block(pieces, i);
        }
        for (size_t i = 0; i < pieces->removed.count; i++) {
            assert_near_a_change(changes, ((const coord *)pieces->removed.data)[i]);
        }
    }
    assert_true(count > 300);
}

static void check_update(replica *viewer, svx_map *map)
{
    replica_catch_up(viewer, map);
    assert_replica_matches(viewer, map);
}

static int32_t nearest_voxel_in(int32_t key)
{
    return key < 0 ? -1 : key > 0 ? SVX_BLOCK_EDGE : 3;
}

TEST(a_piece_is_remade_for_a_neighbour_across_a_face_an_edge_or_a_corner)
{
    AUTO_MAP map = new_checkerboard(-2, SVX_BLOCK_EDGE + 1);
    g_autoptr(replica) viewer = replica_new(1, last_memory());
    check_update(viewer, map);
    for (int i = 0; i < 27; i++) {
        coord key = neighbour_of((coord){0}, i);
        coord at = {nearest_voxel_in(key.x), nearest_voxel_in(key.y), nearest_voxel_in(key.z)};
        observe_voxel(map, at, 0.05, (uint8_t[]){1, 2, 250});
        check_update(viewer, map);
    }
}

/* Between them, the eight blocks round a corner are neighbours in every direction. */
TEST(a_piece_is_remade_when_any_neighbour_is_erased)
{
    for (int i = 0; i < 8; i++) {
        AUTO_MAP map = new_checkerboard(-3, 2);
        g_autoptr(replica) viewer = replica_new(1, last_memory());
        check_update(viewer, map);
        assert_int_equal(erase_block(map, (coord){i % 2 - 1, i / 2 % 2 - 1, i / 4 - 1}), 1);
        check_update(viewer, map);
        assert_int_equal(g_tree_nnodes(viewer->pieces), 7);
    }
}

TEST(a_surface_that_is_seen_through_vanishes_while_its_blocks_stay)
{
    const coord id = {0, 0, 12}; /* from 0.96 to 1.04 m */
    AUTO_MAP map = NEW_MAP();
    g_autoptr(replica) viewer = replica_new(1, last_memory());
    submit_wall(map, tiny_camera(), 1.025);
    check_update(viewer, map);
    assert_non_null(g_tree_lookup(viewer->pieces, &id));
    for (int frame = 0; frame < 5; frame++) {
        submit_wall(map, tiny_camera(), 1.06);
        check_update(viewer, map);
    }
    assert_null(g_tree_lookup(viewer->pieces, &id));
    AUTO_LIST list = blocks_of(map, NULL, SVX_MEMORY_HOST);
    assert_true(has_key(list->keys, id));
}

static void assert_gives_nothing(svx_map *map, svx_revision since)
{
    for (svx_memory memory = SVX_MEMORY_HOST; memory <= last_memory(); memory++) {
        AUTO_PIECES pieces = PIECES_OF(map, .memory = memory, .since = since);
        assert_int_equal(pieces->reset + pieces->removed.count + pieces->pieces.count, 0);
        assert_int_equal(pieces->positions.count + pieces->triangles.count, 0);
    }
}

TEST(no_change_gives_nothing)
{
    AUTO_MAP empty = NEW_MAP();
    assert_gives_nothing(empty, 0);
    AUTO_MAP map = new_map_after_steps(10);
    svx_revision since = revision_of(map);
    assert_gives_nothing(map, since);
    submit_wall(map, tiny_camera(), 0);
    assert_gives_nothing(map, since);
}

/* Gives the pieces after a small frame and an erasure, both on the first sheet. */
static const svx_pieces *change_a_corner(svx_map *map)
{
    svx_revision since = revision_of(map);
    submit_wall(map, zoomed_camera(16, 16, 800), 4.981);
    assert_int_equal(erase_block(map, (coord){5, 5, 124}), 1);
    return PIECES_OF(map, .since = since);
}

TEST(a_change_gives_the_same_pieces_in_a_small_and_a_large_map)
{
    AUTO_MAP small = new_sheet_map();
    AUTO_MAP large = new_sheet_map();
    submit_wall(small, zoomed_camera(72, 56, 262.5), 4.98);
    for (int sheet = 0; sheet < 6; sheet++) {
        submit_sheet(large, sheet);
    }
    assert_in_range(info_of(small).blocks, 800, 1200);
    assert_true(info_of(large).blocks > 100000);
    AUTO_PIECES of_small = change_a_corner(small);
    AUTO_PIECES of_large = change_a_corner(large);
    assert_in_range(of_small->pieces.count, 4, 60);
    assert_pieces_equal(of_small, of_large);
    assert_int_equal(of_large->colors.count, 0);
}

TEST(the_defaults_give_every_piece_and_it_outlives_the_map)
{
    AUTO_MAP same = new_map_after_steps(10);
    AUTO_PIECES expected = NULL;
    assert_ok(mesh_api->extract_pieces(same, NULL, &expected, &last_error));
    for (svx_memory memory = SVX_MEMORY_HOST; memory <= last_memory(); memory++) {
        svx_map *map = new_map_after_steps(10);
        AUTO_PIECES pieces = PIECES_OF(map, .min_weight = 1, .memory = memory);
        erase_within(map, NULL);
        api->destroy_map(map);
        assert_pieces_equal(pieces, expected);
        g_autoptr(replica) viewer = replica_new(1, memory);
        replica_apply(viewer, pieces);
        assert_true(assert_replica_matches(viewer, same) > 1000);
    }
}

static void check_points(svx_map *map, uint32_t min_weight)
{
    for (svx_memory memory = SVX_MEMORY_HOST; memory <= last_memory(); memory++) {
        AUTO_MESH mesh = mesh_with(map, min_weight, SVX_MEMORY_HOST);
        AUTO_MESH points = points_of(map, min_weight, memory);
        svx_mesh expected = *mesh;
        expected.triangles.count = 0;
        assert_meshes_equal(points, &expected);
        assert_array_is(points->positions, SVX_FORMAT_F32X3, memory);
    }
}

TEST(points_are_the_vertices_of_the_mesh)
{
    AUTO_MAP map = new_map_after_steps(20);
    AUTO_MAP plain = new_two_walls(SVX_MAP_NO_COLOR);
    AUTO_MAP empty = NEW_MAP();
    for (uint32_t min_weight = 0; min_weight <= 3; min_weight++) {
        check_points(map, min_weight);
        check_points(plain, min_weight);
    }
    check_points(empty, 1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replayed_pieces_equal_the_whole_mesh),
        cmocka_unit_test(pieces_lie_in_their_blocks_and_come_only_near_changes),
        cmocka_unit_test(a_piece_is_remade_for_a_neighbour_across_a_face_an_edge_or_a_corner),
        cmocka_unit_test(a_piece_is_remade_when_any_neighbour_is_erased),
        cmocka_unit_test(a_surface_that_is_seen_through_vanishes_while_its_blocks_stay),
        cmocka_unit_test(no_change_gives_nothing),
        cmocka_unit_test(a_change_gives_the_same_pieces_in_a_small_and_a_large_map),
        cmocka_unit_test(the_defaults_give_every_piece_and_it_outlives_the_map),
        cmocka_unit_test(points_are_the_vertices_of_the_mesh),
    };
    return RIG_RUN(argc, argv, tests);
}
