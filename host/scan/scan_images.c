/* From a frame's files to what the plugin takes. */
#include "host/scan/scan.h"

bool scan_read_images(const scan *source, size_t index, frame_images *images, GError **error)
{
    const scan_frame *frame = scan_frame_at(source, index);
    if (source->kind == SCAN_POINT_CLOUDS) {
        return cloud_read(frame->depth_path, &images->cloud, error);
    }
    const image *same_size_as = frame->color_camera.fx == 0 ? &images->depth : NULL;
    return image_read_depth(frame->depth_path, &images->depth, error) &&
           (!frame->color_path ||
            image_read_color(frame->color_path, same_size_as, &images->color, error)) &&
           (!frame->mask_path || image_read_mask(frame->mask_path, &images->depth,
                                                 source->min_confidence, &images->mask, error));
}

size_t frame_images_bytes(const frame_images *images)
{
    return image_bytes(&images->depth) + image_bytes(&images->color) + image_bytes(&images->mask) +
           cloud_bytes(&images->cloud);
}

void frame_images_clear(frame_images *images)
{
    image_clear(&images->depth);
    image_clear(&images->color);
    image_clear(&images->mask);
    cloud_clear(&images->cloud);
}

bool scan_check_size(const scan_frame *frame, image_size size, const scan_frame *other,
                     image_size other_size, GError **error)
{
    return same_size(size, other_size) || !intrinsics_equal(&frame->camera, &other->camera) ||
           HOST_FAIL(error, "%s: %ux%u pixels, but %s has %ux%u and the same intrinsics",
                     frame->depth_path, size.width, size.height, other->depth_path,
                     other_size.width, other_size.height);
}

/* Colour that is pixel for pixel with depth gets no camera, which is faster. */
static svx_color_camera describe_color_camera(const scan *source, const scan_frame *frame,
                                              const intrinsics *of_depth, const image *color)
{
    const intrinsics camera = intrinsics_resized(&frame->color_camera, image_size_of(color));
    if (camera.fx == 0 ||
        (intrinsics_equal(&camera, of_depth) && pose_is_identity(source->color_to_depth))) {
        return (svx_color_camera){0};
    }
    svx_color_camera result = {
        .fx = camera.fx, .fy = camera.fy, .cx = camera.cx, .cy = camera.cy, .lens = camera.lens};
    pose_copy(source->color_to_depth, result.pose);
    return result;
}

static svx_frame describe_images(const scan *source, const scan_frame *frame,
                                 const frame_images *images)
{
    const intrinsics camera = intrinsics_resized(&frame->camera, image_size_of(&images->depth));
    svx_frame result = {
        .struct_size = sizeof result,
        .depth = image_view(&images->depth),
        .fx = camera.fx,
        .fy = camera.fy,
        .cx = camera.cx,
        .cy = camera.cy,
        .lens = camera.lens,
        .depth_scale = source->depth_scale,
    };
    if (frame->color_path) {
        result.color = image_view(&images->color);
        result.color_camera = describe_color_camera(source, frame, &camera, &images->color);
    }
    if (frame->mask_path) {
        result.mask = image_view(&images->mask);
    }
    pose_copy(frame->pose, result.pose);
    return result;
}

static svx_cloud describe_cloud(const scan_frame *frame, const point_cloud *cloud)
{
    svx_cloud result = {
        .struct_size = sizeof result,
        .points = {.data = cloud->points, .format = SVX_FORMAT_F32X3, .count = cloud->count}};
    if (cloud->has_color) {
        result.color =
            (svx_array){.data = cloud->colors, .format = SVX_FORMAT_RGB8, .count = cloud->count};
    }
    pose_copy(frame->pose, result.pose);
    return result;
}

observation scan_describe_frame(const scan *source, size_t index, const frame_images *images)
{
    const scan_frame *frame = scan_frame_at(source, index);
    observation seen = {.kind = source->kind};
    if (source->kind == SCAN_POINT_CLOUDS) {
        seen.cloud = describe_cloud(frame, &images->cloud);
    } else {
        seen.frame = describe_images(source, frame, images);
    }
    return seen;
}
