/* Occupied cells are black. Free ones have a colour for each tenth of the range, and unknown ones a
 * grey with a tint of that colour. */
#include "host/cli/floor_plan.h"

#include "host/cli/lettering.h"

#include <math.h>

/* The key, in pixels. */
enum { STEPS = 10, STEP_WIDTH = 28, GAP = 12, LINE = LETTER_HEIGHT + 6 };
enum { BAR_LEFT = GAP + 9 * LETTER_WIDTH, RULER_LEFT = BAR_LEFT + STEPS * STEP_WIDTH + 4 * GAP };
enum { MAX_RULER = 240, KEY_WIDTH = RULER_LEFT + MAX_RULER + GAP, KEY_HEIGHT = 4 * LINE + 2 * GAP };

#define TINT 0.2 /* of an unknown cell */

static const ink black = {{0, 0, 0}};
static const ink white = {{255, 255, 255}};
static const ink grey = {{150, 150, 150}};

/* From red through yellow to blue, which needs no eye for green. */
static const ink ramp[STEPS] = {
    {{215, 40, 40}},   {{240, 100, 50}},  {{252, 155, 70}},  {{255, 205, 95}}, {{255, 240, 140}},
    {{205, 240, 190}}, {{150, 220, 225}}, {{105, 190, 240}}, {{75, 155, 235}}, {{55, 120, 220}}};

/* `share` is the distance over the range. */
static ink cell_ink(uint8_t state, double share)
{
    if (state == SVX_STATE_OCCUPIED) {
        return black;
    }
    ink color = ramp[(int)fmin(fmax(share * STEPS, 0), STEPS - 1)];
    for (int i = 0; state == SVX_STATE_UNKNOWN && i < 3; i++) {
        color.rgb[i] = (uint8_t)(TINT * color.rgb[i] + (1 - TINT) * grey.rgb[i]);
    }
    return color;
}

static void draw_metres(image *picture, uint32_t x, uint32_t y, double metres)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *text =
        g_strconcat(g_ascii_formatd(number, sizeof number, "%g", metres), " m", NULL);
    draw_text(picture, x, y, text, black);
}

/* The longest of 1, 2 or 5 times a power of ten metres that fits. */
static void draw_ruler(image *picture, uint32_t top, double pixel)
{
    const double longest = MAX_RULER * pixel;
    double metres = pow(10, floor(log10(longest)));
    metres *= longest >= 5 * metres ? 5 : 1 + (longest >= 2 * metres);
    draw_box(picture, RULER_LEFT, top + 4, (uint32_t)lround(metres / pixel), 6, black);
    draw_metres(picture, RULER_LEFT, top + LINE, metres);
}

static void draw_key(const floor_plan *plan, image *picture)
{
    static const struct {
        const char *name;
        uint8_t state;
    } rows[] = {
        {"OCCUPIED", SVX_STATE_OCCUPIED}, {"UNKNOWN", SVX_STATE_UNKNOWN}, {"FREE", SVX_STATE_FREE}};
    const uint32_t top = picture->height - KEY_HEIGHT + GAP;
    uint32_t y = top;
    for (size_t row = 0; row < G_N_ELEMENTS(rows); row++, y += LINE) {
        draw_text(picture, GAP, y, rows[row].name, black);
        for (uint32_t step = 0; step < STEPS; step++) {
            draw_box(picture, BAR_LEFT + step * STEP_WIDTH, y, STEP_WIDTH, LETTER_HEIGHT,
                     cell_ink(rows[row].state, (step + 0.5) / STEPS));
        }
    }
    for (uint32_t half = 0; half <= 2; half++) {
        const uint32_t x = BAR_LEFT + half * STEPS / 2 * STEP_WIDTH;
        draw_box(picture, x - 1, y - LINE + LETTER_HEIGHT, 2, LINE, black);
        draw_metres(picture, x + 4, y, plan->range * half / 2);
    }
    draw_ruler(picture, top, plan->cell / plan->zoom);
}

/* The slice's rows go up, and the picture's down. */
static void draw_cells(floor_plan *plan, const float *distance, const uint8_t *state,
                       image *picture)
{
    const uint32_t zoom = plan->zoom;
    for (uint32_t row = plan->slice.height; row-- > 0;) {
        for (uint32_t column = 0; column < plan->slice.width; column++, distance++, state++) {
            plan->cells[*state]++;
            draw_box(picture, column * zoom, row * zoom, zoom, zoom,
                     cell_ink(*state, *distance / plan->range));
        }
    }
}

bool floor_plan_draw(const fusion *job, svx_map *map, floor_plan *plan, image *picture,
                     GError **error)
{
    const svx_slice *cut = &plan->slice;
    const uint64_t count = (uint64_t)cut->width * cut->height;
    g_autofree float *distance = g_try_new(float, count);
    g_autofree uint8_t *state = g_try_malloc(count);
    *picture = (image){.format = SVX_FORMAT_RGB8,
                       .width = MAX(cut->width * plan->zoom, KEY_WIDTH),
                       .height = cut->height * plan->zoom + KEY_HEIGHT};
    picture->capacity = image_bytes(picture);
    picture->pixels = g_try_malloc(picture->capacity);
    if (!distance || !state || !picture->pixels) {
        return HOST_FAIL(error, "no memory for a slice of %ux%u", cut->width, cut->height);
    }
    const svx_distance_desc desc = {
        .struct_size = sizeof desc, .min_weight = job->options->min_weight, .range = plan->range};
    const svx_distance_arrays arrays = {
        .struct_size = sizeof arrays,
        .distance = {distance, .format = SVX_FORMAT_F32, .count = count},
        .state = {state, .format = SVX_FORMAT_U8, .count = count}};
    svx_error cause;
    if (!plugin_ok(job->plugin.distance->read_slice(map, &desc, cut, &arrays, &cause), &cause,
                   error)) {
        return false;
    }
    draw_box(picture, 0, 0, picture->width, picture->height, white);
    draw_cells(plan, distance, state, picture);
    draw_key(plan, picture);
    return true;
}
