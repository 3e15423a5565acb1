#include "host/scan/frame_stream.h"

#include <pthread.h>

enum {
    MAX_THREADS = 32,
    SLOTS_PER_THREAD = 4, /* keeps the decoders busy while the reader fuses a batch */
    MAX_QUEUE_BYTES = 256 << 20,
};

typedef struct slot {
    frame_images images;
    GError *error;
    bool ready;
} slot;

/* Frame i is decoded into slot i % slot_count, once the reader is done with frame i - slot_count.
 */
struct frame_stream {
    const scan *source;
    slot slots[MAX_THREADS * SLOTS_PER_THREAD];
    size_t slot_count;
    pthread_t threads[MAX_THREADS];
    size_t thread_count;
    image_size last_size; /* of the frame handed over last */

    pthread_mutex_t lock; /* guards what follows, and each slot's `ready` */
    pthread_cond_t slot_free, slot_ready;
    size_t claimed;  /* frames that a decoder has started on */
    size_t handed;   /* frames given to the reader */
    size_t released; /* frames that the reader is done with */
    bool stopping;
};

static void *decode_frames(void *data)
{
    frame_stream *stream = data;
    pthread_mutex_lock(&stream->lock);
    while (!stream->stopping && stream->claimed < stream->source->frames->len) {
        if (stream->claimed >= stream->released + stream->slot_count) {
            pthread_cond_wait(&stream->slot_free, &stream->lock);
            continue;
        }
        size_t index = stream->claimed++;
        slot *target = &stream->slots[index % stream->slot_count];
        pthread_mutex_unlock(&stream->lock);
        scan_read_images(stream->source, index, &target->images, &target->error);
        pthread_mutex_lock(&stream->lock);
        target->ready = true;
        pthread_cond_signal(&stream->slot_ready);
    }
    pthread_mutex_unlock(&stream->lock);
    return NULL;
}

/* Decodes the first frame at once, since its size tells how many fit in the queue. */
static bool start_decoding(frame_stream *stream, size_t threads, GError **error)
{
    slot *first = &stream->slots[0];
    if (!scan_read_images(stream->source, 0, &first->images, error)) {
        return false;
    }
    first->ready = true;
    stream->claimed = 1;
    size_t frame_bytes = MAX(frame_images_bytes(&first->images), 1);
    stream->slot_count = CLAMP(MAX_QUEUE_BYTES / frame_bytes, 2, threads * SLOTS_PER_THREAD);

    int failure = 0;
    while (!failure && stream->thread_count < MIN(threads, stream->slot_count)) {
        failure =
            pthread_create(&stream->threads[stream->thread_count], NULL, decode_frames, stream);
        stream->thread_count += !failure;
    }
    return stream->thread_count > 0 ||
           HOST_FAIL(error, "cannot start a thread to decode frames: %s", g_strerror(failure));
}

frame_stream *frame_stream_start(const scan *source, unsigned threads, GError **error)
{
    frame_stream *stream = g_new0(frame_stream, 1);
    stream->source = source;
    pthread_mutex_init(&stream->lock, NULL);
    pthread_cond_init(&stream->slot_free, NULL);
    pthread_cond_init(&stream->slot_ready, NULL);
    unsigned wanted = threads ? threads : g_get_num_processors();
    if (!start_decoding(stream, MIN(wanted, MAX_THREADS), error)) {
        frame_stream_stop(stream);
        return NULL;
    }
    return stream;
}

/* NULL on failure. */
static frame_images *await_next(frame_stream *stream, GError **error)
{
    pthread_mutex_lock(&stream->lock);
    size_t index = stream->handed++;
    slot *next = &stream->slots[index % stream->slot_count];
    stream->released = index;
    pthread_cond_signal(&stream->slot_free);
    while (!next->ready) {
        pthread_cond_wait(&stream->slot_ready, &stream->lock);
    }
    next->ready = false;
    pthread_mutex_unlock(&stream->lock);

    if (next->error) {
        g_propagate_error(error, g_steal_pointer(&next->error));
        return NULL;
    }
    const image_size size = image_size_of(&next->images.depth);
    if (index > 0 &&
        !scan_check_size(scan_frame_at(stream->source, index), size,
                         scan_frame_at(stream->source, index - 1), stream->last_size, error)) {
        return NULL;
    }
    stream->last_size = size;
    return &next->images;
}

bool frame_stream_next(frame_stream *stream, observation *seen, GError **error)
{
    const frame_images *images = await_next(stream, error);
    if (images) {
        *seen = scan_describe_frame(stream->source, stream->released, images);
    }
    return images != NULL;
}

bool frame_stream_take(frame_stream *stream, frame_images *taken, GError **error)
{
    frame_images *images = await_next(stream, error);
    if (images) {
        *taken = *images;
        *images = (frame_images){0};
    }
    return images != NULL;
}

void frame_stream_stop(frame_stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    stream->stopping = true;
    pthread_cond_broadcast(&stream->slot_free);
    pthread_mutex_unlock(&stream->lock);
    for (size_t i = 0; i < stream->thread_count; i++) {
        pthread_join(stream->threads[i], NULL);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(stream->slots); i++) {
        frame_images_clear(&stream->slots[i].images);
        g_clear_error(&stream->slots[i].error);
    }
    pthread_cond_destroy(&stream->slot_ready);
    pthread_cond_destroy(&stream->slot_free);
    pthread_mutex_destroy(&stream->lock);
    g_free(stream);
}
