#include "plugin/inputs.h"

#include "plugin/arguments.h"
#include "plugin/channel.h"

#include <string.h>

enum {
    DEPTH_FORMATS = FORMAT_BIT(SVX_FORMAT_U16) | FORMAT_BIT(SVX_FORMAT_F32),
    COLOR_FORMATS = FORMAT_BIT(SVX_FORMAT_RGB8) | FORMAT_BIT(SVX_FORMAT_BGR8) |
                    FORMAT_BIT(SVX_FORMAT_RGBA8) | FORMAT_BIT(SVX_FORMAT_BGRA8) |
                    FORMAT_BIT(SVX_FORMAT_U8)
};

static_assert((int)SVX_LENS_RADTAN == (int)VG_RADTAN && (int)SVX_LENS_FISHEYE == (int)VG_FISHEYE &&
                  (int)SVX_WEIGHTING_DISTANCE == (int)VG_BY_DISTANCE &&
                  (int)SVX_WEIGHTING_ANGLE == (int)VG_BY_ANGLE,
              "models are numbered alike");

static bool check_color_format(svx_map *map, svx_format format, vg_input *input)
{
    input->blue_first = format == SVX_FORMAT_BGR8 || format == SVX_FORMAT_BGRA8;
    return (map->grid.desc.has_color ||
            hc_fail(map_error(map), HC_BAD_ARGUMENT,
                    "the %s has color, but the map was made with SVX_MAP_NO_COLOR",
                    input->is_cloud ? "cloud" : "frame")) &&
           check_format(map_error(map), format, COLOR_FORMATS, "color");
}

static bool check_lens(hc_error *error, const svx_lens *lens, const char *name, vg_view *view)
{
    if (lens->model > SVX_LENS_FISHEYE || lens->reserved != 0) {
        return hc_fail(error, HC_BAD_ARGUMENT,
                       "%s has model %u and reserved %u, but they can be at most %d and 0", name,
                       lens->model, lens->reserved, SVX_LENS_FISHEYE);
    }
    view->model = (vg_lens_model)lens->model;
    memcpy(view->coefficients, lens->coefficients, sizeof view->coefficients);
    return true;
}

static bool all_zero(const double *values, size_t count)
{
    while (count > 0 && values[count - 1] == 0) {
        count--;
    }
    return count == 0;
}

static bool is_set(const svx_color_camera *camera)
{
    const double intrinsics[] = {camera->fx, camera->fy, camera->cx, camera->cy};
    return !all_zero(intrinsics, 4) || camera->lens.model != 0 || camera->lens.reserved != 0 ||
           !all_zero(camera->lens.coefficients, VG_LENS_COEFFICIENTS) ||
           !all_zero(camera->pose, 16);
}

/* An image that must be pixel for pixel with depth, unless its data is NULL. */
static bool check_companion(svx_map *map, const svx_image *image, const svx_image *depth,
                            uint32_t formats, const char *name, hc_rows *rows)
{
    if (image->data && (image->width != depth->width || image->height != depth->height)) {
        return hc_fail(map_error(map), HC_BAD_ARGUMENT,
                       "%s is %ux%u, but must have the size of depth, %ux%u%s", name, image->width,
                       image->height, depth->width, depth->height,
                       formats == COLOR_FORMATS ? ", unless color_camera is set" : "");
    }
    return !image->data || check_image(map->base.device, image, formats, name, rows);
}

static bool check_color(svx_map *map, const svx_frame *frame, vg_input *input)
{
    const svx_image *color = &frame->color;
    const svx_color_camera *camera = &frame->color_camera;
    hc_rows *rows = &input->arrays[VG_COLOR_INPUT];
    if (!color->data) {
        return true;
    }
    if (!check_color_format(map, color->format, input)) {
        return false;
    }
    if (!is_set(camera)) {
        return check_companion(map, color, &frame->depth, COLOR_FORMATS, "color", rows);
    }
    vg_view *view = &input->color_view;
    *view = (vg_view){.width = (int)color->width,
                      .height = (int)color->height,
                      .fx = camera->fx,
                      .fy = camera->fy,
                      .cx = camera->cx,
                      .cy = camera->cy,
                      .pose = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
    if (!all_zero(camera->pose, 16)) {
        memcpy(view->pose, camera->pose, sizeof view->pose);
    }
    return check_image(map->base.device, color, COLOR_FORMATS, "color", rows) &&
           check_lens(map_error(map), &camera->lens, "color_camera.lens", view);
}

bool check_frame(svx_map *map, const svx_frame *frame, vg_input *input)
{
    hc_error *error = map_error(map);
    if (!CHECK_INPUT_STRUCT(error, frame, "frame")) {
        return false;
    }
    const svx_image *depth = &frame->depth;
    *input = (vg_input){.view = {.width = (int)depth->width,
                                 .height = (int)depth->height,
                                 .fx = frame->fx,
                                 .fy = frame->fy,
                                 .cx = frame->cx,
                                 .cy = frame->cy,
                                 .min_depth = frame->min_depth,
                                 .max_depth = frame->max_depth},
                        .depth_scale = frame->depth_scale,
                        .weighting = (vg_weighting)frame->weighting,
                        .full_weight_depth = frame->full_weight_depth};
    memcpy(input->view.pose, frame->pose, sizeof frame->pose);
    const double usual_scale = depth->format == SVX_FORMAT_U16 ? 1000 : 1;
    const uint32_t bytes = FORMAT_BIT(SVX_FORMAT_U8);
    return check_image(map->base.device, depth, DEPTH_FORMATS, "depth",
                       &input->arrays[VG_DEPTH_INPUT]) &&
           check_color(map, frame, input) &&
           check_companion(map, &frame->mask, depth, bytes, "mask",
                           &input->arrays[VG_MASK_INPUT]) &&
           check_companion(map, &frame->weight, depth, bytes, "weight",
                           &input->arrays[VG_WEIGHT_INPUT]) &&
           check_channel_images(map, frame, &input->channels) &&
           check_lens(error, &frame->lens, "lens", &input->view) &&
           check_at_most(error, frame->weighting, SVX_WEIGHTING_ANGLE, "weighting") &&
           check_number(error, &input->full_weight_depth, 1, 1e-9, 1e6, "full_weight_depth") &&
           check_number(error, &input->depth_scale, usual_scale, 1e-9, 1e9, "depth_scale") &&
           check_number(error, &input->view.min_depth, 0.1, 1e-9, 1e6, "min_depth") &&
           check_number(error, &input->view.max_depth, 5, 1e-9, 1e6, "max_depth");
}

bool check_cloud(svx_map *map, const svx_cloud *cloud, vg_input *input)
{
    hc_device *device = map->base.device;
    hc_error *error = &device->error;
    if (!CHECK_INPUT_STRUCT(error, cloud, "cloud")) {
        return false;
    }
    *input = (vg_input){.is_cloud = true,
                        .view = {.min_depth = cloud->min_range, .max_depth = cloud->max_range},
                        .weighting = (vg_weighting)cloud->weighting,
                        .full_weight_depth = cloud->full_weight_range};
    memcpy(input->view.pose, cloud->pose, sizeof cloud->pose);
    const svx_array *color = &cloud->color;
    const uint64_t count = cloud->points.count;
    const bool sound =
        (cloud->weighting != SVX_WEIGHTING_ANGLE ||
         hc_fail(error, HC_BAD_ARGUMENT,
                 "weighting is by angle, but the points of a cloud have no normals")) &&
        check_at_most(error, cloud->weighting, SVX_WEIGHTING_DISTANCE, "weighting") &&
        check_at_most(error, count, SVX_MAX_CLOUD_POINTS, "points.count") &&
        check_array(device, &cloud->points, SVX_FORMAT_F32X3, count, "points",
                    &input->arrays[VG_DEPTH_INPUT]) &&
        (!color->data || (check_color_format(map, color->format, input) &&
                          check_array(device, color, color->format, count, "color",
                                      &input->arrays[VG_COLOR_INPUT]))) &&
        check_channel_inputs(map, cloud->channels, count, &input->channels) &&
        check_number(error, &input->full_weight_depth, 10, 1e-9, 1e6, "full_weight_range") &&
        check_number(error, &input->view.min_depth, 0.1, 1e-9, 1e6, "min_range") &&
        check_number(error, &input->view.max_depth, 100, 1e-9, 1e6, "max_range");
    input->arrays[VG_DEPTH_INPUT].space = space_of(cloud->points.memory);
    input->arrays[VG_COLOR_INPUT].space = space_of(color->memory);
    return sound;
}

static bool is_pinned(const vg_input *input)
{
    bool pinned = false;
    for (int i = 0; i < VG_INPUTS; i++) {
        pinned |= input->arrays[i].space == HC_PINNED;
    }
    for (int i = 0; i < VG_MAX_CHANNELS; i++) {
        pinned |= input->channels.items[i].rows.space == HC_PINNED;
    }
    return pinned;
}

svx_status end_without_ticket(svx_map *map, const vg_input *input, bool succeeded, svx_error *error)
{
    const bool given_back = !is_pinned(input) || hc_finish(map->base.device);
    return map_end(map, succeeded && given_back, error);
}
