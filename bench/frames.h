/* All of a scan's frames, decoded beforehand so that timings leave decoding out. */
#ifndef BENCH_FRAMES_H
#define BENCH_FRAMES_H

#include "bench/device.h"
#include "host/scan/scan.h"

typedef struct loaded_frame {
    svx_frame on_host;
    svx_frame resident; /* in the memory of the map's device, which for the CPU is the host's */
} loaded_frame;

/* Starts zeroed, and is cleared whether or not loading succeeds. */
typedef struct loaded_frames {
    loaded_frame *items;
    size_t count;
    const device *gpu; /* where the resident frames are, once uploaded */
} loaded_frames;

bool frames_load(loaded_frames *frames, const scan *source, GError **error);

size_t view_bytes(const svx_image *view);
double frames_mean_bytes(const loaded_frames *frames);

/* Moves the resident frames to a GPU. */
bool frames_upload(loaded_frames *frames, const device *gpu, GError **error);

void frames_clear(loaded_frames *frames);

#endif
