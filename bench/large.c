/* One run, without a size hint and with a wait after each frame. */
#include "bench/large.h"

#include "bench/choices.h"
#include "bench/corridor.h"
#include "bench/scan_bench.h"
#include "bench/sizes.h"
#include "bench/view_updates.h"

#include <string.h>

typedef struct bench {
    common_options options;
    double blocks; /* to reach */
    uint32_t width, height;
    uint32_t stride; /* of the corridor's frames */
    char *save_path; /* NULL: the map is not saved */
    svx_map_desc map_desc;
    svx_plugin plugin;
    svx_map *map;
    svx_map_info info;
    device place;
    sensor_input period;
    GArray *frame_ms;
    guint first_paged; /* the frame after which the map first held paged memory; else 0 */
    JsonObject *report;
    svx_error cause;
} bench;

#define CALL(run, error, slot, ...)                                                                \
    plugin_ok((run)->plugin.slot((run)->map, __VA_ARGS__, &(run)->cause), &(run)->cause, error)

static void report(const bench *run, const char *key, double value)
{
    json_object_set_double_member(run->report, key, value);
    if (!run->options.json) {
        printf("%-34s %16.*f\n", key, value == floor(value) ? 0 : 4, value);
        (void)fflush(stdout); /* a step may take many seconds */
    }
}

/* ---- Fusing ---- */

static bool fuse_corridor(bench *run, GError **error)
{
    for (uint64_t blocks = 0; (double)blocks < run->blocks;) {
        const guint number = run->frame_ms->len;
        const svx_frame frame = corridor_frame(&run->period, (size_t)number * run->stride);
        svx_frame_report fused = {.struct_size = sizeof fused};
        svx_ticket ticket = 0;
        const double start = clock_ms();
        if (!CALL(run, error, api->integrate, &frame, &ticket) ||
            !CALL(run, error, api->wait, ticket, &fused)) {
            return false;
        }
        const double ms = clock_ms() - start;
        g_array_append_val(run->frame_ms, ms);
        blocks += fused.blocks_new;
        if (fused.blocks_touched == 0) {
            return HOST_FAIL(error, "a frame fused nothing; choose a larger --size");
        }
        /* The info takes a pass over the blocks, so it is not asked for without need. */
        const bool may_page = run->map_desc.budget_bytes > 0 && !run->first_paged;
        if (may_page && !CALL(run, error, api->get_info, &run->info)) {
            return false;
        }
        if (may_page && run->info.paged_bytes > 0) {
            run->first_paged = number;
        }
    }
    return CALL(run, error, api->get_info, &run->info);
}

static double mean_ms(const bench *run, guint first, guint count)
{
    double total = 0;
    for (guint i = first; i < first + count; i++) {
        total += g_array_index(run->frame_ms, double, i);
    }
    return total / count;
}

/* The first frame is the warm-up. The windows are as long as they can be, since a map grows in a
 * few large steps, of which each window should have its share. */
static bool report_frames(const bench *run, GError **error)
{
    const guint frames = run->frame_ms->len;
    const guint paged = run->first_paged;
    const bool has_budget = run->map_desc.budget_bytes > 0;
    const guint window = paged ? MIN(paged - 1, (frames - paged) / 2) : 0;
    if (has_budget && window == 0) {
        return USAGE_FAIL(error, "the map must outgrow --budget after some frames, and well before "
                                 "it has as many --blocks");
    }
    double slowest = 0;
    for (guint i = 1; i < frames; i++) {
        slowest = MAX(slowest, g_array_index(run->frame_ms, double, i));
    }
    report(run, "frames", frames);
    report(run, "blocks", (double)run->info.blocks);
    report(run, "new_blocks_per_frame", (double)run->info.blocks / frames);
    report(run, "ms_per_frame", mean_ms(run, 0, frames));
    report(run, "slowest_frame_ms", slowest);
    report(run, "peak_bytes", (double)run->info.peak_bytes);
    if (window == 0) {
        return true;
    }
    const double after = mean_ms(run, paged, window);
    const double at_end = mean_ms(run, frames - window, window);
    report(run, "budget_bytes", (double)run->info.budget_bytes);
    report(run, "paged_bytes", (double)run->info.paged_bytes);
    report(run, "first_paged_frame", paged);
    report(run, "window_frames", window);
    report(run, "ms_per_frame_before_paging", mean_ms(run, paged - window, window));
    report(run, "ms_per_frame_after_paging", after);
    report(run, "ms_per_frame_at_end", at_end);
    report(run, "end_ratio", at_end / after);
    return true;
}

/* ---- The finished map ---- */

static bool time_mesh_if_it_fits(bench *run, GError **error)
{
    const svx_mesh_desc desc = {.struct_size = sizeof desc, .memory = run->place.memory};
    const svx_mesh *mesh = NULL;
    const double start = clock_ms();
    const svx_status status = run->plugin.mesh->extract(run->map, &desc, &mesh, &run->cause);
    if (status == SVX_OK) {
        report(run, "mesh_ms", clock_ms() - start);
        report(run, "mesh_triangles", (double)mesh->triangles.count);
        report(run, "mesh_bytes", mesh_bytes(mesh));
    }
    run->plugin.api->release(mesh);
    return status == SVX_ERROR_MEMORY || plugin_ok(status, &run->cause, error);
}

static bool time_streamed_mesh(bench *run, GError **error)
{
    const svx_pieces_desc desc = {.struct_size = sizeof desc, .memory = run->place.memory};
    tally counted = {.api = run->plugin.api};
    const double start = clock_ms();
    if (!CALL(run, error, mesh->stream, &desc, count_triangles, &counted)) {
        return false;
    }
    report(run, "stream_ms", clock_ms() - start);
    report(run, "stream_triangles", counted.triangles);
    return true;
}

/* Depth and colour, into host memory. */
static bool time_raycast_from(bench *run, size_t number, const char *name, GError **error)
{
    const svx_frame frame = corridor_frame(&run->period, number * run->stride);
    svx_camera camera = {sizeof camera, 0,        run->width, run->height,   frame.fx,
                         frame.fy,      frame.cx, frame.cy,   .max_depth = 5};
    memcpy(camera.pose, frame.pose, sizeof camera.pose);
    const size_t pixels = (size_t)run->width * run->height;
    g_autofree float *depth = g_new(float, pixels);
    g_autofree uint8_t *rgb = g_malloc_n(pixels, 3);
    const svx_cast_desc desc = {.struct_size = sizeof desc,
                                .depth = {depth, SVX_MEMORY_HOST, SVX_FORMAT_F32, pixels, 0},
                                .color = {rgb, SVX_MEMORY_HOST, SVX_FORMAT_RGB8, pixels, 0}};
    const double start = clock_ms();
    if (!CALL(run, error, view->raycast, &camera, &desc)) {
        return false;
    }
    const double ms = clock_ms() - start;
    double hits = 0;
    for (size_t i = 0; i < pixels; i++) {
        hits += depth[i] > 0;
    }
    g_autofree char *time_key = g_strconcat(name, "_ms", NULL);
    g_autofree char *share_key = g_strconcat(name, "_hit_share", NULL);
    report(run, time_key, ms);
    report(run, share_key, hits / (double)pixels);
    return true;
}

static bool time_saving(bench *run, GError **error)
{
    const double start = clock_ms();
    if (!CALL(run, error, store->save, run->save_path)) {
        return false;
    }
    report(run, "save_ms", clock_ms() - start);
    report(run, "file_bytes", file_bytes(run->save_path));
    return true;
}

static bool run_steps(bench *run, GError **error)
{
    device_report_add(DEVICE_REPORT(&run->info), run->report);
    if (!run->options.json) {
        device_report_print(DEVICE_REPORT(&run->info));
    }
    const bool timed = fuse_corridor(run, error) && report_frames(run, error) &&
                       time_mesh_if_it_fits(run, error) && time_streamed_mesh(run, error) &&
                       time_raycast_from(run, run->frame_ms->len - 1, "raycast_first", error) &&
                       time_raycast_from(run, run->frame_ms->len - 1, "raycast_end", error) &&
                       time_raycast_from(run, 0, "raycast_start", error) &&
                       (!run->save_path || time_saving(run, error));
    if (timed && run->options.json) {
        print_json(run->report);
    }
    return timed;
}

/* ---- Setting up ---- */

static bool parse(bench *run, int argc, char **argv, GError **error)
{
    g_autofree char *blocks = NULL;
    g_autofree char *budget = NULL;
    g_autofree char *voxel = NULL;
    g_autofree char *size = NULL;
    g_autofree char *stride = NULL;
    const GOptionEntry entries[] = {
        {"blocks", 0, 0, OPTION_TEXT, &blocks, "Fuse until the map has so many (default 1e6)", "N"},
        {"budget", 0, 0, OPTION_TEXT, &budget, "For voxels on the device; the map must outgrow it",
         "SIZE"},
        {"voxel", 0, 0, OPTION_TEXT, &voxel, "Voxel size (default 0.01)", "METRES"},
        {"size", 0, 0, OPTION_TEXT, &size, "Of the frames (default 640x480)", "WxH"},
        {"stride", 0, 0, OPTION_TEXT, &stride, "Move on by so many times 5 cm a frame", "N"},
        {"save", 0, 0, OPTION_TEXT, &run->save_path, "Time saving the map there", "FILE"},
        {0}};
    svx_map_desc *desc = &run->map_desc;
    return options_parse(&run->options, BENCH_LARGE_PURPOSE, OPTION_LISTS(entries), argc, argv,
                         error) &&
           option_parse_real("--blocks", blocks, 1, 1e9, &run->blocks, error) &&
           option_parse_bytes("--budget", budget, &desc->budget_bytes, error) &&
           option_parse_real("--voxel", voxel, 0.001, 0.1, &desc->voxel_size, error) &&
           option_parse_count("--stride", stride, 32, &run->stride, error) &&
           option_parse_size("--size", size ? size : "640x480", &run->width, &run->height, error);
}

static bool open_map(bench *run, GError **error)
{
    svx_map_desc *desc = &run->map_desc;
    choices_set_device(&run->options, desc);
    return plugin_load(&run->options, &run->plugin, error) &&
           plugin_created(run->plugin.api->create_map(desc, &run->map, &run->cause),
                          desc->cuda_index, &run->cause, error) &&
           CALL(run, error, api->get_info, &run->info) &&
           device_open(&run->place, run->info.device, run->info.cuda_index, error);
}

bool bench_large(int argc, char **argv, GError **error)
{
    bench run = {.blocks = 1e6,
                 .stride = 1,
                 .info = {.struct_size = sizeof run.info},
                 .frame_ms = g_array_new(FALSE, FALSE, sizeof(double)),
                 .report = json_object_new()};
    const bool timed = parse(&run, argc, argv, error) && open_map(&run, error) &&
                       corridor_render(&run.period, run.width, run.height, &run.place, error) &&
                       run_steps(&run, error);
    if (run.map) {
        run.plugin.api->destroy_map(run.map);
    }
    sensor_input_clear(&run.period);
    device_close(&run.place);
    svx_unload(&run.plugin);
    json_object_unref(run.report);
    g_array_unref(run.frame_ms);
    g_free(run.save_path);
    common_options_clear(&run.options);
    return timed;
}
