/* A lock that is given out in the order of asking. With a plain mutex, a thread that fuses without
 * pause would keep a viewer waiting for good. */
#ifndef PLUGIN_TURNS_H
#define PLUGIN_TURNS_H

#include <pthread.h>
#include <stdint.h>

typedef struct turns {
    pthread_mutex_t lock; /* guards the rest, and is held only briefly */
    pthread_cond_t moved;
    uint64_t issued, serving, news;
} turns;

void turns_init(turns *line);
void turns_destroy(turns *line);

void turns_take(turns *line);
void turns_pass(turns *line);

/* Both for the thread whose turn it is. The first passes it on, sleeps until another thread has
 * called the second, and takes a new turn. */
void turns_await_news(turns *line);
void turns_announce(turns *line);

#endif
