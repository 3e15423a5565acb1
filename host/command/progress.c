#include "host/command/progress.h"

#include <stdio.h>
#include <unistd.h>

#define FULL_BAR "##############################"

enum { BAR_WIDTH = sizeof FULL_BAR - 1, DRAWS_PER_SECOND = 20 };

progress progress_start(const char *verb, size_t total)
{
    return (progress){.verb = verb, .total = total, .visible = isatty(STDERR_FILENO)};
}

void progress_show(progress *bar, size_t done)
{
    gint64 now = g_get_monotonic_time();
    if (!bar->visible || (now < bar->next_draw && done < bar->total)) {
        return;
    }
    bar->next_draw = now + G_USEC_PER_SEC / DRAWS_PER_SECOND;
    int filled = (int)(done * BAR_WIDTH / bar->total);
    bar->drawn_width = fprintf(stderr, "\r%s [%-*.*s] %zu/%zu frames", bar->verb, BAR_WIDTH, filled,
                               FULL_BAR, done, bar->total);
}

void progress_erase(progress *bar)
{
    if (bar->drawn_width > 0) {
        (void)fprintf(stderr, "\r%*s\r", bar->drawn_width, "");
    }
}
