/* The frame of the benchmarks that work on a scan: their options, the frames and the finished map,
 * and running and reporting a table of cases. Times are wall-clock, through the plugin's tables. */
#ifndef BENCH_SCAN_BENCH_H
#define BENCH_SCAN_BENCH_H

#include "bench/frames.h"
#include "bench/timing.h"
#include "host/cli/result.h"

typedef struct scan_bench {
    fusion job;
    device own, host, pinned; /* the map's device, and the two kinds of host memory */
    loaded_frames frames;
    uint32_t repeats;
    svx_map *map;         /* the whole scan, fused without a size hint */
    fusion_result result; /* of that map */
    double mesh_bytes;
    double blocks_touched; /* by a frame, on average */
} scan_bench;

/* A case's flags. Without them, a run is one call on the finished map, in its device's memory. */
enum {
    VIA_HOST = 1 << 0,    /* arrays are in ordinary host memory; such a case runs only on a GPU */
    EACH_FRAME = 1 << 1,  /* a call for each frame; the run's figures are their means */
    SOME_FRAMES = 1 << 2, /* likewise for up to 20, evenly spread */
    LIVE = 1 << 3,        /* a call after fusing each frame into a fresh map */
    PINNED = 1 << 4,      /* arrays are in pinned memory that the plugin lends */
    FIRST_OWN_FLAG = 1 << 5,
};

/* One case under way. */
typedef struct trial {
    const scan_bench *setup;
    const svx_plugin *plugin;
    unsigned flags;
    const device *place;   /* where arrays go */
    svx_map *map;          /* to work on; one that `prepare` puts here is destroyed at the end */
    size_t frame;          /* the scan's frame that this call is for */
    svx_revision revision; /* for the case to keep; 0 in a fresh map */
    bool warming_up;       /* the run's time is dropped, and its amount is the one reported */
    double ms;             /* that the call took */
    double amount;         /* of work that the call did */
    double target;         /* that the amount should stay within */
    JsonObject *details;   /* further numbers and strings to report, under their own keys */
    void *state;           /* for `prepare` to allocate; freed at the end */
    GPtrArray *buffers;    /* in `place`, freed at the end */
    svx_error cause;
} trial;

typedef struct bench_case {
    const char *key;
    bool (*call)(trial *run, GError **error);
    unsigned flags;
    bool (*prepare)(trial *run, GError **error); /* may be NULL */
    const char *amount_key;                      /* NULL if the case reports only its time */
    const char *target_key;                      /* NULL if the amount has no target */
    const char *against; /* an earlier case's key, if the two times are to be compared */
} bench_case;

typedef struct benchmark {
    const char *purpose;
    const bench_case *cases; /* ended by one without a key */
} benchmark;

/* The whole of a subcommand. */
bool scan_bench_run(const benchmark *self, int argc, char **argv, GError **error);

/* The options' map, with room for the whole scan. */
svx_map_desc scan_bench_presized(const scan_bench *setup);

/* Memory in the trial's place for `count` elements of so many `bytes`. */
bool trial_make_array(trial *run, svx_format format, size_t count, size_t bytes, svx_array *array,
                      GError **error);

/* Leaves the trial without a map. The finished one is not destroyed. */
void trial_drop_own_map(trial *run);

/* Times one call into the plugin, to which it passes `...` and a place for the cause of failure. */
#define TIME_CALL(run, error, slot, ...)                                                           \
    ((run)->ms = clock_ms(),                                                                       \
     trial_end_call(run, (run)->plugin->slot(__VA_ARGS__, &(run)->cause), error))
bool trial_end_call(trial *run, svx_status status, GError **error);

/* The same without the clock. */
#define PLAIN_CALL(run, error, slot, ...)                                                          \
    plugin_ok((run)->plugin->slot(__VA_ARGS__, &(run)->cause), &(run)->cause, error)

#endif
