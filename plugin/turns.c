#include "plugin/turns.h"

void turns_init(turns *line)
{
    *line = (turns){0};
    pthread_mutex_init(&line->lock, NULL);
    pthread_cond_init(&line->moved, NULL);
}

void turns_destroy(turns *line)
{
    pthread_cond_destroy(&line->moved);
    pthread_mutex_destroy(&line->lock);
}

static void queue_up(turns *line)
{
    for (const uint64_t mine = line->issued++; line->serving != mine;) {
        pthread_cond_wait(&line->moved, &line->lock);
    }
}

static void serve_next(turns *line)
{
    line->serving++;
    pthread_cond_broadcast(&line->moved);
}

void turns_take(turns *line)
{
    pthread_mutex_lock(&line->lock);
    queue_up(line);
    pthread_mutex_unlock(&line->lock);
}

void turns_pass(turns *line)
{
    pthread_mutex_lock(&line->lock);
    serve_next(line);
    pthread_mutex_unlock(&line->lock);
}

void turns_await_news(turns *line)
{
    pthread_mutex_lock(&line->lock);
    serve_next(line);
    for (const uint64_t known = line->news; line->news == known;) {
        pthread_cond_wait(&line->moved, &line->lock);
    }
    queue_up(line);
    pthread_mutex_unlock(&line->lock);
}

/* Sleepers wake when this turn is passed on. */
void turns_announce(turns *line)
{
    pthread_mutex_lock(&line->lock);
    line->news++;
    pthread_mutex_unlock(&line->lock);
}
