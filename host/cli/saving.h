/* --save: keeps what was fused however the run ends, but replaces no file with a bad map. */
#ifndef HOST_CLI_SAVING_H
#define HOST_CLI_SAVING_H

#include "host/cli/feed.h"

/* Starts zeroed. */
typedef struct saving {
    const char *path; /* NULL without --save, and then nothing is done */
    bool saved;
} saving;

/* From here to saving_end, a signal that would end the program is only noted: feeding should stop
 * once signal_is_pending. */
void saving_begin(saving *self, const char *path);

/* Takes in `*error` the cause if feeding has failed, and adds what became of the map. Returns
 * whether the run goes on to its other outputs. A pending signal ends the program here. */
bool saving_end(saving *self, feed *fed, GError **error);

/* Adds to an error of those other outputs that the map is safe, if it is. Tracked poses are then
 * left beside it. */
void saving_reassure(const saving *self, const feed *fed, GError **error);

#endif
