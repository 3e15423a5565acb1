#include "plugin/voxelgrid/mesh.h"

#include "plugin/voxelgrid/mesh_job.h"
#include "plugin/voxelgrid/query.h"

#include <glib.h>

enum { SPARE_ENTRIES = 1024 };

bool vg_extract_mesh(vg_mesher *mesher, const vg_mesh_request *request,
                     hc_buffer arrays[VG_MESH_ARRAYS])
{
    vg_grid *grid = mesher->grid;
    if (request->since == grid->revision) {
        return true;
    }
    vg_mesh_job job = {.grid = grid, .request = *request};
    uint32_t *entries = request->since ? &mesher->changed_entries : &mesher->whole_entries;

    /* Where last time's count and a margin are too few, the first try serves to count. */
    const uint32_t room = *entries + *entries / 4 + SPARE_ENTRIES;
    const bool done =
        vg_removals_list(grid->device, &grid->removals, request->since, VG_HAS_HAD_PIECE,
                         &job.removed) &&
        vg_select_affected(grid, request->since, &job.selection) &&
        vg_mesh_job_classify(&job, room) &&
        (job.totals.entries <= room || vg_mesh_job_classify(&job, job.totals.entries)) &&
        vg_mesh_job_emit(&job, arrays);
    *entries = MAX(job.totals.entries, *entries - *entries / 8); /* changes vary in size */
    vg_mesh_job_clear(&job);
    return done;
}

bool vg_stream_start(vg_grid *grid, const vg_mesh_request *request, size_t scratch_bytes,
                     vg_mesh_stream *stream)
{
    *stream = (vg_mesh_stream){
        .request = *request, .scratch_bytes = scratch_bytes, .revision = grid->revision};
    const vg_filter filter = vg_every_block();
    const bool listed = vg_list(grid, &filter, &stream->keys);
    stream->count = (uint32_t)(stream->keys.bytes / sizeof(hc_key));
    stream->step = (uint32_t)MIN(scratch_bytes / VG_ENTRY_BYTES / 4, stream->count);
    return listed;
}

/* Classifies the next `blocks` blocks, and gives the share of the scratch that they would fill. */
static bool try_part(const vg_mesh_stream *stream, uint32_t blocks, vg_mesh_job *job, double *share)
{
    const hc_rows keys = {(hc_key *)stream->keys.data + stream->done, blocks, sizeof(hc_key),
                          sizeof(hc_key), HC_DEVICE};
    const bool done = vg_select_keys(job->grid, &keys, stream->revision, &job->selection) &&
                      vg_mesh_job_classify(job, blocks);
    *share = (double)(blocks * VG_ENTRY_BYTES + vg_mesh_job_output_bytes(job)) /
             (double)stream->scratch_bytes;
    return done;
}

bool vg_stream_next(vg_grid *grid, vg_mesh_stream *stream, hc_buffer arrays[VG_MESH_ARRAYS])
{
    vg_mesh_job job = {.grid = grid, .request = stream->request};
    bool done = true;
    for (bool fits = stream->done == stream->count; done && !fits;) {
        const uint32_t blocks = MIN(stream->step, stream->count - stream->done);
        double share = 0;
        done = try_part(stream, blocks, &job, &share);
        /* Aims well below the limit, since a part that overshoots is classified again. */
        stream->step = (uint32_t)CLAMP(0.7 * blocks / share, 1, stream->count);
        fits = share <= 1 || blocks == 1;
        stream->done += fits ? blocks : 0;
    }
    done = done && vg_mesh_job_emit(&job, arrays);
    vg_mesh_job_clear(&job);
    return done;
}
