/* A fusion run fills a fresh map with frames decoded beforehand; making the map is left out, and
 * the last synchronisation counts. */
#include "bench/fuse.h"

#include "bench/scan_bench.h"

/* How a case differs from queueing frames with colour into a presized map. */
enum {
    WAIT_AFTER_EACH = FIRST_OWN_FLAG << 0,
    DEPTH_ONLY = FIRST_OWN_FLAG << 1,
    NO_SIZE_HINT = FIRST_OWN_FLAG << 2,
    SLOWEST_FRAME = FIRST_OWN_FLAG << 3,
};

static bool create_map(const trial *run, svx_map **map, GError **error)
{
    svx_map_desc desc =
        run->flags & NO_SIZE_HINT ? run->setup->job.map_desc : scan_bench_presized(run->setup);
    if (run->flags & DEPTH_ONLY) {
        desc.flags |= SVX_MAP_NO_COLOR;
    }
    return fusion_create_map(&run->setup->job, &desc, map, error);
}

static bool submit_frame(const trial *run, svx_map *map, size_t index, GError **error)
{
    const fusion *job = &run->setup->job;
    const loaded_frame *loaded = &run->setup->frames.items[index];
    svx_frame frame = run->flags & VIA_HOST ? loaded->on_host : loaded->resident;
    if (run->flags & DEPTH_ONLY) {
        frame.color = (svx_image){0};
    }
    return fusion_integrate(job, map, index, &(observation){.frame = frame}, NULL, error) &&
           (!(run->flags & WAIT_AFTER_EACH) || fusion_wait(job, map, index, error));
}

static bool fill_map(trial *run, svx_map *map, GError **error)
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

/* A time counts only if the same work was done. Without colour, the digest differs by design. */
static bool check_same_map(trial *run, svx_map *map, GError **error)
{
    const fusion_result *first = &run->setup->result;
    bool by_digest = !(run->flags & DEPTH_ONLY);
    uint64_t found = 0;
    return (by_digest ? PLAIN_CALL(run, error, api->get_digest, map, &found)
                      : PLAIN_CALL(run, error, api->count_blocks, map, NULL, &found)) &&
           (found == (by_digest ? first->digest : first->info.blocks) ||
            HOST_FAIL(error, "the map differs from the first run's"));
}

static bool time_fusion(trial *run, GError **error)
{
    svx_map *map = NULL;
    bool timed = create_map(run, &map, error) && fill_map(run, map, error) &&
                 check_same_map(run, map, error);
    run->plugin->api->destroy_map(map);
    return timed;
}

static bool time_mesh(trial *run, GError **error)
{
    const svx_mesh_desc desc = fusion_mesh_desc(&run->setup->job, run->place->memory);
    const svx_mesh *mesh = NULL;
    bool timed = TIME_CALL(run, error, mesh->extract, run->map, &desc, &mesh);
    run->plugin->mesh->release(mesh);
    return timed;
}

static bool time_block_list(trial *run, GError **error)
{
    const svx_block_list *list = NULL;
    bool timed = TIME_CALL(run, error, api->list_blocks, run->map, NULL, run->place->memory, &list);
    run->plugin->api->release_blocks(list);
    return timed;
}

static bool time_digest(trial *run, GError **error)
{
    uint64_t digest = 0;
    return TIME_CALL(run, error, api->get_digest, run->map, &digest);
}

bool bench_fuse(int argc, char **argv, GError **error)
{
    static const bench_case cases[] = {
        {"ms_per_frame", time_fusion, .flags = WAIT_AFTER_EACH},
        {"ms_per_frame_queued", time_fusion, .flags = 0},
        {"ms_per_frame_depth_only", time_fusion, .flags = WAIT_AFTER_EACH | DEPTH_ONLY},
        {"ms_per_frame_from_host", time_fusion, .flags = WAIT_AFTER_EACH | VIA_HOST},
        {"ms_per_frame_from_host_queued", time_fusion, .flags = VIA_HOST},
        {"ms_per_frame_queued_no_hint", time_fusion, .flags = NO_SIZE_HINT},
        {"slowest_frame_no_hint_ms", time_fusion,
         .flags = WAIT_AFTER_EACH | NO_SIZE_HINT | SLOWEST_FRAME},
        {"mesh_ms", time_mesh, .flags = 0},
        {"mesh_to_host_ms", time_mesh, .flags = VIA_HOST},
        {"list_blocks_ms", time_block_list, .flags = 0},
        {"digest_ms", time_digest, .flags = 0},
        {0},
    };
    return scan_bench_run(&(benchmark){BENCH_FUSE_PURPOSE, .cases = cases}, argc, argv, error);
}
