/* A progress bar on standard error, drawn only if that is a terminal and erased at the end. */
#ifndef HOST_COMMAND_PROGRESS_H
#define HOST_COMMAND_PROGRESS_H

#include <glib.h>
#include <stdbool.h>

typedef struct progress {
    const char *verb;
    size_t total; /* frames */
    bool visible;
    gint64 next_draw; /* monotonic time, microseconds */
    int drawn_width;  /* characters */
} progress;

progress progress_start(const char *verb, size_t total);
void progress_show(progress *bar, size_t done);
void progress_erase(progress *bar);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(progress, progress_erase)

#endif
