#include "host/cli/feed.h"

bool feed_start(feed *self, fusion *job, GError **error)
{
    self->job = job;
    diagnosis_start(&self->findings, job);
    if (job->source) {
        /* Decoding starts first, to overlap the time that a GPU takes to wake. */
        self->stream = frame_stream_start(job->source, job->map_desc.threads, error);
        if (!self->stream) {
            return false;
        }
    }
    return job->map || fusion_create_map(job, &job->map_desc, &job->map, error);
}

bool feed_queue(feed *self, const observation *seen, GError **error)
{
    if (self->queued == 0) {
        diagnosis_note_first_frame(&self->findings, seen);
    }
    if (!fusion_advance(self->job, seen, error)) {
        return false;
    }
    self->queued++;
    return true;
}

bool feed_settle(feed *self, size_t backlog, GError **error)
{
    if (fusion_tracks(self->job)) {
        backlog = 0; /* the next frame is tracked against this one, so nothing is gained */
    }
    for (; self->settled + backlog < self->queued; self->settled++) {
        svx_frame_report report = {.struct_size = sizeof report};
        if (!fusion_wait_for_report(self->job, self->job->map, self->settled, &report, error)) {
            return false;
        }
        diagnosis_note_frame(&self->findings, &report);
    }
    return true;
}

bool feed_is_complete(const feed *self)
{
    return self->settled == fusion_frame_count(self->job);
}

void feed_clear(feed *self)
{
    g_clear_pointer(&self->stream, frame_stream_stop);
    diagnosis_clear(&self->findings);
}
