#include "tests/scan/scans.h"

#include <stdio.h>

enum { SAMPLE_STEP = 7 }; /* pixels or points */

const char *generate(const char *folder, const char *layout, unsigned width, unsigned frames)
{
    g_autofree char *count = g_strdup_printf("--frames=%u", frames);
    g_autofree char *across = width ? g_strdup_printf("--width=%u", width) : NULL;
    g_autofree char *down = g_strdup_printf("--height=%u", width * 3 / 4);
    g_auto(program_result) result = program_run(WORDS(
        suite_build_path("bin/slabvox-generate"), "--layout", layout, count, folder, across, down));
    assert_string_equal(result.err, "");
    assert_int_equal(result.status, 0);
    return folder;
}

scan *open_scan(const char *folder, const scan_overrides *overrides)
{
    g_autoptr(GError) error = NULL;
    scan *source = scan_open(folder, SLICE_ALL, overrides, &error);
    assert_string_equal(error ? error->message : "", "");
    return source;
}

/* Reads every frame, as a damaged one shows only then. */
static bool add_frames(const scan *source, GChecksum *sum, GError **error)
{
    g_auto(frame_images) images = {0};
    for (size_t i = 0; i < source->frames->len; i++) {
        if (!scan_read_images(source, i, &images, error)) {
            return false;
        }
        const observation seen = scan_describe_frame(source, i, &images);
        const svx_frame *frame = &seen.frame;
        const svx_color_camera *color = &frame->color_camera;
        const double numbers[] = {frame->fx, frame->fy, frame->cx, frame->cy, frame->depth_scale,
                                  color->fx, color->fy, color->cx, color->cy};
        const struct {
            const void *data;
            size_t size;
        } parts[] = {
            {numbers, sizeof numbers},
            {&frame->lens, sizeof frame->lens},
            {color->pose, sizeof color->pose},
            {scan_frame_at(source, i)->pose, sizeof frame->pose},
            {frame->depth.data, image_bytes(&images.depth)},
            {frame->color.data, image_bytes(&images.color)},
            {frame->mask.data, image_bytes(&images.mask)},
            {seen.cloud.points.data, 3 * sizeof(float) * seen.cloud.points.count},
            {seen.cloud.color.data, 3 * seen.cloud.color.count},
        };
        for (size_t part = 0; part < G_N_ELEMENTS(parts); part++) {
            g_checksum_update(sum, parts[part].data,
                              parts[part].data ? (gssize)parts[part].size : 0);
        }
    }
    return true;
}

const char *scan_checksum(const char *folder, const scan_overrides *overrides)
{
    g_autoptr(scan) source = open_scan(folder, overrides);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    assert_true(add_frames(source, sum, NULL));
    return g_intern_string(g_checksum_get_string(sum));
}

void assert_scan_refused(const char *folder, const scan_overrides *overrides,
                         const char *const *parts)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    g_autoptr(scan) source = scan_open(folder, SLICE_ALL, overrides, &error);
    if (source && add_frames(source, sum, &error)) {
        fail_msg("%s was read, in spite of '%s'", folder, parts[0]);
    }
    for (; *parts; parts++) {
        assert_contains(error ? error->message : "", *parts);
    }
}

void assert_assumes(const scan *source, const char *part)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (guint i = 0; i < source->assumptions->len; i++) {
        g_string_append_printf(all, "%s ", (const char *)source->assumptions->pdata[i]);
    }
    assert_contains(all->str, part);
}

void assert_skipped(const scan *source, size_t absent, size_t lost, size_t without_pose)
{
    assert_int_equal(source->skipped[SKIP_ABSENT], absent);
    assert_int_equal(source->skipped[SKIP_TRACKING_LOST], lost);
    assert_int_equal(source->skipped[SKIP_NO_POSE], without_pose);
}

void assert_same_pose(const double pose[16], const double expected[16])
{
    for (int i = 0; i < 16; i++) {
        assert_near(pose[i], expected[i], 1e-6);
    }
}

static void add_pixels(const scan *source, const svx_frame *frame, GArray *points)
{
    const svx_image *depth = &frame->depth;
    scene_camera camera = {depth->width, depth->height, frame->fx,          frame->fy,
                           frame->cx,    frame->cy,     .lens = frame->lens};
    pose_copy(frame->pose, camera.pose);
    const uint8_t *mask = frame->mask.data;
    for (size_t i = 0; i < (size_t)depth->width * depth->height; i += SAMPLE_STEP) {
        const double z = ((const uint16_t *)depth->data)[i] / frame->depth_scale;
        const size_t row = i / depth->width;
        if (z > 0 && z < source->max_range && (!mask || mask[i])) {
            vec3 point =
                scene_camera_unproject(&camera, (double)(i % depth->width), (double)row, z);
            g_array_append_val(points, point);
        }
    }
}

GArray *frame_points(const scan *source, const observation *seen)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(vec3));
    add_pixels(source, &seen->frame, points);
    for (size_t i = 0; i < seen->cloud.points.count; i += SAMPLE_STEP) {
        const float *given = (const float *)seen->cloud.points.data + 3 * i;
        const vec3 local = {given[0], given[1], given[2]};
        if (vec3_length(local) > 0) {
            vec3 point = vec3_move(seen->cloud.pose, local);
            g_array_append_val(points, point);
        }
    }
    assert_true(points->len > 100);
    return points;
}

char *read_text(const char *path)
{
    char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

void replace_in_file(const char *path, const char *pattern, const char *replacement)
{
    g_autofree char *text = read_text(path);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *changed = g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
    assert_string_not_equal(changed, text);
    write_text(path, changed);
}

void move_file(const char *folder, const char *from, const char *to)
{
    assert_int_equal(rename(path_in(folder, from), path_in(folder, to)), 0);
}

void remove_file(const char *folder, const char *name)
{
    assert_int_equal(remove(path_in(folder, name)), 0);
}
