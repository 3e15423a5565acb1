/* Takes a scan's frames in order into the job's map or, with --remove, out of it. */
#ifndef HOST_CLI_FEED_H
#define HOST_CLI_FEED_H

#include "host/cli/diagnosis.h"
#include "host/scan/frame_stream.h"

/* Starts zeroed, and is cleared before its job is closed. One thread at a time may use it. */
typedef struct feed {
    const fusion *job;
    frame_stream *stream;
    diagnosis findings;
    size_t queued;  /* frames that the plugin was given */
    size_t settled; /* those of them that are known to be done */
} feed;

/* Makes the job's map, unless it has loaded one. */
bool feed_start(feed *self, fusion *job, GError **error);

/* Queues the next frame, unless tracking loses it. `seen` is as frame_stream_next gave it. */
bool feed_queue(feed *self, const observation *seen, GError **error);

/* Waits until at most `backlog` frames are still under way. Fails at the first that was refused. */
bool feed_settle(feed *self, size_t backlog, GError **error);

bool feed_is_complete(const feed *self);

void feed_clear(feed *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(feed, feed_clear)

#endif
