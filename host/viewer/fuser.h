/* The thread that fuses, and the only one to use the map while it runs.
 *
 * It reports when the previous report has been taken. So a slow reader gets the changes of several
 * frames at once, and neither thread waits for the other's work. */
#ifndef HOST_VIEWER_FUSER_H
#define HOST_VIEWER_FUSER_H

#include "host/viewer/live_map.h"

typedef struct fuser fuser;

typedef enum fuser_state { FUSER_WORKING, FUSER_PAUSED, FUSER_FINISHED, FUSER_FAILED } fuser_state;

typedef struct fuser_report {
    fuser_state state;
    const char *failure; /* why, or NULL; valid until the fuser stops */
    const char *warning; /* the first about a finished map, or NULL; likewise */
    map_update *update;  /* the taker's to free; NULL if making it is what failed */
} fuser_report;

typedef struct fuser_desc {
    bool paused;
    double rate;            /* the most frames a second; 0 for no limit */
    void (*announce)(void); /* called on the fusing thread when there is a report to take */
} fuser_desc;

fuser *fuser_start(live_map *live, fuser_desc desc, GError **error);

/* Frees the fuser, once the frame in hand is done. False if it had failed. */
bool fuser_stop(fuser *self, GError **error);

/* False if there is no new report. */
bool fuser_take(fuser *self, fuser_report *report);

void fuser_toggle_pause(fuser *self);
void fuser_step(fuser *self); /* one more frame, and then a pause */
void fuser_pick(fuser *self, ray sight);

#endif
