#include "host/viewer/canvas.h"

enum { SAMPLES = 4 }; /* the most that every OpenGL 3.3 has */

canvas canvas_make(void)
{
    canvas self = {0};
    glGenFramebuffers(1, &self.scene);
    glGenFramebuffers(1, &self.flat);
    glGenRenderbuffers(1, &self.scene_color);
    glGenRenderbuffers(1, &self.scene_depth);
    glGenRenderbuffers(1, &self.flat_color);
    return self;
}

static void attach(const canvas *self, GLuint buffer, GLenum role, GLenum format, int samples)
{
    glBindRenderbuffer(GL_RENDERBUFFER, buffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, self->width, self->height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, role, GL_RENDERBUFFER, buffer);
}

void canvas_begin_scene(canvas *self, window_size size)
{
    if (self->width != size.width || self->height != size.height) {
        self->width = size.width;
        self->height = size.height;
        glBindFramebuffer(GL_FRAMEBUFFER, self->flat);
        attach(self, self->flat_color, GL_COLOR_ATTACHMENT0, GL_RGBA8, 0);
        glBindFramebuffer(GL_FRAMEBUFFER, self->scene);
        attach(self, self->scene_color, GL_COLOR_ATTACHMENT0, GL_RGBA8, SAMPLES);
        attach(self, self->scene_depth, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24, SAMPLES);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, self->scene);
    glViewport(0, 0, self->width, self->height);
    glClearColor(46 / 255.0F, 51 / 255.0F, 61 / 255.0F, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    /* Every shader's colour is already multiplied by its opacity. */
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
}

static void copy(const canvas *self, GLuint from, GLuint to)
{
    glBindFramebuffer(GL_READ_FRAMEBUFFER, from);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
    glBlitFramebuffer(0, 0, self->width, self->height, 0, 0, self->width, self->height,
                      GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

void canvas_begin_overlay(const canvas *self)
{
    copy(self, self->scene, self->flat);
    glDisable(GL_DEPTH_TEST);
}

void canvas_copy_to_window(const canvas *self)
{
    copy(self, self->flat, 0);
}

bool canvas_read(const canvas *self, image *picture, GError **error)
{
    size_t row_bytes = 3 * (size_t)self->width;
    uint8_t *pixels = g_try_malloc_n((size_t)self->height, row_bytes);
    if (!pixels) {
        return HOST_FAIL(error, "no memory for the screenshot");
    }
    glBindFramebuffer(GL_READ_FRAMEBUFFER, self->flat);
    for (int row = 0; row < self->height; row++) { /* OpenGL counts rows from the bottom */
        glReadPixels(0, self->height - 1 - row, self->width, 1, GL_RGB, GL_UNSIGNED_BYTE,
                     pixels + (size_t)row * row_bytes);
    }
    *picture = (image){pixels, row_bytes * (size_t)self->height, SVX_FORMAT_RGB8,
                       (uint32_t)self->width, (uint32_t)self->height};
    return true;
}
