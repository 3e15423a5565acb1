#include "host/cli/course.h"

course *course_new(void)
{
    course *self = g_new0(course, 1);
    self->steps = g_array_new(FALSE, FALSE, sizeof(course_step));
    return self;
}

void course_free(course *self)
{
    g_array_unref(self->steps);
    g_free(self);
}

void course_add(course *self, const course_step *step)
{
    if (step->found.state != SVX_TRACK_LOST) {
        self->tracked++;
        self->under_constrained += step->found.state == SVX_TRACK_UNDER_CONSTRAINED;
        self->last_tracked = self->steps->len;
    } else if (self->lost++ == 0) {
        self->first_lost = self->steps->len;
    }
    g_array_append_vals(self->steps, step, 1);
}
