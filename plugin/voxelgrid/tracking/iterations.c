#include "plugin/voxelgrid/tracking/iterations.h"

#include "plugin/voxelgrid/tracking/freedom.h"
#include "plugin/voxelgrid/tracking/match.h"

/* A point lies on the surface within one voxel and this share of its depth. */
#define TOLERANCE_PER_METRE 0.01

/* A sensor's noise grows with the square of depth, and has doubled at the greater of these. */
#define NOISY_DEPTH 0.8 /* metres */
#define NOISY_DEPTH_VOXELS 40

#define LEAST_GRIP 1e-3
#define LEAST_COSINE 0.5F /* between the normals of a match */

typedef struct stage {
    int level;
    int iterations; /* at most */
    double slack;   /* the share of max_distance that is added to the tolerance */
    double
        evenness; /* times the noisy depth: distant points matter more while the pose is far off */
    double settled_step; /* voxels */
} stage;

/* Free directions are looked for after COARSE, whose normals have the least noise. */
enum { WIDE, COARSE, MIDDLE, FINE, STAGES };

static const stage stages[STAGES] = {[WIDE] = {2, 6, 1, 5, 0.5},
                                     [COARSE] = {2, 4, 0.15, 2.5, 0.1},
                                     [MIDDLE] = {1, 3, 0.03, 1, 0.03},
                                     [FINE] = {0, 2, 0, 1, 0.02}};

static vg_match_args match_args(const vg_aligner *aligner, int now, vg_row_kind kind)
{
    const vg_pyramids *pyramids = &aligner->images->pyramids;
    const vg_lens *lens = &pyramids->map_lens;
    const int level = stages[now].level;
    const float shrink = 1.0F / (float)(1 << level);
    const double tolerance = aligner->voxel_size + stages[now].slack * aligner->max_distance;
    return (vg_match_args){
        .frame = pyramids->levels[level][VG_FRAME_IMAGE],
        .map = pyramids->levels[level][VG_MAP_IMAGE],
        .focal = {lens->focal.x * shrink, lens->focal.y * shrink},
        .centre = {lens->centre.x * shrink, lens->centre.y * shrink},
        .alignment = aligner->state.data,
        .first_kind = kind,
        .reach = aligner->images->reach,
        .distance_unit = (float)(tolerance + TOLERANCE_PER_METRE * aligner->max_depth),
        .tolerance = (float)tolerance,
        .tolerance_per_metre = (float)TOLERANCE_PER_METRE,
        .least_cosine = LEAST_COSINE,
        .noisy_depth = (float)(stages[now].evenness *
                               fmax(NOISY_DEPTH, NOISY_DEPTH_VOXELS * aligner->voxel_size))};
}

static bool sum_rows(hc_device *device, const vg_match_args *args, uint32_t kinds)
{
    return HC_LAUNCH(device, vg_match_points, args, kinds * args->frame.cells / VG_GROUP_CELLS);
}

/* All iterations are queued, and the device leaves out those after the stage has settled. */
static bool iterate(const vg_aligner *aligner, int now)
{
    vg_match_args match = match_args(aligner, now, VG_FIT_ROWS);
    match.stage = 1U << now;
    const vg_step_args step = {match.alignment, match.stage, match.reach, match.distance_unit,
                               stages[now].settled_step * aligner->voxel_size};
    bool done = true;
    for (int i = 0; done && i < stages[now].iterations; i++) {
        done = sum_rows(aligner->device, &match, 1) &&
               HC_LAUNCH(aligner->device, vg_take_step, &step, 1);
    }
    return done;
}

static bool find_freedom(const vg_aligner *aligner)
{
    const vg_match_args match = match_args(aligner, COARSE, VG_SHARED_ROWS);
    const vg_freedom_args args = {match.alignment, match.reach, LEAST_GRIP};
    return sum_rows(aligner->device, &match, VG_TALLY_ROWS - VG_SHARED_ROWS) &&
           HC_LAUNCH(aligner->device, vg_find_freedom, &args, 1);
}

/* Coarse matches may flip to and fro for ever, and the finer stages then have the say. */
static bool has_settled(uint32_t settled)
{
    return settled & 1U << COARSE || (settled & 1U << MIDDLE && settled & 1U << FINE);
}

static double tallied(const vg_alignment *found, int term)
{
    return vg_product(&found->products[VG_TALLY_ROWS], term, term);
}

static bool read_fit(const vg_aligner *aligner, vg_fit *fit)
{
    const vg_match_args tally = match_args(aligner, FINE, VG_TALLY_ROWS);
    vg_alignment found;
    if (!sum_rows(aligner->device, &tally, 1) ||
        !hc_copy(aligner->device, &found, aligner->state.data, sizeof found)) {
        return false;
    }
    const double inliers = tallied(&found, VG_INLIER);
    *fit = (vg_fit){.usable = tallied(&found, VG_USABLE),
                    .matched = tallied(&found, VG_MATCHED),
                    .inliers = inliers,
                    .before = tallied(&found, VG_BEFORE),
                    .behind = tallied(&found, VG_BEHIND),
                    .residual = tally.distance_unit *
                                sqrt(tallied(&found, VG_INLIER_DISTANCE) / fmax(inliers, 1)),
                    .free_directions = found.free_directions,
                    .iterations = found.iterations,
                    .has_settled = has_settled(found.settled_stages)};
    vg_motion_of(found.twist, fit->motion);
    return true;
}

static bool start_round(vg_aligner *aligner)
{
    const size_t kept = offsetof(vg_alignment, hold);
    return aligner->state.data
               ? hc_zero(aligner->device, (char *)aligner->state.data + kept,
                         sizeof(vg_alignment) - kept)
               : hc_allocate_zeroed(aligner->device, &aligner->state, sizeof(vg_alignment));
}

bool vg_run_round(vg_aligner *aligner, vg_fit *fit)
{
    return start_round(aligner) && iterate(aligner, WIDE) && iterate(aligner, COARSE) &&
           find_freedom(aligner) && iterate(aligner, MIDDLE) && iterate(aligner, FINE) &&
           read_fit(aligner, fit);
}
