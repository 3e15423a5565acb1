/* Decodes a scan's frames on threads, a bounded way ahead of one reader, and hands them over in
 * order. So the first damaged frame is the one reported, whatever the number of threads. */
#ifndef HOST_SCAN_FRAME_STREAM_H
#define HOST_SCAN_FRAME_STREAM_H

#include "host/scan/scan.h"

typedef struct frame_stream frame_stream;

/* `threads` of 0 means one a core. The scan must outlive the stream. */
frame_stream *frame_stream_start(const scan *source, unsigned threads, GError **error);

/* Call once for each frame, and not again after a failure. The frame's images are valid until the
 * next call. */
bool frame_stream_next(frame_stream *stream, observation *seen, GError **error);

/* In place of frame_stream_next, for a reader that keeps the images and clears them itself. */
bool frame_stream_take(frame_stream *stream, frame_images *taken, GError **error);

/* May be called before the last frame. */
void frame_stream_stop(frame_stream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(frame_stream, frame_stream_stop)

#endif
