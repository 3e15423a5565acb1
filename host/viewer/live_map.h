/* A map that is fused frame by frame, and that reports what has changed since it last did. One
 * thread at a time may use it. */
#ifndef HOST_VIEWER_LIVE_MAP_H
#define HOST_VIEWER_LIVE_MAP_H

#include "host/cli/feed.h"
#include "host/cli/stance.h"
#include "host/viewer/mesh_layout.h"
#include "host/viewer/pick.h"

enum { MESH_PAGE_SLOTS = 1 << 18 }; /* 5 MB */

/* Of a depth image, in metres from its axis at a depth of one metre. */
typedef struct image_edges {
    double x[2], y[2];
} image_edges;

/* Owns all that it points to, and nothing of the plugin's, so its reader never calls the plugin. */
typedef struct map_update {
    svx_map_info info;
    size_t frames;       /* fused, removed or lost so far */
    size_t lost;         /* those of them that tracking lost */
    GArray *steps;       /* of course_step: the frames since the previous update */
    svx_tracking latest; /* of the latest frame, if there is one */
    stance upright;      /* as the live_map's */
    mesh_patch mesh;
    bool restarts_blocks;  /* some were erased, so added_blocks has all that there are */
    GArray *added_blocks;  /* of int32_t[3]: since the previous update */
    GArray *latest_blocks; /* of int32_t[3]: those that the latest frame observed */
    image_edges edges;     /* of the latest frame */
    pick picked;
    double fuse_seconds; /* of the latest frame */
    double mesh_seconds; /* of this update */
} map_update;

void map_update_free(map_update *update);

typedef struct live_map {
    const fusion *job;
    svx_map *map; /* the job's */
    feed frames;
    stance upright;         /* of a map without a scan, or one that is tracked */
    size_t next_stance;     /* frames after which a tracked map's is guessed again */
    size_t reported_frames; /* in the previous update */
    image_edges edges;
    double fuse_seconds;
    gint64 latest_frame_time; /* when it was done, in monotonic microseconds */
    pick picked;
    mesh_layout layout;
    svx_revision reported;      /* that of the previous update */
    svx_revision before_latest; /* that before the latest frame */
} live_map;

/* `live` starts zeroed, and is closed whether or not this succeeds. */
bool live_map_open(live_map *live, fusion *job, GError **error);
void live_map_close(live_map *live);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(live_map, live_map_close)

/* Not to be called once the feed is complete, nor after it has failed. */
bool live_map_fuse_next(live_map *live, GError **error);

/* Updates must be applied in order, and none left out. */
map_update *live_map_report(live_map *live, GError **error);

#endif
