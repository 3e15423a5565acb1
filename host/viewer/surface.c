#include "host/viewer/surface.h"

#include <stddef.h>

static const char vertex_shader[] = "layout(location = 0) in vec3 vertex_position;\n"
                                    "layout(location = 1) in vec3 vertex_normal;\n"
                                    "layout(location = 2) in vec3 vertex_color;\n"
                                    "centroid out vec3 normal, color;\n"
                                    "void main() {\n"
                                    "    gl_Position = project(vertex_position);\n"
                                    "    normal = vertex_normal;\n"
                                    "    color = vertex_color;\n"
                                    "}\n";

/* The lights move with the camera. A scan's colours have their own light, and get only enough more
 * to show the shape. `mode` is a view_mode. */
static const char fragment_shader[] =
    "uniform int mode;\n"
    "uniform mat3 axes;\n"
    "centroid in vec3 normal, color;\n"
    "out vec4 pixel;\n"
    "void main() {\n"
    "    vec3 seen = normalize(normal) * axes;\n"
    "    float key = max(dot(seen, normalize(vec3(-0.45, 0.65, 0.6))), 0.0);\n"
    "    float light = 0.62 * key + 0.38 * max(seen.z, 0.0);\n"
    "    vec3 lit = color * (0.66 + 0.44 * light);\n"
    "    vec3 clay = mix(vec3(0.26, 0.27, 0.31), vec3(0.96, 0.94, 0.9), light);\n"
    "    pixel = vec4(mode == 0 ? lit : mode == 1 ? clay : 0.5 + 0.5 * seen, 1);\n"
    "}\n";

bool surface_open(surface *self, GError **error)
{
    self->pages = g_array_new(FALSE, FALSE, sizeof(vertex_buffer));
    return shader_build(vertex_shader, fragment_shader, &self->program, error);
}

void surface_close(surface *self)
{
    g_clear_pointer(&self->pages, g_array_unref);
}

static void add_attribute(GLuint location, GLenum type, size_t offset)
{
    glEnableVertexAttribArray(location);
    glVertexAttribPointer(location, type == GL_FLOAT ? 3 : 4, type, GL_TRUE, sizeof(mesh_vertex),
                          GSIZE_TO_POINTER(offset)); // NOLINT(performance-no-int-to-ptr)
}

static void add_page(surface *self)
{
    vertex_buffer page = vertex_buffer_make();
    glBufferData(GL_ARRAY_BUFFER, MESH_PAGE_SLOTS * sizeof(mesh_vertex), NULL, GL_DYNAMIC_DRAW);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, page.buffer);
    add_attribute(0, GL_FLOAT, offsetof(mesh_vertex, position));
    add_attribute(1, GL_BYTE, offsetof(mesh_vertex, normal));
    add_attribute(2, GL_UNSIGNED_BYTE, offsetof(mesh_vertex, color));
    g_array_append_val(self->pages, page);
}

void surface_apply(surface *self, const mesh_patch *patch)
{
    while (self->pages->len < patch->pages->len) {
        add_page(self);
    }
    const mesh_vertex *content = patch->slots;
    for (guint i = 0; i < patch->runs->len; i++) {
        slot_range run = g_array_index(patch->runs, slot_range, i);
        glBindBuffer(GL_ARRAY_BUFFER, g_array_index(self->pages, vertex_buffer, run.page).buffer);
        glBufferSubData(GL_ARRAY_BUFFER, (GLintptr)(run.first * sizeof *content),
                        (GLsizeiptr)(run.count * sizeof *content), content);
        content += run.count;
    }
}

void surface_draw(const surface *self, const mesh_patch *patch, const camera *view, view_mode mode)
{
    /* Normals keep their colours as the camera moves, and up is green in any world. */
    const mat3s axes =
        mode == VIEW_NORMALS ? view->upright : (mat3s){.col = {view->right, view->up, view->back}};
    shader_use(self->program, view);
    glUniform1i(glGetUniformLocation(self->program, "mode"), (GLint)mode);
    glUniformMatrix3fv(glGetUniformLocation(self->program, "axes"), 1, GL_FALSE,
                       (const float *)axes.raw);
    glEnable(GL_CULL_FACE); /* what is seen is then what a click hits, and a room lies open */
    glDisable(GL_BLEND);
    for (guint i = 0; i < patch->pages->len; i++) {
        const page_draws *draws = &g_array_index(patch->pages, page_draws, i);
        glBindVertexArray(g_array_index(self->pages, vertex_buffer, i).array);
        glMultiDrawElementsBaseVertex(GL_TRIANGLES, (GLsizei *)draws->index_counts->data,
                                      GL_UNSIGNED_SHORT, (const void **)draws->index_offsets->data,
                                      (GLsizei)draws->index_counts->len,
                                      (GLint *)draws->first_vertices->data);
    }
    glEnable(GL_BLEND);
    glDisable(GL_CULL_FACE);
}
