/* Which cells of a block the surface passes through. Meshes and raycasts both start from here, and
 * so show the same surface. It works on lines of voxels along x, a bit for each.
 *
 * A block owns the cells that start at its voxels. A cell is meshed if its eight corners are seen
 * and none of its edges is a cliff. */
#ifndef VOXELGRID_SURFACE_CELLS_H
#define VOXELGRID_SURFACE_CELLS_H

#include "plugin/voxelgrid/field.h"

enum {
    /* The block and one voxel around it: line (y, z) is at (y + 1) + 10 * (z + 1), voxel x at bit
     * x + 1. */
    VG_APRON = VG_EDGE + 2,
    VG_APRON_LINES = VG_APRON * VG_APRON,
    VG_NEXT_Y = 1,
    VG_NEXT_Z = VG_APRON
};

/* The corners of a block's cells along one axis, and their lines: (y, z) is at y + 9 * z. */
enum { VG_SPAN = VG_EDGE + 1, VG_LINES = VG_SPAN * VG_SPAN };

/* What is kept of a block's surroundings. */
typedef struct vg_signs {
    uint32_t rows[VG_NEIGHBOURS];
    uint16_t inside[VG_APRON_LINES]; /* the distance is negative */
} vg_signs;

typedef struct vg_apron {
    uint16_t seen[VG_APRON_LINES];
    uint16_t distant[VG_APRON_LINES]; /* at least half the truncation from the surface */
    uint16_t cliffs[3][VG_APRON_LINES];
    uint16_t meshed[VG_APRON_LINES]; /* cells */
    uint32_t corner_bits[VG_LINES];  /* from vg_read_corner_line */
    uint32_t sign_counts; /* lines with a seen voxel inside, and in the high half, outside */
} vg_apron;

HC_FN int vg_line_in_apron(int line)
{
    return (line % VG_SPAN + 1) * VG_NEXT_Y + (line / VG_SPAN + 1) * VG_NEXT_Z;
}

/* The bits of `count` voxels of one block: seen, inside and distant, VG_APRON of each. */
HC_FN uint32_t vg_read_run(const vg_field *field, vg_point start, int count)
{
    const vg_address at = vg_locate(field, start);
    const int32_t *sums = vg_sums_at(field, at);
    const uint16_t *weights = vg_weights_at(field, at);
    uint32_t bits = 0;
    HC_WIDE
    for (int i = 0; i < count; i++) {
        const int32_t sum = sums[i];
        const int32_t weight = weights[i];
        const uint32_t seen = (weight & at.weight_mask) >= (int32_t)field->min_weight;
        const uint32_t inside = sum < 0;
        const uint32_t distant = HC_MAX(sum, -sum) >= weight * (VG_TRUNCATION_UNITS / 2 - 1);
        bits |= (seen | inside << VG_APRON | distant << 2 * VG_APRON) << i;
    }
    return bits << (start.x + 1);
}

/* Looks up either the blocks that hold the corners of the block's own cells, or the rest. */
HC_FN void vg_find_neighbours(const vg_blocks *blocks, uint32_t row, bool with_corners,
                              vg_signs *signs)
{
    const hc_key key = vg_key_at(blocks, row);
    HC_FOR_ITEMS (neighbour, VG_NEIGHBOURS) {
        if ((neighbour % 3 > 0 && neighbour / 3 % 3 > 0 && neighbour / 9 > 0) == with_corners) {
            signs->rows[neighbour] =
                neighbour == VG_OWN_BLOCK ? row : vg_find(blocks, vg_neighbour_key(key, neighbour));
        }
    }
}

HC_FN void vg_prefetch_neighbour(const vg_field *field, int neighbour)
{
    if (field->rows[neighbour] != HC_NONE) {
        vg_prefetch_geometry(field->blocks, field->rows[neighbour]);
    }
}

HC_FN uint32_t vg_read_corner_line(const vg_field *field, vg_point start)
{
    return vg_read_run(field, start, VG_EDGE) | vg_read_run(field, vg_step(start, 0, VG_EDGE), 1);
}

/* Returns whether the seen corners of the block's own cells differ in sign. For most blocks they do
 * not, and nothing more need be read. */
HC_FN bool vg_read_corners(const vg_field *field, vg_apron *apron)
{
    vg_prefetch_neighbour(field,
                          VG_OWN_BLOCK + 1); /* the lines run through all of its cache lines */
    uint32_t counts = 0;
    HC_FOR_ITEMS (line, VG_LINES) {
        const vg_point start = {0, line % VG_SPAN, line / VG_SPAN};
        const uint32_t bits = vg_read_corner_line(field, start);
        const uint32_t seen = bits % (1U << VG_APRON);
        const uint32_t inside = bits >> VG_APRON;
        apron->corner_bits[line] = bits;
        counts += (uint32_t)((seen & inside) != 0) | (uint32_t)((seen & ~inside) != 0) << 16;
    }
    hc_scratch_add(&apron->sign_counts, counts);
    hc_barrier();
    return (apron->sign_counts & 0xFFFF) != 0 && apron->sign_counts >> 16 != 0;
}

HC_FN void vg_read_apron(const vg_field *field, vg_apron *apron, vg_signs *signs)
{
    vg_prefetch_neighbour(field, VG_OWN_BLOCK - 1);
    HC_FOR_ITEMS (line, VG_APRON_LINES) {
        const vg_point start = {0, line % VG_APRON - 1, line / VG_APRON - 1};
        const uint32_t bits =
            vg_read_run(field, vg_step(start, 0, -1), 1) |
            (HC_MIN(start.y, start.z) < 0 ? vg_read_corner_line(field, start)
                                          : apron->corner_bits[start.y + VG_SPAN * start.z]);
        apron->seen[line] = (uint16_t)(bits % (1U << VG_APRON));
        apron->distant[line] = (uint16_t)(bits >> 2 * VG_APRON);
        signs->inside[line] = (uint16_t)((bits >> VG_APRON) % (1U << VG_APRON));
    }
}

/* A line's bits for the voxels one step along `axis`. */
HC_FN uint32_t vg_next_bits(const uint16_t *lines, int line, int axis)
{
    return axis == 0 ? lines[line] >> 1U : lines[line + (axis == 1 ? VG_NEXT_Y : VG_NEXT_Z)];
}

HC_FN uint32_t vg_sign_changes(const vg_signs *signs, int line, int axis)
{
    return signs->inside[line] ^ vg_next_bits(signs->inside, line, axis);
}

HC_FN void vg_find_cliffs(const vg_field *field, vg_apron *apron, const vg_signs *signs)
{
    HC_FOR_ITEMS (line, VG_APRON_LINES) {
        const vg_point start = {-1, line % VG_APRON - 1, line / VG_APRON - 1};
        const bool has_next[3] = {true, start.y < VG_EDGE, start.z < VG_EDGE};
        uint32_t suspects = 0; /* VG_APRON bits for each axis */
        HC_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            if (has_next[axis]) {
                suspects |= (vg_sign_changes(signs, line, axis) & apron->seen[line] &
                             vg_next_bits(apron->seen, line, axis) &
                             (apron->distant[line] | vg_next_bits(apron->distant, line, axis)))
                            << axis * VG_APRON;
            }
        }
        uint32_t cliffs = 0;
        HC_FOR_BITS (bit, suspects) {
            cliffs |=
                (uint32_t)vg_is_cliff(field, vg_step(start, 0, bit % VG_APRON), bit / VG_APRON)
                << bit;
        }
        for (int axis = 0; axis < 3; axis++) {
            apron->cliffs[axis][line] = (uint16_t)((cliffs >> axis * VG_APRON) % (1U << VG_APRON));
        }
    }
}

HC_FN uint32_t vg_sound_cells(const vg_apron *apron, int line)
{
    const int up_y = line + VG_NEXT_Y;
    const int up_z = line + VG_NEXT_Z;
    const int up_both = up_y + VG_NEXT_Z;
    const int sound_sides = apron->seen[line] & apron->seen[up_y] & apron->seen[up_z] &
                            apron->seen[up_both] &
                            ~(apron->cliffs[1][line] | apron->cliffs[1][up_z] |
                              apron->cliffs[2][line] | apron->cliffs[2][up_y]);
    const int cliffs_along_x = apron->cliffs[0][line] | apron->cliffs[0][up_y] |
                               apron->cliffs[0][up_z] | apron->cliffs[0][up_both];
    return (uint32_t)(sound_sides & sound_sides >> 1 & ~cliffs_along_x);
}

/* The first half of vg_find_meshed_cells. False if the block's own cells have no surface. */
HC_FN bool vg_may_have_surface(const vg_field *field, uint32_t row, vg_apron *apron,
                               vg_signs *signs)
{
    vg_prefetch_geometry(field->blocks, row);
    vg_find_neighbours(field->blocks, row, true, signs);
    if (hc_is_leader()) {
        apron->sign_counts = 0;
    }
    hc_barrier();
    return vg_read_corners(field, apron);
}

HC_FN void vg_mesh_apron(const vg_field *field, uint32_t row, bool with_borders, vg_apron *apron,
                         vg_signs *signs)
{
    vg_find_neighbours(field->blocks, row, false, signs);
    hc_barrier();
    vg_read_apron(field, apron, signs);
    hc_barrier();
    vg_find_cliffs(field, apron, signs);
    hc_barrier();
    HC_FOR_ITEMS (line, VG_APRON_LINES) {
        const int y = line % VG_APRON - 1;
        const int z = line / VG_APRON - 1;
        const bool wanted = HC_MAX(y, z) < VG_EDGE && (with_borders || HC_MIN(y, z) >= 0);
        apron->meshed[line] =
            (uint16_t)(wanted ? vg_sound_cells(apron, line) & (with_borders ? ~0U : ~1U) : 0);
    }
    hc_barrier();
}

/* Fills `signs` and, unless it returns false because the block has no surface, apron->meshed: with
 * the block's own cells and, `with_borders`, its neighbours' that share an edge with its voxels. */
HC_FN bool vg_find_meshed_cells(const vg_blocks *blocks, uint32_t row, uint32_t min_weight,
                                bool with_borders, vg_apron *apron, vg_signs *signs)
{
    const vg_field field = {blocks, signs->rows, min_weight};
    if (!vg_may_have_surface(&field, row, apron, signs)) {
        return false;
    }
    vg_mesh_apron(&field, row, with_borders, apron, signs);
    return true;
}

/* Bit x: the own cell there is meshed, and its corners differ in sign. */
HC_FN uint32_t vg_crossed_cells(const vg_apron *apron, const vg_signs *signs, int line)
{
    if (apron->meshed[line] == 0) {
        return 0;
    }
    /* They do unless its four edges along x and one side all keep their sign. */
    uint32_t crossed = vg_sign_changes(signs, line, 1) | vg_sign_changes(signs, line, 2) |
                       vg_sign_changes(signs, line + VG_NEXT_Y, 2);
    crossed |= crossed >> 1 | vg_sign_changes(signs, line, 0);
    return (apron->meshed[line] & crossed) >> 1 & 0xFF;
}

#endif
