/* Which blocks the truncation band of some pixels reaches. */
#ifndef VOXELGRID_BEAM_H
#define VOXELGRID_BEAM_H

#include "plugin/voxelgrid/frame.h"

/* A square of pixels over a range of depth. */
typedef struct vg_beam {
    int left, top, side;
    float near, far; /* metres */
} vg_beam;

/* Block keys from low to high, both included. */
typedef struct vg_box {
    int low[3], high[3];
} vg_box;

/* The middle of a beam and half its extent, in what the frame's camera takes for (u, v). */
typedef struct vg_beam_section {
    vg_xy middle, half;
} vg_beam_section;

HC_FN vg_beam_section vg_section_of(const vg_frame *frame, bool has_lens, vg_beam beam)
{
    const float half = 0.5F * (float)beam.side;
    vg_beam_section section = {{(float)beam.left + half, (float)beam.top + half}, {half, half}};
    if (has_lens) {
        const vg_xy *upper = vg_corner_at(frame, beam.left, beam.top);
        const vg_xy *lower = upper + vg_corners_across(frame);
        const float share = 1.25F * half / VG_CELL_SIDE; /* a cell's sides are not quite straight */
        section.middle = vg_bent_ray(frame, beam.left, beam.top, beam.side);
        section.half.x =
            share * hc_max(fabsf(lower[1].x - upper[0].x), fabsf(lower[0].x - upper[1].x));
        section.half.y =
            share * hc_max(fabsf(lower[1].y - upper[0].y), fabsf(lower[0].y - upper[1].y));
    }
    return section;
}

/* The blocks around a beam that is lengthened by the truncation distance at both ends. */
HC_FN vg_box vg_band_box(const vg_frame *frame, bool has_lens, float truncation, vg_beam beam)
{
    const vg_camera *camera = &frame->camera;
    const vg_beam_section section = vg_section_of(frame, has_lens, beam);
    const float near = hc_max(beam.near - truncation, 0.0F);
    const float far = beam.far + truncation;
    const float slack = 0.01F + camera->slack * far;
    const int anchor[3] = {camera->anchor.x, camera->anchor.y, camera->anchor.z};
    vg_box box;
    HC_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const float *to_point = camera->to_point[axis];
        const float centre =
            to_point[0] * section.middle.x + to_point[1] * section.middle.y + to_point[2];
        const float spread =
            fabsf(to_point[0]) * section.half.x + fabsf(to_point[1]) * section.half.y;
        const float least = hc_min((centre - spread) * near, (centre - spread) * far);
        const float most = hc_max((centre + spread) * near, (centre + spread) * far);
        /* Voxels are points, so only the whole numbers between the two ends count. */
        box.low[axis] = anchor[axis] + ((vg_floor(least + to_point[3] - slack) + 1) >> 3);
        box.high[axis] = anchor[axis] + (vg_floor(most + to_point[3] + slack) >> 3);
    }
    return box;
}

/* Whether a beam is so long that it may hold air between two surfaces, which needs no blocks. */
HC_FN bool vg_spans_gap(float near, float far, float truncation)
{
    return far - near > 2.0F * truncation;
}

/* Shortens a cell's beam to its nearest surface, and returns a beam for the rest of its pixels. */
HC_FN vg_beam vg_split_beam(const vg_frame *frame, float truncation, vg_beam *beam)
{
    const vg_pixel *corner = &frame->pixels[beam->top * frame->pitch + beam->left];
    vg_beam rest = *beam;
    rest.near = rest.far;
    beam->far = beam->near;
    HC_UNROLL
    for (int y = 0; y < VG_CELL_SIDE; y++) {
        for (int x = 0; x < VG_CELL_SIDE; x++) {
            const float depth = corner[y * frame->pitch + x].depth;
            const bool beyond = vg_spans_gap(beam->near, depth, truncation);
            beam->far = hc_max(beam->far, beyond ? VG_NO_DEPTH : depth);
            rest.near = hc_min(rest.near, beyond ? depth : VG_FAR_AWAY);
        }
    }
    return rest;
}

#endif
