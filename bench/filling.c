#include "bench/filling.h"

#include "bench/sizes.h"

#include <string.h>

enum { MAX_WEIGHT = 16 };       /* low enough that most voxels of a scan reach it */
enum { IMAGE_ALIGNMENT = 256 }; /* bytes, as CUDA aligns buffers */

bool create_trial_map(const trial *run, svx_map **map, GError **error)
{
    svx_map_desc desc =
        run->flags & NO_SIZE_HINT ? run->setup->job.map_desc : scan_bench_presized(run->setup);
    if (run->flags & DEPTH_ONLY) {
        desc.flags |= SVX_MAP_NO_COLOR;
    }
    if (run->flags & CARVING) {
        desc.flags |= SVX_MAP_CARVE;
    }
    if (run->flags & FREE_SPACE) {
        desc.flags |= SVX_MAP_FREE_SPACE;
    }
    if (run->flags & WEIGHT_CAP) {
        desc.max_weight = MAX_WEIGHT;
    }
    if (run->flags & HALF_BUDGET) {
        desc.budget_bytes = (uint64_t)(voxel_bytes(&run->setup->result.info) / 2);
    }
    return fusion_create_map(&run->setup->job, &desc, map, error);
}

/* Moves an image to `room`, and returns where the next may go. */
static uint8_t *pin_image(svx_image *view, uint8_t *room)
{
    if (!view->data) {
        return room;
    }
    view->data = memcpy(room, view->data, view_bytes(view));
    view->memory = SVX_MEMORY_PINNED;
    return room + (view_bytes(view) / IMAGE_ALIGNMENT + 1) * IMAGE_ALIGNMENT;
}

bool prepare_pinned_frames(trial *run, GError **error)
{
    const loaded_frames *frames = &run->setup->frames;
    const size_t frame_bytes = (size_t)frames_mean_bytes(frames) + 1 + 3 * IMAGE_ALIGNMENT;
    svx_array lent;
    if (!trial_make_array(run, SVX_FORMAT_U8, frames->count, frame_bytes, &lent, error)) {
        return false;
    }
    svx_frame *pinned = run->state = g_new(svx_frame, frames->count);
    uint8_t *room = lent.data;
    for (size_t i = 0; i < frames->count; i++) {
        pinned[i] = frames->items[i].on_host;
        room = pin_image(&pinned[i].depth, room);
        room = pin_image(&pinned[i].color, room);
        room = pin_image(&pinned[i].mask, room);
    }
    return true;
}

static bool submit_frame(const trial *run, svx_map *map, size_t index, GError **error)
{
    const fusion *job = &run->setup->job;
    const loaded_frame *loaded = &run->setup->frames.items[index];
    svx_frame frame = run->flags & VIA_HOST ? loaded->on_host : loaded->resident;
    if (run->flags & PINNED) {
        frame = ((const svx_frame *)run->state)[index];
    }
    if (run->flags & DEPTH_ONLY) {
        frame.color = (svx_image){0};
    }
    return fusion_integrate(job, map, index, &(observation){.frame = frame}, NULL, error) &&
           (!(run->flags & WAIT_AFTER_EACH) || fusion_wait(job, map, index, error));
}

bool fill_map(trial *run, svx_map *map, GError **error)
{
    size_t count = run->setup->frames.count;
    double start = clock_ms();
    double frame_start = start;
    double slowest = 0;
    for (size_t i = 0; i < count; i++) {
        if (!submit_frame(run, map, i, error)) {
            return false;
        }
        double frame_end = clock_ms();
        slowest = MAX(slowest, frame_end - frame_start);
        frame_start = frame_end;
    }
    bool flushed = fusion_flush(&run->setup->job, map, error);
    run->ms = run->flags & SLOWEST_FRAME ? slowest : (clock_ms() - start) / (double)count;
    return flushed;
}

bool fuse_frames(trial *run, svx_map *map, size_t first, size_t end, GError **error)
{
    bool queued = true;
    for (size_t i = first; queued && i < end; i++) {
        queued = submit_frame(run, map, i, error);
    }
    return queued && PLAIN_CALL(run, error, api->flush, map);
}

/* Colour, a cap and free space all show in the digest. Carving takes blocks away too. */
bool check_same_map(trial *run, svx_map *map, GError **error)
{
    if (run->flags & CARVING) {
        return true;
    }
    const fusion_result *first = &run->setup->result;
    bool by_digest = !(run->flags & (DEPTH_ONLY | WEIGHT_CAP | FREE_SPACE));
    uint64_t found = 0;
    return (by_digest ? PLAIN_CALL(run, error, api->get_digest, map, &found)
                      : PLAIN_CALL(run, error, api->count_blocks, map, NULL, &found)) &&
           (found == (by_digest ? first->digest : first->info.blocks) ||
            HOST_FAIL(error, "the map differs from the first run's"));
}

bool time_fusion(trial *run, GError **error)
{
    svx_map *map = NULL;
    svx_map_info info = {.struct_size = sizeof info};
    bool timed = create_trial_map(run, &map, error) && fill_map(run, map, error) &&
                 check_same_map(run, map, error) &&
                 PLAIN_CALL(run, error, api->get_info, map, &info);
    run->amount = (double)(run->flags & HALF_BUDGET ? info.paged_bytes : info.blocks);
    run->plugin->api->destroy_map(map);
    return timed;
}
