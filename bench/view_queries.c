#include "bench/view_queries.h"

#include "host/cli/framing.h"

#include <math.h>
#include <string.h>

enum { QUERIES = 1000000, BOX_SIDE = 128, SEED = 1 };

typedef float triple[3];

/* ---- Arrays in the trial's memory ---- */

static size_t element_bytes(svx_format format)
{
    static const size_t bytes[] = {[SVX_FORMAT_U8] = 1,
                                   [SVX_FORMAT_U16] = 2,
                                   [SVX_FORMAT_F32] = 4,
                                   [SVX_FORMAT_F32X3] = 12,
                                   [SVX_FORMAT_RGB8] = 3};
    return bytes[format];
}

static bool make_array(trial *run, svx_format format, uint64_t count, svx_array *array,
                       GError **error)
{
    return trial_make_array(run, format, count, element_bytes(format), array, error);
}

static bool upload_triples(trial *run, const void *triples, uint64_t count, svx_array *array,
                           GError **error)
{
    return make_array(run, SVX_FORMAT_F32X3, count, array, error) &&
           run->place->calls->copy(array->data, triples, count * sizeof(triple), error);
}

/* Sets the amount to the share of elements that are not zero. Timed runs are left undisturbed. */
static bool count_nonzero(trial *run, const svx_array *array, GError **error)
{
    static const triple zero = {0};
    if (!run->warming_up) {
        return true;
    }
    size_t bytes = element_bytes(array->format);
    g_autofree uint8_t *elements = g_malloc_n(array->count, bytes);
    if (!run->place->calls->copy(elements, array->data, array->count * bytes, error)) {
        return false;
    }
    uint64_t nonzero = 0;
    for (uint64_t i = 0; i < array->count; i++) {
        nonzero += memcmp(elements + i * bytes, (const uint8_t *)zero, bytes) != 0;
    }
    run->amount = (double)nonzero / (double)array->count;
    return true;
}

/* In host memory, for the caller to release. NULL if there are none. */
static const svx_mesh *surface_points(trial *run, GError **error)
{
    const svx_mesh_desc desc = fusion_mesh_desc(&run->setup->job, SVX_MEMORY_HOST);
    const svx_mesh *points = NULL;
    bool found = (run->setup->result.vertices > 0 ||
                  HOST_FAIL(error, "the map has no surface; 'slabvox fuse' says why")) &&
                 PLAIN_CALL(run, error, mesh->extract_points, run->map, &desc, &points);
    return found ? points : NULL;
}

/* ---- Cameras and rays ---- */

typedef struct casting {
    svx_cast_desc outputs;
    svx_camera overview;
    svx_rays rays;
} casting;

/* The frame's own camera, with as wide a field of view, at the case's size. */
static svx_camera frame_camera(const trial *run)
{
    const svx_frame *frame = &run->setup->frames.items[run->frame].on_host;
    svx_camera camera = {.struct_size = sizeof camera,
                         .width = 640,
                         .height = 480,
                         .min_depth = run->setup->job.options->min_depth,
                         .max_depth = run->setup->job.max_depth};
    if (run->flags & (THUMBNAIL | FULL_HD)) {
        camera.width = run->flags & THUMBNAIL ? 80 : 1920;
        camera.height = run->flags & THUMBNAIL ? 60 : 1080;
    }
    double scale = (double)camera.width / frame->depth.width;
    camera.fx = frame->fx * scale;
    camera.fy = frame->fy * scale;
    camera.cx = (frame->cx - (frame->depth.width - 1) / 2.0) * scale + (camera.width - 1) / 2.0;
    camera.cy = (frame->cy - (frame->depth.height - 1) / 2.0) * scale + (camera.height - 1) / 2.0;
    memcpy(camera.pose, frame->pose, sizeof camera.pose);
    return camera;
}

bool time_frustum(trial *run, GError **error)
{
    const svx_camera camera = frame_camera(run);
    const svx_block_list *list = NULL;
    if (!TIME_CALL(run, error, view->list_blocks, run->map, &camera, run->place->memory, &list)) {
        return false;
    }
    run->amount = (double)list->keys.count;
    run->plugin->api->release(list);
    return true;
}

static bool prepare_casting(trial *run, uint64_t count, GError **error)
{
    casting *state = run->state = g_new0(casting, 1);
    svx_cast_desc *outputs = &state->outputs;
    state->rays.struct_size = sizeof state->rays;
    outputs->struct_size = sizeof *outputs;
    outputs->min_weight = run->setup->job.options->min_weight;
    return make_array(run, SVX_FORMAT_F32, count, &outputs->depth, error) &&
           ((run->flags & ONLY_DEPTH) ||
            (make_array(run, SVX_FORMAT_F32X3, count, &outputs->normal, error) &&
             make_array(run, SVX_FORMAT_RGB8, count, &outputs->color, error)));
}

static bool find_overview(trial *run, uint32_t width, uint32_t height, GError **error)
{
    const svx_mesh *points = surface_points(run, error);
    if (!points) {
        return false;
    }
    const framing view = framing_of_scan(run->setup->job.source, &points->positions,
                                         &run->setup->job.map_desc, (double)width / height);
    ((casting *)run->state)->overview = framing_camera(&view, width, height);
    run->plugin->api->release(points);
    return true;
}

bool prepare_raycast(trial *run, GError **error)
{
    const svx_camera camera = frame_camera(run);
    return prepare_casting(run, (uint64_t)camera.width * camera.height, error) &&
           (!(run->flags & OVERVIEW) || find_overview(run, camera.width, camera.height, error));
}

bool time_raycast(trial *run, GError **error)
{
    const casting *state = run->state;
    const svx_camera camera = run->flags & OVERVIEW ? state->overview : frame_camera(run);
    return TIME_CALL(run, error, view->raycast, run->map, &camera, &state->outputs) &&
           count_nonzero(run, &state->outputs.depth, error);
}

static bool upload_rays(trial *run, const void *origins, const void *directions, uint64_t count,
                        GError **error)
{
    svx_rays *rays = &((casting *)run->state)->rays;
    return upload_triples(run, origins, count, &rays->origins, error) &&
           upload_triples(run, directions, count, &rays->directions, error);
}

static bool time_casting(trial *run, const svx_rays *rays, GError **error)
{
    const svx_cast_desc *outputs = &((const casting *)run->state)->outputs;
    return TIME_CALL(run, error, view->cast_rays, run->map, rays, outputs) &&
           count_nonzero(run, &outputs->depth, error);
}

bool prepare_pick(trial *run, GError **error)
{
    size_t count = run->setup->frames.count;
    g_autofree triple *origins = g_new(triple, count);
    g_autofree triple *directions = g_new(triple, count);
    for (size_t i = 0; i < count; i++) {
        const double *pose = run->setup->frames.items[i].on_host.pose;
        for (size_t axis = 0; axis < 3; axis++) {
            directions[i][axis] = (float)pose[4 * axis + 2];
            origins[i][axis] = (float)pose[4 * axis + 3];
        }
    }
    return prepare_casting(run, 1, error) && upload_rays(run, origins, directions, count, error);
}

bool time_pick(trial *run, GError **error)
{
    svx_rays one = ((const casting *)run->state)->rays;
    one.origins.data = (triple *)one.origins.data + run->frame;
    one.directions.data = (triple *)one.directions.data + run->frame;
    one.origins.count = one.directions.count = 1;
    return time_casting(run, &one, error);
}

bool prepare_rays(trial *run, GError **error)
{
    const svx_box *bounds = &run->setup->result.info.bounds;
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autofree triple *origins = g_new(triple, QUERIES);
    g_autofree triple *directions = g_new(triple, QUERIES);
    for (size_t i = 0; i < QUERIES; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            origins[i][axis] =
                (float)g_rand_double_range(random, bounds->min[axis], bounds->max[axis]);
            directions[i][axis] = (float)g_rand_double_range(random, -1, 1);
        }
    }
    return prepare_casting(run, QUERIES, error) &&
           upload_rays(run, origins, directions, QUERIES, error);
}

bool time_rays(trial *run, GError **error)
{
    return time_casting(run, &((const casting *)run->state)->rays, error);
}

/* ---- The field ---- */

bool prepare_sample(trial *run, GError **error)
{
    const svx_mesh *surface = surface_points(run, error);
    if (!surface) {
        return false;
    }
    double voxel_size = run->setup->result.info.voxel_size;
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autofree triple *points = g_new(triple, QUERIES);
    for (size_t i = 0; i < QUERIES; i++) {
        const float *vertex =
            ((triple *)surface->positions.data)[g_rand_int(random) % surface->positions.count];
        for (size_t axis = 0; axis < 3; axis++) {
            points[i][axis] =
                vertex[axis] + (float)(g_rand_double_range(random, -1, 1) * voxel_size);
        }
    }
    run->plugin->api->release(surface);

    svx_sample_desc *desc = run->state = g_new0(svx_sample_desc, 1);
    desc->struct_size = sizeof *desc;
    desc->min_weight = run->setup->job.options->min_weight;
    return upload_triples(run, points, QUERIES, &desc->points, error) &&
           make_array(run, SVX_FORMAT_U8, QUERIES, &desc->known, error) &&
           make_array(run, SVX_FORMAT_F32, QUERIES, &desc->distance, error) &&
           make_array(run, SVX_FORMAT_F32X3, QUERIES, &desc->gradient, error) &&
           make_array(run, SVX_FORMAT_F32, QUERIES, &desc->weight, error) &&
           make_array(run, SVX_FORMAT_RGB8, QUERIES, &desc->color, error);
}

bool time_sample(trial *run, GError **error)
{
    const svx_sample_desc *desc = run->state;
    return TIME_CALL(run, error, field->sample, run->map, desc) &&
           count_nonzero(run, &desc->known, error);
}

typedef struct dense_copy {
    svx_voxel_box box;
    svx_voxel_arrays voxels;
} dense_copy;

bool prepare_box(trial *run, GError **error)
{
    const svx_mesh *surface = surface_points(run, error);
    if (!surface) {
        return false;
    }
    dense_copy *state = run->state = g_new0(dense_copy, 1);
    const float *middle = ((triple *)surface->positions.data)[surface->positions.count / 2];
    for (size_t axis = 0; axis < 3; axis++) {
        state->box.first[axis] =
            (int32_t)lround(middle[axis] / run->setup->result.info.voxel_size) - BOX_SIDE / 2;
        state->box.size[axis] = BOX_SIDE;
    }
    run->plugin->api->release(surface);

    const uint64_t count = BOX_SIDE * BOX_SIDE * BOX_SIDE;
    state->voxels.struct_size = sizeof state->voxels;
    return make_array(run, SVX_FORMAT_F32, count, &state->voxels.distance, error) &&
           make_array(run, SVX_FORMAT_U16, count, &state->voxels.weight, error) &&
           make_array(run, SVX_FORMAT_RGB8, count, &state->voxels.color, error);
}

bool time_box(trial *run, GError **error)
{
    const dense_copy *state = run->state;
    return TIME_CALL(run, error, field->read_box, run->map, &state->box, &state->voxels) &&
           count_nonzero(run, &state->voxels.weight, error);
}

bool time_raw_view(trial *run, GError **error)
{
    const svx_raw_view *view = NULL;
    double start = clock_ms();
    if (!PLAIN_CALL(run, error, field->acquire_raw, run->map, &view)) {
        return false;
    }
    run->amount = (double)view->keys.count;
    run->plugin->api->release(view);
    run->ms = clock_ms() - start;
    return true;
}
