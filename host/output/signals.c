#include "host/output/signals.h"

#include <glib.h>
#include <signal.h>
#include <stdatomic.h>

static const int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
static struct sigaction saved[G_N_ELEMENTS(ending_signals)];
static unsigned depth;
static atomic_int pending; /* the handler may run on any thread */

static void note_signal(int number)
{
    pending = number;
}

void signals_defer(void)
{
    if (depth++ > 0) {
        return;
    }
    const struct sigaction deferring = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(ending_signals); i++) {
        sigaction(ending_signals[i], NULL, &saved[i]);
        if (saved[i].sa_handler != SIG_IGN) { /* as it is under nohup */
            sigaction(ending_signals[i], &deferring, NULL);
        }
    }
}

void signals_resume(void)
{
    if (--depth > 0) {
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(ending_signals); i++) {
        sigaction(ending_signals[i], &saved[i], NULL);
    }
    int number = atomic_exchange(&pending, 0);
    if (number) {
        (void)raise(number);
    }
}

bool signals_are_deferred(void)
{
    return depth > 0;
}

bool signal_is_pending(void)
{
    return pending != 0;
}
