/* What the distance table refuses. */
#include "tests/distance/clearances.h"

typedef struct request {
    svx_distance_desc desc;
    svx_box bounds;
    svx_array points;
    svx_voxel_box box;
    svx_slice slice;
    svx_distance_arrays arrays;
} request;

static request sound_request(void)
{
    static float points[4][3];
    static float distances[4];
    return (request){.desc = *FIELD(.range = 0.1),
                     .points = host_array(points, SVX_FORMAT_F32X3, 4),
                     .box = {.size = {2, 1, 2}},
                     .slice = {sizeof(svx_slice), .width = 2, .height = 2,
                               .pose = {[0] = 1, [5] = 1, [10] = 1, [15] = 1}},
                     .arrays = {sizeof(svx_distance_arrays),
                                .distance = host_array(distances, SVX_FORMAT_F32, 4)}};
}

typedef enum slot { UPDATE, SAMPLE, READ_BOX, READ_SLICE, SLOTS } slot;

static svx_status call(slot which, svx_map *map, const request *asked)
{
    const svx_distance_desc *desc = &asked->desc;
    switch (which) {
    case UPDATE:
        return distance_api->update(map, desc, &asked->bounds, &last_error);
    case SAMPLE:
        return distance_api->sample(map, desc, &asked->points, &asked->arrays, &last_error);
    case READ_BOX:
        return distance_api->read_box(map, desc, &asked->box, &asked->arrays, &last_error);
    default:
        return distance_api->read_slice(map, desc, &asked->slice, &asked->arrays, &last_error);
    }
}

#define assert_bad(which, change, cause)                                                           \
    assert_refused_after(sound, change, call(which, map, &changed), cause)

TEST(every_slot_checks_the_settings_and_the_arrays)
{
    AUTO_MAP map = NEW_MAP();
    request sound = sound_request();
    submit_wall(map, tiny_camera(), WALL_DEPTH);
    for (slot which = UPDATE; which < SLOTS; which++) {
        assert_bad(which, desc.min_weight = 65536, "min_weight");
        assert_bad(which, desc.range = 0.019, "range is 0.019 m.* from 0.02 to 5.12 m");
        assert_bad(which, desc.range = 5.13, "range");
        assert_bad(which, desc.range = -1, "range");
        assert_bad(which, desc.range = NAN, "range");
        if (which != UPDATE) {
            assert_bad(which, arrays.distance.count = 3, "distance");
            assert_bad(which, arrays.gradient = sound.arrays.distance, "gradient");
            assert_bad(which, arrays.state = sound.arrays.distance, "state");
        }
        assert_ok(call(which, map, &sound));
    }
}

TEST(each_checks_where_it_is_to_look)
{
    AUTO_MAP map = NEW_MAP();
    request sound = sound_request();
    assert_bad(UPDATE, bounds.min[1] = 1, "the box runs");
    assert_bad(SAMPLE, points.format = SVX_FORMAT_I32X3, "points");
    assert_bad(READ_BOX, box.first[2] = INT32_MAX, "along z the box goes beyond");
    assert_bad(READ_BOX, box.first[0] = INT32_MIN, "along x the box goes beyond");
    assert_bad(READ_BOX, box.size[1] = INT32_MAX, "at most");
    assert_bad(READ_SLICE, slice.width = 0, "the slice");
    assert_bad(READ_SLICE, slice.pose[0] = 2, "scaled");
    assert_bad(READ_SLICE, slice.low = 1, "low of 1 to a high of 0");
    assert_bad(READ_SLICE, slice.high = NAN, "high");
    assert_bad(READ_SLICE, slice.high = 100, "layers");
    sound.slice.width = sound.slice.height = SVX_MAX_IMAGE_SIDE;
    assert_bad(READ_SLICE, slice.high = 1, "voxels in all");
}

TEST(nothing_to_read_is_no_error)
{
    AUTO_MAP map = NEW_MAP();
    request empty = sound_request();
    submit_wall(map, tiny_camera(), WALL_DEPTH);
    empty.points.count = empty.box.size[0] = 0;
    assert_ok(call(SAMPLE, map, &empty));
    assert_ok(call(READ_BOX, map, &empty));
    assert_ok(distance_api->discard(map, &last_error));
    assert_ok(distance_api->discard(map, &last_error));
}

TEST(a_field_that_no_machine_holds_is_refused_and_a_part_of_it_is_not)
{
    AUTO_MAP map = NEW_MAP();
    for (int i = 0; i < 400; i++) {
        const vec3 eye = {i % 20 * 11.0, (i - i % 20) * 0.55, 0};
        submit_wall(map, camera_at(tiny_camera(), eye, vec3_add(eye, (vec3){0, 0, 1})), WALL_DEPTH);
    }
    const svx_distance_desc *far = FIELD(.range = 5);
    assert_fails(distance_api->update(map, far, NULL, &last_error), SVX_ERROR_MEMORY,
                 "MB of distance field; a smaller range or box");
    assert_near(distance_at(map, far, (vec3){0, 0, -3}), 3 + WALL_DEPTH, 0.01);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_slot_checks_the_settings_and_the_arrays),
        cmocka_unit_test(each_checks_where_it_is_to_look),
        cmocka_unit_test(nothing_to_read_is_no_error),
        cmocka_unit_test(a_field_that_no_machine_holds_is_refused_and_a_part_of_it_is_not),
    };
    return RIG_RUN(argc, argv, tests);
}
