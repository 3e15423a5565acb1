#include "plugin/voxelgrid/tracking/tracker.h"

#include "plugin/voxelgrid/intake.h"
#include "plugin/voxelgrid/tracking/iterations.h"

enum {
    FEWEST_POINTS = 64, /* usable ones in the first frame, and inliers in a later one */
    MOST_ROUNDS = 4,
    SQUARING_TURNS = 4 /* each squares the error of a rotation, from 0.01 at most */
};

/* Shares of the points that have the map's surface on their ray. Something that has come into the
 * scene puts points before it, and something that has gone puts them behind. A wrong pose does
 * both. */
#define LEAST_AGREEING 0.5
#define MOST_BEHIND 0.25
#define MOST_ON_BOTH_SIDES 0.06

/* Far from the guess there are many poses to choose from, and another corner of the room may fit in
 * part. So more must agree there. */
#define LEAST_AGREEING_FROM_AFAR 0.85
#define FAR_WAY 0.25     /* metres */
#define FAR_COSINE 0.966 /* of 15 degrees */

static bool has_gone_far(const vg_fit *fit)
{
    double squared = 0;
    double trace = 0;
    for (int axis = 0; axis < 3; axis++) {
        squared += fit->motion[axis][3] * fit->motion[axis][3];
        trace += fit->motion[axis][axis];
    }
    return squared > FAR_WAY * FAR_WAY || trace < 1 + 2 * FAR_COSINE;
}

static vg_track_state judge(const vg_fit *fit, const vg_track_desc *desc)
{
    const double agreeing = has_gone_far(fit) ? LEAST_AGREEING_FROM_AFAR : LEAST_AGREEING;
    const bool fits =
        fit->inliers >= FEWEST_POINTS && fit->inliers >= desc->min_inlier_share * fit->usable &&
        fit->inliers >= agreeing * fit->matched && fit->behind <= MOST_BEHIND * fit->matched &&
        fmin(fit->before, fit->behind) <= MOST_ON_BOTH_SIDES * fit->matched;
    if (!fits) {
        return VG_TRACK_LOST;
    }
    return fit->free_directions > 0 ? VG_TRACK_UNDER_CONSTRAINED : VG_TRACK_GOOD;
}

/* Makes the rotation orthonormal with the least change, by Newton's polar iteration. */
static void square_up(double pose[4][4])
{
    for (int turn = 0; turn < SQUARING_TURNS; turn++) {
        double before[4][4];
        memcpy(before, pose, sizeof before);
        for (int i = 0; i < 3 * 3; i++) {
            const double *own = before[i / 3];
            const double *other = before[i % 3];
            const double excess =
                own[0] * other[0] + own[1] * other[1] + own[2] * other[2] - (own == other);
            for (int column = 0; column < 3; column++) {
                pose[i / 3][column] -= excess * other[column] / 2;
            }
        }
    }
    memcpy(pose[3], (double[4]){0, 0, 0, 1}, sizeof pose[3]);
}

/* The motion is relative to the camera, so that a distant position is rounded only once. */
static void move(const vg_fit *fit, double pose[4][4])
{
    for (int row = 0; row < 3; row++) {
        const double axes[3] = {pose[row][0], pose[row][1], pose[row][2]};
        for (int column = 0; column < 4; column++) {
            const double moved = axes[0] * fit->motion[0][column] +
                                 axes[1] * fit->motion[1][column] +
                                 axes[2] * fit->motion[2][column];
            pose[row][column] = column < 3 ? moved : pose[row][column] + moved;
        }
    }
}

/* Most frames take one round. A distant guess takes more, while the pose is still on its way. */
static bool align(vg_outliner *outliner, const vg_input *input, const vg_lens *lens,
                  const vg_track_desc *desc, vg_fit *fit)
{
    vg_images images = {0};
    vg_aligner aligner = {.device = outliner->grid->device,
                          .images = &images,
                          .voxel_size = outliner->grid->desc.voxel_size,
                          .max_depth = input->view.max_depth,
                          .max_distance = desc->max_distance};
    bool done =
        vg_build_images(outliner, input, lens, desc->min_weight, desc->max_distance, &images);
    *fit = (vg_fit){0};
    for (int round = 0; done && !fit->has_settled && round < MOST_ROUNDS; round++) {
        done = vg_run_round(&aligner, fit);
    }
    hc_release(aligner.device, &aligner.state);
    hc_release(aligner.device, &images.memory);
    return done;
}

bool vg_track(vg_outliner *outliner, const vg_input *input, const vg_track_desc *desc,
              vg_tracking *tracking)
{
    vg_intake intake;
    if (!vg_plan_intake(outliner->grid, input, &intake) ||
        !vg_refresh_outlines(outliner, desc->min_weight)) {
        return false;
    }
    /* A young map could otherwise never gain the weight. */
    vg_track_desc used = *desc;
    used.min_weight = outliner->count > 0 ? desc->min_weight : 1;
    vg_input guess = *input;
    square_up(guess.view.pose);
    vg_fit fit;
    if (!align(outliner, &guess, &intake.frame.lens, &used, &fit)) {
        return false;
    }
    *tracking = (vg_tracking){.state = VG_TRACK_STARTED};
    memcpy(tracking->pose, input->view.pose, sizeof tracking->pose);
    if (outliner->count == 0 && fit.usable >= FEWEST_POINTS) {
        return true;
    }
    tracking->state = judge(&fit, desc);
    tracking->inlier_share = fit.inliers / fmax(fit.usable, 1);
    tracking->residual = fit.residual;
    tracking->free_directions = fit.free_directions;
    tracking->iterations = fit.iterations;
    if (tracking->state != VG_TRACK_LOST) {
        move(&fit, guess.view.pose);
        memcpy(tracking->pose, guess.view.pose, sizeof tracking->pose);
    }
    return true;
}
