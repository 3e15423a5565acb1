/* Says why a result is empty or scrambled, and which option mends it. */
#ifndef HOST_CLI_DIAGNOSIS_H
#define HOST_CLI_DIAGNOSIS_H

#include "host/cli/fusion.h"
#include "host/scan/pose_check.h"

/* Starts zeroed, and is cleared before its job is closed. One thread at a time may use it. */
typedef struct diagnosis {
    const fusion *job;
    GThread *checker; /* fills in `poses` */
    pose_verdict poses;
    uint64_t used_samples;      /* pixels or points, of the frames noted */
    char *removal_warning;      /* the plugin's first */
    char *continuation_warning; /* the first frame does not fit the loaded map */
    GPtrArray *warnings;        /* of char: those printed; NULL until the conclusion */
} diagnosis;

/* Checks the poses, unless they are to be tracked: in the background, where a GPU that is still
 * waking leaves cores idle. */
void diagnosis_start(diagnosis *self, const fusion *job);

/* Before that frame is queued. */
void diagnosis_note_first_frame(diagnosis *self, const observation *seen);
void diagnosis_note_frame(diagnosis *self, const svx_frame_report *report);

/* The warning about the poses, if it names an option that clearly mends them; else NULL. */
const char *diagnosis_fault(diagnosis *self);

/* Whether the frames disagree at all, with each other or with the loaded map, or any is lost. */
bool diagnosis_has_doubts(diagnosis *self);

/* For a map that has its frames, and a mesh of that many triangles. Fails if the frames had no
 * effect, or were fused to an empty mesh. The first call prints the warnings on standard error. */
bool diagnosis_conclude(diagnosis *self, svx_map *map, const svx_map_info *info, uint64_t triangles,
                        GError **error);

void diagnosis_clear(diagnosis *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(diagnosis, diagnosis_clear)

#endif
