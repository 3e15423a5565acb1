/* Says why a result is empty or scrambled, and which option mends it. */
#ifndef HOST_CLI_DIAGNOSIS_H
#define HOST_CLI_DIAGNOSIS_H

#include "host/cli/pose_check.h"
#include "host/cli/result.h"

/* Starts zeroed, and is cleared before its job is closed. One thread at a time may use it. */
typedef struct diagnosis {
    const fusion *job;
    GThread *checker; /* fills in `poses` */
    pose_verdict poses;
    GPtrArray *warnings; /* of char: those printed */
} diagnosis;

/* Checks the poses in the background, where a GPU that is still waking leaves cores idle. */
void diagnosis_start(diagnosis *self, const fusion *job);

/* Call once, when `map` has its frames. Prints warnings on standard error, and fails if the mesh is
 * empty. */
bool diagnosis_conclude(diagnosis *self, svx_map *map, const fusion_result *result, GError **error);

/* Fails with the likely cause of an empty mesh. Prints nothing. */
bool diagnosis_explain_empty(diagnosis *self, const svx_map_info *info, GError **error);

void diagnosis_clear(diagnosis *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(diagnosis, diagnosis_clear)

#endif
