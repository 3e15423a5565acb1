/* slabvox-generate: writes a scan of an analytic scene in any of the known layouts. */
#include "data/layouts.h"

#include <stdlib.h>
#include <string.h>

/* From the scene to a layout's world. */
static const double y_up[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
static const double z_up[16] = {1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1};
static const double y_down[16] = {1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1};

typedef struct layout {
    const char *name;
    frame_writer *write_frame;
    const double *world;
    int width, height; /* pixels, by default */
} layout;

static const layout layouts[] = {
    {"3dmatch", write_3dmatch, y_up, 640, 480},
    {"7scenes", write_7scenes, y_up, 640, 480},
    {"redwood", write_redwood, y_up, 640, 480},
    {"tum", write_tum, z_up, 640, 480},
    {"icl", write_icl, y_up, 640, 480},
    {"replica", write_replica, z_up, 1200, 680},
    {"scannet", write_scannet, z_up, 640, 480},
    {"3dscanner", write_3dscanner, y_up, 256, 192},
    {"stray", write_stray, y_up, 256, 192},
    {"nerfstudio", write_nerfstudio, y_up, 640, 480},
    {"nerfstudio-fisheye", write_nerfstudio_fisheye, y_up, 640, 480},
    {"kitti", write_kitti, y_down, 1024, 128},
    {"ply", write_ply, y_up, 1024, 128},
    {"images", write_images, y_up, 640, 480},
};

enum { LAYOUT_DECIDES = G_MININT };

typedef struct settings {
    const scene_tour *tour;
    const layout *form;
    char *folder;
    int width, height; /* pixels */
    int frames;
    gboolean noise;
} settings;

static bool write_scan(const settings *scan, GError **error)
{
    scan_writer writer = {scan->folder,           scan->tour,
                          (uint32_t)scan->width,  (uint32_t)scan->height,
                          (uint32_t)scan->frames, .noise = scan->noise};
    memcpy(writer.world, scan->form->world, sizeof writer.world);
    for (uint32_t frame = 0; !writer.error && frame < writer.frames; frame++) {
        scan->form->write_frame(&writer, frame);
    }
    writer_finish(&writer);
    *error = writer.error;
    return !writer.error;
}

static void choose_layout(settings *scan, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        if (g_str_equal(layouts[i].name, name)) {
            scan->form = &layouts[i];
            scan->width = scan->width == LAYOUT_DECIDES ? layouts[i].width : scan->width;
            scan->height = scan->height == LAYOUT_DECIDES ? layouts[i].height : scan->height;
        }
    }
}

static char *describe_layouts(void)
{
    GString *text = g_string_new("Layouts, and their default sizes:");
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        g_string_append_printf(text, "\n  %-20s%dx%d", layouts[i].name, layouts[i].width,
                               layouts[i].height);
    }
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}

/* NULL if the settings are good. */
static const char *find_mistake(const settings *scan)
{
    if (!scan->tour) {
        return "--scene must be room, room-smooth, room-grazing or sphere";
    }
    if (!scan->form) {
        return "--layout must be one of those that --help lists";
    }
    if (MIN(scan->width, scan->height) < 1 || MAX(scan->width, scan->height) > SVX_MAX_IMAGE_SIDE) {
        return "--width and --height must be from 1 to " G_STRINGIFY(SVX_MAX_IMAGE_SIDE);
    }
    if (scan->frames < 1 || scan->frames > 1000000) {
        return "--frames must be from 1 to 1000000";
    }
    return scan->folder ? NULL : "name one folder to write to; see --help";
}

static bool parse_arguments(int argc, char **argv, settings *scan, GError **error)
{
    g_autofree char *name = NULL;
    g_autofree char *layout_name = NULL;
    g_autofree char *description = describe_layouts();
    const GOptionEntry entries[] = {
        {"layout", 0, 0, G_OPTION_ARG_STRING, &layout_name, "The folder's layout (3dmatch)",
         "NAME"},
        {"scene", 0, 0, G_OPTION_ARG_STRING, &name,
         "room (the default), room-smooth, room-grazing or sphere", "NAME"},
        {"width", 0, 0, G_OPTION_ARG_INT, &scan->width, "Depth's width, or a LiDAR's columns",
         "PIXELS"},
        {"height", 0, 0, G_OPTION_ARG_INT, &scan->height, "Depth's height, or a LiDAR's beams",
         "PIXELS"},
        {"frames", 0, 0, G_OPTION_ARG_INT, &scan->frames, "Number of views (40)", "N"},
        {"noise", 0, 0, G_OPTION_ARG_NONE, &scan->noise, "Add a Kinect's axial noise", NULL},
        {0}};
    g_autoptr(GOptionContext) context = g_option_context_new("FOLDER");
    g_option_context_set_summary(context, "Writes a scan of an analytic scene to FOLDER.");
    g_option_context_set_description(context, description);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error)) {
        return false;
    }
    scan->tour = scene_find_tour(name ? name : "room");
    choose_layout(scan, layout_name ? layout_name : layouts[0].name);
    scan->folder = argc == 2 ? argv[1] : NULL;
    const char *mistake = find_mistake(scan);
    if (mistake) {
        g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, mistake);
    }
    return !mistake;
}

int main(int argc, char **argv)
{
    settings scan = {.width = LAYOUT_DECIDES, .height = LAYOUT_DECIDES, .frames = 40};
    g_autoptr(GError) error = NULL;
    if (!parse_arguments(argc, argv, &scan, &error) || !write_scan(&scan, &error)) {
        g_printerr("slabvox-generate: %s\n", error->message);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
