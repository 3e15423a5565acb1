#include "host/viewer/orbit.h"

#define GLIDE_SECONDS 0.18F
#define FRAMING_SLACK 1.08F      /* farther than a tight fit, to leave room for the panels */
#define MAX_PITCH glm_rad(89.5F) /* straight down, the picture would have no up */
#define MIN_DISTANCE 2.0F        /* voxels */
#define MAX_DISTANCE 1e7F        /* voxels: several times the widest map */
#define FLYING_DISTANCE 0.15F    /* of the framed one; nearer, the target moves on with the eye */
#define NEAR_PLANE 0.01F         /* of the distance to the target */
#define FAR_PLANE 1e4F

float picture_height_at(float depth)
{
    return 2 * depth * tanf((float)FRAMING_FOV / 2);
}

static camera camera_at(const orbit *self, const viewpoint *point, float aspect)
{
    vec3s up = self->upright.col[1];
    vec3s level = glms_mat3_mulv(self->upright, (vec3s){{sinf(point->yaw), 0, cosf(point->yaw)}});
    camera view = {.near = NEAR_PLANE * point->distance, .upright = self->upright};
    view.back =
        glms_vec3_muladds(up, sinf(point->pitch), glms_vec3_scale(level, cosf(point->pitch)));
    view.right = glms_vec3_cross(up, level);
    view.up = glms_vec3_cross(view.back, view.right);
    view.eye = glms_vec3_muladds(view.back, point->distance, point->target);
    view.offset_to_clip = glms_mat4_mul(
        glms_perspective((float)FRAMING_FOV, aspect, view.near, FAR_PLANE * point->distance),
        glms_look(glms_vec3_zero(), glms_vec3_negate(view.back), view.up));
    return view;
}

camera orbit_camera(const orbit *self, float aspect)
{
    return camera_at(self, &self->shown, aspect);
}

static vec3s across_picture(const camera *view, vec2s shift, float depth)
{
    vec3s heights = glms_vec3_muladds(view->up, shift.y, glms_vec3_scale(view->right, shift.x));
    return glms_vec3_scale(heights, picture_height_at(depth));
}

vec3s camera_direction(const camera *view, vec2s spot)
{
    return glms_vec3_sub(across_picture(view, spot, 1), view->back);
}

static void set_off(orbit *self, bool by_user)
{
    self->start = self->shown;
    self->glided = 0;
    self->user_moved = by_user;
}

static vec3s vector_at(const float xyz[3])
{
    return (vec3s){{xyz[0], xyz[1], xyz[2]}};
}

static vec3s target_to_eye(const framing *view)
{
    return glms_vec3_sub(vector_at(view->eye), vector_at(view->target));
}

void orbit_frame(orbit *self, const framing *view)
{
    vec3s back = glms_mat3_mulv(glms_mat3_transpose(self->upright), target_to_eye(view));
    self->goal = (viewpoint){.target = vector_at(view->target),
                             .distance = FRAMING_SLACK * glms_vec3_norm(back),
                             .yaw = atan2f(back.x, back.z),
                             .pitch = atan2f(back.y, hypotf(back.x, back.z))};
    self->framed_distance = self->goal.distance;
    set_off(self, false);
    /* The short way round. */
    self->start.yaw = self->goal.yaw + remainderf(self->start.yaw - self->goal.yaw, 2 * GLM_PIf);
}

orbit orbit_make(const framing *view, double voxel_size)
{
    vec3s up = vector_at(view->up);
    vec3s right = glms_vec3_crossn(up, target_to_eye(view));
    orbit self = {.upright.col = {right, up, glms_vec3_cross(right, up)},
                  .voxel_size = (float)voxel_size};
    orbit_frame(&self, view);
    orbit_advance(&self, INFINITY);
    return self;
}

void orbit_turn(orbit *self, float yaw, float pitch)
{
    self->goal.yaw += yaw;
    self->goal.pitch = glm_clamp(self->goal.pitch + pitch, -MAX_PITCH, MAX_PITCH);
    set_off(self, true);
}

void orbit_center(orbit *self, vec3s target)
{
    self->goal.target = target;
    set_off(self, true);
}

void orbit_pan(orbit *self, vec2s shift)
{
    camera view = camera_at(self, &self->goal, 1);
    orbit_center(
        self, glms_vec3_add(self->goal.target, across_picture(&view, shift, self->goal.distance)));
}

void orbit_zoom(orbit *self, float factor, vec2s spot)
{
    if (factor < 1 && self->goal.distance < FLYING_DISTANCE * self->framed_distance) {
        camera view = camera_at(self, &self->goal, 1);
        orbit_center(self,
                     glms_vec3_muladds(camera_direction(&view, spot),
                                       (1 - factor) * self->goal.distance, self->goal.target));
        return;
    }
    float distance = glm_clamp(self->goal.distance * factor, MIN_DISTANCE * self->voxel_size,
                               MAX_DISTANCE * self->voxel_size);
    orbit_pan(self, glms_vec2_scale(spot, 1 - distance / self->goal.distance));
    self->goal.distance = distance;
}

void orbit_advance(orbit *self, float seconds)
{
    self->glided = fminf(self->glided + seconds / GLIDE_SECONDS, 1);
    /* From the goal backwards, so that it is reached exactly. */
    float left = 1 - glm_ease_cubic_out(self->glided);
    self->shown = (viewpoint){glms_vec3_lerp(self->goal.target, self->start.target, left),
                              glm_lerp(self->goal.distance, self->start.distance, left),
                              glm_lerp(self->goal.yaw, self->start.yaw, left),
                              glm_lerp(self->goal.pitch, self->start.pitch, left)};
}

bool orbit_is_gliding(const orbit *self)
{
    return self->glided < 1;
}
