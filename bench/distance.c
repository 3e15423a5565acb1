#include "bench/distance.h"

#include "bench/filling.h"
#include "bench/view_updates.h"

#include <math.h>

#define RANGE 2.0      /* metres */
#define WALL_RANGE 0.3 /* metres */

enum { QUERIES = 1000000, BOX_SIDE = 128, SLICE_LAYERS = 20, SEED = 1 };

static svx_distance_desc field_desc(const trial *run)
{
    const double voxel_size = run->setup->result.info.voxel_size;
    return (svx_distance_desc){
        .struct_size = sizeof(svx_distance_desc),
        .min_weight = run->setup->job.options->min_weight,
        .range = CLAMP(RANGE, 2 * voxel_size, SVX_MAX_DISTANCE_VOXELS * voxel_size)};
}

/* ---- Keeping the field ---- */

static bool time_update(trial *run, GError **error)
{
    const svx_distance_desc desc = field_desc(run);
    return TIME_CALL(run, error, distance->update, run->map, &desc, NULL);
}

static bool measure_memory(trial *run, double *bytes, GError **error)
{
    svx_map_info info;
    const bool measured = plugin_map_info(run->plugin, run->map, &info, error);
    *bytes = (double)(info.device == SVX_DEVICE_CUDA ? info.device_bytes : info.host_bytes);
    return measured;
}

static bool time_first_field(trial *run, GError **error)
{
    double with = 0;
    double without = 0;
    const bool timed = PLAIN_CALL(run, error, distance->discard, run->map) &&
                       time_update(run, error) && measure_memory(run, &with, error) &&
                       PLAIN_CALL(run, error, distance->discard, run->map) &&
                       measure_memory(run, &without, error);
    run->amount = with - without;
    return timed;
}

/* A copy of the finished map, with its field, for the cases that change it. */
static bool prepare_copy(trial *run, GError **error)
{
    return create_trial_map(run, &run->map, error) && fill_map(run, run->map, error) &&
           time_update(run, error);
}

/* Every block has changed, so all is computed again. */
static bool time_whole_field(trial *run, GError **error)
{
    return fill_map(run, run->map, error) && time_update(run, error);
}

static bool time_after_frame(trial *run, GError **error)
{
    return fuse_frames(run, run->map, run->frame, run->frame + 1, error) && time_update(run, error);
}

static bool time_after_corner(trial *run, GError **error)
{
    const svx_distance_desc desc = {.struct_size = sizeof desc, .range = WALL_RANGE};
    return observe_wall_corner(run, error) &&
           TIME_CALL(run, error, distance->update, run->map, &desc, NULL);
}

/* ---- Reading it ---- */

typedef struct reading {
    svx_distance_desc desc;
    svx_distance_arrays arrays;
    svx_array points;
    svx_voxel_box box;
    svx_slice slice;
} reading;

static reading *start_reading(trial *run, size_t count, GError **error)
{
    reading *job = run->state = g_new0(reading, 1);
    svx_distance_arrays *arrays = &job->arrays;
    job->desc = field_desc(run);
    arrays->struct_size = sizeof *arrays;
    return trial_make_array(run, SVX_FORMAT_F32, count, 4, &arrays->distance, error) &&
                   trial_make_array(run, SVX_FORMAT_F32X3, count, 12, &arrays->gradient, error) &&
                   trial_make_array(run, SVX_FORMAT_U8, count, 1, &arrays->state, error) &&
                   time_update(run, error)
               ? job
               : NULL;
}

/* Sets the amount to the share of elements that are within range of a surface. */
static bool count_near(trial *run, GError **error)
{
    const reading *job = run->state;
    const size_t count = run->warming_up ? job->arrays.distance.count : 0;
    g_autofree float *distances = g_new(float, count + 1);
    if (!run->place->calls->copy(distances, job->arrays.distance.data, count * sizeof(float),
                                 error)) {
        return false;
    }
    run->amount = 0;
    for (size_t i = 0; i < count; i++) {
        run->amount += (fabsf(distances[i]) < 0.999 * job->desc.range) / (double)count;
    }
    return true;
}

static bool prepare_points(trial *run, GError **error)
{
    const svx_map_info *info = &run->setup->result.info;
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autofree float *points = g_new(float, 3 * QUERIES);
    for (size_t i = 0; i < 3 * QUERIES; i++) {
        const double world =
            g_rand_double_range(random, info->bounds.min[i % 3], info->bounds.max[i % 3]);
        points[i] = (float)(world - info->origin[i % 3]);
    }
    reading *job = start_reading(run, QUERIES, error);
    return job && trial_make_array(run, SVX_FORMAT_F32X3, QUERIES, 12, &job->points, error) &&
           run->place->calls->copy(job->points.data, points, 12 * (size_t)QUERIES, error);
}

static bool time_points_of_field(trial *run, GError **error)
{
    const reading *job = run->state;
    return TIME_CALL(run, error, distance->sample, run->map, &job->desc, &job->points,
                     &job->arrays) &&
           count_near(run, error);
}

static double middle_of_map(const trial *run, int axis)
{
    const svx_box *bounds = &run->setup->result.info.bounds;
    return (bounds->min[axis] + bounds->max[axis]) / 2;
}

static bool prepare_box(trial *run, GError **error)
{
    const svx_map_info *info = &run->setup->result.info;
    reading *job = start_reading(run, BOX_SIDE * BOX_SIDE * BOX_SIDE, error);
    for (int axis = 0; job && axis < 3; axis++) {
        const double middle = (middle_of_map(run, axis) - info->origin[axis]) / info->voxel_size;
        job->box.first[axis] = (int32_t)middle - BOX_SIDE / 2;
        job->box.size[axis] = BOX_SIDE;
    }
    return job;
}

static bool time_box_of_field(trial *run, GError **error)
{
    const reading *job = run->state;
    return TIME_CALL(run, error, distance->read_box, run->map, &job->desc, &job->box,
                     &job->arrays) &&
           count_near(run, error);
}

/* Across y, through the middle of the map. */
static bool prepare_slice(trial *run, GError **error)
{
    const svx_map_info *info = &run->setup->result.info;
    const double *min = info->bounds.min;
    const double *max = info->bounds.max;
    const svx_slice plan = {
        .struct_size = sizeof plan,
        .width = (uint32_t)MIN((max[2] - min[2]) / info->voxel_size, SVX_MAX_IMAGE_SIDE),
        .height = (uint32_t)MIN((max[0] - min[0]) / info->voxel_size, SVX_MAX_IMAGE_SIDE),
        .pose = {0, 1, 0, min[0], 0, 0, 1, middle_of_map(run, 1), 1, 0, 0, min[2], 0, 0, 0, 1},
        .high = (SLICE_LAYERS - 1) * info->voxel_size};
    reading *job = start_reading(run, (size_t)plan.width * plan.height, error);
    if (job) {
        job->slice = plan;
    }
    return job;
}

static bool time_slice(trial *run, GError **error)
{
    const reading *job = run->state;
    return TIME_CALL(run, error, distance->read_slice, run->map, &job->desc, &job->slice,
                     &job->arrays) &&
           count_near(run, error);
}

bool bench_distance(int argc, char **argv, GError **error)
{
    static const bench_case cases[] = {
        {"first_field_ms", time_first_field, .amount_key = "field_bytes"},
        {"whole_field_ms", time_whole_field, .prepare = prepare_copy},
        {"after_frame_ms", time_after_frame, SOME_FRAMES, .prepare = prepare_copy},
        {"after_corner_1k_ms", time_after_corner, SOME_FRAMES, .prepare = prepare_small_wall},
        {"after_corner_100k_ms", time_after_corner, SOME_FRAMES, .prepare = prepare_large_wall},
        {"points_ms", time_points_of_field, 0, prepare_points, .amount_key = "points_near_share"},
        {"points_to_host_ms", time_points_of_field, VIA_HOST, .prepare = prepare_points},
        {"box_ms", time_box_of_field, 0, prepare_box, .amount_key = "box_near_share"},
        {"box_to_host_ms", time_box_of_field, VIA_HOST, .prepare = prepare_box},
        {"slice_ms", time_slice, 0, prepare_slice, .amount_key = "slice_near_share"},
        {"slice_to_host_ms", time_slice, VIA_HOST, .prepare = prepare_slice},
        {"ms_per_frame", time_fusion, .flags = WAIT_AFTER_EACH},
        {"ms_per_frame_free_space", time_fusion, WAIT_AFTER_EACH | FREE_SPACE,
         .against = "ms_per_frame"},
        {"ms_per_frame_queued_free_space", time_fusion, .flags = FREE_SPACE},
        {0},
    };
    return scan_bench_run(&(benchmark){BENCH_DISTANCE_PURPOSE, .cases = cases}, argc, argv, error);
}
