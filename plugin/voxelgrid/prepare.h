/* The first step for a frame: turn the host's images into a vg_frame. A group takes one row of
 * cells, and its threads take a column of pixels each. */
#ifndef VOXELGRID_PREPARE_H
#define VOXELGRID_PREPARE_H

#include "plugin/voxelgrid/weigh.h"

enum {
    VG_RIMMED_HEIGHT = VG_CELL_SIDE + 2,  /* with the neighbours of the outer pixels */
    VG_RIM_PIXELS = 2 * VG_RIMMED_HEIGHT, /* left and right of the tile */
    VG_RIM_VECTOR = 16 /* the same, rounded up so that their loop can be widened */
};

typedef struct vg_prepare_args {
    vg_frame frame;
    vg_frame *stored_frame; /* where the later steps will look for it */

    vg_depth_image depth;
    const uint8_t *color; /* NULL for none */
    size_t color_stride;  /* bytes */
    int color_bytes;      /* a pixel: 1, 3 or 4 */
    bool blue_first;
    vg_weights weights; /* vg_prepare_weighted only */
    float truncation;   /* metres */
} vg_prepare_args;

/* This thread's share of the input; zero outside the image. */
typedef struct vg_raw_tile {
    uint32_t depth[VG_RIMMED_HEIGHT][VG_TILE_COLUMNS];
    uint32_t rim[HC_SLOTS(VG_RIM_VECTOR)];
    uint32_t color[VG_CELL_SIDE][VG_TILE_COLUMNS];
} vg_raw_tile;

typedef struct vg_tile {
    float depth[VG_RIMMED_HEIGHT][VG_TILE_WIDTH + 2]; /* metres, or a mark */
    /* For each column, what its cell holds for all four. */
    alignas(16) float near[VG_TILE_WIDTH];
    float far[VG_TILE_WIDTH];
    uint32_t counts[VG_TILE_WIDTH];
} vg_tile;

/* The two loaders are called with a constant `bytes`, so that their loops can be widened. They do
 * nothing with the values, so that all of a thread's loads are in flight together. */
HC_FN void vg_load_depth(const vg_prepare_args *args, int left, int top, int bytes,
                         vg_raw_tile *raw)
{
    const int width = args->frame.width;
    const uint32_t height = (uint32_t)args->frame.height;
    for (int row = 0; row < VG_RIMMED_HEIGHT; row++) {
        const uint32_t y = (uint32_t)(top - 1 + row);
        const int columns = y < height ? width - left : 0;
        const uint8_t *line = args->depth.data + (y < height ? y : 0) * args->depth.stride;
        HC_FOR_SLOTS (slot, VG_TILE_WIDTH) {
            raw->depth[row][slot] = 0;
        }
        HC_FOR_SLOTS_IN (slot, VG_TILE_WIDTH, 0, columns) {
            raw->depth[row][slot] = vg_read_depth(line, left + hc_slot_item(slot), bytes);
        }
    }
    memset(raw->rim, 0, sizeof raw->rim);
    HC_FOR_SLOTS (slot, VG_RIM_PIXELS) {
        const int x = hc_slot_item(slot) % 2 ? left + VG_TILE_WIDTH : left - 1;
        const uint32_t y = (uint32_t)(top - 1 + hc_slot_item(slot) / 2);
        if (x >= 0 && x < width && y < height) {
            raw->rim[slot] = vg_read_depth(args->depth.data + y * args->depth.stride, x, bytes);
        }
    }
}

HC_FN void vg_load_color(const vg_prepare_args *args, int left, int top, int bytes,
                         vg_raw_tile *raw)
{
    const uint8_t *lines[VG_CELL_SIDE];
    for (int row = 0; row < VG_CELL_SIDE; row++) {
        lines[row] = args->color + (uint32_t)(left * bytes) +
                     (uint32_t)HC_MIN(top + row, args->frame.height - 1) * args->color_stride;
    }
    const bool blue_first = args->blue_first;
    HC_FOR_SLOTS_IN (slot, VG_TILE_WIDTH, 0, args->frame.width - left) {
        for (int row = 0; row < VG_CELL_SIDE; row++) {
            const uint8_t *pixel = lines[row] + (ptrdiff_t)hc_slot_item(slot) * bytes;
            raw->color[row][slot] = vg_read_color(pixel, bytes, blue_first);
        }
    }
}

HC_FN void vg_load_tile(const vg_prepare_args *args, int left, int top, vg_raw_tile *raw)
{
    if (args->depth.bytes == 2) {
        vg_load_depth(args, left, top, 2, raw);
    } else {
        vg_load_depth(args, left, top, 4, raw);
    }
    memset(raw->color, 0, sizeof raw->color);
    if (args->color && args->color_bytes == 3) {
        vg_load_color(args, left, top, 3, raw);
    } else if (args->color && args->color_bytes == 4) {
        vg_load_color(args, left, top, 4, raw);
    } else if (args->color) {
        vg_load_color(args, left, top, 1, raw);
    }
}

/* A CPU's thread goes on to the tile below, and its cache does not foresee so many short runs. */
HC_FN void vg_prefetch_tile(const vg_prepare_args *args, int left, int top)
{
    const int columns = HC_MIN(args->frame.width - left, VG_TILE_WIDTH);
    for (int y = top; HC_GROUP_THREADS == 1 && y < HC_MIN(top + VG_CELL_SIDE, args->frame.height);
         y++) {
        hc_group_prefetch(args->depth.data + (size_t)y * args->depth.stride +
                              (ptrdiff_t)left * args->depth.bytes,
                          columns * args->depth.bytes);
        if (args->color) {
            hc_group_prefetch(args->color + (size_t)y * args->color_stride +
                                  (ptrdiff_t)left * args->color_bytes,
                              columns * args->color_bytes);
        }
    }
}

HC_FN void vg_convert_tile(const vg_prepare_args *args, const vg_raw_tile *raw, vg_tile *tile)
{
    HC_UNROLL
    for (int row = 0; row < VG_RIMMED_HEIGHT; row++) {
        HC_FOR_SLOTS (slot, VG_TILE_WIDTH) {
            tile->depth[row][hc_slot_item(slot) + 1] =
                vg_to_metres(&args->depth, raw->depth[row][slot]);
        }
    }
    float rim[HC_SLOTS(VG_RIM_VECTOR)];
    HC_FOR_SLOTS (slot, VG_RIM_VECTOR) {
        rim[slot] = vg_to_metres(&args->depth, raw->rim[slot]);
    }
    HC_FOR_SLOTS (slot, VG_RIM_PIXELS) {
        const int item = hc_slot_item(slot);
        tile->depth[item / 2][item % 2 ? VG_TILE_WIDTH + 1 : 0] = rim[slot];
    }
}

/* A sensor's pixel that straddles an edge reports a depth between the two surfaces, where there is
 * nothing. `near` and `far` bound it and its eight neighbours; a real surface would have to slope
 * by 83 to 85 degrees to set them so far apart. */
HC_FN bool vg_is_flying(const vg_prepare_args *args, float near, float depth, float far)
{
    const float width = depth * args->frame.pixel_angle;
    return (far - near > hc_max(args->truncation, 24.0F * width)) &
           (hc_min(depth - near, far - depth) > 3.0F * width);
}

/* Along one axis: the mean rise to the neighbours that lie on the pixel's own surface, and how far
 * the pixel sticks out between them. */
HC_FN vg_xy vg_rise_and_bump(float back, float depth, float ahead, float most_rise)
{
    const bool has_back = fabsf(depth - back) < most_rise;
    const bool has_ahead = fabsf(ahead - depth) < most_rise;
    const float before = has_back ? depth - back : has_ahead ? ahead - depth : 0.0F;
    const float after = has_ahead ? ahead - depth : before;
    const vg_xy found = {0.5F * (before + after), before - after};
    return found;
}

/* Fits a plane to a pixel and its four neighbours. Taking an eighth of each bump off averages noise
 * about as interpolating between pixels would. */
HC_FN vg_pixel vg_fit_pixel(const vg_prepare_args *args, const vg_tile *tile, int x, int row,
                            float depth, uint32_t color)
{
    const float step = hc_max(depth, 1e-9F) * (args->frame.pixel_angle / VG_SLOPE_STEPS);
    const float most_rise =
        hc_min(args->truncation, (float)VG_MAX_SLOPE * step) * (float)(depth > 0.0F);
    const vg_xy along_x =
        vg_rise_and_bump(tile->depth[row + 1][x], depth, tile->depth[row + 1][x + 2], most_rise);
    const vg_xy along_y =
        vg_rise_and_bump(tile->depth[row][x + 1], depth, tile->depth[row + 2][x + 1], most_rise);
    const float per_step = hc_reciprocal(step);
    return vg_make_pixel(
        hc_max(depth - 0.125F * (along_x.y + along_y.y), hc_min(depth, 0.5F * depth)),
        vg_nearest_whole(along_x.x * per_step), vg_nearest_whole(along_y.x * per_step), color);
}

HC_FN void vg_store_pixels(const vg_prepare_args *args, const vg_raw_tile *raw, vg_tile *tile,
                           vg_pixel *corner)
{
    const int pitch = args->frame.pitch;
    HC_FOR_SLOTS (slot, VG_TILE_WIDTH) {
        const int x = hc_slot_item(slot);
        float nears[VG_RIMMED_HEIGHT];
        float fars[VG_RIMMED_HEIGHT];
        HC_UNROLL
        for (int row = 0; row < VG_RIMMED_HEIGHT; row++) {
            const float *three = &tile->depth[row][x];
            nears[row] = hc_min(hc_min(fabsf(three[0]), fabsf(three[1])), fabsf(three[2]));
            fars[row] = hc_max(hc_max(three[0], three[1]), three[2]);
        }
        vg_cell column = {VG_FAR_AWAY, VG_NO_DEPTH, 0};
        HC_UNROLL
        for (int row = 0; row < VG_CELL_SIDE; row++) {
            const float depth = tile->depth[row + 1][x + 1];
            const float near = hc_min(hc_min(nears[row], nears[row + 1]), nears[row + 2]);
            const float far = hc_max(hc_max(fars[row], fars[row + 1]), fars[row + 2]);
            const bool flying = vg_is_flying(args, near, depth, far);
            uint32_t count = flying ? 1U << 8 * VG_FLYING : 1U << 8 * VG_USED;
            count = depth > 0.0F ? count : 0;
            count = depth == VG_MARK_TOO_NEAR ? 1U << 8 * VG_TOO_NEAR : count;
            count = depth == VG_MARK_TOO_FAR ? 1U << 8 * VG_TOO_FAR : count;

            const vg_pixel pixel = vg_fit_pixel(args, tile, x, row, flying ? VG_NO_DEPTH : depth,
                                                raw->color[row][slot]);
            vg_store_pixel(&corner[row * pitch + x], pixel);
            column.near = hc_min(column.near, fabsf(pixel.depth));
            column.far = hc_max(column.far, pixel.depth);
            column.counts += count;
        }
        tile->near[x] = column.near;
        tile->far[x] = column.far;
        tile->counts[x] = column.counts;
    }
}

HC_FN void vg_store_cells(const vg_tile *tile, vg_cell *cells)
{
    HC_FOR_SLOTS (slot, VG_TILE_WIDTH / VG_CELL_SIDE) {
        const int index = hc_slot_item(slot);
        vg_cell cell = {VG_FAR_AWAY, VG_NO_DEPTH, 0};
        for (int i = 0; i < VG_CELL_SIDE; i++) {
            cell.near = hc_min(cell.near, tile->near[index * VG_CELL_SIDE + i]);
            cell.far = hc_max(cell.far, tile->far[index * VG_CELL_SIDE + i]);
            cell.counts += tile->counts[index * VG_CELL_SIDE + i];
        }
        cells[index] = cell;
    }
}

typedef struct vg_corner {
    int left, top; /* pixels */
} vg_corner;

HC_FN vg_corner vg_tile_corner(const vg_frame *frame, uint32_t group)
{
    const uint32_t tiles_x = (uint32_t)frame->pitch / VG_TILE_WIDTH;
    const vg_corner corner = {(int)(group % tiles_x) * VG_TILE_WIDTH,
                              (int)(group / tiles_x) * VG_CELL_SIDE};
    return corner;
}

HC_FN void vg_prepare_tile(const vg_prepare_args *args, uint32_t group, bool weighted)
{
    HC_SCRATCH vg_tile tile;
    const vg_frame *frame = &args->frame;
    const int left = vg_tile_corner(frame, group).left;
    const int top = vg_tile_corner(frame, group).top;

    vg_raw_tile raw;
    vg_load_tile(args, left, top, &raw);
    vg_convert_tile(args, &raw, &tile);
    vg_prefetch_tile(args, left, top + VG_CELL_SIDE + 1);
    hc_barrier();
    if (weighted) {
        HC_UNROLL
        for (int row = 0; row < VG_CELL_SIDE; row++) {
            vg_weigh_row(&args->weights, frame, left, top + row, &tile.depth[row], raw.color[row]);
        }
    }
    vg_store_pixels(args, &raw, &tile, &frame->pixels[top * frame->pitch + left]);
    hc_barrier();
    vg_store_cells(&tile, vg_cell_at(frame, left, top));
    if (group == 0 && hc_is_leader()) {
        frame->pixels[frame->sampler.outside] = vg_make_pixel(VG_NO_DEPTH, 0, 0, 0);
        *args->stored_frame = *frame;
    }
}

HC_FN void vg_prepare(const vg_prepare_args *args, uint32_t group)
{
    vg_prepare_tile(args, group, false);
}
HC_KERNEL(vg_prepare, vg_prepare_args)

HC_FN void vg_prepare_weighted(const vg_prepare_args *args, uint32_t group)
{
    vg_prepare_tile(args, group, true);
}
HC_KERNEL(vg_prepare_weighted, vg_prepare_args)

#endif
