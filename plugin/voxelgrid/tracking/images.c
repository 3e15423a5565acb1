#include "plugin/voxelgrid/tracking/images.h"

#include "hashcore/transfer.h"
#include "plugin/voxelgrid/raycast.h"
#include "plugin/voxelgrid/tracking/pyramid_kernels.h"

/* The map is seen through a pinhole, which spends its pixels on the rim if it is too wide. A lens's
 * rays are used up to this x and y: 63 degrees. */
#define WIDEST_THROUGH_LENS 2.0
#define WIDEST_PINHOLE 7.9 /* a little less than any camera may have */

/* The map's image is wider than the frame's by this share on each side, for the camera to turn. */
#define MARGIN 0.04

static int cells_across(int pixels, int cell_side)
{
    return (pixels + cell_side - 1) / cell_side;
}

static int choose_cell_side(const vg_view *view)
{
    int side = 1;
    while (cells_across(view->width, side) * cells_across(view->height, side) >
           VG_MAX_FRAME_CELLS) {
        side++;
    }
    return side;
}

/* The x or y of the rays at an image's two edges, were there no distortion. */
typedef struct spread {
    double first, last;
} spread;

static spread spread_of(int pixels, double focal, double centre)
{
    return (spread){-(centre + 0.5) / focal, (pixels - 0.5 - centre) / focal};
}

static double widest_of(spread rays)
{
    return fmax(fabs(rays.first), fabs(rays.last));
}

/* Gives one axis of a pinhole that shows the rays, `stretch` times as wide but cut at `widest`. */
static void cover(spread rays, double stretch, double widest, int *pixels, double *focal,
                  double *centre)
{
    const double margin = MARGIN * (rays.last - rays.first);
    const double first = fmax(fmin((rays.first - margin) * stretch, widest), -widest);
    const double last = fmax(fmin((rays.last + margin) * stretch, widest), -widest);
    *pixels += 2 * (int)(MARGIN * *pixels);
    *focal = *pixels / fmax(fabs(last - first), 1e-4);
    *centre = -fmin(first, last) * *focal - 0.5;
}

static vg_view view_of_map(const vg_view *frame, const vg_lens *lens, int cell_side, double slack)
{
    const spread across = spread_of(frame->width, frame->fx, frame->cx);
    const spread down = spread_of(frame->height, frame->fy, frame->cy);
    const double corner = widest_of(across) * widest_of(across) + widest_of(down) * widest_of(down);
    const bool is_pinhole = lens->model == VG_PINHOLE;
    const double stretch = is_pinhole ? 1 : sqrt(fmax(lens->max_squared / corner, 1));
    const double widest = is_pinhole ? WIDEST_PINHOLE : WIDEST_THROUGH_LENS;
    vg_view view = {.width = cells_across(frame->width, cell_side),
                    .height = cells_across(frame->height, cell_side),
                    .min_depth = fmax(frame->min_depth - slack, frame->min_depth / 2),
                    .max_depth = frame->max_depth + slack};
    cover(across, stretch, widest, &view.width, &view.fx, &view.cx);
    cover(down, stretch, widest, &view.height, &view.fy, &view.cy);
    memcpy(view.pose, frame->pose, sizeof view.pose);
    return view;
}

static vg_depth_source source_of(const vg_input *input, const hc_rows *arrays, vg_lens lens,
                                 int cell_side)
{
    return (vg_depth_source){vg_depth_image_of(input, &arrays[VG_DEPTH_INPUT]),
                             {arrays[VG_MASK_INPUT], arrays[VG_WEIGHT_INPUT]},
                             lens,
                             input->view.width,
                             input->view.height,
                             cell_side};
}

/* Takes the next `bytes` of `memory`, or only counts them if that is NULL. */
static void *take(char *memory, size_t *used, size_t bytes)
{
    *used += bytes;
    return memory ? memory + *used - bytes : NULL;
}

/* Returns the bytes that the levels need. */
static size_t lay_out(const vg_depth_source sources[VG_IMAGES], char *memory, vg_pyramids *pyramids)
{
    size_t used = 0;
    for (int i = 0; i < VG_LEVELS * VG_IMAGES; i++) {
        const vg_depth_source *source = &sources[i % VG_IMAGES];
        const int side = source->cell_side << i / VG_IMAGES;
        vg_level *level = &pyramids->levels[i / VG_IMAGES][i % VG_IMAGES];
        level->width = cells_across(source->width, side);
        level->height = cells_across(source->height, side);
        level->cells =
            hc_divide_up((uint32_t)(level->width * level->height), VG_GROUP_CELLS) * VG_GROUP_CELLS;
        level->cell_angle = (float)side / fminf(source->lens.focal.x, fabsf(source->lens.focal.y));
        for (int axis = 0; axis < 3; axis++) {
            level->points[axis] = take(memory, &used, level->cells * sizeof(float));
        }
        /* The frame's finest level is too noisy to have normals. */
        level->planes =
            i == VG_FRAME_IMAGE ? NULL : take(memory, &used, level->cells * sizeof(vg_tangent));
    }
    return used;
}

static uint32_t groups_for(const vg_level levels[VG_IMAGES])
{
    return VG_IMAGES * HC_MAX(levels[VG_FRAME_IMAGE].cells, levels[VG_MAP_IMAGE].cells) /
           VG_BUILT_TOGETHER;
}

static bool fill_levels(hc_device *device, vg_gather_args *gather, const vg_pyramids *pyramids)
{
    memcpy(gather->levels, pyramids->levels[0], sizeof gather->levels);
    bool done = HC_LAUNCH(device, vg_gather_points, gather, groups_for(gather->levels));
    for (int level = 0; done && level < VG_LEVELS; level++) {
        vg_level_args args = {.span = level == 0 ? 2 : 1};
        memcpy(args.levels, pyramids->levels[level], sizeof args.levels);
        memcpy(args.finer, pyramids->levels[HC_MAX(level - 1, 0)], sizeof args.finer);
        const uint32_t groups = groups_for(args.levels);
        done = (level == 0 || HC_LAUNCH(device, vg_halve_points, &args, groups)) &&
               HC_LAUNCH(device, vg_fit_tangents, &args, groups);
    }
    return done;
}

bool vg_build_images(vg_outliner *outliner, const vg_input *input, const vg_lens *lens,
                     uint32_t min_weight, double slack, vg_images *images)
{
    vg_grid *grid = outliner->grid;
    hc_device *device = grid->device;
    const int cell_side = choose_cell_side(&input->view);
    vg_input seen = {.view = view_of_map(&input->view, lens, cell_side, slack), .depth_scale = 1};
    const vg_view *view = &seen.view;
    images->pyramids.map_lens =
        (vg_lens){.focal = {(float)view->fx, (float)view->fy},
                  .centre = {(float)(view->cx + 0.5), (float)(view->cy + 0.5)}};
    const double x = widest_of(spread_of(view->width, view->fx, view->cx));
    const double y = widest_of(spread_of(view->height, view->fy, view->cy));
    images->reach = (float)(view->max_depth * sqrt(1 + x * x + y * y));

    const size_t row_bytes = (size_t)view->width * sizeof(float);
    hc_rows arrays[VG_INPUTS] = {[VG_DEPTH_INPUT] = input->arrays[VG_DEPTH_INPUT],
                                 [VG_MASK_INPUT] = input->arrays[VG_MASK_INPUT],
                                 [VG_WEIGHT_INPUT] = input->arrays[VG_WEIGHT_INPUT]};
    vg_frustum frustum;
    hc_buffer depth = {0};
    bool done = vg_make_frustum(view, &grid->desc, &frustum, &device->error) &&
                hc_allocate(device, &depth, HC_DEVICE, row_bytes * (size_t)view->height) &&
                vg_queue_depth_cast(outliner, &frustum, min_weight, &depth) &&
                hc_stage(device, arrays, VG_INPUTS);
    seen.arrays[VG_DEPTH_INPUT] = hc_packed_rows(&depth, row_bytes);
    vg_gather_args gather = {
        .sources = {source_of(input, arrays, *lens, cell_side),
                    source_of(&seen, seen.arrays, images->pyramids.map_lens, 1)},
        .widest = (float)(lens->model == VG_PINHOLE ? WIDEST_PINHOLE : WIDEST_THROUGH_LENS)};
    done = done && hc_allocate(device, &images->memory, HC_DEVICE,
                               lay_out(gather.sources, NULL, &images->pyramids));
    lay_out(gather.sources, images->memory.data, &images->pyramids);
    done = done && fill_levels(device, &gather, &images->pyramids);
    hc_release(device, &depth);
    return done;
}
