#include "bench/hash_keys.h"

#include "host/scan/frame_stream.h"

#define SCAN_VOXEL 0.01 /* metres */

enum {
    AXIS_BITS = 20,
    AXIS_HALF = 1 << (AXIS_BITS - 1),
    COPIES_OF_A_KEY = 100,
    RUN_LENGTH = 16,
    CHUNK_ELEMENTS = 1 << 18, /* made at a time, so that the host never holds a whole large input */
};

/* Each step is a bijection on 60 bits, so different numbers give different keys. */
static uint64_t scramble(uint64_t number)
{
    const uint64_t mask = (UINT64_C(1) << 3 * AXIS_BITS) - 1;
    number = (number + 1) * 0x9E3779B97F4A7C15U & mask;
    number = (number ^ number >> 30) * 0xBF58476D1CE4E5B9U & mask;
    number = (number ^ number >> 27) * 0x94D049BB133111EBU & mask;
    return number ^ number >> 31;
}

static int32_t coordinate(uint64_t bits, int axis)
{
    return (int32_t)(bits >> axis * AXIS_BITS & (2 * AXIS_HALF - 1)) - AXIS_HALF;
}

static hash_key unpack(uint64_t bits)
{
    return (hash_key){coordinate(bits, 0), coordinate(bits, 1), coordinate(bits, 2)};
}

/* Makes one element of an input that has `distinct` different ones. */
typedef void make_element(void *element, size_t index, size_t distinct);

static void make_distinct_key(void *key, size_t index, size_t distinct G_GNUC_UNUSED)
{
    *(hash_key *)key = unpack(scramble(index));
}

static void make_shuffled_key(void *key, size_t index, size_t distinct)
{
    make_distinct_key(key, scramble(index) % distinct, distinct);
}

static void make_key_in_run(void *key, size_t index, size_t distinct)
{
    make_distinct_key(key, index / RUN_LENGTH % distinct, distinct);
}

static void make_word(void *word, size_t index, size_t distinct G_GNUC_UNUSED)
{
    *(uint32_t *)word = (uint32_t)index + 1;
}

static inline bool generate(const device *place, make_element *make, size_t element_bytes,
                            size_t count, size_t distinct, void **memory, GError **error)
{
    g_autofree char *chunk = g_malloc(CHUNK_ELEMENTS * element_bytes);
    bool made = place->calls->allocate(count * element_bytes, memory, error);
    for (size_t first = 0; made && first < count; first += CHUNK_ELEMENTS) {
        size_t length = MIN(CHUNK_ELEMENTS, count - first);
        for (size_t i = 0; i < length; i++) {
            make(chunk + i * element_bytes, first + i, distinct);
        }
        made = place->calls->copy((char *)*memory + first * element_bytes, chunk,
                                  length * element_bytes, error);
    }
    return made;
}

static inline bool generate_keys(const device *place, make_element *make, size_t count,
                                 size_t distinct, key_set *keys, GError **error)
{
    void *items = NULL;
    bool made = generate(place, make, sizeof(hash_key), count, distinct, &items, error);
    *keys = (key_set){items, count, distinct};
    return made;
}

bool keys_make_distinct(const device *place, size_t count, key_set *keys, GError **error)
{
    return generate_keys(place, make_distinct_key, count, count, keys, error);
}

bool keys_make_shuffled(const device *place, size_t count, key_set *keys, GError **error)
{
    return generate_keys(place, make_shuffled_key, count, count / COPIES_OF_A_KEY, keys, error);
}

bool keys_make_runs(const device *place, size_t count, key_set *keys, GError **error)
{
    return generate_keys(place, make_key_in_run, count, count / COPIES_OF_A_KEY, keys, error);
}

bool values_make(const device *place, size_t bytes, void **values, GError **error)
{
    size_t count = bytes / sizeof(uint32_t);
    return generate(place, make_word, sizeof(uint32_t), count, count, values, error);
}

/* ---- Keys from a scan ---- */

/* False if the pixel has no depth, or its voxel is beyond the range of the random keys. */
static bool pack_voxel(const svx_frame *frame, uint32_t u, uint32_t v, uint64_t *bits)
{
    uint16_t depth = ((const uint16_t *)frame->depth.data)[(size_t)v * frame->depth.width + u];
    double z = depth / frame->depth_scale;
    double x = (u - frame->cx) / frame->fx * z;
    double y = (v - frame->cy) / frame->fy * z;
    *bits = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double *row = &frame->pose[4 * axis];
        double cell = (row[0] * x + row[1] * y + row[2] * z + row[3]) / SCAN_VOXEL + AXIS_HALF;
        if (!(cell >= 0 && cell < 2 * AXIS_HALF)) {
            return false;
        }
        *bits |= (uint64_t)cell << axis * AXIS_BITS;
    }
    return depth != 0 && depth != UINT16_MAX;
}

static guint hash_packed_voxel(gconstpointer bits)
{
    return (guint)scramble(GPOINTER_TO_SIZE(bits));
}

static void add_pixels(const svx_frame *frame, size_t max_count, GHashTable *seen, key_set *keys)
{
    for (uint32_t v = 0; v < frame->depth.height; v++) {
        for (uint32_t u = 0; u < frame->depth.width && keys->count < max_count; u++) {
            uint64_t bits = 0;
            if (pack_voxel(frame, u, v, &bits)) {
                keys->items[keys->count++] = unpack(bits);
                /* NOLINTNEXTLINE(performance-no-int-to-ptr): GLib's way to keep a number */
                keys->distinct += (size_t)g_hash_table_add(seen, GSIZE_TO_POINTER(bits));
            }
        }
    }
}

static bool collect_keys(const char *folder, size_t max_count, key_set *keys, GError **error)
{
    g_autoptr(scan) source = scan_open(folder, SLICE_ALL, NULL, error);
    g_autoptr(frame_stream) stream = source ? frame_stream_start(source, 0, error) : NULL;
    if (!stream) {
        return false;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(hash_packed_voxel, NULL);
    for (size_t i = 0; i < source->frames->len && keys->count < max_count; i++) {
        observation next;
        if (!frame_stream_next(stream, &next, error)) {
            return false;
        }
        add_pixels(&next.frame, max_count, seen, keys);
    }
    return keys->count > 0 || HOST_FAIL(error, "%s: no pixel has a usable depth", folder);
}

bool keys_read_scan(const device *place, const char *folder, size_t max_count, key_set *keys,
                    GError **error)
{
    g_autofree hash_key *on_host = g_try_new(hash_key, max_count);
    if (!on_host) {
        return HOST_FAIL(error, "no memory for %zu keys", max_count);
    }
    key_set found = {.items = on_host};
    void *items = NULL;
    bool read = collect_keys(folder, max_count, &found, error) &&
                place->calls->allocate(found.count * sizeof *on_host, &items, error) &&
                place->calls->copy(items, on_host, found.count * sizeof *on_host, error);
    *keys = (key_set){items, found.count, found.distinct};
    return read;
}
