#include "plugin/voxelgrid/tracking/tracker.h"

#include "plugin/voxelgrid/intake.h"
#include "plugin/voxelgrid/tracking/freedom.h"
#include "plugin/voxelgrid/tracking/images.h"
#include "plugin/voxelgrid/tracking/match.h"

enum {
    FEWEST_POINTS = 64, /* usable ones in the first frame, and inliers in a later one */
    SQUARING_TURNS = 4  /* each squares the error of a rotation, from 0.01 at most */
};

#define TOLERANCE_VOXELS 1.0
#define TOLERANCE_PER_METRE 0.01
#define HALF_WEIGHT_VOXELS 200
#define LEAST_GRIP 1e-3
#define LEAST_AGREEING 0.5
#define MOST_BEHIND 0.2

typedef struct stage {
    int level;
    int iterations;      /* at most */
    double slack;        /* the share of max_distance that is added to the tolerance */
    double settled_step; /* voxels */
    float least_cosine;
} stage;

typedef struct job {
    hc_device *device;
    const vg_images *images;
    vg_alignment *alignment;                    /* on the device */
    double voxel_size, max_depth, max_distance; /* metres */
} job;

static vg_match_args match_args(const job *self, const stage *now, vg_row_kind kind)
{
    const vg_pyramids *pyramids = &self->images->pyramids;
    const vg_lens *lens = &pyramids->map_lens;
    const float shrink = 1.0F / (float)(1 << now->level);
    const double tolerance = TOLERANCE_VOXELS * self->voxel_size + now->slack * self->max_distance;
    return (vg_match_args){.frame = pyramids->levels[now->level][VG_FRAME_IMAGE],
                           .map = pyramids->levels[now->level][VG_MAP_IMAGE],
                           .focal = {lens->focal.x * shrink, lens->focal.y * shrink},
                           .centre = {lens->centre.x * shrink, lens->centre.y * shrink},
                           .alignment = self->alignment,
                           .first_kind = kind,
                           .reach = self->images->reach,
                           .distance_unit =
                               (float)(tolerance + TOLERANCE_PER_METRE * self->max_depth),
                           .tolerance = (float)tolerance,
                           .tolerance_per_metre = (float)TOLERANCE_PER_METRE,
                           .least_cosine = now->least_cosine,
                           .half_weight_depth = (float)(HALF_WEIGHT_VOXELS * self->voxel_size)};
}

static bool sum_rows(const job *self, const vg_match_args *args, uint32_t kinds)
{
    return HC_LAUNCH(self->device, vg_match_points, args,
                     kinds * args->frame.cells / VG_GROUP_CELLS);
}

static bool iterate(const job *self, const stage *now, int number)
{
    vg_match_args match = match_args(self, now, VG_FIT_ROWS);
    match.stage = 1U << number;
    const vg_step_args step = {self->alignment, match.stage, match.reach, match.distance_unit,
                               now->settled_step * self->voxel_size};
    bool done = true;
    for (int i = 0; done && i < now->iterations; i++) {
        done = sum_rows(self, &match, 1) && HC_LAUNCH(self->device, vg_take_step, &step, 1);
    }
    return done;
}

static bool find_freedom(const job *self, const stage *now)
{
    const vg_match_args match = match_args(self, now, VG_SHARED_ROWS);
    const vg_freedom_args args = {self->alignment, match.reach, LEAST_GRIP};
    return sum_rows(self, &match, VG_TALLY_ROWS - VG_SHARED_ROWS) &&
           HC_LAUNCH(self->device, vg_find_freedom, &args, 1);
}

static double tallied(const vg_alignment *found, int term)
{
    return vg_product(&found->products[VG_TALLY_ROWS], term, term);
}

static void judge(const vg_alignment *found, double distance_unit, double min_inlier_share,
                  vg_tracking *tracking)
{
    const double inliers = tallied(found, VG_INLIER);
    const double matched = tallied(found, VG_MATCHED);
    tracking->inlier_share = inliers / fmax(tallied(found, VG_USABLE), 1);
    tracking->residual =
        distance_unit * sqrt(tallied(found, VG_INLIER_DISTANCE) / fmax(inliers, 1));
    tracking->free_directions = found->free_directions;
    tracking->iterations += found->iterations;
    const bool fits = inliers >= FEWEST_POINTS && tracking->inlier_share >= min_inlier_share &&
                      inliers >= LEAST_AGREEING * matched &&
                      tallied(found, VG_BEHIND) <= MOST_BEHIND * matched;
    tracking->state = !fits                    ? VG_TRACK_LOST
                      : found->free_directions ? VG_TRACK_UNDER_CONSTRAINED
                                               : VG_TRACK_GOOD;
}

/* Makes the rotation orthonormal, and changes it least: by Newton's iteration for its polar form.
 */
static void square_up(double pose[4][4])
{
    for (int turn = 0; turn < SQUARING_TURNS; turn++) {
        double before[4][4];
        memcpy(before, pose, sizeof before);
        for (int i = 0; i < 27; i++) {
            const double *a = before[i / 9];
            const double *b = before[i / 3 % 3];
            const double excess = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] - (a == b);
            pose[i / 9][i % 3] -= excess * b[i % 3] / 2;
        }
    }
    memcpy(pose[3], (double[4]){0, 0, 0, 1}, sizeof pose[3]);
}

static void move(const double twist[VG_DIRECTIONS], double pose[4][4])
{
    double motion[3][4];
    vg_motion_of(twist, motion);
    for (int row = 0; row < 3; row++) {
        const double before[4] = {pose[row][0], pose[row][1], pose[row][2], pose[row][3]};
        for (int column = 0; column < 4; column++) {
            pose[row][column] = before[0] * motion[0][column] + before[1] * motion[1][column] +
                                before[2] * motion[2][column] + (column == 3 ? before[3] : 0);
        }
    }
}

/* Moves the input's pose to where it fits best, and waits for the device once. */
static bool align(vg_outliner *outliner, vg_input *input, const vg_track_desc *desc,
                  vg_tracking *tracking)
{
    const stage stages[] = {{2, 6, 1, 0.5, 0.5F},
                            {2, 4, 0.25, 0.1, 0.5F},
                            {1, 4, 0.05, 0.03, 0.5F},
                            {0, 3, 0, 0.02, -1}};
    hc_device *device = outliner->grid->device;
    vg_images images = {0};
    hc_buffer state = {0};
    vg_alignment found;
    bool done = hc_allocate_zeroed(device, &state, sizeof found) &&
                vg_build_images(outliner, input, desc->min_weight, desc->max_distance, &images);
    const job self = {device,
                      &images,
                      state.data,
                      outliner->grid->desc.voxel_size,
                      input->view.max_depth,
                      desc->max_distance};
    for (int i = 0; i < 4; i++) {
        done = done && iterate(&self, &stages[i], i) && (i != 1 || find_freedom(&self, &stages[i]));
    }
    const vg_match_args tally = match_args(&self, &stages[3], VG_TALLY_ROWS);
    done = done && sum_rows(&self, &tally, 1) && hc_copy(device, &found, state.data, sizeof found);
    if (done) {
        move(found.twist, input->view.pose);
        judge(&found, tally.distance_unit, desc->min_inlier_share, tracking);
        if (outliner->count == 0 && tallied(&found, VG_USABLE) >= FEWEST_POINTS) {
            *tracking = (vg_tracking){.state = VG_TRACK_STARTED};
        }
    }
    hc_release(device, &images.memory);
    hc_release(device, &state);
    return done;
}

bool vg_track(vg_outliner *outliner, const vg_input *input, const vg_track_desc *desc,
              vg_tracking *tracking)
{
    vg_intake intake;
    vg_input moved = *input;
    vg_track_desc used = *desc;
    *tracking = (vg_tracking){0};
    if (!vg_plan_intake(outliner->grid, input, &intake) ||
        !vg_refresh_outlines(outliner, desc->min_weight)) {
        return false;
    }
    /* A young map could otherwise never gain the weight. */
    used.min_weight = outliner->count > 0 ? desc->min_weight : 1;
    square_up(moved.view.pose);
    if (!align(outliner, &moved, &used, tracking)) {
        return false;
    }
    const bool is_found =
        tracking->state == VG_TRACK_GOOD || tracking->state == VG_TRACK_UNDER_CONSTRAINED;
    memcpy(tracking->pose, is_found ? moved.view.pose : input->view.pose, sizeof tracking->pose);
    return true;
}
