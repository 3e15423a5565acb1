/* The slots of the tracker table. */
#include "plugin/voxelgrid/tracking/tracker.h"

#include "plugin/arguments.h"
#include "plugin/inputs.h"
#include "plugin/slots.h"

static_assert((int)SVX_TRACK_LOST == (int)VG_TRACK_LOST &&
                  (int)SVX_TRACK_GOOD == (int)VG_TRACK_GOOD &&
                  (int)SVX_TRACK_UNDER_CONSTRAINED == (int)VG_TRACK_UNDER_CONSTRAINED &&
                  (int)SVX_TRACK_STARTED == (int)VG_TRACK_STARTED,
              "states are numbered alike");

static bool check_desc(svx_map *map, const svx_track_desc *given, vg_track_desc *desc)
{
    hc_error *error = map_error(map);
    if (given && !CHECK_INPUT_STRUCT(error, given, "desc")) {
        return false;
    }
    *desc = given ? (vg_track_desc){given->min_weight, given->max_distance, given->min_inlier_share}
                  : (vg_track_desc){0};
    return map_check_weight(map, desc->min_weight, &desc->min_weight) &&
           check_number(error, &desc->max_distance, 0.4, 1e-9, 1e6, "max_distance") &&
           check_number(error, &desc->min_inlier_share, 0.1, 0, 1, "min_inlier_share");
}

static void write_tracking(const vg_tracking *found, svx_tracking *given)
{
    svx_tracking tracking = {.state = found->state,
                             .inlier_share = found->inlier_share,
                             .residual = found->residual,
                             .free_directions = found->free_directions,
                             .iterations = found->iterations};
    memcpy(tracking.pose, found->pose, sizeof tracking.pose);
    write_struct(given, &tracking, sizeof tracking);
}

/* Fuses the frame too, unless `ticket` is NULL. */
static bool follow(svx_map *map, const svx_frame *frame, const svx_track_desc *given,
                   svx_tracking *tracking, vg_input *input, svx_ticket *ticket)
{
    vg_track_desc desc;
    vg_tracking found;
    /* Other calls may run while this one waits for views, and so that comes before tracking. */
    if (!check_frame(map, frame, input) || !check_desc(map, given, &desc) ||
        !CHECK_OUTPUT_STRUCT(map_error(map), tracking, "tracking") ||
        (ticket && !map_await_views(map)) || !map_settle(map) ||
        !vg_track(&map->outliner, input, &desc, &found)) {
        return false;
    }
    if (ticket && found.state != VG_TRACK_LOST) {
        memcpy(input->view.pose, found.pose, sizeof found.pose);
        if (!vg_queue_submit(&map->queue, input, VG_FUSE)) {
            return false;
        }
        *ticket = map->queue.submitted;
    }
    write_tracking(&found, tracking);
    return true;
}

static svx_status track(svx_map *map, const svx_frame *frame, const svx_track_desc *desc,
                        svx_tracking *tracking, svx_error *error)
{
    vg_input input = {0};
    const bool done = map_begin(map) && follow(map, frame, desc, tracking, &input, NULL);
    return end_without_ticket(map, &input, done, error);
}

static svx_status track_and_integrate(svx_map *map, const svx_frame *frame,
                                      const svx_track_desc *desc, svx_tracking *tracking,
                                      svx_ticket *ticket, svx_error *error)
{
    vg_input input = {0};
    svx_ticket issued = 0;
    const bool done = map_begin(map) && CHECK_OPTIONAL(map_error(map), ticket, "ticket") &&
                      follow(map, frame, desc, tracking, &input, &issued);
    SET_OUTPUT(ticket, issued);
    return issued ? map_end(map, done, error) : end_without_ticket(map, &input, done, error);
}

const svx_tracker_api tracker_table = {
    TABLE_HEAD(svx_tracker_api),
    .track = track,
    .track_and_integrate = track_and_integrate,
};
