/* The frames that were given to the plugin so far: where each was taken, and how tracking went. */
#ifndef HOST_CLI_COURSE_H
#define HOST_CLI_COURSE_H

#include "slabvox.h"

#include <glib.h>
#include <stdbool.h>

typedef struct course_step {
    svx_tracking found; /* without tracking: the scan's pose, and SVX_TRACK_GOOD */
    svx_ticket ticket;  /* 0 for a frame that was lost */
} course_step;

typedef struct course {
    GArray *steps;        /* of course_step: one for each of the scan's frames, from its first */
    size_t tracked, lost; /* together, all steps */
    size_t under_constrained;        /* among the tracked */
    size_t first_lost, last_tracked; /* steps; they mean nothing while there is no such frame */
} course;

course *course_new(void);
void course_free(course *self);

void course_add(course *self, const course_step *step);

static inline const course_step *course_at(const course *self, size_t index)
{
    return &g_array_index(self->steps, course_step, index);
}

/* Half is most, since the first frame needs no tracking. */
static inline bool course_is_mostly_lost(const course *self)
{
    return self->lost > 0 && self->lost >= self->tracked;
}

#endif
