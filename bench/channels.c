/* The values are made up, and are the same for every frame. As the camera moves, a voxel so meets
 * more labels than a real segmentation would give it. */
#include "bench/channels.h"

#include "bench/filling.h"

#include <math.h>

enum { LABELS, INTENSITY, FEATURES, KINDS };
enum { FEATURE_SIZE = 64, COARSENESS = 8, LABEL_SIDE = 80 /* pixels */ };

/* A case's map has the channels that its flags name. */
enum {
    WITH_LABELS = HALF_BUDGET << 1,
    WITH_INTENSITY = WITH_LABELS << INTENSITY,
    WITH_FEATURES = WITH_LABELS << FEATURES,
    COARSE = WITH_LABELS << KINDS /* the features' image is smaller than depth, as a network's is */
};

static const struct {
    svx_channel channel;
    svx_format input, output;
    size_t input_bytes, output_bytes; /* of an element */
} kinds[KINDS] = {
    {{"label", .kind = SVX_CHANNEL_LABEL}, SVX_FORMAT_U16, SVX_FORMAT_U16, 2, 2},
    {{"intensity", .max = 255}, SVX_FORMAT_U8, SVX_FORMAT_F32, 1, 4},
    {{"feature", .size = FEATURE_SIZE, .min = -1, .max = 1},
     SVX_FORMAT_F32,
     SVX_FORMAT_F32,
     4 * FEATURE_SIZE,
     4 * FEATURE_SIZE},
};

typedef struct channel_work {
    uint32_t count;
    svx_channel channels[KINDS];
    svx_image images[KINDS];
    svx_array inputs[KINDS], outputs[KINDS]; /* with an element for each pixel of depth */
    svx_array depth, points;                 /* likewise */
} channel_work;

/* ---- Setting up ---- */

static void make_up(int kind, size_t width, size_t pixels, void *values)
{
    for (size_t i = 0; i < pixels; i++) {
        const size_t x = i % width;
        const size_t y = i / width;
        if (kind == LABELS) {
            ((uint16_t *)values)[i] = (uint16_t)(x / LABEL_SIDE + 16 * (y / LABEL_SIDE));
        } else if (kind == INTENSITY) {
            ((uint8_t *)values)[i] = (uint8_t)(x + y);
        }
        for (size_t c = 0; kind == FEATURES && c < FEATURE_SIZE; c++) {
            ((float *)values)[i * FEATURE_SIZE + c] = (float)((x * c + y) % 201) / 100 - 1;
        }
    }
}

static bool add_channel(trial *run, int kind, const svx_image *depth, GError **error)
{
    channel_work *work = run->state;
    const uint32_t index = work->count++;
    const size_t pixels = (size_t)depth->width * depth->height;
    svx_array *input = &work->inputs[index];
    g_autofree void *values = g_try_malloc_n(pixels, kinds[kind].input_bytes);
    if (!values) {
        return HOST_FAIL(error, "out of memory");
    }
    make_up(kind, depth->width, pixels, values);
    const bool made =
        trial_make_array(run, kinds[kind].input, pixels, kinds[kind].input_bytes, input, error) &&
        run->place->calls->copy(input->data, values, pixels * kinds[kind].input_bytes, error) &&
        trial_make_array(run, kinds[kind].output, pixels, kinds[kind].output_bytes,
                         &work->outputs[index], error);
    const uint32_t step = kind == FEATURES && run->flags & COARSE ? COARSENESS : 1;
    work->channels[index] = kinds[kind].channel;
    work->images[index] = (svx_image){input->data,
                                      input->memory,
                                      input->format,
                                      MAX(depth->width / step, 1),
                                      MAX(depth->height / step, 1),
                                      0};
    return made;
}

static bool prepare_values(trial *run, GError **error)
{
    const svx_image *depth = &run->setup->frames.items[0].on_host.depth;
    run->state = g_new0(channel_work, 1);
    bool made = true;
    for (int kind = 0; made && kind < KINDS; kind++) {
        made =
            !(run->flags & (unsigned)WITH_LABELS << kind) || add_channel(run, kind, depth, error);
    }
    return made;
}

static bool renew_map(trial *run, GError **error)
{
    const channel_work *work = run->state;
    svx_map_desc desc = scan_bench_presized(run->setup);
    desc.channel_count = work->count;
    memcpy(desc.channels, work->channels, work->count * sizeof *work->channels);
    trial_drop_own_map(run);
    return PLAIN_CALL(run, error, api->create_map, &desc, &run->map);
}

/* ---- The work that was done ---- */

/* Sets the amount to the share of a channel's elements that have a value. */
static bool count_valued(trial *run, const svx_array *values, GError **error)
{
    const svx_channel *channel = &((const channel_work *)run->state)->channels[0];
    const bool is_label = channel->kind == SVX_CHANNEL_LABEL;
    const size_t size = MAX(channel->size, 1);
    const size_t bytes = values->count * (is_label ? sizeof(uint16_t) : size * sizeof(float));
    g_autofree void *copy = g_malloc0(bytes + sizeof(float));
    if (bytes > 0 && !run->place->calls->copy(copy, values->data, bytes, error)) {
        return false;
    }
    double valued = 0;
    for (size_t i = 0; i < values->count; i++) {
        valued +=
            is_label ? ((uint16_t *)copy)[i] != SVX_NO_LABEL : !isnan(((float *)copy)[i * size]);
    }
    run->amount = valued / (double)MAX(values->count, 1);
    return true;
}

/* Timed runs are left undisturbed. */
static bool counts_values(const trial *run)
{
    return run->warming_up && ((const channel_work *)run->state)->count > 0;
}

static bool count_valued_vertices(trial *run, GError **error)
{
    if (!counts_values(run)) {
        return true;
    }
    const svx_mesh_desc desc = {sizeof desc, .memory = run->place->memory, .channel_mask = 1};
    const svx_mesh *points = NULL;
    const bool counted = PLAIN_CALL(run, error, mesh->extract_points, run->map, &desc, &points) &&
                         count_valued(run, &points->channels[0], error);
    run->plugin->api->release(points);
    return counted;
}

/* ---- Fusing ---- */

static bool fuse_all_frames(trial *run, GError **error)
{
    const channel_work *work = run->state;
    const loaded_frames *frames = &run->setup->frames;
    bool fused = renew_map(run, error);
    const double start = clock_ms();
    for (size_t i = 0; fused && i < frames->count; i++) {
        svx_frame frame =
            run->flags & VIA_HOST ? frames->items[i].on_host : frames->items[i].resident;
        frame.channels = work->count ? work->images : NULL;
        fused =
            fusion_integrate(&run->setup->job, run->map, i, &(observation){.frame = frame}, NULL,
                             error) &&
            (!(run->flags & WAIT_AFTER_EACH) || fusion_wait(&run->setup->job, run->map, i, error));
    }
    fused = fused && PLAIN_CALL(run, error, api->flush, run->map);
    run->ms = (clock_ms() - start) / (double)frames->count;
    return fused;
}

static bool time_frames(trial *run, GError **error)
{
    return fuse_all_frames(run, error) && count_valued_vertices(run, error);
}

/* The cloud is the scan's first vertices, as many as a frame has pixels. */
static bool prepare_cloud(trial *run, GError **error)
{
    const svx_image *depth = &run->setup->frames.items[0].on_host.depth;
    const svx_mesh *mesh = NULL;
    bool made = prepare_values(run, error) &&
                PLAIN_CALL(run, error, mesh->extract_points, run->map, NULL, &mesh);
    if (made) {
        svx_array *points = &((channel_work *)run->state)->points;
        const size_t count = MIN(mesh->positions.count, (size_t)depth->width * depth->height);
        made =
            trial_make_array(run, SVX_FORMAT_F32X3, count, mesh->positions.stride, points, error) &&
            run->place->calls->copy(points->data, mesh->positions.data,
                                    count * mesh->positions.stride, error);
    }
    run->plugin->api->release(mesh);
    return made && renew_map(run, error);
}

static bool time_cloud(trial *run, GError **error)
{
    const channel_work *work = run->state;
    const double *origin = run->setup->result.info.origin;
    const svx_cloud cloud = {
        .struct_size = sizeof cloud,
        .points = work->points,
        .pose = {1, 0, 0, origin[0], 0, 1, 0, origin[1], 0, 0, 1, origin[2], 0, 0, 0, 1},
        .channels = work->count ? work->inputs : NULL};
    const double start = clock_ms();
    const bool fused = PLAIN_CALL(run, error, sensor->integrate_cloud, run->map, &cloud, NULL) &&
                       PLAIN_CALL(run, error, api->flush, run->map);
    run->ms = clock_ms() - start;
    return fused && count_valued_vertices(run, error);
}

/* ---- Reading ---- */

static bool prepare_map(trial *run, GError **error)
{
    const svx_image *depth = &run->setup->frames.items[0].on_host.depth;
    return prepare_values(run, error) &&
           trial_make_array(run, SVX_FORMAT_F32, (size_t)depth->width * depth->height,
                            sizeof(float), &((channel_work *)run->state)->depth, error) &&
           fuse_all_frames(run, error);
}

static bool time_vertices(trial *run, GError **error)
{
    svx_mesh_desc desc = fusion_mesh_desc(&run->setup->job, run->place->memory);
    desc.channel_mask = (1U << ((const channel_work *)run->state)->count) - 1;
    const svx_mesh *mesh = NULL;
    const bool timed = TIME_CALL(run, error, mesh->extract, run->map, &desc, &mesh) &&
                       (!counts_values(run) || count_valued(run, &mesh->channels[0], error));
    run->plugin->api->release(mesh);
    return timed;
}

static bool time_image(trial *run, GError **error)
{
    const channel_work *work = run->state;
    const svx_frame *frame = &run->setup->frames.items[run->frame].on_host;
    svx_camera camera = {.struct_size = sizeof camera,
                         .width = frame->depth.width,
                         .height = frame->depth.height,
                         .fx = frame->fx,
                         .fy = frame->fy,
                         .cx = frame->cx,
                         .cy = frame->cy};
    memcpy(camera.pose, frame->pose, sizeof camera.pose);
    const svx_cast_desc desc = {.struct_size = sizeof desc,
                                .depth = work->depth,
                                .channels = work->count ? work->outputs : NULL};
    return TIME_CALL(run, error, view->raycast, run->map, &camera, &desc) &&
           (!counts_values(run) || count_valued(run, &work->outputs[0], error));
}

// clang-format off
#define WITH_KIND(stem, kind, call, flags, prepare)                                                \
    {stem kind "_ms", call, flags, prepare, stem kind "_valued_share", .against = stem "_ms"}
#define FOR_EACH_KIND(stem, call, prepare, more)                                                   \
    {stem "_ms", call, more, prepare, .against = NULL},                                            \
    WITH_KIND(stem, "_labels", call, (more) | WITH_LABELS, prepare),                               \
    WITH_KIND(stem, "_intensity", call, (more) | WITH_INTENSITY, prepare),                         \
    WITH_KIND(stem, "_features", call, (more) | WITH_FEATURES, prepare)
// clang-format on

bool bench_channels(int argc, char **argv, GError **error)
{
    static const bench_case cases[] = {
        FOR_EACH_KIND("frame", time_frames, prepare_values, WAIT_AFTER_EACH),
        FOR_EACH_KIND("queued", time_frames, prepare_values, 0),
        {"queued_coarse_features_ms", time_frames, WITH_FEATURES | COARSE, prepare_values,
         .against = "queued_ms"},
        {"from_host_coarse_features_ms", time_frames, WITH_FEATURES | COARSE | VIA_HOST,
         prepare_values, .against = NULL},
        FOR_EACH_KIND("cloud", time_cloud, prepare_cloud, 0),
        FOR_EACH_KIND("mesh", time_vertices, prepare_map, COARSE),
        FOR_EACH_KIND("raycast", time_image, prepare_map, COARSE | SOME_FRAMES),
        {0},
    };
    return scan_bench_run(&(benchmark){BENCH_CHANNELS_PURPOSE, .cases = cases}, argc, argv, error);
}
