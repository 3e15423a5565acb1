#include "host/viewer/viewer.h"

#include "host/cli/report.h"
#include "host/output/signals.h"
#include "host/viewer/captions.h"

/* Seconds. Setting a panel's text costs more than all else in moving the camera, and a number that
 * changed with every picture could not be read. */
#define DRAW_TIMING_PERIOD 0.25

#define NOTICEABLE_TILT glm_rad(1)

#define SIGNAL_CHECK_PERIOD 0.2 /* seconds; a signal does not end the wait for events */

camera viewer_camera(const viewer *self)
{
    return orbit_camera(&self->eye, window_aspect(self->size));
}

view_mode viewer_mode(const viewer *self)
{
    return self->mode == VIEW_COLOR && !fusion_has_color(self->job) ? VIEW_SHADED : self->mode;
}

static framing find_framing(const viewer *self)
{
    svx_array keys = {.format = SVX_FORMAT_I32X3};
    if (self->map) {
        keys.data = self->map->mesh.outline->data;
        keys.count = self->map->mesh.outline->len;
    }
    const fusion *job = self->job;
    const double aspect = window_aspect(self->size);
    const bool goes_by_poses = job->source && (!fusion_tracks(job) || keys.count == 0);
    return goes_by_poses ? framing_of_scan(job->source, &keys, &job->map_desc, aspect)
                         : framing_of_map(&self->upright, &keys, &job->map_desc, aspect);
}

void viewer_frame_map(viewer *self)
{
    framing view = find_framing(self);
    orbit_frame(&self->eye, &view);
}

bool viewer_open(viewer *self, live_map *live, const viewer_options *options, GError **error)
{
    const fusion *job = live->job;
    g_autofree char *path = g_canonicalize_filename(
        job->source ? job->options->scan_path : job->options->load_path, NULL);
    *self = (viewer){.job = job,
                     .scan_name = g_filename_display_basename(path),
                     .upright = live->upright,
                     .mode = options->mode,
                     .shown = options->shown,
                     .window = window_open((int)options->width, (int)options->height, error)};
    if (!self->window || !surface_open(&self->mesh, error) ||
        !wireframes_open(&self->blocks, job->map_desc.voxel_size, error) ||
        !marks_open(&self->lines, job, error) || !panels_open(&self->text, error)) {
        return false;
    }
    self->picture = canvas_make();
    self->size = window_measure(self->window);
    framing view = find_framing(self);
    self->eye = orbit_make(&view, job->map_desc.voxel_size);
    self->worker =
        fuser_start(live, (fuser_desc){options->paused, options->rate, glfwPostEmptyEvent}, error);
    return self->worker != NULL;
}

bool viewer_close(viewer *self, GError **error)
{
    bool fused = !self->worker || fuser_stop(self->worker, error);
    g_clear_pointer(&self->map, map_update_free);
    panels_close(&self->text);
    surface_close(&self->mesh);
    g_clear_pointer(&self->window, glfwDestroyWindow);
    g_free(self->notice);
    g_free(self->scan_name);
    return fused;
}

/* ---- Taking in what has changed ---- */

static void follow_map(viewer *self)
{
    if (!self->eye.user_moved) {
        viewer_frame_map(self);
    }
}

/* Which way is up in a tracked map shows only as it grows. A view that the user has moved stays. */
static void take_stance(viewer *self, const stance *upright)
{
    const vec3s up = {{upright->up[0], upright->up[1], upright->up[2]}};
    if (!fusion_tracks(self->job) || self->eye.user_moved) {
        return;
    }
    self->upright = *upright;
    if (glms_vec3_dot(up, self->eye.upright.col[1]) < cosf(NOTICEABLE_TILT)) {
        const framing view = find_framing(self);
        self->eye = orbit_make(&view, self->job->map_desc.voxel_size);
    }
}

static void take_report(viewer *self)
{
    fuser_report report;
    if (!fuser_take(self->worker, &report)) {
        return;
    }
    if (report.warning && self->state != report.state) {
        g_free(self->notice);
        self->notice = g_strconcat("Warning: ", report.warning, NULL);
    }
    if (report.failure && !self->failure) {
        g_clear_pointer(&self->notice, g_free); /* it would hide the failure */
    }
    self->state = report.state;
    self->failure = report.failure;
    self->stale = true;
    if (!report.update) {
        return;
    }
    gint64 start = g_get_monotonic_time();
    g_clear_pointer(&self->map, map_update_free);
    self->map = report.update;
    surface_apply(&self->mesh, &self->map->mesh);
    wireframes_apply(&self->blocks, self->map);
    marks_apply(&self->lines, self->map);
    take_stance(self, &self->map->upright);
    if (self->map->mesh.changed_pieces > 0) {
        self->remade_pieces = self->map->mesh.changed_pieces;
        self->mesh_seconds = self->map->mesh_seconds;
        self->upload_seconds = seconds_since(start);
        follow_map(self);
    }
}

static void take_size(viewer *self)
{
    window_size size = window_measure(self->window);
    if (!window_sizes_match(size, self->size)) {
        self->size = size;
        self->stale = true;
        follow_map(self);
    }
}

/* ---- Drawing ---- */

static void draw_map(viewer *self)
{
    camera view = viewer_camera(self);
    surface_draw(&self->mesh, &self->map->mesh, &view, viewer_mode(self));
    if (self->shown & SHOW_BLOCKS) {
        wireframes_draw(&self->blocks, &view, self->size);
    }
    if ((self->shown & SHOW_PATH) && self->job->source) {
        marks_draw_path(&self->lines, self->map, &view, self->size);
    }
    if (self->map->picked.hit) {
        marks_draw_pick(&self->lines, &self->map->picked, &view, self->size);
    }
}

static bool draw(viewer *self, GError **error)
{
    gint64 start = g_get_monotonic_time();
    canvas_begin_scene(&self->picture, self->size);
    if (self->map) {
        draw_map(self);
    }
    canvas_begin_overlay(&self->picture);
    char *markup[PLACE_COUNT] = {0};
    captions_write(self, markup);
    panels_draw(&self->text, markup, self->size);
    canvas_copy_to_window(&self->picture);
    glFinish(); /* gives a true time, and keeps pictures from queueing behind the mouse */
    if (seconds_since(self->draw_timed_at) > DRAW_TIMING_PERIOD) {
        self->draw_seconds = seconds_since(start);
        self->draw_timed_at = start;
    }
    glfwSwapBuffers(self->window);
    self->stale = false;
    g_autofree char *title = captions_title(self);
    glfwSetWindowTitle(self->window, title);

    GLenum fault = glGetError();
    if (fault == GL_OUT_OF_MEMORY) {
        return HOST_FAIL(error, "OpenGL has run out of memory. A larger --voxel needs less");
    }
    return fault == GL_NO_ERROR || HOST_FAIL(error, "OpenGL reports error 0x%x", fault);
}

/* Draws if anything has changed. With `last`, the camera does not stop short of its goal. */
static bool refresh(viewer *self, bool last, GError **error)
{
    if (!self->stale && !orbit_is_gliding(&self->eye)) {
        return true;
    }
    gint64 start = g_get_monotonic_time();
    orbit_advance(&self->eye, last ? INFINITY : (float)self->picture_seconds);
    bool drawn = draw(self, error);
    self->picture_seconds = seconds_since(start);
    return drawn;
}

bool viewer_read_picture(viewer *self, image *picture, GError **error)
{
    return refresh(self, true, error) && canvas_read(&self->picture, picture, error);
}

bool viewer_run(viewer *self, bool until_fused, GError **error)
{
    while (!glfwWindowShouldClose(self->window) && !signal_is_pending()) {
        /* A report left untaken keeps the fuser from meshing for a window that nobody sees. */
        bool watched = until_fused || !glfwGetWindowAttrib(self->window, GLFW_ICONIFIED);
        if (watched) {
            take_size(self);
            take_report(self);
            bool last = until_fused && self->state >= FUSER_FINISHED;
            if (!refresh(self, last, error)) {
                return false;
            }
            if (last) {
                break;
            }
        }
        if (watched && orbit_is_gliding(&self->eye)) {
            glfwPollEvents();
        } else if (signals_are_deferred()) {
            glfwWaitEventsTimeout(SIGNAL_CHECK_PERIOD);
        } else {
            glfwWaitEvents();
        }
    }
    return true;
}
