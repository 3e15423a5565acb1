#include "plugin/voxelgrid/placement.h"

#define LINED_UP 1e-4  /* voxels; survey coordinates are no more precise */
#define UNTURNED 1e-10 /* moves no voxel of a map by more than that */

/* The true inverse, so that the two transforms agree for a rough pose. cglm has no doubles. */
static void invert(double from[3][4], double to[3][4])
{
    double determinant = 0;
    for (int i = 0; i < 9; i++) {
        const int row = i / 3;
        const int column = i % 3;
        const double *next = from[(column + 1) % 3];
        const double *last = from[(column + 2) % 3];
        to[row][column] =
            next[(row + 1) % 3] * last[(row + 2) % 3] - next[(row + 2) % 3] * last[(row + 1) % 3];
        determinant += row == 0 ? to[0][column] * from[column][0] : 0;
    }
    for (int row = 0; row < 3; row++) {
        to[row][3] = 0;
        for (int column = 0; column < 3; column++) {
            to[row][column] /= determinant;
            to[row][3] -= to[row][column] * from[column][3];
        }
    }
}

vg_placement vg_place(const vg_grid_desc *target, const vg_grid_desc *source, const double pose[16])
{
    vg_placement placement = {.resamples = source->truncation != target->truncation};
    int32_t shift[3];
    for (int row = 0; row < 3; row++) {
        double *transform = placement.to_target[row];
        double metres = pose[4 * row + 3] - target->origin[row];
        for (int column = 0; column < 3; column++) {
            transform[column] = pose[4 * row + column] * (source->voxel_size / target->voxel_size);
            metres += pose[4 * row + column] * source->origin[column];
            placement.resamples |= fabs(transform[column] - (row == column)) > UNTURNED;
        }
        transform[3] = metres / target->voxel_size;
        const double blocks = round(transform[3] / VG_EDGE);
        placement.resamples |= fabs(transform[3] - blocks * VG_EDGE) > LINED_UP;
        shift[row] = vg_floor_of_double(blocks);
    }
    placement.shift = (hc_key){shift[0], shift[1], shift[2]};
    invert(placement.to_target, placement.to_source);
    return placement;
}
