/* The scans of slabvox_files.h. */
#include "host/files/status.h"
#include "host/scan/frame_stream.h"
#include "host/scan/pose_check.h"

struct svx_scan {
    scan *source;
    svx_scan_info info;
    image_size first_size; /* of the first frame's depth */
    pose_convention convention;
    bool is_tracked;
};

struct svx_scan_reader {
    svx_scan *owner;
    scan part; /* the owner's scan, with only the frames to read */
    frame_stream *stream;
    size_t next;
};

typedef struct decoded {
    svx_scan_frame shown; /* first, so that the host's pointer is this */
    observation seen;
    frame_images images;
} decoded;

enum { KNOWN_FLAGS = SVX_SCAN_INVERT_POSES | SVX_SCAN_OPENGL_AXES | SVX_SCAN_TRACK };

/* So that a call which fails leaves nothing stale in the host's variable. */
#define CLEAR_OUTPUT(pointer) ((void)((pointer) && (*(pointer) = NULL)))

/* ---- Opening ---- */

static const svx_scan_entry *list_entries(const scan *source)
{
    svx_scan_entry *entries = g_new(svx_scan_entry, source->frames->len);
    for (size_t i = 0; i < source->frames->len; i++) {
        const scan_frame *frame = scan_frame_at(source, i);
        entries[i] = (svx_scan_entry){.path = frame->depth_path,
                                      .color_path = frame->color_path,
                                      .mask_path = frame->mask_path,
                                      .stamp = frame->stamp};
        pose_copy(frame->pose, entries[i].pose);
    }
    return entries;
}

static svx_scan_info describe(scan *source)
{
    for (skip_cause cause = 0; cause < SKIP_CAUSES; cause++) {
        if (source->skipped[cause] > 0) {
            g_ptr_array_add(source->assumptions,
                            g_strdup_printf("Frames skipped: %zu %s.", source->skipped[cause],
                                            skip_cause_text(cause)));
        }
    }
    return (svx_scan_info){.struct_size = sizeof(svx_scan_info),
                           .has_clouds = source->kind == SCAN_POINT_CLOUDS,
                           .has_color = source->has_color,
                           .is_timed = source->is_timed,
                           .layout = source->layout,
                           .voxel_size = source->voxel_size,
                           .max_range = source->max_range,
                           .up = {source->up[0], source->up[1], source->up[2]},
                           .frame_count = source->frames->len,
                           .frames = list_entries(source),
                           .assumption_count = source->assumptions->len,
                           .assumptions = (const char *const *)source->assumptions->pdata};
}

static svx_scan *open_scan(const char *folder, slice frames, const svx_scan_desc *desc,
                           GError **error)
{
    const scan_overrides overrides = {
        .intrinsics = desc->intrinsics,
        .poses = desc->poses,
        .depth_scale = desc->depth_scale,
        .convention = {.inverted = desc->flags & SVX_SCAN_INVERT_POSES,
                       .opengl_axes = desc->flags & SVX_SCAN_OPENGL_AXES},
        .track = desc->flags & SVX_SCAN_TRACK};
    g_autoptr(scan) source = scan_open(folder, frames, &overrides, error);
    image_size size = {0};
    if (!source || (source->kind == SCAN_DEPTH_IMAGES &&
                    !image_read_size(scan_frame_at(source, 0)->depth_path, &size, error))) {
        return NULL;
    }
    svx_scan *made = g_atomic_rc_box_new(svx_scan);
    made->info = describe(source);
    made->first_size = size;
    made->convention = overrides.convention;
    made->is_tracked = overrides.track;
    made->source = g_steal_pointer(&source);
    return made;
}

EXPORTED svx_status svx_scan_open(const char *folder, const svx_scan_desc *desc, svx_scan **opened,
                                  svx_error *error)
{
    static const svx_scan_desc defaults = {.struct_size = sizeof defaults};
    desc = desc ? desc : &defaults;
    CLEAR_OUTPUT(opened);
    if (!folder || !opened || desc->struct_size != sizeof *desc) {
        return set_status(error, SVX_ERROR_ARGUMENT,
                          "folder or opened is NULL, or desc.struct_size is not the struct's size");
    }
    if (desc->flags & ~(uint32_t)KNOWN_FLAGS) {
        return set_status(error, SVX_ERROR_ARGUMENT, "desc.flags has a bit that is not known");
    }
    if (!(desc->depth_scale >= 0 && desc->depth_scale <= 1e9)) {
        return set_status(error, SVX_ERROR_ARGUMENT, "depth_scale must be from 0 to 1e9");
    }
    g_autoptr(GError) cause = NULL;
    slice frames = SLICE_ALL;
    if (desc->frames && !slice_parse(desc->frames, &frames, &cause)) {
        return set_status(error, SVX_ERROR_ARGUMENT, cause->message);
    }
    *opened = open_scan(folder, frames, desc, &cause);
    return file_status(error, cause);
}

static void clear_scan(void *data)
{
    svx_scan *self = data;
    g_free((void *)self->info.frames);
    scan_free(self->source);
}

EXPORTED void svx_scan_close(svx_scan *self)
{
    if (self) {
        g_atomic_rc_box_release_full(self, clear_scan);
    }
}

EXPORTED const svx_scan_info *svx_scan_get_info(const svx_scan *self)
{
    return self ? &self->info : NULL;
}

EXPORTED void svx_scan_get_origin(const svx_scan *self, double voxel_size, double origin[3])
{
    const double of_a_default_map = 0.01; /* metres */
    if (self && origin) {
        scan_choose_origin(self->source, voxel_size > 0 ? voxel_size : of_a_default_map, origin);
    }
}

EXPORTED svx_status svx_scan_check_poses(const svx_scan *self, const svx_api *api, svx_error *error)
{
    if (!self || !api) {
        return set_status(error, SVX_ERROR_ARGUMENT, "self or api is NULL");
    }
    const svx_plugin plugin = {.api = api,
                               .sensor = api->get_table(SVX_SENSOR_TABLE, SVX_VERSION_MAJOR, 0)};
    g_autofree char *warning =
        self->is_tracked ? NULL : pose_check(&plugin, self->source, self->convention).warning;
    return warning ? set_status(error, SVX_ERROR_FILE, warning) : set_status(error, SVX_OK, "");
}

/* ---- Frames ---- */

EXPORTED void svx_scan_release(const svx_scan_frame *frame)
{
    decoded *made = (decoded *)frame;
    if (made) {
        frame_images_clear(&made->images);
        g_free(made);
    }
}

/* Every frame is compared with the scan's first, so that no choice of frames hides a resized one.
 */
static void hand_over(const svx_scan *owner, const scan *part, size_t index, decoded *made,
                      const svx_scan_frame **frame, GError **error)
{
    if (*error || !scan_check_size(scan_frame_at(part, index), image_size_of(&made->images.depth),
                                   scan_frame_at(owner->source, 0), owner->first_size, error)) {
        svx_scan_release(&made->shown);
        return;
    }
    made->seen = scan_describe_frame(part, index, &made->images);
    if (part->kind == SCAN_POINT_CLOUDS) {
        made->seen.cloud.max_range = part->max_range;
        made->shown.cloud = &made->seen.cloud;
    } else {
        made->seen.frame.max_depth = part->max_range;
        made->shown.frame = &made->seen.frame;
    }
    *frame = &made->shown;
}

EXPORTED svx_status svx_scan_read(svx_scan *self, uint64_t index, const svx_scan_frame **frame,
                                  svx_error *error)
{
    CLEAR_OUTPUT(frame);
    if (!self || !frame || index >= self->info.frame_count) {
        return set_status(error, SVX_ERROR_ARGUMENT, "a pointer is NULL, or index is too high");
    }
    g_autoptr(GError) cause = NULL;
    decoded *made = g_new0(decoded, 1);
    (void)scan_read_images(self->source, index, &made->images, &cause);
    hand_over(self, self->source, index, made, frame, &cause);
    return file_status(error, cause);
}

/* ---- Readers ---- */

EXPORTED void svx_scan_stop(svx_scan_reader *reader)
{
    if (reader) {
        g_clear_pointer(&reader->stream, frame_stream_stop);
        g_ptr_array_unref(reader->part.frames);
        svx_scan_close(reader->owner);
        g_free(reader);
    }
}

/* NULL unless there are some, and all are in the scan. */
static GPtrArray *select_frames(const GPtrArray *all, uint64_t first, int64_t step, uint64_t count)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (uint64_t index = first; chosen->len < MIN(count, all->len) && index < all->len;
         index += (uint64_t)step) {
        g_ptr_array_add(chosen, all->pdata[index]);
    }
    return count > 0 && chosen->len == count ? g_steal_pointer(&chosen) : NULL;
}

EXPORTED svx_status svx_scan_start(svx_scan *self, uint64_t first, int64_t step, uint64_t count,
                                   uint32_t threads, svx_scan_reader **reader, svx_error *error)
{
    CLEAR_OUTPUT(reader);
    GPtrArray *frames =
        self && reader ? select_frames(self->source->frames, first, step, count) : NULL;
    if (!frames) {
        return set_status(error, SVX_ERROR_ARGUMENT,
                          "a pointer is NULL, or the scan does not have those frames");
    }
    svx_scan_reader *made = g_new0(svx_scan_reader, 1);
    made->owner = g_atomic_rc_box_acquire(self);
    made->part = *self->source;
    made->part.frames = frames;
    g_autoptr(GError) cause = NULL;
    made->stream = frame_stream_start(&made->part, threads, &cause);
    if (!made->stream) {
        svx_scan_stop(g_steal_pointer(&made));
    }
    *reader = made;
    return file_status(error, cause);
}

EXPORTED svx_status svx_scan_next(svx_scan_reader *reader, const svx_scan_frame **frame,
                                  svx_error *error)
{
    CLEAR_OUTPUT(frame);
    if (!reader || !frame || reader->next >= reader->part.frames->len) {
        return set_status(error, SVX_ERROR_ARGUMENT,
                          "reader or frame is NULL, or no frame is left to read");
    }
    g_autoptr(GError) cause = NULL;
    decoded *made = g_new0(decoded, 1);
    (void)frame_stream_take(reader->stream, &made->images, &cause);
    hand_over(reader->owner, &reader->part, reader->next, made, frame, &cause);
    reader->next = cause ? SIZE_MAX : reader->next + 1;
    return file_status(error, cause);
}
