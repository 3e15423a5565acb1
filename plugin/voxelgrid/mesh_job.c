#include "plugin/voxelgrid/mesh_job.h"

#include "plugin/voxelgrid/channels/reading.h"
#include "plugin/voxelgrid/query.h"

#include <glib.h>
#include <inttypes.h>

bool vg_mesh_job_classify(vg_mesh_job *job, uint32_t room)
{
    hc_device *device = job->grid->device;
    hc_release(device, &job->surfaces);
    hc_release(device, &job->order);
    bool done = vg_grid_allocate(job->grid, &job->surfaces, room * sizeof(vg_surface)) &&
                hc_allocate(device, &job->order, HC_DEVICE, room * sizeof(hc_pair));
    const vg_classify_args args = {.blocks = vg_grid_blocks(job->grid),
                                   .rows = job->selection.rows,
                                   .min_weight = job->request.min_weight,
                                   .as_pieces = job->request.form == VG_AS_PIECES,
                                   .since = job->request.since,
                                   .room = room,
                                   .surfaces = job->surfaces.data,
                                   .order = job->order.data,
                                   .totals = vg_grid_ask(job->grid),
                                   .extent =
                                       HC_EXTENT((uint32_t)(job->removed.bytes / sizeof(hc_key))),
                                   .removed = job->removed.data};
    return done && args.totals && HC_LAUNCH_AS(device, vg_classify, &args, job->selection.groups) &&
           HC_LAUNCH_EACH(device, vg_enter_removed, &args) &&
           vg_grid_answer(job->grid, &job->totals, sizeof job->totals);
}

static uint32_t surface_count(const vg_mesh_job *job)
{
    return job->totals.entries - job->totals.vanished;
}

static size_t array_bytes(const vg_mesh_job *job, int array)
{
    const vg_mesh_totals *totals = &job->totals;
    const vg_mesh_form form = job->request.form;
    if (array >= VG_VERTEX_CHANNELS) {
        const int channel = array - VG_VERTEX_CHANNELS;
        return job->request.channel_mask >> channel & 1
                   ? totals->vertices *
                         vg_channel_output_bytes(&job->grid->desc.channels.items[channel])
                   : 0;
    }
    const size_t bytes[VG_VERTEX_CHANNELS] = {
        [VG_POSITIONS] = totals->vertices * 3 * sizeof(float),
        [VG_NORMALS] = totals->vertices * 3 * sizeof(float),
        [VG_COLORS] = job->grid->desc.has_color ? totals->vertices * 3 : 0,
        [VG_TRIANGLES] = form == VG_AS_POINTS ? 0 : totals->triangles * 3 * sizeof(uint32_t),
        [VG_PIECES] = form == VG_AS_PIECES ? surface_count(job) * sizeof(vg_piece) : 0,
        [VG_VANISHED] = totals->vanished * sizeof(hc_key)};
    return bytes[array];
}

size_t vg_mesh_job_output_bytes(const vg_mesh_job *job)
{
    size_t bytes = 0;
    for (int i = 0; i < VG_MESH_ARRAYS; i++) {
        bytes += array_bytes(job, i);
    }
    return bytes;
}

static bool read_channels(const vg_mesh_job *job, hc_buffer arrays[VG_MESH_ARRAYS])
{
    vg_grid *grid = job->grid;
    vg_channel_outputs outputs = {.wanted = job->request.channel_mask};
    HC_FOR_BITS (i, outputs.wanted) {
        hc_buffer *array = &arrays[VG_VERTEX_CHANNELS + i];
        if (!vg_grid_allocate(grid, array, array_bytes(job, VG_VERTEX_CHANNELS + i))) {
            return false;
        }
        outputs.items[i] =
            hc_packed_rows(array, vg_channel_output_bytes(&grid->desc.channels.items[i]));
    }
    const vg_places vertices = {.kind = VG_AT_POINTS,
                                .array = hc_packed_rows(&arrays[VG_POSITIONS], 3 * sizeof(float))};
    return vg_read_channels(grid, &vertices, &outputs);
}

bool vg_mesh_job_emit(const vg_mesh_job *job, hc_buffer arrays[VG_MESH_ARRAYS])
{
    hc_device *device = job->grid->device;
    const vg_mesh_totals *totals = &job->totals;
    if (MAX(totals->vertices, totals->triangles) > UINT32_MAX) {
        return hc_fail(&device->error, HC_NO_MEMORY,
                       "the mesh has %" PRIu64
                       " triangles, more than 32 bits can number; stream it",
                       totals->triangles);
    }
    const uint32_t count = surface_count(job);
    hc_buffer starts = {0};
    bool done = hc_sort(device, job->order.data, totals->entries) &&
                hc_allocate(device, &starts, HC_DEVICE, count * sizeof(uint64_t));
    for (int i = 0; done && i < VG_VANISHED; i++) {
        done = vg_grid_allocate(job->grid, &arrays[i], array_bytes(job, i));
    }
    const vg_emit_args args = {
        .blocks = vg_grid_blocks(job->grid),
        .min_weight = job->request.min_weight,
        .extent = HC_EXTENT(count),
        .surfaces = job->surfaces.data,
        .order = job->order.data,
        .starts = starts.data,
        .vertices = {arrays[VG_POSITIONS].data, arrays[VG_NORMALS].data, arrays[VG_COLORS].data},
        .triangles = arrays[VG_TRIANGLES].data,
        .pieces = arrays[VG_PIECES].data};
    done = done && HC_LAUNCH_EACH(device, vg_rank_counts, &args) &&
           hc_scan(device, starts.data, count) && HC_LAUNCH(device, vg_emit, &args, count) &&
           (totals->vanished == 0 ||
            vg_unpack_keys(device, args.order + count, totals->vanished, &arrays[VG_VANISHED]));
    hc_release(device, &starts);
    return done && read_channels(job, arrays) && hc_finish(device);
}

void vg_mesh_job_clear(vg_mesh_job *job)
{
    hc_release(job->grid->device, &job->removed);
    hc_release(job->grid->device, &job->surfaces);
    hc_release(job->grid->device, &job->order);
}
