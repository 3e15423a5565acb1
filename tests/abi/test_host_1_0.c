/* A host that was compiled against the headers of release 1.0 calls every slot of today's plugin,
 * and understands the answers. */
#include "tests/abi/slots.h"

#define OUTPUT_OF(id, type) ((const type *)passed[id])
#define RESULT_OF(type) (*(const type **)passed[RESULT])

enum { CENTRE = HEIGHT / 2 * WIDTH + WIDTH / 2 }; /* the pixel and the point on the z axis */

/* Its outputs last until the next one. */
static void call(const char *name)
{
    const slot *which = slots;
    while (strcmp(which->name, name) != 0) {
        which++;
    }
    slot_drop_products();
    restore_content();
    arguments_reset();
    svx_error error;
    if (slot_call(which, &error) != SVX_OK) {
        fail_msg("%s: %s", name, error.message);
    }
}

TEST(every_slot_takes_its_arguments)
{
    for (const slot *which = slots; which->call; which++) {
        call(which->name);
    }
}

TEST(the_core_and_sensor_tables_describe_the_map)
{
    call("api.get_info");
    const svx_map_info *info = OUTPUT_OF(MAP_INFO, svx_map_info);
    assert_near(info->voxel_size, 0.01, 0);
    assert_string_equal(info->channels[0].name, "red");
    assert_between(WALL_DEPTH, info->bounds.min[2], info->bounds.max[2]);
    call("api.wait");
    assert_int_equal(OUTPUT_OF(REPORT, svx_frame_report)->pixels.used, COUNT);
    call("api.list_blocks");
    assert_int_equal(RESULT_OF(svx_block_list)->keys.count, 1);
    call("api.read_blocks");
    assert_near(written.distance[4 * 64], WALL_DEPTH - 1, 1e-3);
    call("sensor.compare_cloud");
    assert_in_range(OUTPUT_OF(AGREEMENT, svx_agreement)->agreeing, COUNT / 2, COUNT);
}

TEST(the_mesh_view_and_field_tables_find_the_wall)
{
    call("mesh.extract");
    const svx_mesh *mesh = RESULT_OF(svx_mesh);
    const uint64_t triangles = mesh->triangles.count;
    assert_true(triangles > 0);
    assert_near(((const float *)mesh->positions.data)[2], WALL_DEPTH, 1e-3);
    assert_near(*(const float *)mesh->channels[0].data, 0.5, 1e-4);
    call("mesh.stream");
    assert_int_equal(written.rows[0], triangles);
    call("view.raycast");
    assert_near(written.distance[CENTRE], WALL_DEPTH, 1e-3);
    call("field.sample");
    assert_near(written.normal[CENTRE][2], -1, 0.05);
}

TEST(the_changes_edit_and_store_tables_see_the_same_blocks)
{
    call("api.get_info");
    const uint64_t blocks = OUTPUT_OF(MAP_INFO, svx_map_info)->blocks;
    call("changes.list");
    assert_int_equal(RESULT_OF(svx_changes)->added.count, blocks);
    call("edit.erase_ball");
    assert_int_equal(*OUTPUT_OF(NUMBER_OUT, uint64_t), 1);
    call("store.load");
    uint64_t loaded = 0;
    (void)plugin.api->count_blocks(*(svx_map **)passed[NEW_MAP], NULL, &loaded, NULL);
    assert_int_equal(loaded, blocks);
}

TEST(the_tracker_distance_and_hash_tables_answer)
{
    call("tracker.track");
    assert_int_equal(OUTPUT_OF(TRACKING, svx_tracking)->state, SVX_TRACK_UNDER_CONSTRAINED);
    call("distance.read_box");
    assert_near(written.distance[0], WALL_DEPTH - 0.96, 0.01);
    call("hash.find");
    assert_memory_equal(written.flags, ((uint8_t[]){1, 1, 0, 0}), HASH_KEYS);
    call("hash.get_info");
    assert_int_equal(OUTPUT_OF(HASH_INFO, svx_hash_info)->size, HELD_KEYS);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_slot_takes_its_arguments),
        cmocka_unit_test(the_core_and_sensor_tables_describe_the_map),
        cmocka_unit_test(the_mesh_view_and_field_tables_find_the_wall),
        cmocka_unit_test(the_changes_edit_and_store_tables_see_the_same_blocks),
        cmocka_unit_test(the_tracker_distance_and_hash_tables_answer),
    };
    return SUITE_RUN(argc, argv, tests, arguments_open, arguments_close);
}
