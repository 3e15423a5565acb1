/* The slots that take frames in and report on them. */
#include "plugin/arguments.h"
#include "plugin/map.h"
#include "plugin/slots.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    DEPTH_FORMATS = FORMAT_BIT(SVX_FORMAT_U16) | FORMAT_BIT(SVX_FORMAT_F32),
    COLOR_FORMATS = FORMAT_BIT(SVX_FORMAT_RGB8) | FORMAT_BIT(SVX_FORMAT_BGR8) |
                    FORMAT_BIT(SVX_FORMAT_RGBA8) | FORMAT_BIT(SVX_FORMAT_BGRA8),
    /* A frame gets a warning if its range removed this many pixels for each one that it kept. */
    SUSPICIOUS_LOSS = 100
};

static bool check_color(svx_map *map, const svx_frame *frame, vg_input *input)
{
    const svx_image *color = &frame->color;
    if (!color->data) {
        return true;
    }
    if (!map->grid.desc.has_color) {
        return hc_fail(map_error(map), HC_BAD_ARGUMENT,
                       "the frame has color, but the map was made with SVX_MAP_NO_COLOR");
    }
    if (color->width != frame->depth.width || color->height != frame->depth.height) {
        return hc_fail(map_error(map), HC_BAD_ARGUMENT,
                       "color is %ux%u, but must have the size of depth, %ux%u", color->width,
                       color->height, frame->depth.width, frame->depth.height);
    }
    input->blue_first = color->format == SVX_FORMAT_BGR8 || color->format == SVX_FORMAT_BGRA8;
    return check_image(map->base.device, color, COLOR_FORMATS, "color", &input->color);
}

static bool check_frame(svx_map *map, const svx_frame *frame, vg_input *input)
{
    hc_error *error = map_error(map);
    if (!check_input_struct(error, frame, sizeof *frame, "frame")) {
        return false;
    }
    *input = (vg_input){.view = {.width = (int)frame->depth.width,
                                 .height = (int)frame->depth.height,
                                 .fx = frame->fx,
                                 .fy = frame->fy,
                                 .cx = frame->cx,
                                 .cy = frame->cy,
                                 .min_depth = frame->min_depth,
                                 .max_depth = frame->max_depth},
                        .depth_scale = frame->depth_scale};
    memcpy(input->view.pose, frame->pose, sizeof frame->pose);
    const double usual_scale = frame->depth.format == SVX_FORMAT_U16 ? 1000 : 1;
    return check_at_most(error, frame->reserved, 0, "reserved") &&
           check_image(map->base.device, &frame->depth, DEPTH_FORMATS, "depth", &input->depth) &&
           check_color(map, frame, input) &&
           check_number(error, &input->depth_scale, usual_scale, 1e-9, 1e9, "depth_scale") &&
           check_number(error, &input->view.min_depth, 0.1, 1e-9, 1e6, "min_depth") &&
           check_number(error, &input->view.max_depth, 5, 1e-9, 1e6, "max_depth");
}

svx_status slot_integrate(svx_map *map, const svx_frame *frame, svx_ticket *ticket,
                          svx_error *error)
{
    vg_input input;
    bool queued = map_begin(map) && check_frame(map, frame, &input) && map_await_views(map) &&
                  vg_queue_submit(&map->queue, &input);
    if (ticket) {
        *ticket = queued ? map->queue.submitted : 0;
    }
    return map_end(map, queued, error);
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
        (void)snprintf(report.warning, sizeof report.warning,
                       "%" PRIu64 " pixels are %s than %g m and only %" PRIu64 " are in range; the "
                       "depth scale of %g units per metre may be too %s",
                       near ? pixels->too_near : pixels->too_far, near ? "nearer" : "farther",
                       (double)(near ? outcome->min_depth : outcome->max_depth), pixels->used,
                       (double)outcome->depth_scale, near ? "large" : "small");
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
