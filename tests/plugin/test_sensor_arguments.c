/* Bad lenses, colour cameras, weights, clouds and origins are refused with their cause. */
#include "tests/plugin/buffers.h"
#include "tests/plugin/casts.h"
#include "tests/plugin/refusals.h"
#include "tests/plugin/samples.h"
#include "tests/plugin/sweeps.h"

static svx_agreement found = {.struct_size = sizeof found};

#define assert_bad_frame(change, cause)                                                            \
    assert_refused_after(frame, change, api->integrate(map, &changed, NULL, &last_error), cause)

/* For what a comparison depends on too. */
#define assert_bad_depth(change, cause)                                                            \
    assert_bad_frame(change, cause);                                                               \
    assert_refused_after(frame, change,                                                            \
                         sensor_api->compare_frame(map, &changed, 0, &found, &last_error), cause)

TEST(lenses)
{
    svx_frame frame = frame_of(wall);
    assert_bad_depth(lens.model = 3, "lens.*model");
    assert_bad_depth(lens.reserved = 1, "lens.*reserved|reserved.*lens");
    assert_bad_depth(lens.coefficients[0] = 0.1, "lens.*(coefficient|model)");
    frame.lens.model = SVX_LENS_FISHEYE;
    assert_bad_depth(lens.coefficients[4] = 0.1, "lens.*(coefficient|model)");
    frame.lens.model = SVX_LENS_RADTAN;
    for (int i = 0; i < 8; i++) {
        assert_bad_depth(lens.coefficients[i] = i % 2 ? NAN : -INFINITY, "lens.*coefficient");
    }
    assert_bad_depth(fx = 0, "focal|fx");
    assert_bad_depth(fx = -160, "focal|fx");
    assert_bad_depth(fy = 0, "focal|fy");
    assert_bad_depth(cx = NAN, "cx|intrinsics");
}

TEST(color_cameras)
{
    svx_frame frame = frame_of_pair(wall, wall);
    assert_bad_frame(color_camera.fx = 0, "color_camera.*(focal|fx)");
    assert_bad_frame(color_camera.fx = -160, "color_camera.*(focal|fx)");
    assert_bad_frame(color_camera.fy = 0, "color_camera.*(focal|fy)");
    assert_bad_frame(color_camera.cy = NAN, "color_camera.*(cy|intrinsics)");
    assert_bad_frame(color_camera.lens.model = 3, "color_camera.*model");
    assert_bad_frame(color_camera.lens.coefficients[7] = 1, "color_camera.*(coefficient|model)");
    assert_bad_frame(color_camera.pose[3] = NAN, "color_camera.*(NaN|finite)");
    assert_bad_frame(color_camera.pose[0] = 2, "color_camera.*(scale|rigid)");
    assert_bad_frame(color_camera.pose[0] = -1, "color_camera.*mirror");
    assert_bad_frame(color_camera.pose[12] = 0.05, "color_camera.*(transpos|column-major)");
    assert_bad_frame(color.width = 0, "colou?r");
    assert_bad_frame(color.height = SVX_MAX_IMAGE_SIDE + 1, "colou?r");

    frame = frame_of(wall); /* without intrinsics, the rest would be ignored in silence */
    assert_bad_frame(color.width = 8, "color_camera");
    assert_bad_frame(color_camera.lens.model = SVX_LENS_FISHEYE, "color_camera");
    assert_bad_frame(color_camera.pose[3] = 0.05, "color_camera");
}

#define assert_bad_bytes(image)                                                                    \
    assert_bad_depth(image.format = SVX_FORMAT_U16, #image ".*format");                            \
    assert_bad_depth(image.width = 8, #image);                                                     \
    assert_bad_depth(image.height = 17, #image)

TEST(masks_and_weights)
{
    svx_frame frame = frame_of(wall);
    frame.mask = frame.weight = bytes_over(wall, wall->rgb);
    assert_bad_bytes(mask);
    assert_bad_bytes(weight);
    assert_bad_frame(weighting = 3, "weighting");
    frame.weighting = SVX_WEIGHTING_DISTANCE;
    assert_bad_frame(full_weight_depth = -1, "full_weight_depth");
    assert_bad_frame(full_weight_depth = NAN, "full_weight_depth");
}

#define assert_bad_cloud(change, cause)                                                            \
    assert_refused_after(cloud, change,                                                            \
                         sensor_api->integrate_cloud(map, &changed, NULL, &last_error), cause)
#define assert_bad_points(change, cause)                                                           \
    assert_bad_cloud(change, cause);                                                               \
    assert_refused_after(cloud, change,                                                            \
                         sensor_api->compare_cloud(map, &changed, 0, &found, &last_error), cause)

TEST(cloud_arrays)
{
    g_autoptr(sweep) swept = sweep_of_room(1, 0);
    svx_cloud cloud = cloud_of(swept);
    assert_bad_cloud(color.format = SVX_FORMAT_F32X3, "colou?r.*format");
    cloud.color = (svx_array){0};
    assert_bad_points(points.format = SVX_FORMAT_F64X3, "points.*format");
    assert_bad_points(points.count = SVX_MAX_CLOUD_POINTS + 1, "points");
}

TEST(cloud_settings)
{
    g_autoptr(sweep) swept = sweep_of_points((vec3){0}, &(vec3){0, 0, 1}, 1);
    svx_cloud cloud = cloud_of(swept);
    assert_bad_points(pose[7] = NAN, "pose.*(NaN|finite)");
    assert_bad_points(pose[0] = 2, "pose.*(scale|rigid)");
    assert_bad_points(pose[0] = -1, "pose.*mirror");
    assert_bad_points(pose[13] = 1, "transpos|column-major");
    assert_bad_points(min_range = -1, "min_range");
    assert_bad_points(min_range = NAN, "min_range");
    assert_bad_points(min_range = 101, "m.._range");
    assert_bad_points(max_range = NAN, "max_range");
    assert_bad_cloud(max_range = 1e6, "range");
    assert_bad_cloud(weighting = SVX_WEIGHTING_ANGLE, "weighting");
    assert_bad_cloud(weighting = 3, "weighting");
    cloud.weighting = SVX_WEIGHTING_DISTANCE;
    assert_bad_cloud(full_weight_range = -1, "full_weight_range");
    assert_bad_cloud(full_weight_range = NAN, "full_weight_range");
}

TEST(origins_and_doubles)
{
    const svx_map_desc desc = {.struct_size = sizeof desc, .device = tested_device()};
    for (int axis = 0; axis < 3; axis++) {
        svx_map_desc bad = desc;
        bad.origin[axis] = axis == 1 ? INFINITY : NAN;
        svx_map *made = NULL;
        assert_refused(api->create_map(&bad, &made, &last_error), "origin");
    }
    double doubles[8] = {0};
    float floats[6] = {0};
    const svx_array good = host_array(doubles, SVX_FORMAT_F64X3, 2);
    const svx_array bad[] = {host_array((char *)doubles + 4, SVX_FORMAT_F64X3, 2),
                             {doubles, SVX_MEMORY_HOST, SVX_FORMAT_F64X3, 2, 16},
                             {doubles, SVX_MEMORY_HOST, SVX_FORMAT_F64X3, 2, 28}};
    samples taken = {.struct_size = sizeof taken, .points = good};
    svx_rays rays = {.struct_size = sizeof rays,
                     .origins = good,
                     .directions = host_array(floats, SVX_FORMAT_F32X3, 2)};
    hits none = {.struct_size = sizeof none};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        assert_refused_after(taken, points = bad[i], field_api->sample(map, &changed, &last_error),
                             "points");
        assert_refused_after(rays, origins = bad[i],
                             view_api->cast_rays(map, &changed, &none, &last_error), "origins");
        assert_refused_after(none, position = bad[i],
                             view_api->cast_rays(map, &rays, &changed, &last_error), "position");
    }
    assert_refused_after(rays, directions = good,
                         view_api->cast_rays(map, &changed, &none, &last_error),
                         "directions.*format");
    assert_refused_after(none, normal = good,
                         view_api->cast_rays(map, &rays, &changed, &last_error), "normal.*format");
    assert_refused_after(taken, gradient = good, field_api->sample(map, &changed, &last_error),
                         "gradient.*format");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        ON_A_MAP(lenses),       ON_A_MAP(color_cameras),  ON_A_MAP(masks_and_weights),
        ON_A_MAP(cloud_arrays), ON_A_MAP(cloud_settings), ON_A_MAP(origins_and_doubles),
    };
    return RIG_RUN(argc, argv, tests);
}
