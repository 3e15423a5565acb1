/* Bad channels, and bad views of them, are refused with the cause. */
#include "tests/channels/paint.h"

static svx_status try_creating(const svx_channel *channels, uint32_t count, uint64_t budget_bytes)
{
    svx_map_desc desc = {sizeof desc, .channel_count = count, .device = tested_device(),
                         .threads = 1, .budget_bytes = budget_bytes};
    for (uint32_t i = 0; count <= SVX_MAX_CHANNELS && i < count; i++) {
        desc.channels[i] = channels[i];
    }
    AUTO_MAP map = (svx_map *)&last_error; /* which must not stay */
    return api->create_map(&desc, &map, &last_error);
}

#define assert_bad_channel(cause, ...)                                                             \
    assert_refused(try_creating((svx_channel[]){paints[RED], {__VA_ARGS__}}, 2, 0), cause)

TEST(definitions_are_checked)
{
    assert_bad_channel("name of channel 1", "", .max = 1);
    assert_bad_channel("name of channel 1", "a b", .max = 1);
    assert_bad_channel("named red", "red", .max = 1);
    assert_bad_channel("kind 2", "a", .kind = 2);
    assert_bad_channel("size 513", "a", .size = SVX_MAX_CHANNEL_SIZE + 1, .max = 1);
    assert_bad_channel("runs from 0 to 0", "a", .size = 1);
    assert_bad_channel("runs from 2 to 1", "a", .min = 2, .max = 1);
    assert_bad_channel("as floats", "a", .min = 1, .max = 1 + 1e-12);
    assert_bad_channel("nan", "a", .max = NAN);
    assert_bad_channel("inf", "a", .min = -INFINITY);
    assert_bad_channel("is a label", "a", SVX_CHANNEL_LABEL, .size = 2);
    assert_bad_channel("is a label", "a", SVX_CHANNEL_LABEL, .max = 9);

    svx_channel unended = paints[RED];
    memset(unended.name, 'a', sizeof unended.name);
    assert_refused(try_creating(&unended, 1, 0), "name of channel 0");
    assert_refused(try_creating(paints, SVX_MAX_CHANNELS + 1, 0), "at most 8");
    assert_refused(try_creating(paints, PAINTS, PAINTED_BLOCK_BYTES - 1), "too small");
    assert_ok(try_creating(paints, PAINTS, PAINTED_BLOCK_BYTES));
    assert_ok(try_creating(NULL, 0, 0));
    const svx_map_desc uncounted = {sizeof uncounted, .channels = {paints[RED]}};
    svx_map *map = NULL;
    assert_refused(api->create_map(&uncounted, &map, &last_error), "channel_count is 0");
}

TEST(the_info_gives_them_with_the_defaults_filled_in)
{
    svx_channel given[SVX_MAX_CHANNELS];
    for (int i = 0; i < SVX_MAX_CHANNELS; i++) {
        given[i] = (svx_channel){{(char)('a' + i), 0, 'x'}, .min = -i - 1};
    }
    AUTO_MAP map = CHANNEL_MAP(given, SVX_MAX_CHANNELS);
    const svx_map_info info = info_of(map);
    assert_int_equal(info.channel_count, SVX_MAX_CHANNELS);
    assert_int_equal(exact_channels(map), 255);
    assert_memory_equal(&info.channels[7], (&(svx_channel){"h", .size = 1, .min = -8}),
                        sizeof(svx_channel));

    AUTO_MAP plain = NEW_MAP();
    assert_int_equal(info_of(plain).channel_count, 0);
}

#define assert_bad_view(views, change, call, cause)                                                \
    do {                                                                                           \
        const paint sound = *made;                                                                 \
        made->views change;                                                                        \
        assert_refused(call, cause);                                                               \
        *made = sound;                                                                             \
    } while (0)

TEST(images_are_checked)
{
    AUTO_MAP map = PAINTED_MAP();
    g_autoptr(view) wall = view_of_wall(tiny_camera(), WALL_DEPTH);
    svx_frame frame = frame_of(wall);
    g_autoptr(paint) made = paint_frame(&frame, ALL_PAINTS, (placement){0});
#define assert_bad_image(change, cause)                                                            \
    assert_bad_view(images, change, api->integrate(map, &frame, NULL, &last_error), cause)
    assert_bad_image([CLASS].format = SVX_FORMAT_F32, "channel class has format 6.*U8 or U16$");
    assert_bad_image([TINT].format = SVX_FORMAT_RGB8, "channel tint has format");
    assert_bad_image([RED].width = 0, "channel red has a size");
    assert_bad_image([RED].height = SVX_MAX_IMAGE_SIDE + 1, "channel red has a size");
    assert_bad_image([FEATURE].row_stride = 16 * sizeof(float), "channel feature has a stride");
    assert_bad_image([FEATURE].data = (char *)made->images[FEATURE].data + 2, "misaligned");
    assert_bad_image([RED].memory = 3, "channel red has memory space");
    assert_int_equal(revision_of(map), 0);

    AUTO_MAP plain = NEW_MAP();
    assert_refused(api->integrate(plain, &frame, NULL, &last_error), "made without");
}

TEST(arrays_are_checked)
{
    AUTO_MAP map = PAINTED_MAP();
    g_autoptr(sweep) swept = sweep_of_points((vec3){0}, (vec3[]){{0, 0, 1}, {0, 1, 1}}, 2);
    svx_cloud cloud = cloud_of(swept);
    g_autoptr(paint) made = paint_cloud(&cloud, ALL_PAINTS, (placement){0});
#define assert_bad_input(change, cause)                                                            \
    assert_bad_view(arrays, change, sensor_api->integrate_cloud(map, &cloud, NULL, &last_error),   \
                    cause)
    assert_bad_input([RED].count = 1, "channel red has a count of 1");
    assert_bad_input([RED].format = 99, "channel red has format 99");
    assert_bad_input([TINT].stride = 4, "channel tint has a stride");

    svx_array keys = host_array((int32_t[3]){0}, SVX_FORMAT_I32X3, 1);
    const svx_voxel_arrays voxels = {sizeof voxels, .channels = made->arrays};
    assert_refused(edit_api->write_blocks(map, &keys, &voxels, &last_error), "needs 512");
    assert_refused(api->read_blocks(map, &keys, &voxels, &last_error), "needs 512");
    assert_refused_after(keys, count = 1 << 22,
                         api->read_blocks(map, &changed, &voxels, &last_error),
                         "one call takes at most");
    const svx_sample_desc sample = {sizeof sample, .points = cloud.points,
                                    .channels = made->arrays};
    assert_refused(field_api->sample(map, &sample, &last_error), "channel red.*must be F32");
    const svx_cast_desc cast = {sizeof cast, .channels = made->arrays};
    const svx_camera camera = camera_of(tiny_camera());
    assert_refused(view_api->raycast(map, &camera, &cast, &last_error), "needs 256");
    const svx_mesh *mesh = NULL;
    const svx_mesh_desc desc = {sizeof desc, .channel_mask = 1 << PAINTS};
    assert_refused(mesh_api->extract(map, &desc, &mesh, &last_error), "has only 4");
    assert_int_equal(revision_of(map), 0);

    AUTO_MAP plain = NEW_MAP();
    assert_refused(field_api->sample(plain, &sample, &last_error), "made without");
    assert_refused(sensor_api->integrate_cloud(plain, &cloud, NULL, &last_error), "made without");
    cloud.points.count = 0;
    assert_int_equal(fuse_cloud(map, cloud).blocks_touched, 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(definitions_are_checked),
        cmocka_unit_test(the_info_gives_them_with_the_defaults_filled_in),
        cmocka_unit_test(images_are_checked),
        cmocka_unit_test(arrays_are_checked),
    };
    return RIG_RUN(argc, argv, tests);
}
