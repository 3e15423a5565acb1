#include "host/viewer/wireframes.h"

#define ACTIVE_COLOR ((vec4s){{0.35F, 0.65F, 1, 0.18F}})
#define LATEST_COLOR ((vec4s){{1, 0.6F, 0.1F, 0.4F}})

enum { KEY_BYTES = sizeof(int32_t[3]), CUBE_LINE_ENDS = 24 };

/* An instance is a block. Its lines run along each axis in turn, from a face's four corners. */
static const char vertex_shader[] =
    "uniform float block_size;\n"
    "layout(location = 0) in ivec3 key;\n"
    "void main() {\n"
    "    ivec3 corner = ivec3(gl_VertexID) >> ivec3(0, 1, 2) & 1;\n"
    "    int axis = gl_VertexID / 8;\n"
    "    corner = axis == 0 ? corner : axis == 1 ? corner.yxz : corner.zyx;\n"
    "    gl_Position = project(vec3(key + corner) * block_size);\n"
    "}\n";

/* The keys move to the new buffer without leaving the GPU. */
static void grow(key_buffer *keys, size_t capacity)
{
    vertex_buffer larger = vertex_buffer_make();
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(capacity * KEY_BYTES), NULL, GL_DYNAMIC_DRAW);
    glEnableVertexAttribArray(0);
    glVertexAttribIPointer(0, 3, GL_INT, KEY_BYTES, NULL);
    glVertexAttribDivisor(0, 1);
    if (keys->count > 0) {
        glBindBuffer(GL_COPY_READ_BUFFER, keys->vertices.buffer);
        glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_ARRAY_BUFFER, 0, 0,
                            (GLsizeiptr)(keys->count * KEY_BYTES));
    }
    glDeleteVertexArrays(1, &keys->vertices.array);
    glDeleteBuffers(1, &keys->vertices.buffer);
    keys->vertices = larger;
    keys->capacity = capacity;
}

static void append(key_buffer *keys, const GArray *more)
{
    if (more->len == 0) {
        return;
    }
    if (keys->count + more->len > keys->capacity) {
        grow(keys, 2 * (keys->count + more->len));
    }
    vertex_buffer_bind(keys->vertices);
    glBufferSubData(GL_ARRAY_BUFFER, (GLintptr)(keys->count * KEY_BYTES),
                    (GLsizeiptr)more->len * KEY_BYTES, more->data);
    keys->count += more->len;
}

bool wireframes_open(wireframes *self, double voxel_size, GError **error)
{
    if (!shader_build(vertex_shader, NULL, &self->program, error)) {
        return false;
    }
    glUseProgram(self->program);
    glUniform1f(glGetUniformLocation(self->program, "block_size"),
                (float)(SVX_BLOCK_EDGE * voxel_size));
    return true;
}

void wireframes_apply(wireframes *self, const map_update *update)
{
    if (update->restarts_blocks) {
        self->active.count = 0;
    }
    append(&self->active, update->added_blocks);
    self->latest.count = 0;
    append(&self->latest, update->latest_blocks);
}

static void draw_keys(const wireframes *self, const key_buffer *keys, vec4s color)
{
    if (keys->count > 0) {
        shader_set_color(self->program, color);
        vertex_buffer_bind(keys->vertices);
        glDrawArraysInstanced(GL_LINES, 0, CUBE_LINE_ENDS, (GLsizei)keys->count);
    }
}

void wireframes_draw(const wireframes *self, const camera *view, window_size size)
{
    shader_use(self->program, view);
    glLineWidth(size.scale);
    glDepthMask(GL_FALSE); /* within one colour, the order of the blocks then has no effect */
    draw_keys(self, &self->active, ACTIVE_COLOR);
    draw_keys(self, &self->latest, LATEST_COLOR);
    glDepthMask(GL_TRUE);
}
