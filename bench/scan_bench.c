#include "bench/scan_bench.h"

#include "bench/choices.h"
#include "bench/sizes.h"

enum { SOME_FRAMES_COUNT = 20 };

svx_map_desc scan_bench_presized(const scan_bench *setup)
{
    svx_map_desc desc = setup->job.map_desc;
    /* Frames also touch blocks that never become active. */
    desc.initial_blocks = setup->result.info.blocks * 5 / 4;
    return desc;
}

bool trial_end_call(trial *run, svx_status status, GError **error)
{
    run->ms = clock_ms() - run->ms;
    return plugin_ok(status, &run->cause, error);
}

bool trial_make_array(trial *run, svx_format format, size_t count, size_t bytes, svx_array *array,
                      GError **error)
{
    *array = (svx_array){.memory = run->place->memory, .format = format, .count = count};
    if (run->flags & PINNED) {
        const svx_buffer *lent = NULL;
        if (!PLAIN_CALL(run, error, api->allocate, run->setup->map, SVX_MEMORY_PINNED,
                        count * bytes, &lent)) {
            return false;
        }
        array->data = lent->data;
        g_ptr_array_add(run->buffers, (void *)lent);
        return true;
    }
    if (!run->place->calls->allocate(count * bytes, &array->data, error)) {
        return false;
    }
    g_ptr_array_add(run->buffers, array->data);
    return true;
}

/* ---- One case ---- */

typedef struct figures {
    double ms, amount, target;
    JsonObject *details;
} figures;

typedef struct measurement {
    const bench_case *which;
    trial *run;
    figures *found;
} measurement;

static size_t calls_in_run(const trial *run)
{
    size_t frames = run->setup->frames.count;
    if (run->flags & SOME_FRAMES) {
        return MIN(frames, SOME_FRAMES_COUNT);
    }
    return run->flags & (EACH_FRAME | LIVE) ? frames : 1;
}

void trial_drop_own_map(trial *run)
{
    if (run->map != run->setup->map) {
        run->plugin->api->destroy_map(run->map);
    }
    run->map = NULL;
    run->revision = 0;
}

static bool fuse_live_frame(trial *run, GError **error)
{
    const fusion *job = &run->setup->job;
    if (run->frame == 0) {
        const svx_map_desc desc = scan_bench_presized(run->setup);
        trial_drop_own_map(run);
        if (!fusion_create_map(job, &desc, &run->map, error)) {
            return false;
        }
    }
    const observation seen = {.frame = run->setup->frames.items[run->frame].resident};
    return fusion_integrate(job, run->map, run->frame, &seen, NULL, error) &&
           fusion_wait(job, run->map, run->frame, error);
}

static bool time_run(const void *context, double *ms, GError **error)
{
    const measurement *self = context;
    trial *run = self->run;
    size_t calls = calls_in_run(run);
    double total_ms = 0;
    double total_amount = 0;
    for (size_t i = 0; i < calls; i++) {
        run->frame = i * run->setup->frames.count / calls;
        if (((run->flags & LIVE) && !fuse_live_frame(run, error)) ||
            !self->which->call(run, error)) {
            return false;
        }
        total_ms += run->ms;
        total_amount += run->amount;
    }
    *ms = total_ms / (double)calls;
    if (run->warming_up) {
        self->found->amount = total_amount / (double)calls;
        self->found->target = run->target;
    }
    run->warming_up = false;
    return true;
}

static bool measure(const scan_bench *setup, const bench_case *which, figures *found,
                    GError **error)
{
    const device *place = which->flags & VIA_HOST ? &setup->host : &setup->own;
    GDestroyNotify release = place->calls->release;
    if (which->flags & PINNED) {
        place = &setup->pinned;
        release = (GDestroyNotify)setup->job.plugin.api->release;
    }
    g_autoptr(GPtrArray) buffers = g_ptr_array_new_with_free_func(release);
    trial run = {.setup = setup,
                 .plugin = &setup->job.plugin,
                 .flags = which->flags,
                 .place = place,
                 .map = setup->map,
                 .warming_up = true,
                 .details = found->details,
                 .buffers = buffers};
    bool measured =
        (!which->prepare || which->prepare(&run, error)) &&
        median_ms(time_run, &(measurement){which, &run, found}, setup->repeats, &found->ms, error);
    trial_drop_own_map(&run);
    g_free(run.state);
    return measured;
}

/* ---- All cases ---- */

static void print_heading(const fusion_result *result)
{
    const svx_map_info *info = &result->info;
    device_report_print(DEVICE_REPORT(info));
    printf("%" PRIu64 " frames at %g m\n", info->frames_fused, info->voxel_size);
    printf("%" PRIu64 " blocks, %" PRIu64 " vertices, %" PRIu64
           " triangles, %.2f square metres, digest " DIGEST_FORMAT "\n",
           info->blocks, result->vertices, result->triangles, result->area, result->digest);
    printf("%.1f MB held on the GPU, %.1f MB on the host\n", (double)info->device_bytes / 1e6,
           (double)info->host_bytes / 1e6);
}

/* A figure that follows a case's time. One without a key is left out. */
static void add_beside(JsonObject *report, GString *line, const char *key, double value)
{
    if (key) {
        json_object_set_double_member(report, key, value);
        g_string_append_printf(line, "   %s %.*f", key, value >= 10 ? 0 : 3, value);
    }
}

static void add_details(JsonObject *report, GString *line, JsonObject *details)
{
    g_autoptr(GList) keys = json_object_get_members(details);
    for (const GList *key = keys; key; key = key->next) {
        JsonNode *value = json_object_get_member(details, key->data);
        json_object_set_member(report, key->data, json_node_copy(value));
        g_string_append_printf(line, "\n  %-32s ", (const char *)key->data);
        if (json_node_get_value_type(value) == G_TYPE_STRING) {
            g_string_append(line, json_node_get_string(value));
        } else {
            g_string_append_printf(line, "%10.4g", json_node_get_double(value));
        }
    }
}

static void add_figures(JsonObject *report, const bench_case *which, figures found, bool print)
{
    g_autoptr(GString) line = g_string_new(NULL);
    json_object_set_double_member(report, which->key, found.ms);
    add_beside(report, line, which->amount_key, found.amount);
    add_beside(report, line, which->target_key, found.target);
    if (which->against && json_object_has_member(report, which->against)) {
        g_autofree char *key = g_strconcat(which->key, "_ratio", NULL);
        add_beside(report, line, key,
                   found.ms / json_object_get_double_member(report, which->against));
    }
    add_details(report, line, found.details);
    if (print) {
        printf("%-34s %10.4f%s\n", which->key, found.ms, line->str);
        (void)fflush(stdout); /* a case may take many seconds */
    }
}

/* A case that fails is left out of the report, and named in the error once all have run. */
static bool run_cases(const scan_bench *setup, const bench_case *cases, const choices *chosen,
                      GError **error)
{
    bool json = setup->job.options->common.json;
    g_autoptr(JsonObject) report = fusion_result_to_json(&setup->job, &setup->result);
    json_object_set_int_member(report, "repeats", setup->repeats);
    json_object_set_double_member(report, "mean_blocks_touched", setup->blocks_touched);
    json_object_set_double_member(report, "frame_bytes", frames_mean_bytes(&setup->frames));
    json_object_set_double_member(report, "voxel_bytes", voxel_bytes(&setup->result.info));
    json_object_set_double_member(report, "mesh_bytes", setup->mesh_bytes);
    g_autoptr(GString) failures = g_string_new(NULL);
    if (!json) {
        print_heading(&setup->result);
    }
    for (const bench_case *which = cases; which->key; which++) {
        bool repeats_another = (which->flags & VIA_HOST) && setup->own.memory == SVX_MEMORY_HOST;
        if (repeats_another || !choices_include(chosen, which->key)) {
            continue;
        }
        g_autoptr(JsonObject) details = json_object_new();
        figures found = {.details = details};
        g_autoptr(GError) failure = NULL;
        if (measure(setup, which, &found, &failure)) {
            add_figures(report, which, found, !json);
        } else {
            g_string_append_printf(failures, "%s%s: %s", failures->len ? "\n" : "", which->key,
                                   failure->message);
        }
    }
    if (json) {
        print_json(report);
    }
    return failures->len == 0 || HOST_FAIL(error, "%s", failures->str);
}

/* ---- Setting up ---- */

static bool fuse_whole_scan(scan_bench *setup, GError **error)
{
    const fusion *job = &setup->job;
    if (!fusion_create_map(job, &job->map_desc, &setup->map, error) ||
        !frames_load(&setup->frames, job->source, error)) {
        return false;
    }
    for (size_t i = 0; i < setup->frames.count; i++) {
        const observation seen = {.frame = setup->frames.items[i].on_host};
        svx_frame_report fused = {.struct_size = sizeof fused};
        if (!fusion_integrate(job, setup->map, i, &seen, NULL, error) ||
            !fusion_wait_for_report(job, setup->map, i, &fused, error)) {
            return false;
        }
        setup->blocks_touched += (double)fused.blocks_touched / (double)setup->frames.count;
    }
    const svx_mesh *mesh = NULL;
    bool fused = fusion_flush(job, setup->map, error) &&
                 fusion_result_measure(job, setup->map, &setup->result, &mesh, error);
    setup->mesh_bytes = fused ? mesh_bytes(mesh) : 0;
    job->plugin.api->release(mesh);
    return fused && (setup->result.info.blocks > 0 ||
                     HOST_FAIL(error, "nothing was fused, so there is nothing to time; "
                                      "'slabvox fuse' says why"));
}

static bool open_devices(scan_bench *setup, GError **error)
{
    const svx_map_info *info = &setup->result.info;
    if (!device_open(&setup->host, SVX_DEVICE_CPU, 0, error)) {
        return false;
    }
    setup->pinned = (device){.calls = setup->host.calls, .memory = SVX_MEMORY_PINNED};
    return device_open(&setup->own, info->device, info->cuda_index, error) &&
           (info->device == SVX_DEVICE_CPU || frames_upload(&setup->frames, &setup->own, error));
}

static bool check_only(const choices *chosen, const bench_case *cases, GError **error)
{
    for (const bench_case *which = cases; which->key; which++) {
        if (choices_include(chosen, which->key)) {
            return true;
        }
    }
    return choices_fail_as_empty(chosen, error);
}

bool scan_bench_run(const benchmark *self, int argc, char **argv, GError **error)
{
    g_auto(choices) chosen;
    choices_init(&chosen);
    g_auto(fusion_options) options = fusion_options_default();
    options.max_depth = 4;
    options.min_weight = 4;
    scan_bench setup = {0};
    bool timed = fusion_options_parse(&options, self->purpose, chosen.entries, argc, argv, error) &&
                 choices_read(&chosen, &setup.repeats, &options.map, error) &&
                 check_only(&chosen, self->cases, error) &&
                 fusion_open(&setup.job, &options, error) && fuse_whole_scan(&setup, error) &&
                 open_devices(&setup, error) && run_cases(&setup, self->cases, &chosen, error);
    if (setup.map) {
        setup.job.plugin.api->destroy_map(setup.map);
    }
    frames_clear(&setup.frames);
    device_close(&setup.own);
    device_close(&setup.host);
    fusion_close(&setup.job);
    return timed;
}
