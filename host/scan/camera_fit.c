#include "host/scan/camera_fit.h"

#include "host/scan/layout.h"

static void describe(scan_draft *draft, const intrinsics *camera, image_size actual)
{
    if (!same_size(camera->size, actual)) {
        draft_assume(draft, "The intrinsics are for %ux%u pixels, and are scaled to depth's %ux%u.",
                     camera->size.width, camera->size.height, actual.width, actual.height);
    } else if (!intrinsics_suit(camera, actual)) {
        draft_assume(draft,
                     "The intrinsics are taken to be for depth's %ux%u pixels, though their centre "
                     "is far from the middle; if not, give --intrinsics.",
                     actual.width, actual.height);
    }
}

bool draft_fit_cameras(scan_draft *draft, GError **error)
{
    const GPtrArray *frames = draft->result->frames;
    const scan_frame *first = frames->pdata[0];
    image_size actual;
    if (!image_read_size(first->depth_path, &actual, error)) {
        return false;
    }
    if (draft->missing_intrinsics && !same_size(first->camera.size, actual)) {
        return HOST_FAIL(error,
                         "%s: found no %s, and the default intrinsics are for %ux%u pixels where "
                         "%s has %ux%u. Give --intrinsics fx,fy,cx,cy or --intrinsics FILE",
                         draft->folder, draft->missing_intrinsics, first->camera.size.width,
                         first->camera.size.height, first->depth_path, actual.width, actual.height);
    }
    for (guint i = 0; i < frames->len; i++) {
        scan_frame *frame = frames->pdata[i];
        if (frame->camera.fx == 0) {
            return HOST_FAIL(error, "%s: it has no intrinsics. Give --intrinsics",
                             frame->depth_path);
        }
        intrinsics_settle_size(&frame->camera, actual, draft->layout->calibrated_size);
        if (draft->color_shares_camera) {
            frame->color_camera = frame->camera;
        }
    }
    describe(draft, &first->camera, actual);
    return true;
}
