/* The voxels that distances are measured to: any two seen neighbours that differ in sign. The
 * surface lies half a voxel beyond the nearest, give or take a half. Those that the mesh leaves out
 * count too, since a pole that few rays have hit is still in the way.
 *
 * A site is sheltered if it is inside and the mesh goes on all around it. What is nearest to such a
 * one lies behind the surface, and not beside its rim. */
#ifndef DISTANCE_SITES_H
#define DISTANCE_SITES_H

#include "plugin/voxelgrid/surface_cells.h"

typedef struct vg_site_finder {
    vg_signs signs;
    vg_apron apron;
} vg_site_finder;

/* Bit x for each voxel of a line. */
typedef struct vg_site_line {
    uint32_t sites, sheltered, occupied;
} vg_site_line;

/* For the whole group, before vg_sites_on. */
HC_FN void vg_survey_sites(const vg_blocks *blocks, uint32_t row, uint32_t min_weight,
                           vg_site_finder *finder)
{
    const vg_field field = {blocks, finder->signs.rows, min_weight};
    vg_may_have_surface(&field, row, &finder->apron, &finder->signs); /* or may only border one */
    vg_mesh_apron(&field, row, true, &finder->apron, &finder->signs);
}

/* The voxels of a line from which the sign changes along an axis. */
HC_FN uint32_t vg_crossings(const vg_site_finder *finder, int line, int axis)
{
    const uint16_t *seen = finder->apron.seen;
    return vg_sign_changes(&finder->signs, line, axis) & seen[line] &
           vg_next_bits(seen, line, axis);
}

/* For the block's own line at y + 8 * z. */
HC_FN vg_site_line vg_sites_on(const vg_site_finder *finder, int own_line)
{
    const int line = (own_line % VG_EDGE + 1) * VG_NEXT_Y + (own_line / VG_EDGE + 1) * VG_NEXT_Z;
    const uint32_t along = vg_crossings(finder, line, 0);
    const uint32_t sites = along | along << 1 | vg_crossings(finder, line, 1) |
                           vg_crossings(finder, line - VG_NEXT_Y, 1) |
                           vg_crossings(finder, line, 2) |
                           vg_crossings(finder, line - VG_NEXT_Z, 2);
    const uint32_t occupied = finder->apron.seen[line] & finder->signs.inside[line];
    const uint16_t *meshed = &finder->apron.meshed[line];
    const uint32_t whole =
        meshed[0] & meshed[-VG_NEXT_Y] & meshed[-VG_NEXT_Z] & meshed[-VG_NEXT_Y - VG_NEXT_Z];
    const vg_site_line found = {sites >> 1 & 0xFF,
                                (sites & occupied & whole & whole << 1) >> 1 & 0xFF,
                                occupied >> 1 & 0xFF};
    return found;
}

#endif
