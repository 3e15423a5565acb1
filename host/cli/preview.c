/* Several raycasts, each shifted by part of a pixel, are shaded and averaged in linear light. */
#include "host/cli/preview.h"

#include "host/cli/result.h"
#include "host/output/srgb.h"

#include <cglm/struct.h>

enum { PASSES = 4, TAPS = 12 /* neighbours that each pass asks whether they occlude a pixel */ };

#define OCCLUSION_REACH 0.035 /* of the picture's shorter side */
#define OCCLUSION_BIAS 0.15F  /* the sine of the elevation below which a neighbour is mere noise */
#define OCCLUSION_GAIN 2.2F
#define HALO 0.4F /* what a neighbour far in front still counts, which sets it off */

/* A rotated grid, in pixels, which smooths nearly level and nearly upright edges best. */
static const double pass_shifts[PASSES][2] = {
    {-0.375, -0.125}, {0.125, -0.375}, {0.375, 0.125}, {-0.125, 0.375}};

/* Linear light. */
static const vec3s background = {{0.062F, 0.072F, 0.095F}};
static const vec3s clay = {{0.62F, 0.59F, 0.54F}}; /* for a map without colour */

typedef struct canvas {
    svx_camera camera;
    vec3s up, to_light; /* in the world */
    srgb_table srgb;
    int taps[TAPS][2]; /* pixels */
    float tap_reach;   /* metres for each metre of depth */

    /* One element for each pixel. */
    vec3s *light; /* summed over the passes */
    float *depth;
    vec3s *position, *normal;
    uint8_t (*color)[3]; /* NULL for a map without colour */
} canvas;

static bool allocate_pixels(canvas *self, bool with_color, image *picture, GError **error)
{
    size_t pixels = (size_t)picture->width * picture->height;
    picture->format = SVX_FORMAT_RGB8;
    picture->capacity = image_bytes(picture);
    picture->pixels = g_try_malloc(picture->capacity);
    self->light = g_try_new0(vec3s, pixels);
    self->depth = g_try_new(float, pixels);
    self->position = g_try_new(vec3s, pixels);
    self->normal = g_try_new(vec3s, pixels);
    self->color = with_color ? g_try_malloc_n(pixels, sizeof *self->color) : NULL;
    return (picture->pixels && self->light && self->depth && self->position && self->normal &&
            (self->color || !with_color)) ||
           HOST_FAIL(error, "no memory for a preview of %ux%u", picture->width, picture->height);
}

static void free_pixels(canvas *self)
{
    g_free(self->light);
    g_free(self->depth);
    g_free(self->position);
    g_free(self->normal);
    g_free(self->color);
}

static bool cast_pass(const fusion *job, svx_map *map, const canvas *self, int pass, GError **error)
{
    svx_camera camera = self->camera;
    camera.cx += pass_shifts[pass][0];
    camera.cy += pass_shifts[pass][1];
    uint64_t pixels = (uint64_t)camera.width * camera.height;
    const svx_cast_desc desc = {
        .struct_size = sizeof desc,
        .min_weight = job->options->min_weight,
        .depth = {self->depth, .format = SVX_FORMAT_F32, .count = pixels},
        .position = {self->position, .format = SVX_FORMAT_F32X3, .count = pixels},
        .normal = {self->normal, .format = SVX_FORMAT_F32X3, .count = pixels},
        .color = {self->color, .format = SVX_FORMAT_RGB8, .count = pixels},
    };
    svx_error cause;
    return plugin_ok(job->plugin.view->raycast(map, &camera, &desc, &cause), &cause, error);
}

/* The passes share out the points of one sunflower spiral, which is densest in its middle. */
static void place_taps(canvas *self, int pass)
{
    double reach = OCCLUSION_REACH * MIN(self->camera.width, self->camera.height);
    for (int tap = 0; tap < TAPS; tap++) {
        int number = tap * PASSES + pass;
        double radius = reach * (number + 1) / (TAPS * PASSES);
        double angle = number * G_PI * (3 - sqrt(5));
        self->taps[tap][0] = (int)lround(radius * cos(angle));
        self->taps[tap][1] = (int)lround(radius * sin(angle));
    }
    self->tap_reach = (float)(reach / self->camera.fy);
}

/* From 1 down to 0 as nearby surfaces rise above the pixel's own, which darkens corners. */
static float openness(const canvas *self, int x, int y)
{
    int width = (int)self->camera.width;
    int pixel = y * width + x;
    float reach = self->tap_reach * self->depth[pixel];
    float occlusion = 0;
    for (int tap = 0; tap < TAPS; tap++) {
        int other = CLAMP(y + self->taps[tap][1], 0, (int)self->camera.height - 1) * width +
                    CLAMP(x + self->taps[tap][0], 0, width - 1);
        vec3s offset = glms_vec3_sub(self->position[other], self->position[pixel]);
        float height = glms_vec3_dot(offset, self->normal[pixel]);
        if (self->depth[other] > 0 && height > 0) {
            float distance = glms_vec3_norm(offset);
            float nearness = reach * reach / (reach * reach + distance * distance / 4);
            occlusion += glm_max(height / distance - OCCLUSION_BIAS, 0) * glm_max(nearness, HALO);
        }
    }
    return 1 / (1 + OCCLUSION_GAIN * occlusion / TAPS);
}

static vec3s shade(const canvas *self, int x, int y)
{
    int pixel = y * (int)self->camera.width + x;
    if (self->depth[pixel] == 0) {
        return background;
    }
    vec3s albedo = clay;
    for (int channel = 0; self->color && channel < 3; channel++) {
        albedo.raw[channel] = self->srgb.linear[self->color[pixel][channel]];
    }
    float sky = (1 + glms_vec3_dot(self->normal[pixel], self->up)) / 2;
    float lamp = glm_max(glms_vec3_dot(self->normal[pixel], self->to_light), 0);
    /* A scan's colours have their own shading already, and need only a little more. */
    float light =
        self->color ? 0.36F + 0.24F * sky + 0.62F * lamp : 0.1F + 0.22F * sky + 0.8F * lamp;
    return glms_vec3_scale(albedo, light * openness(self, x, y));
}

static void add_pass(canvas *self, int pass)
{
    place_taps(self, pass);
    vec3s *light = self->light;
    for (int y = 0; y < (int)self->camera.height; y++) {
        for (int x = 0; x < (int)self->camera.width; x++, light++) {
            *light = glms_vec3_add(*light, shade(self, x, y));
        }
    }
}

/* The lamp stands above the camera's left shoulder. */
static void set_stage(canvas *self, const framing *view)
{
    static const float in_camera[3] = {-0.42F, -0.6F, -0.68F};
    for (int row = 0; row < 3; row++) {
        const double *axes = &self->camera.pose[4 * row];
        self->up.raw[row] = view->up[row];
        self->to_light.raw[row] =
            (float)(axes[0] * in_camera[0] + axes[1] * in_camera[1] + axes[2] * in_camera[2]);
    }
}

static framing find_view(const fusion *job, const svx_mesh *mesh, double aspect)
{
    if (job->source && !fusion_tracks(job)) {
        return framing_of_scan(job->source, &mesh->positions, &job->map_desc, aspect);
    }
    const stance upright = fusion_stance(job, mesh);
    return framing_of_map(&upright, &mesh->positions, &job->map_desc, aspect);
}

bool preview_render(const fusion *job, svx_map *map, const svx_mesh *mesh, image *picture,
                    GError **error)
{
    const framing view = find_view(job, mesh, (double)picture->width / picture->height);
    canvas self = {.camera = framing_camera(&view, picture->width, picture->height),
                   .srgb = srgb_table_make()};
    set_stage(&self, &view);
    bool drawn = allocate_pixels(&self, fusion_has_color(job), picture, error);
    for (int pass = 0; drawn && pass < PASSES; pass++) {
        drawn = cast_pass(job, map, &self, pass, error);
        if (drawn) {
            add_pass(&self, pass);
        }
    }
    for (size_t i = 0; drawn && i < picture->capacity; i++) {
        picture->pixels[i] = srgb_from_linear(self.light[i / 3].raw[i % 3] / PASSES);
    }
    free_pixels(&self);
    return drawn;
}
