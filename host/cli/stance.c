/* Floors and table tops make up the direction that the most surface faces, with little facing the
 * opposite way. A wall can do as well, so the habits of pose files count too. */
#include "host/cli/stance.h"

#include <cglm/struct.h>
#include <glib.h>

enum { MAX_SAMPLES = 20000 };

#define FACING glm_rad(15)  /* within this of a direction, a normal faces it */
#define ALIGNED glm_rad(5)  /* a floor within this of an axis shows a world levelled by gravity */
#define LEVEL glm_rad(0.5F) /* a tilt that normals cannot tell from none */
#define CEILING_COST 0.5F   /* of what faces the opposite way */
#define LEAST_FLOOR 0.04F   /* of the surface: more than faces any one way on a round object */

/* How likely up is to lie along an axis, or only near it. Levelled worlds have z or y up; that of
 * a first camera has up near -y, and that of a first LiDAR, which sees no colour, near z. */
static const struct {
    vec3s axis;
    float along, near[2]; /* with colour, and without */
} habits[] = {
    {{{0, 0, 1}}, 1, {0.3F, 1}},       {{{0, 1, 0}}, 1, {0.3F, 0.3F}},
    {{{0, -1, 0}}, 1, {1, 0.4F}},      {{{0, 0, -1}}, 0.1F, {0.1F, 0.1F}},
    {{{1, 0, 0}}, 0.1F, {0.1F, 0.1F}}, {{{-1, 0, 0}}, 0.1F, {0.1F, 0.1F}},
};

/* The sum of the sampled normals within `angle` of `direction`, over the number of all samples. */
static vec3s gather(const svx_array *normals, vec3s direction, float angle)
{
    const uint64_t count = MIN(normals->count, MAX_SAMPLES);
    const float least = cosf(angle);
    vec3s sum = GLMS_VEC3_ZERO_INIT;
    for (uint64_t i = 0; i < count; i++) {
        const float *xyz = (const float *)normals->data + 3 * (i * normals->count / count);
        const vec3s normal = {{xyz[0], xyz[1], xyz[2]}};
        if (glms_vec3_dot(normal, direction) >= least) {
            sum = glms_vec3_muladds(normal, 1 / (float)count, sum);
        }
    }
    return sum;
}

/* Climbs to the nearest direction that many normals share, in ever narrower cones. */
static vec3s nearest_peak(const svx_array *normals, vec3s direction)
{
    static const float degrees[] = {45, 35, 25, 20, 15, 10, 10, 10};
    for (size_t i = 0; i < G_N_ELEMENTS(degrees); i++) {
        const vec3s sum = gather(normals, direction, glm_rad(degrees[i]));
        direction = glms_vec3_norm2(sum) > 0 ? glms_vec3_normalize(sum) : direction;
    }
    return direction;
}

static float share_facing(const svx_array *normals, vec3s direction)
{
    return glms_vec3_norm(gather(normals, direction, FACING));
}

stance stance_guess(const svx_mesh *surface)
{
    const svx_array *normals = &surface->normals;
    vec3s up = GLMS_YUP; /* without a floor */
    float best = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(habits); i++) {
        const vec3s peak = nearest_peak(normals, habits[i].axis);
        const float floors = share_facing(normals, peak);
        const float ceilings = share_facing(normals, glms_vec3_negate(peak));
        const bool aligned = glms_vec3_dot(peak, habits[i].axis) > cosf(ALIGNED);
        const float score =
            (floors - CEILING_COST * ceilings) *
            (aligned ? habits[i].along : habits[i].near[surface->colors.count == 0]);
        if (floors > LEAST_FLOOR && score > best) {
            best = score;
            up = aligned ? habits[i].axis : peak;
        }
    }
    /* Surfaces face whoever saw them. */
    const vec3s mean = gather(normals, up, GLM_PIf);
    const vec3s heading = glms_vec3_sub(glms_vec3_scale(up, glms_vec3_dot(mean, up)), mean);
    return (stance){{up.x, up.y, up.z}, {heading.x, heading.y, heading.z}};
}

stance stance_level(stance rough, const svx_mesh *surface)
{
    vec3s up = nearest_peak(&surface->normals, (vec3s){{rough.up[0], rough.up[1], rough.up[2]}});
    if (share_facing(&surface->normals, up) <= LEAST_FLOOR) {
        return rough;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(habits); i++) {
        up = glms_vec3_dot(up, habits[i].axis) > cosf(LEVEL) ? habits[i].axis : up;
    }
    glm_vec3_muladds(up.raw, -glm_vec3_dot(rough.heading, up.raw), rough.heading);
    glm_vec3_copy(up.raw, rough.up);
    return rough;
}
