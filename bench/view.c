#include "bench/view.h"

#include "bench/view_queries.h"
#include "bench/view_updates.h"

/* A case with its arrays in the device's memory, and its twin with them in the host's. */
#define BOTH(name, call, flags, prepare, amount)                                                   \
    {name "_ms", call, flags, prepare, .amount_key = name "_" amount},                             \
    {                                                                                              \
        name "_to_host_ms", call, (flags) | VIA_HOST, prepare,                                     \
            .amount_key = name "_to_host_" amount                                                  \
    }

/* A raycast, with a third case whose outputs are in pinned memory. */
#define RAYCASTS(name, flags)                                                                      \
    BOTH(name, time_raycast, flags, prepare_raycast, "hit_share"),                                 \
    {                                                                                              \
        name "_to_pinned_ms", time_raycast, (flags) | PINNED, prepare_raycast,                     \
            .amount_key = name "_to_pinned_hit_share"                                              \
    }

bool bench_view(int argc, char **argv, GError **error)
{
    static const bench_case cases[] = {
        BOTH("frame_changes", time_changes, LIVE, NULL, "blocks"),
        BOTH("frame_pieces", time_changed_pieces, LIVE, NULL, "count"),
        BOTH("all_pieces", time_all_pieces, 0, NULL, "count"),
        BOTH("stream", time_stream, 0, NULL, "triangles"),
        BOTH("points", time_points, 0, NULL, "count"),
        BOTH("frustum", time_frustum, EACH_FRAME, NULL, "blocks"),
        RAYCASTS("raycast", EACH_FRAME),
        RAYCASTS("raycast_depth", EACH_FRAME | ONLY_DEPTH),
        {"raycast_20_views_ms", time_raycast, SOME_FRAMES, prepare_raycast,
         .amount_key = "raycast_20_views_hit_share"},
        BOTH("raycast_live", time_raycast, LIVE, prepare_raycast, "hit_share"),
        BOTH("raycast_80x60", time_raycast, EACH_FRAME | THUMBNAIL, prepare_raycast, "hit_share"),
        RAYCASTS("raycast_1920x1080", SOME_FRAMES | FULL_HD),
        BOTH("raycast_overview", time_raycast, SOME_FRAMES | OVERVIEW, prepare_raycast,
             "hit_share"),
        BOTH("pick", time_pick, EACH_FRAME, prepare_pick, "hit_share"),
        BOTH("rays", time_rays, 0, prepare_rays, "hit_share"),
        BOTH("sample", time_sample, 0, prepare_sample, "known_share"),
        BOTH("box", time_box, 0, prepare_box, "observed_share"),
        {"raw_view_ms", time_raw_view, EACH_FRAME, .amount_key = "raw_view_rows"},
        BOTH("corner_changes_1k", time_corner_changes, SOME_FRAMES, prepare_small_wall, "blocks"),
        BOTH("corner_changes_100k", time_corner_changes, SOME_FRAMES, prepare_large_wall, "blocks"),
        BOTH("corner_pieces_1k", time_corner_pieces, SOME_FRAMES, prepare_small_wall, "count"),
        BOTH("corner_pieces_100k", time_corner_pieces, SOME_FRAMES, prepare_large_wall, "count"),
        {0},
    };
    return scan_bench_run(&(benchmark){BENCH_VIEW_PURPOSE, cases}, argc, argv, error);
}
