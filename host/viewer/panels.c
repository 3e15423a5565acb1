#include "host/viewer/panels.h"

#include <pango/pangocairo.h>

/* In ordinary pixels. */
enum { FONT_SIZE = 13, PADDING = 10, MARGIN = 12, CORNER_RADIUS = 6, MAX_TEXT_WIDTH = 720 };

static const struct {
    float left, above; /* shares of the room that the window has to spare */
    int second_column; /* ordinary pixels */
    int min_width;     /* likewise, so that changing numbers do not make a box twitch */
} places[PLACE_COUNT] = {
    [STATUS_PANEL] = {0, 0, 76, 270},
    [VOXEL_PANEL] = {1, 0, 76, 0},
    [KEYS_PANEL] = {1, 1, 190, 0},
    [MESSAGE_PANEL] = {0.5F, 0.85F, 0, 0},
};

/* Fills the viewport with the texture. */
static const char vertex_shader[] = "out vec2 place;\n"
                                    "void main() {\n"
                                    "    place = vec2(gl_VertexID & 1, gl_VertexID >> 1);\n"
                                    "    gl_Position = vec4((2 * place - 1) * vec2(1, -1), 0, 1);\n"
                                    "}\n";

static const char fragment_shader[] = "uniform sampler2D picture;\n"
                                      "in vec2 place;\n"
                                      "out vec4 pixel;\n"
                                      "void main() {\n"
                                      "    pixel = texture(picture, place);\n"
                                      "}\n";

bool panels_open(panels *self, GError **error)
{
    PangoFontMap *font_map = pango_cairo_font_map_new();
    self->fonts = pango_font_map_create_context(font_map);
    g_object_unref(font_map);
    /* Coloured fringes would be wrong on a translucent box, and in a screenshot. */
    cairo_font_options_t *smoothing = cairo_font_options_create();
    cairo_font_options_set_antialias(smoothing, CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(self->fonts, smoothing);
    cairo_font_options_destroy(smoothing);

    glGenVertexArrays(1, &self->empty_array);
    for (int place = 0; place < PLACE_COUNT; place++) {
        glGenTextures(1, &self->at[place].texture);
        glBindTexture(GL_TEXTURE_2D, self->at[place].texture);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    }
    return shader_build(vertex_shader, fragment_shader, &self->program, error);
}

static void forget_texts(panels *self)
{
    for (int place = 0; place < PLACE_COUNT; place++) {
        g_clear_pointer(&self->at[place].markup, g_free);
    }
}

void panels_close(panels *self)
{
    forget_texts(self);
    g_clear_object(&self->fonts);
}

static int scaled(const panels *self, int ordinary_pixels)
{
    return (int)lroundf((float)ordinary_pixels * self->size.scale);
}

static PangoLayout *lay_out(const panels *self, panel_place place)
{
    PangoLayout *layout = pango_layout_new(self->fonts);
    PangoFontDescription *font = pango_font_description_from_string("sans-serif");
    pango_font_description_set_absolute_size(font, PANGO_SCALE * scaled(self, FONT_SIZE));
    pango_layout_set_font_description(layout, font);
    pango_font_description_free(font);

    PangoTabArray *tabs = pango_tab_array_new_with_positions(
        1, TRUE, PANGO_TAB_LEFT, scaled(self, places[place].second_column));
    pango_layout_set_tabs(layout, tabs);
    pango_tab_array_free(tabs);

    int room = self->size.width - 2 * scaled(self, MARGIN + PADDING);
    pango_layout_set_width(layout, PANGO_SCALE * CLAMP(room, 1, scaled(self, MAX_TEXT_WIDTH)));
    pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
    pango_layout_set_spacing(layout, PANGO_SCALE * scaled(self, 2));
    pango_layout_set_auto_dir(layout, FALSE);
    pango_layout_set_markup(layout, self->at[place].markup, -1);
    return layout;
}

static void fill_rounded_box(cairo_t *pen, const panel *box, double radius)
{
    double right = box->width - radius;
    double bottom = box->height - radius;
    cairo_arc(pen, right, bottom, radius, 0, G_PI / 2);
    cairo_arc(pen, radius, bottom, radius, G_PI / 2, G_PI);
    cairo_arc(pen, radius, radius, radius, G_PI, 3 * G_PI / 2);
    cairo_arc(pen, right, radius, radius, 3 * G_PI / 2, 2 * G_PI);
    cairo_fill(pen);
}

/* Into the bound texture. */
static void paint(panels *self, panel_place place)
{
    panel *box = &self->at[place];
    g_autoptr(PangoLayout) layout = lay_out(self, place);
    int padding = scaled(self, PADDING);
    pango_layout_get_pixel_size(layout, &box->width, &box->height);
    box->width = MAX(box->width + 2 * padding, scaled(self, places[place].min_width));
    box->width = MIN(box->width, self->size.width);
    box->height = MIN(box->height + 2 * padding, self->size.height);

    cairo_surface_t *picture =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, box->width, box->height);
    cairo_t *pen = cairo_create(picture);
    cairo_set_source_rgba(pen, 0.04, 0.05, 0.07, 0.82);
    fill_rounded_box(pen, box, scaled(self, CORNER_RADIUS));
    cairo_set_source_rgb(pen, 0.93, 0.94, 0.96);
    cairo_move_to(pen, padding, padding);
    pango_cairo_show_layout(pen, layout);
    cairo_destroy(pen);
    cairo_surface_flush(picture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, box->width, box->height, 0, GL_BGRA,
                 GL_UNSIGNED_INT_8_8_8_8_REV, cairo_image_surface_get_data(picture));
    cairo_surface_destroy(picture);
}

static void draw_panel(const panels *self, panel_place place)
{
    const panel *box = &self->at[place];
    int margin = scaled(self, MARGIN);
    int left =
        margin + (int)(places[place].left * (float)(self->size.width - 2 * margin - box->width));
    int top =
        margin + (int)(places[place].above * (float)(self->size.height - 2 * margin - box->height));
    glViewport(left, self->size.height - top - box->height, box->width, box->height);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

void panels_draw(panels *self, char *markup[PLACE_COUNT], window_size size)
{
    if (!window_sizes_match(size, self->size)) {
        forget_texts(self);
        self->size = size;
    }
    glUseProgram(self->program);
    glBindVertexArray(self->empty_array);
    for (panel_place place = 0; place < PLACE_COUNT; place++) {
        g_autofree char *previous = self->at[place].markup;
        self->at[place].markup = markup[place];
        if (!markup[place]) {
            continue;
        }
        glBindTexture(GL_TEXTURE_2D, self->at[place].texture);
        if (g_strcmp0(previous, markup[place]) != 0) {
            paint(self, place);
        }
        draw_panel(self, place);
    }
}
