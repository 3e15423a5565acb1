/* A run fills a fresh, presized map with input made beforehand, or compares that input with the
 * finished map. Making the map is left out, and the last synchronisation counts. */
#include "bench/sensors.h"

#include "bench/choices.h"
#include "bench/sensor_input.h"
#include "bench/timing.h"
#include "host/cli/plugin.h"
#include "host/cli/report.h"

#include <math.h>

typedef struct sensor_case {
    const char *name;
    double voxel_size; /* metres */
    sensor kind;
    bool compares; /* instead of fusing */
} sensor_case;

#define VGA .width = 640, .height = 480
#define LIDAR .width = 1875, .height = 64
#define PHONE .width = 256, .height = 192
#define VGA_COLOR .color_width = 640, .color_height = 480
#define LIDAR_CASES(name, more)                                                                    \
    {"lidar_10cm" name, 0.1, .kind = {LIDAR, .flags = SENSOR_LIDAR | (more)}},                     \
    {                                                                                              \
        "lidar_20cm" name, 0.2, .kind = { LIDAR, .flags = SENSOR_LIDAR | (more) }                  \
    }

static const sensor_case cases[] = {
    {"256x192", 0.01, .kind = {PHONE}},
    {"1280x720", 0.01, .kind = {.width = 1280, .height = 720}},
    {"1920x1080", 0.01, .kind = {.width = 1920, .height = 1080}},
    {"plain", 0.01, .kind = {VGA}},
    {"lens_radtan", 0.01,
     .kind = {VGA, .lens = {SVX_LENS_RADTAN, 0, {-0.12, 0.05, 0.001, -0.002, 0.01}}}},
    {"lens_rational", 0.01,
     .kind = {VGA, .lens = {SVX_LENS_RADTAN, 0, {0.5, -0.2, 0.001, 0.002, 0.03, 0.6, -0.1, 0.05}}}},
    {"lens_fisheye", 0.01, .kind = {VGA, .lens = {SVX_LENS_FISHEYE, 0, {0.2, 0.04, -0.03, 0.005}}}},
    {"weighting_distance", 0.01, .kind = {VGA, .weighting = SVX_WEIGHTING_DISTANCE}},
    {"weighting_angle", 0.01, .kind = {VGA, .weighting = SVX_WEIGHTING_ANGLE}},
    {"mask", 0.01, .kind = {VGA, .flags = SENSOR_MASK}},
    {"weight_image", 0.01, .kind = {VGA, .flags = SENSOR_WEIGHTS}},
    {"color_camera_centred", 0.01, .kind = {VGA, VGA_COLOR}},
    {"color_camera_aside", 0.01, .kind = {VGA, VGA_COLOR, .color_offset = 0.05}},
    {"color_camera_phone", 0.01,
     .kind = {PHONE, .color_width = 1920, .color_height = 1440, .color_offset = 0.05}},
    LIDAR_CASES("", SENSOR_NO_COLOR),
    LIDAR_CASES("_shuffled", SENSOR_NO_COLOR | SENSOR_SHUFFLED),
    LIDAR_CASES("_color", 0),
    LIDAR_CASES("_color_shuffled", SENSOR_SHUFFLED),
    {"compare_frame", 0.01, {VGA}, .compares = true},
    {"compare_cloud", 0.1, {LIDAR, .flags = SENSOR_LIDAR | SENSOR_NO_COLOR}, .compares = true},
};

typedef struct way {
    const char *ending; /* of the figure's key */
    bool queued, from_host;
} way;

static const way ways[] = {{"_ms", false, false},
                           {"_queued_ms", true, false},
                           {"_from_host_ms", false, true},
                           {"_from_host_queued_ms", true, true}};

typedef struct bench {
    common_options options;
    choices chosen;
    uint32_t repeats, frames;
    double scale; /* of the number of pixels or points */
    svx_map_desc map_desc;
    svx_plugin plugin;
    device place;
    JsonObject *report;
} bench;

/* One case under way. */
typedef struct trial {
    const bench *setup;
    const sensor_case *which;
    const way *how;
    sensor_input input;
    svx_map_desc map_desc;
    svx_map *finished;
    uint64_t digest; /* of that map */
} trial;

/* ---- One run ---- */

static const reading *reading_at(const trial *run, size_t index)
{
    return (run->how->from_host ? run->input.on_host : run->input.resident) + index;
}

static bool create_map(const bench *setup, const svx_map_desc *desc, svx_map **map, GError **error)
{
    svx_error cause;
    return plugin_created(setup->plugin.api->create_map(desc, map, &cause), desc->cuda_index,
                          &cause, error);
}

static bool fill_map(const trial *run, svx_map *map, double *ms, uint64_t *digest, GError **error)
{
    const svx_plugin *plugin = &run->setup->plugin;
    svx_error cause;
    svx_status status = SVX_OK;
    double start = clock_ms();
    for (size_t i = 0; status == SVX_OK && i < run->input.count; i++) {
        const reading *item = reading_at(run, i);
        svx_ticket ticket = 0;
        status = item->cloud.struct_size
                     ? plugin->sensor->integrate_cloud(map, &item->cloud, &ticket, &cause)
                     : plugin->api->integrate(map, &item->frame, &ticket, &cause);
        if (status == SVX_OK && !run->how->queued) {
            status = plugin->api->wait(map, ticket, NULL, &cause);
        }
    }
    bool filled = plugin_ok(status, &cause, error) &&
                  plugin_ok(plugin->api->flush(map, &cause), &cause, error);
    *ms = (clock_ms() - start) / (double)run->input.count;
    return filled && plugin_ok(plugin->api->get_digest(map, digest, &cause), &cause, error);
}

/* A time counts only if the same work was done. */
static bool time_fusion(const void *context, double *ms, GError **error)
{
    const trial *run = context;
    svx_map *map = NULL;
    uint64_t digest = 0;
    bool timed =
        create_map(run->setup, &run->map_desc, &map, error) &&
        fill_map(run, map, ms, &digest, error) &&
        (digest == run->digest || HOST_FAIL(error, "the map differs from the first run's"));
    run->setup->plugin.api->destroy_map(map);
    return timed;
}

static bool time_comparison(const void *context, double *ms, GError **error)
{
    const trial *run = context;
    const svx_sensor_api *table = run->setup->plugin.sensor;
    double start = clock_ms();
    for (size_t i = 0; i < run->input.count; i++) {
        const reading *item = reading_at(run, i);
        svx_agreement found = {.struct_size = sizeof found};
        svx_error cause;
        svx_status status =
            item->cloud.struct_size
                ? table->compare_cloud(run->finished, &item->cloud, 0, &found, &cause)
                : table->compare_frame(run->finished, &item->frame, 0, &found, &cause);
        if (!plugin_ok(status, &cause, error)) {
            return false;
        }
        if (found.agreeing <= found.samples / 4) {
            return HOST_FAIL(error, "the input disagrees with the map that was made of it");
        }
    }
    *ms = (clock_ms() - start) / (double)run->input.count;
    return true;
}

/* ---- One case ---- */

static bool is_wanted(const bench *setup, const sensor_case *which, const way *how)
{
    g_autofree char *key = g_strconcat(which->name, how->ending, NULL);
    return choices_include(&setup->chosen, key) && !(which->compares && how->queued) &&
           !(how->from_host && setup->place.memory == SVX_MEMORY_HOST);
}

static void report_figure(const trial *run, const char *ending, double value, int decimals)
{
    g_autofree char *key = g_strconcat(run->which->name, ending, NULL);
    json_object_set_double_member(run->setup->report, key, value);
    if (!run->setup->options.json) {
        printf("%-48s %10.*f\n", key, decimals, value);
        (void)fflush(stdout); /* a case may take many seconds */
    }
}

static sensor scaled(sensor kind, double scale)
{
    const double side = sqrt(scale);
    kind.width = (uint32_t)ceil(kind.width * side);
    kind.height = (uint32_t)ceil(kind.height * side);
    kind.color_width = (uint32_t)ceil(kind.color_width * side);
    kind.color_height = (uint32_t)ceil(kind.color_height * side);
    return kind;
}

static bool prepare(trial *run, GError **error)
{
    const bench *setup = run->setup;
    const sensor kind = scaled(run->which->kind, setup->scale);
    run->map_desc = setup->map_desc;
    run->map_desc.voxel_size = run->which->voxel_size;
    run->map_desc.flags = kind.flags & SENSOR_NO_COLOR ? SVX_MAP_NO_COLOR : 0;
    svx_map_info info = {.struct_size = sizeof info};
    svx_error cause;
    double ms = 0;
    if (!sensor_input_make(&run->input, &kind, setup->frames, &setup->place, error) ||
        !create_map(setup, &run->map_desc, &run->finished, error) ||
        !fill_map(run, run->finished, &ms, &run->digest, error) ||
        !plugin_ok(setup->plugin.api->get_info(run->finished, &info, &cause), &cause, error)) {
        return false;
    }
    run->map_desc.initial_blocks = info.block_capacity;
    report_figure(run, "_blocks", (double)info.blocks, 0);
    report_figure(run, "_used", (double)info.pixels.used / setup->frames, 0);
    report_figure(run, "_peak_bytes", (double)info.peak_bytes, 0);
    return true;
}

static bool run_case(const bench *setup, const sensor_case *which, GError **error)
{
    trial run = {.setup = setup, .which = which};
    timed_work *work = which->compares ? time_comparison : time_fusion;
    bool timed = true;
    for (run.how = ways; timed && run.how < ways + G_N_ELEMENTS(ways); run.how++) {
        if (!is_wanted(setup, which, run.how)) {
            continue;
        }
        double ms = 0;
        timed = (run.finished || prepare(&run, error)) &&
                median_ms(work, &run, setup->repeats, &ms, error);
        if (timed) {
            report_figure(&run, run.how->ending, ms, 4);
        } else {
            g_prefix_error(error, "%s%s: ", which->name, run.how->ending);
        }
    }
    setup->plugin.api->destroy_map(run.finished);
    sensor_input_clear(&run.input);
    return timed;
}

/* ---- All cases ---- */

static bool check_only(const bench *setup, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cases) * G_N_ELEMENTS(ways); i++) {
        if (is_wanted(setup, &cases[i / G_N_ELEMENTS(ways)], &ways[i % G_N_ELEMENTS(ways)])) {
            return true;
        }
    }
    return choices_fail_as_empty(&setup->chosen, error);
}

static bool run_cases(const bench *setup, const svx_map_info *info, GError **error)
{
    device_report_add(DEVICE_REPORT(info), setup->report);
    json_object_set_int_member(setup->report, "repeats", setup->repeats);
    json_object_set_int_member(setup->report, "frames", setup->frames);
    if (!setup->options.json) {
        device_report_print(DEVICE_REPORT(info));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        if (!run_case(setup, &cases[i], error)) {
            return false;
        }
    }
    if (setup->options.json) {
        print_json(setup->report);
    }
    return true;
}

static bool open_device(bench *setup, svx_map_info *info, GError **error)
{
    svx_map_desc *desc = &setup->map_desc;
    choices_set_device(&setup->options, desc);
    svx_map *map = NULL;
    svx_error cause;
    bool opened = create_map(setup, desc, &map, error) &&
                  plugin_ok(setup->plugin.api->get_info(map, info, &cause), &cause, error) &&
                  device_open(&setup->place, info->device, info->cuda_index, error);
    setup->plugin.api->destroy_map(map);
    return opened;
}

bool bench_sensors(int argc, char **argv, GError **error)
{
    enum { MAX_FRAMES = 90 }; /* the street ends there */
    g_autofree char *frames = NULL;
    g_autofree char *scale = NULL;
    const GOptionEntry entries[] = {
        {"frames", 0, 0, OPTION_TEXT, &frames, "Frames or scans in a run (default 32)", "N"},
        {"scale", 0, 0, OPTION_TEXT, &scale, "So many times the pixels or points (default 1)",
         "FACTOR"},
        {0}};
    bench setup = {.frames = 32, .scale = 1, .report = json_object_new()};
    choices_init(&setup.chosen);
    svx_map_info info = {.struct_size = sizeof info};
    bool timed = options_parse(&setup.options, BENCH_SENSORS_PURPOSE,
                               OPTION_LISTS(entries, setup.chosen.entries), argc, argv, error) &&
                 option_parse_count("--frames", frames, MAX_FRAMES, &setup.frames, error) &&
                 option_parse_real("--scale", scale, 0.001, 16, &setup.scale, error) &&
                 choices_read(&setup.chosen, &setup.repeats, &setup.map_desc, error) &&
                 plugin_load(&setup.options, &setup.plugin, error) &&
                 open_device(&setup, &info, error) && check_only(&setup, error) &&
                 run_cases(&setup, &info, error);
    device_close(&setup.place);
    svx_unload(&setup.plugin);
    json_object_unref(setup.report);
    choices_clear(&setup.chosen);
    common_options_clear(&setup.options);
    return timed;
}
