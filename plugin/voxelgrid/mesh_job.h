/* One run of marching cubes over a selection of blocks: classify, then emit. */
#ifndef VOXELGRID_MESH_JOB_H
#define VOXELGRID_MESH_JOB_H

#include "plugin/voxelgrid/mesh.h"
#include "plugin/voxelgrid/mesh_emit.h"
#include "plugin/voxelgrid/selection.h"

/* What a job holds for each entry, until it has emitted. Sorting takes a second pair. */
#define VG_ENTRY_BYTES (sizeof(vg_surface) + 2 * sizeof(hc_pair) + sizeof(uint64_t))

typedef struct vg_mesh_job {
    vg_grid *grid;
    vg_mesh_request request;
    vg_selection selection;
    hc_buffer removed; /* keys of pieces that have vanished with their blocks */

    vg_mesh_totals totals; /* these three are set by classifying */
    hc_buffer surfaces, order;
} vg_mesh_job;

/* Records up to `room` entries, and counts them all. May be called again. */
bool vg_mesh_job_classify(vg_mesh_job *job, uint32_t room);

/* Of the arrays that emitting would allocate. */
size_t vg_mesh_job_output_bytes(const vg_mesh_job *job);

/* For a job whose entries are all recorded. Waits. */
bool vg_mesh_job_emit(const vg_mesh_job *job, hc_buffer arrays[VG_MESH_ARRAYS]);

void vg_mesh_job_clear(vg_mesh_job *job);

#endif
