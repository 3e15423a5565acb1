#include "bench/fuse.h"

#include "bench/filling.h"

static bool time_mesh(trial *run, GError **error)
{
    const svx_mesh_desc desc = fusion_mesh_desc(&run->setup->job, run->place->memory);
    const svx_mesh *mesh = NULL;
    bool timed = TIME_CALL(run, error, mesh->extract, run->map, &desc, &mesh);
    run->plugin->api->release(mesh);
    return timed;
}

static bool time_block_list(trial *run, GError **error)
{
    const svx_block_list *list = NULL;
    bool timed = TIME_CALL(run, error, api->list_blocks, run->map, NULL, run->place->memory, &list);
    run->plugin->api->release(list);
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
        {"ms_per_frame_pinned", time_fusion, WAIT_AFTER_EACH | PINNED,
         .prepare = prepare_pinned_frames},
        {"ms_per_frame_pinned_queued", time_fusion, PINNED, .prepare = prepare_pinned_frames},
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
