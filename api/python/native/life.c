#include "api/python/native/life.h"

#include <pthread.h>
#include <unistd.h>

enum { EXIT_WAIT_MILLISECONDS = 5000, LEGACY_STREAM = 1 /* cudaStreamLegacy */ };

static unsigned process;
static long calls_under_way;
static bool exiting;
static pthread_t exiting_thread;

static void note_fork(void)
{
    process++;
    calls_under_way = 0;
}

bool life_watch_forks(void)
{
    return pthread_atfork(NULL, NULL, note_fork) == 0;
}

unsigned life_process(void)
{
    return process;
}

void life_begin_exit(void)
{
    exiting = true;
    exiting_thread = pthread_self();
    for (int i = 0; calls_under_way > 0 && i < EXIT_WAIT_MILLISECONDS; i++) {
        PyThreadState *thread = PyEval_SaveThread();
        usleep(1000);
        PyEval_RestoreThread(thread);
    }
}

life *life_new(void)
{
    life *self = PyMem_Malloc(sizeof *self);
    if (self) {
        *self = (life){.references = 1, .cuda_index = -1, .process = process};
    }
    return self;
}

void life_unref(life *self)
{
    if (--self->references == 0) {
        Py_XDECREF(self->name);
        PyMem_Free(self);
    }
}

bool life_is_here(life *self)
{
    if (self->process != process) {
        self->process = process;
        self->lost_in_fork |=
            self->forking == FORK_NEVER || (self->forking == FORK_IF_IDLE && self->calls > 0);
    }
    return !self->lost_in_fork;
}

/* While the interpreter shuts down, the end of the process frees it sooner and more safely. */
static void destroy_if_unused(life *self)
{
    if (!self->closed || self->calls > 0 || self->pins > 0 || !self->pointer ||
        !life_is_here(self) || !Py_IsInitialized()) {
        return;
    }
    void *pointer = self->pointer;
    self->pointer = NULL;
    calls_under_way++;
    PyThreadState *thread = PyEval_SaveThread();
    self->destroy(pointer);
    PyEval_RestoreThread(thread);
    calls_under_way--;
    Py_CLEAR(self->needs);
}

void life_close(life *self)
{
    self->closed = true;
    destroy_if_unused(self);
}

void life_unpin(life *self)
{
    self->pins--;
    destroy_if_unused(self);
}

bool life_enter(life *self)
{
    if (exiting && !pthread_equal(exiting_thread, pthread_self())) {
        PyErr_SetNone(PyExc_SystemExit);
        return false;
    }
    if (self->closed) {
        PyErr_Format(hooks.closed_error, "the %U is closed", self->name);
        return false;
    }
    if (!life_is_here(self)) {
        PyErr_Format(hooks.closed_error,
                     "the %U did not survive a fork, as it was in use or on a GPU; start the "
                     "process with \"spawn\"",
                     self->name);
        return false;
    }
    life_enter_anyway(self);
    return true;
}

void life_enter_anyway(life *self)
{
    self->calls++;
    calls_under_way++;
}

void life_leave(life *self)
{
    (void)life_is_here(self); /* a callback may have forked */
    self->calls--;
    calls_under_way--;
    destroy_if_unused(self);
}

bool life_shares_stream(const life *self, const void *stream)
{
    return self->cuda_index < 0 || stream == self->stream ||
           (self->follows_default_stream && (uintptr_t)stream <= LEGACY_STREAM);
}

svx_status life_order(const life *self, stream_order order, void *stream, svx_error *error)
{
    return self->order_slots[order](self->pointer, stream, error);
}
