#include "plugin/voxelgrid/intake.h"

#include "plugin/voxelgrid/recolor.h"
#include "plugin/voxelgrid/screen.h"

#define SHADOW_PIXEL_WIDTHS 16.0F /* by which the depth of neighbours on one surface may differ */
#define SAME_CENTRE 1e-4F         /* metres */

static bool is_weighted(const vg_input *input)
{
    return input->weighting != VG_UNIFORM || input->arrays[VG_WEIGHT_INPUT].count > 0;
}

bool vg_plan_intake(const vg_grid *grid, const vg_input *input, vg_intake *intake)
{
    const vg_view *view = &input->view;
    hc_error *error = &grid->device->error;
    *intake = (vg_intake){
        .frame = {.width = view->width,
                  .height = view->height,
                  .pitch = (int)hc_divide_up((uint32_t)view->width, VG_TILE_WIDTH) * VG_TILE_WIDTH,
                  .rows =
                      (int)hc_divide_up((uint32_t)view->height, VG_PATCH_HEIGHT) * VG_PATCH_HEIGHT,
                  .pixel_angle = (float)(1 / fmin(view->fx, fabs(view->fy))),
                  .coarse_depth = (float)(VG_EDGE * grid->desc.voxel_size *
                                          fmin(view->fx, fabs(view->fy)) / VG_CELL_SIDE)}};
    if (!vg_make_camera(view, &grid->desc, &intake->frame, error)) {
        return false;
    }
    intake->frame.sampler = vg_make_sampler(&intake->frame);
    intake->frame.is_plain = intake->frame.lens.model == VG_PINHOLE && !is_weighted(input);
    return input->color_view.width == 0 ||
           vg_make_color_camera(&input->color_view, &intake->color_camera, error);
}

static uint32_t row_runs(const vg_frame *frame)
{
    return (uint32_t)(frame->pitch / VG_TILE_WIDTH * frame->height);
}

/* Replaces the depth image by a copy in `screened`, if any of its pixels may have to be left out.
 */
static bool screen(hc_device *device, const vg_intake *intake, hc_rows images[VG_INPUTS],
                   hc_buffer *screened)
{
    const vg_frame *frame = &intake->frame;
    hc_rows *depth = &images[VG_DEPTH_INPUT];
    if (!frame->corners && images[VG_MASK_INPUT].count + images[VG_WEIGHT_INPUT].count == 0) {
        return true;
    }
    if (!hc_allocate(device, screened, HC_DEVICE, depth->count * depth->bytes)) {
        return false;
    }
    vg_screen_args args = {.frame = *frame, .screened = hc_packed_rows(screened, depth->bytes)};
    memcpy(args.images, images, sizeof args.images);
    *depth = args.screened;
    const uint32_t corner_groups = hc_divide_up(vg_corner_count(frame), HC_CUDA_GROUP_THREADS);
    return (!frame->corners || intake->corners_known ||
            HC_LAUNCH(device, vg_find_corners, frame, corner_groups)) &&
           HC_LAUNCH(device, vg_screen, &args, row_runs(frame));
}

static bool prepare(vg_grid *grid, const vg_input *input, const vg_intake *intake,
                    const hc_rows images[VG_INPUTS], vg_frame *stored_frame)
{
    const vg_frame *frame = &intake->frame;
    const hc_rows *color = &images[VG_COLOR_INPUT];
    const float truncation = vg_grid_blocks(grid).truncation;
    const vg_prepare_args args = {.frame = *frame,
                                  .stored_frame = stored_frame,
                                  .depth = vg_depth_image_of(input, &images[VG_DEPTH_INPUT]),
                                  .color = input->color_view.width == 0 ? color->data : NULL,
                                  .color_stride = color->stride,
                                  .color_bytes = (int)color->bytes / frame->width,
                                  .blue_first = input->blue_first,
                                  .weights = {images[VG_WEIGHT_INPUT], input->weighting,
                                              (float)input->full_weight_depth, truncation},
                                  .truncation = truncation};
    const uint32_t tiles = (uint32_t)(frame->pitch / VG_TILE_WIDTH * (frame->rows / VG_CELL_SIDE));
    const bool is_simple = frame->is_plain && images[VG_MASK_INPUT].count == 0 &&
                           input->color_view.width == 0 && !input->channels.present;
    if (intake->postponed && is_simple && tiles <= grid->device->busy_groups) {
        *intake->postponed = (vg_preparation){args, tiles};
        return true;
    }
    return is_weighted(input) ? HC_LAUNCH(grid->device, vg_prepare_weighted, &args, tiles)
                              : HC_LAUNCH(grid->device, vg_prepare, &args, tiles);
}

static bool recolor(hc_device *device, const vg_input *input, const vg_intake *intake,
                    const hc_rows *image)
{
    const vg_color_camera *camera = &intake->color_camera;
    const vg_lens *lens = &intake->frame.lens;
    vg_recolor_args args = {
        .frame = intake->frame,
        .camera = *camera,
        .image = *image,
        .blue_first = input->blue_first,
        .cells_per_pixel = {fminf(lens->focal.x / camera->lens.focal.x, 1),
                            fminf(fabsf(lens->focal.y / camera->lens.focal.y), 1)},
        .nearer = 1 + SHADOW_PIXEL_WIDTHS * intake->frame.pixel_angle};
    args.shadow_pitch =
        (int)((float)camera->width * args.cells_per_pixel.x) + 2 + 2 * VG_SHADOW_RIM;
    const int shadow_rows =
        (int)((float)camera->height * args.cells_per_pixel.y) + 2 + 2 * VG_SHADOW_RIM;
    const float apart = fabsf(camera->from_depth[0][3]) + fabsf(camera->from_depth[1][3]) +
                        fabsf(camera->from_depth[2][3]);
    const size_t cells = apart < SAME_CENTRE ? 0 : (size_t)args.shadow_pitch * (size_t)shadow_rows;

    hc_buffer shadows;
    bool done = hc_allocate_zeroed(device, &shadows, cells * sizeof(int32_t));
    args.shadows = shadows.data;
    done = done &&
           (cells == 0 || HC_LAUNCH(device, vg_cast_shadows, &args, row_runs(&args.frame))) &&
           HC_LAUNCH(device, vg_recolor, &args, row_runs(&args.frame));
    hc_release(device, &shadows);
    return done;
}

bool vg_run_intake(vg_grid *grid, const vg_input *input, const vg_intake *intake,
                   vg_frame *stored_frame)
{
    hc_device *device = grid->device;
    hc_rows images[VG_INPUTS];
    memcpy(images, input->arrays, sizeof images);
    hc_buffer screened = {0};
    const bool done =
        hc_stage(device, images, VG_INPUTS) && screen(device, intake, images, &screened) &&
        prepare(grid, input, intake, images, stored_frame) &&
        (input->color_view.width == 0 || recolor(device, input, intake, &images[VG_COLOR_INPUT]));
    hc_release(device, &screened);
    return done;
}
