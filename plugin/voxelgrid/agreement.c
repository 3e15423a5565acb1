#include "plugin/voxelgrid/agreement.h"

#include "plugin/voxelgrid/agreement_kernels.h"
#include "plugin/voxelgrid/intake.h"
#include "plugin/voxelgrid/raycast.h"

#include <stdlib.h>

enum { MOST_SAMPLES = 4096 };

#define RANGE_TOLERANCE 0.02 /* of the measured range, on top of the truncation distance */

#define ROWS_OF(array, count) ((hc_rows){array, count, sizeof *(array), sizeof *(array), HC_HOST})

typedef struct samples {
    float points[MOST_SAMPLES][3]; /* in the sensor's frame */
    double origins[MOST_SAMPLES][3];
    float directions[MOST_SAMPLES][3];
    float measured[MOST_SAMPLES], mapped[MOST_SAMPLES]; /* ranges */
} samples;

static bool check_sensor(vg_grid *grid, const vg_input *input, vg_lens *lens)
{
    vg_intake intake = {0};
    const bool sound = input->is_cloud ? vg_make_sensor(&input->view, &grid->desc,
                                                        &intake.frame.camera, &grid->device->error)
                                       : vg_plan_intake(grid, input, &intake);
    *lens = intake.frame.lens;
    return sound;
}

static bool pick(vg_grid *grid, const vg_input *input, samples *picked, uint32_t *count)
{
    hc_device *device = grid->device;
    vg_pick_args args = {.width = input->is_cloud ? 1 : (uint32_t)input->view.width};
    memcpy(args.arrays, input->arrays, sizeof args.arrays);
    args.arrays[VG_COLOR_INPUT] = (hc_rows){0};
    *count = (uint32_t)HC_MIN(args.arrays[VG_DEPTH_INPUT].count * args.width, MOST_SAMPLES);
    args.extent = (hc_extent)HC_EXTENT(*count);
    hc_rows points = ROWS_OF(picked->points, *count);
    hc_stand_ins stand_ins = {0};
    bool done = check_sensor(grid, input, &args.lens) &&
                hc_reach(device, &stand_ins, &points, HC_OUTPUT) &&
                hc_stage(device, args.arrays, VG_INPUTS);
    args.depth = vg_depth_image_of(input, &args.arrays[VG_DEPTH_INPUT]);
    args.points = points.data;
    done = done && (input->is_cloud ? HC_LAUNCH_EACH(device, vg_pick_point, &args)
                                    : HC_LAUNCH_EACH(device, vg_pick_pixel, &args));
    return hc_stand_ins_finish(device, &stand_ins, done);
}

/* Returns how many of the points are usable, and gives each of those a ray. */
static uint32_t aim(const vg_view *view, uint32_t count, samples *picked)
{
    uint32_t rays = 0;
    for (uint32_t i = 0; i < count; i++) {
        const float *point = picked->points[i];
        for (int axis = 0; axis < 3; axis++) {
            const double *row = view->pose[axis];
            picked->directions[rays][axis] =
                (float)(row[0] * point[0] + row[1] * point[1] + row[2] * point[2]);
            picked->origins[rays][axis] = row[3];
        }
        picked->measured[rays] = sqrtf(vg_squared_length(picked->directions[rays]));
        rays += picked->measured[rays] > 0;
    }
    return rays;
}

static int compare_floats(const void *left, const void *right)
{
    const float a = *(const float *)left;
    const float b = *(const float *)right;
    return (a > b) - (a < b);
}

static double median(float *values, uint32_t count)
{
    qsort(values, count, sizeof *values, compare_floats);
    return count ? values[count / 2] : 0;
}

static vg_agreement judge(const vg_grid_desc *grid, uint32_t rays, samples *picked)
{
    vg_agreement found = {.samples = rays};
    float *differences = picked->mapped; /* are written behind the reading */
    uint32_t hits = 0;
    for (uint32_t i = 0; i < rays; i++) {
        if (picked->mapped[i] > 0) {
            const float beyond = picked->measured[i] - picked->mapped[i];
            const double tolerance =
                grid->truncation * grid->voxel_size + RANGE_TOLERANCE * picked->measured[i];
            found.nearer += beyond < -tolerance;
            found.farther += beyond > tolerance;
            differences[hits++] = fabsf(beyond);
        }
    }
    found.agreeing = hits - found.nearer - found.farther;
    found.median_difference = median(differences, hits);
    found.median_range = median(picked->measured, rays);
    return found;
}

bool vg_compare(vg_outliner *outliner, const vg_input *input, uint32_t min_weight,
                vg_agreement *agreement)
{
    vg_grid *grid = outliner->grid;
    hc_buffer memory;
    uint32_t count = 0;
    bool done = hc_allocate(grid->device, &memory, HC_HOST, sizeof(samples)) &&
                pick(grid, input, memory.data, &count);
    if (done) {
        samples *picked = memory.data;
        const uint32_t rays = aim(&input->view, count, picked);
        const hc_rows arrays[VG_RAY_ARRAYS] = {[VG_RAY_ORIGINS] = ROWS_OF(picked->origins, rays),
                                               [VG_RAY_DIRECTIONS] =
                                                   ROWS_OF(picked->directions, rays),
                                               [VG_HIT_DEPTH] = ROWS_OF(picked->mapped, rays)};
        done = vg_cast_rays(outliner, VG_FAR_AWAY, min_weight, arrays);
        *agreement = judge(&grid->desc, done ? rays : 0, picked);
    }
    hc_release(grid->device, &memory);
    return done;
}
