#include "host/viewer/marks.h"

#define PATH_COLOR ((vec4s){{0.2F, 0.9F, 0.45F, 1}})
#define PATH_AHEAD_COLOR ((vec4s){{0.2F, 0.9F, 0.45F, 0.3F}})
#define SENSOR_COLOR ((vec4s){{1, 0.9F, 0.2F, 1}})
#define SLIDING_COLOR ((vec4s){{1, 0.55F, 0.1F, 1}})
#define LOST_COLOR ((vec4s){{1, 0.15F, 0.15F, 1}})
#define PICK_COLOR ((vec4s){{1, 0.2F, 0.9F, 1}})
#define PICKED_BLOCK_COLOR ((vec4s){{1, 0.2F, 0.9F, 0.35F}})
#define HALO_COLOR ((vec4s){{0, 0, 0, 0.6F}})

#define SENSOR_SIZE 0.06F /* of the picture's height, so that it suits a scan of any size */

enum { RING_RADIUS = 11, RING_POINTS = 32 }; /* the radius is in ordinary pixels */

static const char vertex_shader[] = "layout(location = 0) in vec3 position;\n"
                                    "void main() {\n"
                                    "    gl_Position = project(position);\n"
                                    "}\n";

static vertex_buffer make_positions(void)
{
    vertex_buffer positions = vertex_buffer_make();
    glEnableVertexAttribArray(0);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, sizeof(vec3s), NULL);
    return positions;
}

/* From the axes of a sensor with that pose to metres from the map's origin. */
static vec3s to_map(const fusion *job, const double pose[16], double x, double y, double z)
{
    vec3s place;
    for (size_t axis = 0; axis < 3; axis++) {
        const double *row = &pose[4 * axis];
        place.raw[axis] =
            (float)(row[0] * x + row[1] * y + row[2] * z + row[3] - job->map_desc.origin[axis]);
    }
    return place;
}

bool marks_open(marks *self, const fusion *job, GError **error)
{
    size_t count = fusion_frame_count(job);
    g_autofree vec3s *path = g_new(vec3s, count);
    for (size_t i = 0; i < count; i++) {
        path[i] = to_map(job, scan_frame_at(job->source, i)->pose, 0, 0, 0);
    }
    self->job = job;
    self->scratch = make_positions();
    self->path = make_positions();
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof *path), path, GL_STATIC_DRAW);
    return shader_build(vertex_shader, NULL, &self->program, error);
}

/* Tracked positions take the place of the scan's own. */
void marks_apply(marks *self, const map_update *update)
{
    if (!fusion_tracks(self->job)) {
        return;
    }
    glBindBuffer(GL_ARRAY_BUFFER, self->path.buffer);
    for (guint i = 0; i < update->steps->len; i++) {
        const svx_tracking *found = &g_array_index(update->steps, course_step, i).found;
        if (found->state != SVX_TRACK_LOST) {
            const vec3s position = to_map(self->job, found->pose, 0, 0, 0);
            glBufferSubData(GL_ARRAY_BUFFER, (GLintptr)(self->tracked++ * sizeof position),
                            sizeof position, &position);
        }
    }
}

static void draw_line(const marks *self, const vec3s *points, size_t count, vec4s color,
                      float width)
{
    vertex_buffer_bind(self->scratch);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof *points), points, GL_STREAM_DRAW);
    shader_set_color(self->program, color);
    glLineWidth(width);
    glDrawArrays(GL_LINE_STRIP, 0, (GLsizei)count);
}

static float picture_height_near(const camera *view, vec3s position)
{
    return picture_height_at(glms_vec3_distance(view->eye, position));
}

static vec4s frustum_color(svx_track_state state)
{
    if (state == SVX_TRACK_LOST) {
        return LOST_COLOR;
    }
    return state == SVX_TRACK_UNDER_CONSTRAINED ? SLIDING_COLOR : SENSOR_COLOR;
}

/* `size` is in metres. */
static void draw_frustum(const marks *self, const map_update *update, double size, float width)
{
    const double *pose = update->latest.pose;
    const image_edges *edges = &update->edges;
    vec3s apex = to_map(self->job, pose, 0, 0, 0);
    vec3s corner[4];
    for (unsigned i = 0; i < 4; i++) {
        corner[i] = to_map(self->job, pose, edges->x[i & 1] * size, edges->y[i >> 1] * size, size);
    }
    const vec3s lines[] = {corner[0], corner[1], corner[3], corner[2], corner[0],
                           apex,      corner[1], corner[3], apex,      corner[2]};
    draw_line(self, lines, G_N_ELEMENTS(lines), frustum_color(update->latest.state), width);
}

/* A ring in the plane in which it spins, with a spoke that points forward. */
static void draw_lidar(const marks *self, const double pose[16], double radius, float width)
{
    vec3s points[RING_POINTS + 2] = {to_map(self->job, pose, 0, 0, 0)};
    for (int i = 0; i <= RING_POINTS; i++) {
        double angle = 2 * G_PI * i / RING_POINTS;
        points[i + 1] = to_map(self->job, pose, radius * cos(angle), radius * sin(angle), 0);
    }
    draw_line(self, points, G_N_ELEMENTS(points), SENSOR_COLOR, width);
}

static void draw_sensor(const marks *self, const map_update *update, const camera *view,
                        float width)
{
    const double *pose = update->latest.pose;
    double size = SENSOR_SIZE * picture_height_near(view, to_map(self->job, pose, 0, 0, 0));
    if (self->job->source->kind == SCAN_POINT_CLOUDS) {
        draw_lidar(self, pose, size / 2, width);
    } else {
        draw_frustum(self, update, size, width);
    }
}

void marks_draw_path(const marks *self, const map_update *update, const camera *view,
                     window_size size)
{
    GLsizei fused = (GLsizei)(update->frames - update->lost);
    GLsizei here = MAX(fused - 1, 0);
    shader_use(self->program, view);
    vertex_buffer_bind(self->path);
    glLineWidth(2 * size.scale);
    shader_set_color(self->program, PATH_COLOR);
    glDrawArrays(GL_LINE_STRIP, 0, fused);
    if (!fusion_tracks(self->job)) {
        shader_set_color(self->program, PATH_AHEAD_COLOR);
        glDrawArrays(GL_LINE_STRIP, here, (GLsizei)self->job->source->frames->len - here);
    }
    if (update->frames > 0) {
        draw_sensor(self, update, view, 2 * size.scale);
    }
}

static vec3s floats_of(const int32_t index[3])
{
    return (vec3s){{(float)index[0], (float)index[1], (float)index[2]}};
}

/* The cube from `lowest` to `lowest` + `edge`, in voxels. */
static void draw_cube(const marks *self, vec3s lowest, float edge, vec4s color, float width)
{
    static const uint8_t tour[] = {0, 1, 3, 2, 0, 4, 5, 1, 5, 7, 3, 7, 6, 2, 6, 4}; /* every edge */
    vec3s points[G_N_ELEMENTS(tour)];
    for (size_t i = 0; i < G_N_ELEMENTS(tour); i++) {
        vec3s corner = floats_of((int32_t[]){tour[i] & 1, tour[i] >> 1 & 1, tour[i] >> 2});
        points[i] = glms_vec3_scale(glms_vec3_muladds(corner, edge, lowest),
                                    (float)self->job->map_desc.voxel_size);
    }
    draw_line(self, points, G_N_ELEMENTS(points), color, width);
}

void marks_draw_pick(const marks *self, const pick *picked, const camera *view, window_size size)
{
    shader_use(self->program, view);
    glDisable(GL_DEPTH_TEST); /* half of each cube lies behind the surface */
    draw_cube(self, glms_vec3_scale(floats_of(picked->block), SVX_BLOCK_EDGE), SVX_BLOCK_EDGE,
              PICKED_BLOCK_COLOR, size.scale);
    draw_cube(self, glms_vec3_subs(floats_of(picked->voxel), 0.5F), 1, PICK_COLOR, size.scale);

    /* The ring keeps its size, since the voxel may be smaller than a pixel. */
    float radius =
        RING_RADIUS * size.scale / (float)size.height * picture_height_near(view, picked->position);
    vec3s ring[RING_POINTS + 1];
    for (int i = 0; i <= RING_POINTS; i++) {
        vec3s spoke =
            glms_vec3_rotate(view->right, 2 * GLM_PIf * (float)i / RING_POINTS, view->back);
        ring[i] = glms_vec3_muladds(spoke, radius, picked->position);
    }
    draw_line(self, ring, G_N_ELEMENTS(ring), HALO_COLOR, 4.5F * size.scale);
    draw_line(self, ring, G_N_ELEMENTS(ring), PICK_COLOR, 2.5F * size.scale);
    glEnable(GL_DEPTH_TEST);
}
