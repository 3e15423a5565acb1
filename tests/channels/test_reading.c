/* Every way out of a map gives the channels, mixed as colour is. */
#include "tests/channels/paint.h"
#include "tests/plugin/casts.h"

#define MIXED 0.6 /* levels: rounding, and the corners that are too far to count */

enum { WIDTH = 41, HEIGHT = 29, PIXELS = WIDTH * HEIGHT };

static svx_map *map, *plainest;
static scene_camera camera;

static const svx_mesh *mesh_by(__typeof__(mesh_api->extract) slot, svx_map *from, uint32_t channels,
                               svx_memory memory)
{
    const svx_mesh *mesh = NULL;
    const svx_mesh_desc desc = {sizeof desc, .memory = memory, .channel_mask = channels};
    assert_ok(slot(from, &desc, &mesh, &last_error));
    return mesh;
}

TEST(meshes_and_points_have_the_channels_that_are_asked_for)
{
    AUTO_MESH mesh = mesh_by(mesh_api->extract, map, ALL_PAINTS, SVX_MEMORY_HOST);
    const size_t count = mesh->positions.count;
    assert_true(assert_paints_match(mesh->channels, mesh->colors.data, count, 1) > 1000);
    assert_array_is(mesh->channels[CLASS], SVX_FORMAT_U16, SVX_MEMORY_HOST);
    assert_int_equal(mesh->channels[FEATURE].count, count);
    assert_int_equal(mesh->channels[FEATURE].stride, FEATURE_SIZE * sizeof(float));

    AUTO_MESH points = mesh_by(mesh_api->extract_points, map, 1 << RED, last_memory());
    AUTO_MESH expected = mesh_by(mesh_api->extract, plainest, 1 << RED, SVX_MEMORY_HOST);
    assert_arrays_equal(points->channels[RED], mesh->channels[RED]);
    assert_arrays_equal(points->channels[RED], expected->channels[RED]);
    assert_int_equal(points->channels[CLASS].count + points->channels[TINT].count, 0);

    AUTO_MAP empty = PAINTED_MAP();
    AUTO_MESH none = mesh_by(mesh_api->extract, empty, ALL_PAINTS, SVX_MEMORY_HOST);
    assert_int_equal(none->channels[FEATURE].count, 0);
}

static int32_t take_part(void *context, const svx_pieces *part, double progress G_GNUC_UNUSED)
{
    const size_t count = part->positions.count;
    *(size_t *)context += assert_paints_match(part->channels, part->colors.data, count, 1);
    assert_true(count * part->channels[FEATURE].stride * 2 < SVX_MIN_SCRATCH_BYTES);
    api->release(part);
    return 0;
}

TEST(pieces_and_streams_have_them_within_the_scratch)
{
    AUTO_PIECES pieces = PIECES_OF(map, .channel_mask = ALL_PAINTS);
    const size_t count =
        assert_paints_match(pieces->channels, pieces->colors.data, pieces->positions.count, 1);
    assert_true(count * pieces->channels[FEATURE].stride > SVX_MIN_SCRATCH_BYTES);
    size_t streamed = 0;
    const svx_pieces_desc desc =
        PIECES_DESC(.channel_mask = ALL_PAINTS, .scratch_bytes = SVX_MIN_SCRATCH_BYTES);
    assert_ok(mesh_api->stream(map, &desc, take_part, &streamed, &last_error));
    assert_int_equal(streamed, count);
}

static readout *cast_into(svx_map *from, svx_cast_desc desc, placement place)
{
    readout *read = readout_new(from, PIXELS, place);
    const svx_camera eye = camera_of(camera);
    desc.channels = read->arrays;
    assert_ok(view_api->raycast(from, &eye, &desc, &last_error));
    return read;
}

TEST(a_raycast_gives_them_at_its_hits_and_none_at_a_miss)
{
    g_auto(hits) found = hits_new(PIXELS, (placement){0});
    g_auto(hits) expected = raycast_of(map, camera);
    g_autoptr(readout) read = cast_into(map, found, (placement){0});
    assert_hits_equal(&found, &expected);
    assert_in_range(assert_paints_match(read->arrays, found.color.data, PIXELS, MIXED), PIXELS / 4,
                    PIXELS - 1);
    const svx_cast_desc nothing_else = {.struct_size = sizeof nothing_else};
    for (uint32_t i = 0; i <= placement_count(); i++) {
        g_autoptr(readout) alone = i ? cast_into(map, nothing_else, placement_number(i - 1))
                                     : cast_into(plainest, nothing_else, (placement){0});
        assert_readouts_equal(alone, read);
    }
}

TEST(a_ray_that_misses_does_not_read_the_origin)
{
    AUTO_MAP around = PAINTED_MAP();
    scene_camera behind = zoomed_camera(16, 16, 16);
    behind.pose[11] = -1;
    g_autoptr(view) wall = view_of_wall(behind, 1.01);
    send_frame(api->integrate, around, frame_of(wall));
    const svx_rays rays = {
        sizeof rays, .origins = host_array((float[]){0, 0, -1, 0, 0, -1}, SVX_FORMAT_F32X3, 2),
        .directions = host_array((float[]){0, 0, 1, 0, 0, -1}, SVX_FORMAT_F32X3, 2)};
    uint8_t rgb[2][3];
    double positions[2][3];
    g_autoptr(readout) read = readout_new(around, 2, (placement){0});
    const svx_cast_desc desc = {sizeof desc, .position = host_array(positions, SVX_FORMAT_F64X3, 2),
                                .color = host_array(rgb, SVX_FORMAT_RGB8, 2),
                                .channels = read->arrays};
    assert_ok(view_api->cast_rays(around, &rays, &desc, &last_error));
    assert_int_equal(assert_paints_match(read->arrays, rgb[0], 2, MIXED), 1);
}

TEST(samples_have_them_where_they_are_known)
{
    AUTO_MESH mesh = mesh_of(map);
    const size_t count = mesh->positions.count;
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autofree double *points = g_new(double, 3 * count);
    for (size_t i = 0; i < 3 * count; i++) {
        points[i] =
            ((const float *)mesh->positions.data)[i] + g_rand_double_range(random, -0.2, 0.2);
    }
    points[0] = NAN;
    points[3] = 1e30;
    g_autofree uint8_t *rgb = g_malloc(3 * count);
    for (uint32_t min_weight = 1; min_weight <= 2; min_weight++) {
        g_autoptr(readout) read = readout_new(map, count, (placement){0});
        const svx_sample_desc desc = {
            sizeof desc, min_weight, host_array(points, SVX_FORMAT_F64X3, count),
            .color = host_array(rgb, SVX_FORMAT_RGB8, count), .channels = read->arrays};
        assert_ok(field_api->sample(map, &desc, &last_error));
        assert_in_range(assert_paints_match(read->arrays, rgb, count, MIXED), 100, count - 100);
    }
}

TEST(a_box_has_them_voxel_by_voxel)
{
    const svx_voxel_box boxes[] = {{{-29, -27, -13}, {61, 43, 19}},
                                   {{INT32_MAX - 2, INT32_MIN, 0}, {9, 2, 2}}};
    for (size_t i = 0; i < G_N_ELEMENTS(boxes); i++) {
        const size_t count = (size_t)boxes[i].size[0] * boxes[i].size[1] * boxes[i].size[2];
        g_autofree uint8_t *rgb = g_malloc(3 * count);
        g_autoptr(readout) read = readout_new(map, count, (placement){0});
        const svx_voxel_arrays voxels = {sizeof voxels,
                                         .color = host_array(rgb, SVX_FORMAT_RGB8, count),
                                         .channels = read->arrays};
        assert_ok(field_api->read_box(map, &boxes[i], &voxels, &last_error));
        assert_int_equal(assert_paints_match(read->arrays, rgb, count, MIXED) > 0, i == 0);
    }
}

static int set_up(void **state)
{
    rig_load(state);
    g_autoptr(GPtrArray) views = speckled_views(6);
    map = PAINTED_MAP();
    plainest = PAINTED_MAP(PLAINEST);
    paint_views(map, views, 0, 1);
    paint_views(plainest, views, 0, 1);
    camera = zoomed_camera(WIDTH, HEIGHT, 15);
    memcpy(camera.pose, ((view *)views->pdata[0])->camera.pose, sizeof camera.pose);
    return 0;
}

static int tear_down(void **state)
{
    api->destroy_map(map);
    api->destroy_map(plainest);
    return rig_unload(state);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(meshes_and_points_have_the_channels_that_are_asked_for),
        cmocka_unit_test(pieces_and_streams_have_them_within_the_scratch),
        cmocka_unit_test(a_raycast_gives_them_at_its_hits_and_none_at_a_miss),
        cmocka_unit_test(a_ray_that_misses_does_not_read_the_origin),
        cmocka_unit_test(samples_have_them_where_they_are_known),
        cmocka_unit_test(a_box_has_them_voxel_by_voxel),
    };
    return SUITE_RUN(argc, argv, tests, set_up, tear_down);
}
