/* The slots that take frames in and out, and report on them. */
#include "plugin/arguments.h"
#include "plugin/inputs.h"
#include "plugin/slots.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>

/* A frame gets a warning if its range removed this many pixels for each one that it kept. */
enum { SUSPICIOUS_LOSS = 100 };

/* Ends a call that has begun, and has `checked` its input. */
static svx_status submit(svx_map *map, bool checked, const vg_input *input, vg_action action,
                         svx_ticket *ticket, svx_error *error)
{
    const bool queued = checked && CHECK_OPTIONAL(map_error(map), ticket, "ticket") &&
                        map_await_views(map) && vg_queue_submit(&map->queue, input, action);
    SET_OUTPUT(ticket, queued ? map->queue.submitted : 0);
    return queued ? map_end(map, true, error) : end_without_ticket(map, input, false, error);
}

svx_status slot_integrate(svx_map *map, const svx_frame *frame, svx_ticket *ticket,
                          svx_error *error)
{
    vg_input input = {0};
    return submit(map, map_begin(map) && check_frame(map, frame, &input), &input, VG_FUSE, ticket,
                  error);
}

svx_status slot_integrate_cloud(svx_map *map, const svx_cloud *cloud, svx_ticket *ticket,
                                svx_error *error)
{
    vg_input input = {0};
    return submit(map, map_begin(map) && check_cloud(map, cloud, &input), &input, VG_FUSE, ticket,
                  error);
}

svx_status slot_remove_frame(svx_map *map, const svx_frame *frame, svx_ticket *ticket,
                             svx_error *error)
{
    vg_input input = {0};
    return submit(map, map_begin(map) && check_frame(map, frame, &input), &input, VG_REMOVE, ticket,
                  error);
}

svx_status slot_remove_cloud(svx_map *map, const svx_cloud *cloud, svx_ticket *ticket,
                             svx_error *error)
{
    vg_input input = {0};
    return submit(map, map_begin(map) && check_cloud(map, cloud, &input), &input, VG_REMOVE, ticket,
                  error);
}

static bool check_ticket(svx_map *map, svx_ticket ticket)
{
    const uint64_t latest = map->queue.submitted;
    if (ticket == 0 || ticket > latest) {
        return hc_fail(map_error(map), HC_BAD_ARGUMENT,
                       "ticket %" PRIu64 " is not one of this map's %" PRIu64, ticket, latest);
    }
    return latest - ticket < VG_HISTORY ||
           hc_fail(map_error(map), HC_BAD_ARGUMENT,
                   "ticket %" PRIu64 " has expired: only the latest %d frames are remembered",
                   ticket, VG_HISTORY);
}

/* The VG_INEXACT_* bits of what a removal has left in the map. */
static uint32_t left_behind(const vg_outcome *outcome)
{
    const uint32_t *figures = outcome->receipt.figures;
    return outcome->action == VG_REMOVE && !figures[VG_SHORTAGE]
               ? figures[VG_INEXACT] & (VG_INEXACT_COLOR | outcome->channels * VG_INEXACT_CHANNEL)
               : 0;
}

static void warn_of_channels(const svx_map *map, uint32_t channels, const char *text,
                             svx_frame_report *report)
{
    const char *separator = ": ";
    if (channels) {
        (void)g_strlcat(report->warning, report->warning[0] ? "; " : "", sizeof report->warning);
        (void)g_strlcat(report->warning, text, sizeof report->warning);
    }
    HC_FOR_BITS (i, channels) {
        (void)g_strlcat(report->warning, separator, sizeof report->warning);
        (void)g_strlcat(report->warning, map->grid.desc.channels.items[i].name,
                        sizeof report->warning);
        separator = ", ";
    }
}

static void write_report(const svx_map *map, const vg_outcome *outcome, uint32_t left,
                         svx_frame_report *given)
{
    uint64_t kinds[VG_PIXEL_KINDS];
    for (int kind = 0; kind < VG_PIXEL_KINDS; kind++) {
        kinds[kind] = outcome->receipt.figures[kind];
    }
    svx_frame_report report = {.pixels = pixel_counts(outcome->area, kinds),
                               .blocks_touched = outcome->receipt.figures[VG_BLOCKS_TOUCHED],
                               .blocks_new = outcome->receipt.figures[VG_BLOCKS_NEW]};
    const svx_pixel_counts *pixels = &report.pixels;
    if (pixels->too_near + pixels->too_far > SUSPICIOUS_LOSS * pixels->used) {
        const bool near = pixels->too_near > pixels->too_far;
        char cause[80] = "they may not be in metres";
        if (!outcome->cloud) {
            (void)snprintf(cause, sizeof cause,
                           "the depth scale of %g units per metre may be too %s",
                           (double)outcome->depth_scale, near ? "large" : "small");
        }
        (void)snprintf(report.warning, sizeof report.warning,
                       "%" PRIu64 " %s are %s than %g m and only %" PRIu64 " are in range; %s",
                       near ? pixels->too_near : pixels->too_far,
                       outcome->cloud ? "points" : "pixels", near ? "nearer" : "farther",
                       (double)(near ? outcome->min_depth : outcome->max_depth), pixels->used,
                       cause);
    }
    if (left & VG_INEXACT_COLOR) {
        (void)snprintf(report.warning, sizeof report.warning,
                       "the map's colour is inexact, as it is once a voxel has been coloured more "
                       "than 1,023 times, and was left as it is; the geometry was removed exactly");
    }
    warn_of_channels(map, left / VG_INEXACT_CHANNEL, "inexact channels were left as they are",
                     &report);
    warn_of_channels(map, outcome->receipt.figures[VG_CHANNELS_CUT],
                     "values beyond min or max were cut off in channels", &report);
    write_struct(given, &report, sizeof report);
}

static bool check_report(svx_map *map, const svx_frame_report *report)
{
    return !report || CHECK_OUTPUT_STRUCT(map_error(map), report, "report");
}

static bool wait_for_frame(svx_map *map, svx_ticket ticket, svx_frame_report *report)
{
    if (!check_ticket(map, ticket) || !check_report(map, report) ||
        !vg_queue_settle(&map->queue, ticket)) {
        return false;
    }
    const vg_outcome *outcome = vg_queue_outcome(&map->queue, ticket - 1);
    if (report) {
        write_report(map, outcome, left_behind(outcome), report);
    }
    return !outcome->receipt.figures[VG_SHORTAGE] ||
           vg_queue_explain(&map->queue, &outcome->receipt, 1);
}

svx_status slot_wait(svx_map *map, svx_ticket ticket, svx_frame_report *report, svx_error *error)
{
    return map_end(map, map_begin(map) && wait_for_frame(map, ticket, report), error);
}

svx_status slot_flush(svx_map *map, svx_error *error)
{
    return map_end(map, map_begin(map) && map_settle(map) && vg_queue_report_refusals(&map->queue),
                   error);
}

static bool repose(svx_map *map, const vg_input *before, const double new_pose[16],
                   svx_frame_report *report)
{
    if (!CHECK_POINTER(map_error(map), new_pose, "new_pose") || !check_report(map, report)) {
        return false;
    }
    vg_input after = *before;
    memcpy(after.view.pose, new_pose, sizeof after.view.pose);
    vg_outcome outcomes[VG_REPOSE_FRAMES];
    const bool done =
        map_await_views(map) && vg_queue_repose(&map->queue, before, &after, outcomes);
    if (done && report) {
        write_report(map, &outcomes[1], left_behind(&outcomes[0]), report);
    }
    return done;
}

svx_status slot_repose_frame(svx_map *map, const svx_frame *frame, const double new_pose[16],
                             svx_frame_report *report, svx_error *error)
{
    vg_input input = {0};
    const bool checked = map_begin(map) && check_frame(map, frame, &input);
    return end_without_ticket(map, &input, checked && repose(map, &input, new_pose, report), error);
}

svx_status slot_repose_cloud(svx_map *map, const svx_cloud *cloud, const double new_pose[16],
                             svx_frame_report *report, svx_error *error)
{
    vg_input input = {0};
    const bool checked = map_begin(map) && check_cloud(map, cloud, &input);
    return end_without_ticket(map, &input, checked && repose(map, &input, new_pose, report), error);
}
