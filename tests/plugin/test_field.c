/* Point queries and dense boxes, against the voxels that read_blocks gives. */
#include "tests/plugin/samples.h"
#include "tests/plugin/subjects.h"

#include <float.h>

/* What the eight voxels around a point say, in double precision. */
typedef struct blend {
    unsigned least_weight;
    double distance, weight;
    vec3 gradient;
    double rgb[3];        /* summed over the voxels that have colour */
    double colored_share; /* of those voxels in the blend */
    bool has_color;
} blend;

static blend blend_at(const snapshot *copy, vec3 point)
{
    const vec3 at = vec3_scale(point, 1 / copy->voxel_size);
    const vec3 low = {floor(at.x), floor(at.y), floor(at.z)};
    const vec3 t = vec3_sub(at, low);
    blend sum = {.least_weight = UINT16_MAX};
    for (int i = 0; i < 8; i++) {
        const coord up = {i & 1, i >> 1 & 1, i >> 2};
        const voxel corner =
            snapshot_find(copy, (coord){(int)low.x + up.x, (int)low.y + up.y, (int)low.z + up.z});
        const vec3 part = {up.x ? t.x : 1 - t.x, up.y ? t.y : 1 - t.y, up.z ? t.z : 1 - t.z};
        const double share = part.x * part.y * part.z;
        const vec3 slope = {(2 * up.x - 1) * part.y * part.z, (2 * up.y - 1) * part.x * part.z,
                            (2 * up.z - 1) * part.x * part.y};
        sum.least_weight = MIN(sum.least_weight, corner.weight);
        sum.distance += share * corner.distance;
        sum.weight += share * corner.weight;
        sum.gradient =
            vec3_add(sum.gradient, vec3_scale(slope, corner.distance / copy->voxel_size));
        sum.has_color |= corner.rgb[0] > 0;
        sum.colored_share += corner.rgb[0] ? share : 0;
        for (int channel = 0; channel < 3; channel++) {
            sum.rgb[channel] += share * corner.rgb[channel];
        }
    }
    return sum;
}

/* Voxels without colour must not darken those with it. */
static void check_color(const uint8_t *rgb, blend truth)
{
    for (int channel = 0; channel < 3; channel++) {
        if (truth.colored_share > 1e-3) {
            assert_near(rgb[channel], truth.rgb[channel] / truth.colored_share, 1.1);
        } else if (!truth.has_color) {
            assert_int_equal(rgb[channel], 0);
        }
    }
}

/* Gives the share of the points that are known. */
static double check_points(svx_map *map, const vec3 *points, size_t count, uint32_t min_weight)
{
    g_autoptr(snapshot) copy = snapshot_of(map);
    g_auto(samples) taken = samples_of(map, points, count, min_weight, (placement){0});
    double known = 0;
    for (size_t i = 0; i < count; i++) {
        sample one = sample_at(&taken, i);
        blend truth = blend_at(copy, one.point);
        assert_int_equal(one.known, truth.least_weight >= MAX(min_weight, 1));
        if (one.known) {
            assert_near(one.distance, truth.distance, 1e-6);
            assert_near(one.weight, truth.weight, 1e-4);
            assert_between(vec3_length(vec3_sub(one.gradient, truth.gradient)), 0, 1e-4);
            check_color(one.rgb, truth);
            known++;
        }
    }
    return known / (double)count;
}

enum { POINTS = 20001 };

static vec3 *random_points(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    vec3 *points = g_new(vec3, POINTS);
    for (size_t i = 0; i < POINTS; i++) {
        points[i] = random_point(random, HISTORY_REACH);
    }
    return points;
}

TEST(points_anywhere_are_blended_from_their_eight_voxels)
{
    AUTO_MAP map = new_map_after_steps(40);
    g_autofree vec3 *points = random_points();
    for (uint32_t min_weight = 0; min_weight <= 3; min_weight++) {
        assert_between(check_points(map, points, POINTS, min_weight), 0.01, 0.9);
    }
    assert_true(check_points(map, points, 100, UINT16_MAX) == 0);
}

TEST(points_on_and_beside_the_corners_of_blocks)
{
    enum { STEPS = 25, COUNT = STEPS * STEPS * STEPS };
    const double offsets[] = {-1, -1.0 / 1024, 0, 1.0 / 1024, 0.5}; /* voxels */
    double places[STEPS];
    for (int i = 0; i < STEPS; i++) {
        int key = i / 5 - 2;
        places[i] = (key * SVX_BLOCK_EDGE + offsets[i % 5]) * HISTORY_VOXEL;
    }
    g_autofree vec3 *points = g_new(vec3, COUNT);
    for (int i = 0; i < COUNT; i++) {
        points[i] = (vec3){places[i % STEPS], places[i / STEPS % STEPS], places[i / STEPS / STEPS]};
    }
    AUTO_MAP map = new_map_after_steps(40);
    assert_between(check_points(map, points, COUNT, 1), 0.1, 0.9);
}

TEST(maps_without_color_or_without_blocks_can_be_sampled)
{
    const vec3 points[] = {{0.1, -0.2, 1}, {-0.3, 0.1, 2.01}, {0, 0, 1.5}, {0, 0, 0}};
    AUTO_MAP plain = new_two_walls(SVX_MAP_NO_COLOR);
    AUTO_MAP empty = NEW_MAP();
    assert_true(check_points(plain, points, 4, 1) == 0.5);
    assert_true(check_points(plain, points, 4, 2) == 0.25);
    assert_true(check_points(empty, points, 4, 1) == 0);
}

/* The first few would land on the wall if their keys or coordinates wrapped. */
TEST(points_that_are_huge_or_not_numbers_are_unknown)
{
    const double bad[] = {0x1p15,   -0x1p18,  0x1p26,    -0x1p29, 1e30,
                          -FLT_MAX, INFINITY, -INFINITY, NAN};
    AUTO_MAP map = new_two_walls(0);
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        const vec3 points[] = {{bad[i], 0, 1}, {0, bad[i], 1}, {0, 0, 1 + bad[i]}, {0, 0, 1}};
        g_auto(samples) taken = samples_of(map, points, 4, 1, (placement){0});
        for (size_t point = 0; point < 4; point++) {
            assert_int_equal(sample_at(&taken, point).known, point == 3);
        }
    }
}

TEST(samples_in_any_memory_and_stride_or_left_out)
{
    AUTO_MAP map = new_map_after_steps(20);
    g_autofree vec3 *points = random_points();
    g_auto(samples) expected = samples_of(map, points, POINTS, 1, (placement){0});
    for (uint32_t i = 0; i < placement_count(); i++) {
        g_auto(samples) together = samples_of(map, points, POINTS, 1, placement_number(i));
        g_auto(samples) none = samples_of(map, points, 0, 1, placement_number(i));
        assert_samples_equal(&together, &expected);

        g_auto(samples) apart = samples_new(points, POINTS, placement_number(i));
        svx_sample_desc singles[] = {{.known = apart.known},       {.distance = apart.distance},
                                     {.gradient = apart.gradient}, {.weight = apart.weight},
                                     {.color = apart.color},       {0}};
        for (size_t single = 0; single < G_N_ELEMENTS(singles); single++) {
            singles[single].struct_size = sizeof apart;
            singles[single].points = apart.points;
            assert_ok(field_api->sample(map, &singles[single], &last_error));
        }
        assert_samples_equal(&apart, &expected);
    }
}

static voxel voxel_of_box(const snapshot *copy, svx_voxel_box box, size_t index)
{
    const size_t row = index / box.size[0];
    const coord offset = {(int32_t)(index % box.size[0]), (int32_t)(row % box.size[1]),
                          (int32_t)(row / box.size[1])};
    return snapshot_find(
        copy, (coord){box.first[0] + offset.x, box.first[1] + offset.y, box.first[2] + offset.z});
}

/* Gives the number of observed voxels in the box. */
static size_t check_box(svx_map *map, svx_voxel_box box)
{
    g_autoptr(snapshot) copy = snapshot_of(map);
    const svx_voxel_arrays read = box_of(map, box, (placement){0});
    size_t observed = 0;
    for (size_t i = 0; i < (size_t)box.size[0] * box.size[1] * box.size[2]; i++) {
        voxel expected = voxel_of_box(copy, box, i);
        assert_true(((const float *)read.distance.data)[i] == expected.distance);
        assert_int_equal(((const uint16_t *)read.weight.data)[i], expected.weight);
        assert_memory_equal((const uint8_t *)read.color.data + 3 * i, expected.rgb, 3);
        observed += expected.weight > 0;
    }
    for (uint32_t i = 1; i < placement_count(); i++) {
        const svx_voxel_arrays again = box_of(map, box, placement_number(i));
        assert_voxel_arrays_equal(again, read);
        voxel_arrays_free(again);
    }
    voxel_arrays_free(read);
    return observed;
}

TEST(boxes_of_any_shape_hold_the_voxels_of_their_blocks)
{
    const svx_voxel_box boxes[] = {{{-8, -8, -8}, {16, 16, 16}},    {{-33, -29, -31}, {67, 59, 61}},
                                   {{-7, 1, -3}, {5, 6, 2}},        {{-1, -1, -1}, {2, 2, 2}},
                                   {{-500, -1, 0}, {1001, 1, 1}},   {{3, -40, -9}, {1, 77, 1}},
                                   {{-9, 7, -70000}, {1, 1, 70100}}};
    AUTO_MAP map = new_map_after_steps(40);
    for (size_t i = 0; i < G_N_ELEMENTS(boxes); i++) {
        assert_true(check_box(map, boxes[i]) > 0);
    }
    AUTO_MAP plain = new_two_walls(SVX_MAP_NO_COLOR);
    assert_int_equal(check_box(plain, (svx_voxel_box){{-3, 5, 64}, {1, 1, 1}}), 1);
}

TEST(boxes_that_are_empty_or_far_away_hold_nothing)
{
    const svx_voxel_box boxes[] = {{{0, 0, 0}, {0, 0, 0}},
                                   {{0, 0, 0}, {9, 0, 9}},
                                   {{0, 0, 0}, {UINT32_MAX, UINT32_MAX, 0}},
                                   {{INT32_MIN, INT32_MIN, INT32_MIN}, {9, 9, 9}},
                                   {{INT32_MAX - 8, INT32_MAX - 8, INT32_MAX - 8}, {9, 9, 9}},
                                   {{INT32_MIN, -4, -4}, {9, 9, 9}},
                                   {{-4, 1 << 21, -4}, {9, 9, 9}},
                                   {{-4, -4, 1 << 24}, {9, 9, 9}}};
    AUTO_MAP map = new_map_after_steps(20);
    for (size_t i = 0; i < G_N_ELEMENTS(boxes); i++) {
        assert_int_equal(check_box(map, boxes[i]), 0);
    }
    AUTO_MAP empty = NEW_MAP();
    check_box(empty, (svx_voxel_box){{-4, -4, -4}, {9, 9, 9}});
}

TEST(the_arrays_of_a_box_may_be_left_out)
{
    const svx_voxel_box box = {{-9, -5, -3}, {19, 11, 7}};
    AUTO_MAP map = new_map_after_steps(20);
    const svx_voxel_arrays expected = box_of(map, box, (placement){0});
    const svx_voxel_arrays apart = voxel_arrays_new(last_memory(), expected.weight.count, 0);
    const svx_voxel_arrays singles[] = {{sizeof apart, .distance = apart.distance},
                                        {sizeof apart, .weight = apart.weight},
                                        {sizeof apart, .color = apart.color}};
    for (size_t i = 0; i < G_N_ELEMENTS(singles); i++) {
        assert_ok(field_api->read_box(map, &box, &singles[i], &last_error));
    }
    assert_voxel_arrays_equal(apart, expected);
    voxel_arrays_free(apart);
    voxel_arrays_free(expected);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(points_anywhere_are_blended_from_their_eight_voxels),
        cmocka_unit_test(points_on_and_beside_the_corners_of_blocks),
        cmocka_unit_test(maps_without_color_or_without_blocks_can_be_sampled),
        cmocka_unit_test(points_that_are_huge_or_not_numbers_are_unknown),
        cmocka_unit_test(samples_in_any_memory_and_stride_or_left_out),
        cmocka_unit_test(boxes_of_any_shape_hold_the_voxels_of_their_blocks),
        cmocka_unit_test(boxes_that_are_empty_or_far_away_hold_nothing),
        cmocka_unit_test(the_arrays_of_a_box_may_be_left_out),
    };
    return RIG_RUN(argc, argv, tests);
}
