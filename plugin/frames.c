/* The slots that take frames in and report on them. */
#include "plugin/arguments.h"
#include "plugin/inputs.h"
#include "plugin/slots.h"

#include <inttypes.h>
#include <stdio.h>

/* A frame gets a warning if its range removed this many pixels for each one that it kept. */
enum { SUSPICIOUS_LOSS = 100 };

/* Ends a call that has begun, and has `checked` its input. */
static svx_status submit(svx_map *map, bool checked, const vg_input *input, svx_ticket *ticket,
                         svx_error *error)
{
    const bool queued = checked && map_await_views(map) && vg_queue_submit(&map->queue, input);
    if (ticket) {
        *ticket = queued ? map->queue.submitted : 0;
    }
    return map_end(map, queued, error);
}

svx_status slot_integrate(svx_map *map, const svx_frame *frame, svx_ticket *ticket,
                          svx_error *error)
{
    vg_input input;
    return submit(map, map_begin(map) && check_frame(map, frame, &input), &input, ticket, error);
}

svx_status slot_integrate_cloud(svx_map *map, const svx_cloud *cloud, svx_ticket *ticket,
                                svx_error *error)
{
    vg_input input;
    return submit(map, map_begin(map) && check_cloud(map, cloud, &input), &input, ticket, error);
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

static void write_report(const vg_outcome *outcome, svx_frame_report *given)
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
        if (!outcome->is_cloud) {
            (void)snprintf(cause, sizeof cause,
                           "the depth scale of %g units per metre may be too %s",
                           (double)outcome->depth_scale, near ? "large" : "small");
        }
        (void)snprintf(report.warning, sizeof report.warning,
                       "%" PRIu64 " %s are %s than %g m and only %" PRIu64 " are in range; %s",
                       near ? pixels->too_near : pixels->too_far,
                       outcome->is_cloud ? "points" : "pixels", near ? "nearer" : "farther",
                       (double)(near ? outcome->min_depth : outcome->max_depth), pixels->used,
                       cause);
    }
    write_struct(given, &report, sizeof report);
}

static bool fail_for_refusals(svx_map *map, uint64_t count)
{
    return hc_fail(map_error(map), HC_NO_MEMORY,
                   "%" PRIu64 " %s left out, because the map has room for %u blocks and cannot "
                   "grow: %.200s",
                   count, count == 1 ? "frame was" : "frames were", map->grid.table.view.capacity,
                   map->queue.refusal.message);
}

static bool wait_for_frame(svx_map *map, svx_ticket ticket, svx_frame_report *report)
{
    if (!check_ticket(map, ticket) ||
        (report && !check_output_struct(map_error(map), report, sizeof *report, "report")) ||
        !vg_queue_settle(&map->queue, ticket)) {
        return false;
    }
    const vg_outcome *outcome = vg_queue_outcome(&map->queue, ticket - 1);
    if (report) {
        write_report(outcome, report);
    }
    return !outcome->receipt.figures[VG_SHORTAGE] || fail_for_refusals(map, 1);
}

svx_status slot_wait(svx_map *map, svx_ticket ticket, svx_frame_report *report, svx_error *error)
{
    return map_end(map, map_begin(map) && wait_for_frame(map, ticket, report), error);
}

static bool report_refusals(svx_map *map)
{
    const uint64_t unreported = map->queue.refused - map->refusals_reported;
    map->refusals_reported = map->queue.refused;
    return unreported == 0 || fail_for_refusals(map, unreported);
}

svx_status slot_flush(svx_map *map, svx_error *error)
{
    return map_end(map, map_begin(map) && map_settle(map) && report_refusals(map), error);
}
