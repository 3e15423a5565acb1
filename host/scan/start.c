#include "host/scan/start.h"

/* Of two that are as near, the earlier. NULL if no frame has a pose. */
static const draft_frame *nearest_posed(const scan_draft *draft, guint from)
{
    for (guint step = 0; step < 2 * draft->frames->len; step++) {
        const guint other = step % 2 ? from + step / 2 : from - step / 2; /* may wrap */
        if (other < draft->frames->len && draft_at(draft, other)->frame.depth_path &&
            draft_frame_is_posed(draft_at(draft, other))) {
            return draft_at(draft, other);
        }
    }
    return NULL;
}

void draft_choose_start(scan_draft *draft, guint first)
{
    scan_frame *frame = &draft_at(draft, first)->frame;
    const char *name = path_name(frame->depth_path);
    const draft_frame *lender = nearest_posed(draft, first);
    if (!lender) {
        draft->result->start = START_IDENTITY;
        pose_copy(pose_identity, frame->pose);
        draft_assume(draft, "There is no pose, so the camera of %s is the world.", name);
    } else if (&lender->frame == frame) {
        draft_assume(draft, "Tracking starts from the pose in %s.", path_name(frame->pose_path));
    } else {
        draft->result->start = START_BORROWED_POSE;
        pose_copy(lender->frame.pose, frame->pose);
        draft_assume(draft, "%s has no pose, so tracking starts from that of %s.", name,
                     path_name(lender->frame.depth_path));
    }
}

void draft_lend_intrinsics(scan_draft *draft)
{
    const intrinsics *known = NULL;
    for (guint i = 0; !known && i < draft->frames->len; i++) {
        known = draft_at(draft, i)->frame.camera.fx != 0 ? &draft_at(draft, i)->frame.camera : NULL;
    }
    for (guint i = 0; known && i < draft->frames->len; i++) {
        draft_frame *entry = draft_at(draft, i);
        if (entry->frame.camera.fx != 0) {
            known = &entry->frame.camera;
        } else if (entry->frame.depth_path && !entry->has_pose) {
            entry->frame.camera = *known;
            draft_assume(draft, "A frame without intrinsics has those of a neighbour.");
        }
    }
}
