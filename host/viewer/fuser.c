#include "host/viewer/fuser.h"

#include <pthread.h>
#include <time.h>

/* What to do in one turn, decided under the lock and done outside it. */
typedef struct task {
    bool fuse, report, pick;
    bool pauses; /* no frame is to follow */
    ray sight;
} task;

struct fuser {
    live_map *live;
    fuser_desc desc;
    pthread_t thread;

    /* The fusing thread's own. */
    GError *failure;
    gint64 next_frame_due; /* monotonic microseconds */

    /* Not GLib's mutex, which ThreadSanitizer cannot see. */
    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool stopping, paused;
    size_t steps; /* frames to fuse although paused */
    bool pick_wanted;
    ray sight;
    bool report_owed;
    bool report_waiting;
    fuser_report report;
};

/* ---- The fusing thread ---- */

static bool wants_frame(const fuser *self)
{
    return !self->failure && !feed_is_complete(&self->live->frames) &&
           (!self->paused || self->steps > 0);
}

/* False when it is time to stop. */
static bool await_task(fuser *self, task *next)
{
    *next = (task){0};
    pthread_mutex_lock(&self->lock);
    while (!self->stopping) {
        next->fuse =
            wants_frame(self) && (self->paused || g_get_monotonic_time() >= self->next_frame_due);
        self->report_owed |= next->fuse;
        next->report = self->report_owed && !self->report_waiting;
        if (next->fuse || next->report) {
            break;
        }
        if (wants_frame(self)) {
            const struct timespec due = {self->next_frame_due / G_USEC_PER_SEC,
                                         self->next_frame_due % G_USEC_PER_SEC * 1000};
            pthread_cond_clockwait(&self->wake, &self->lock, CLOCK_MONOTONIC, &due);
        } else {
            pthread_cond_wait(&self->wake, &self->lock);
        }
    }
    self->steps -= next->fuse && self->steps > 0;
    next->pauses = self->paused && self->steps == 0;
    if (next->report) {
        next->pick = self->pick_wanted;
        next->sight = self->sight;
        self->pick_wanted = self->report_owed = false;
    }
    pthread_mutex_unlock(&self->lock);
    return next->fuse || next->report;
}

/* Only the first failure is kept. */
static GError **failure_slot(fuser *self)
{
    return self->failure ? NULL : &self->failure;
}

static void fuse_frame(fuser *self)
{
    if (self->desc.rate > 0) {
        self->next_frame_due = g_get_monotonic_time() + (gint64)(G_USEC_PER_SEC / self->desc.rate);
    }
    live_map_fuse_next(self->live, failure_slot(self));
}

static void post_report(fuser *self, const task *now)
{
    live_map *live = self->live;
    if (now->pick) {
        pick_find(live->job, live->map, now->sight, &live->picked, failure_slot(self));
    }
    fuser_report report = {.state = now->pauses ? FUSER_PAUSED : FUSER_WORKING,
                           .update = live_map_report(live, failure_slot(self))};
    if (feed_is_complete(&live->frames)) {
        report.state = FUSER_FINISHED;
        if (report.update &&
            diagnosis_conclude(&live->frames.findings, live->map, &report.update->info,
                               report.update->mesh.triangles, failure_slot(self))) {
            const GPtrArray *warnings = live->frames.findings.warnings;
            report.warning = warnings->len > 0 ? warnings->pdata[0] : NULL;
        }
    }
    if (self->failure) {
        report.state = FUSER_FAILED;
        report.failure = self->failure->message;
    }
    pthread_mutex_lock(&self->lock);
    self->report = report;
    self->report_waiting = true;
    pthread_mutex_unlock(&self->lock);
    self->desc.announce();
}

static void *work(void *argument)
{
    fuser *self = argument;
    for (task now; await_task(self, &now);) {
        if (now.fuse) {
            fuse_frame(self);
        }
        if (now.report) {
            post_report(self, &now);
        }
    }
    return NULL;
}

/* ---- The other thread ---- */

static void free_fuser(fuser *self)
{
    g_clear_pointer(&self->report.update, map_update_free);
    pthread_cond_destroy(&self->wake);
    pthread_mutex_destroy(&self->lock);
    g_free(self);
}

fuser *fuser_start(live_map *live, fuser_desc desc, GError **error)
{
    fuser *self = g_new(fuser, 1);
    *self = (fuser){.live = live, .desc = desc, .paused = desc.paused, .report_owed = true};
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->wake, NULL);
    int failure = pthread_create(&self->thread, NULL, work, self);
    if (failure) {
        (void)HOST_FAIL(error, "cannot start a thread to fuse frames: %s", g_strerror(failure));
        g_clear_pointer(&self, free_fuser);
    }
    return self;
}

static void wake_and_unlock(fuser *self)
{
    pthread_cond_signal(&self->wake);
    pthread_mutex_unlock(&self->lock);
}

bool fuser_stop(fuser *self, GError **error)
{
    pthread_mutex_lock(&self->lock);
    self->stopping = true;
    wake_and_unlock(self);
    pthread_join(self->thread, NULL);
    bool succeeded = !self->failure;
    if (!succeeded) {
        g_propagate_error(error, self->failure);
    }
    free_fuser(self);
    return succeeded;
}

bool fuser_take(fuser *self, fuser_report *report)
{
    pthread_mutex_lock(&self->lock);
    bool taken = self->report_waiting;
    *report = self->report;
    self->report = (fuser_report){0};
    self->report_waiting = false;
    wake_and_unlock(self);
    return taken;
}

void fuser_toggle_pause(fuser *self)
{
    pthread_mutex_lock(&self->lock);
    self->paused = !self->paused;
    self->steps = 0;
    self->report_owed = true;
    wake_and_unlock(self);
}

void fuser_step(fuser *self)
{
    pthread_mutex_lock(&self->lock);
    self->paused = true;
    self->steps++;
    wake_and_unlock(self);
}

void fuser_pick(fuser *self, ray sight)
{
    pthread_mutex_lock(&self->lock);
    self->sight = sight;
    self->pick_wanted = self->report_owed = true;
    wake_and_unlock(self);
}
