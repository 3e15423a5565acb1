/* The life of a map, a hash or a scan: it is destroyed once it is closed and nothing uses it. So
 * closing never waits, and is safe from any thread and from within a callback. */
#ifndef API_PYTHON_NATIVE_LIFE_H
#define API_PYTHON_NATIVE_LIFE_H

#include "api/python/native/native.h"

/* Whether a forked child may go on with it. */
typedef enum fork_rule { FORK_NEVER, FORK_IF_IDLE, FORK_ALWAYS } fork_rule;

/* Whether its stream follows another, or precedes it. */
typedef enum stream_order { ORDER_FOLLOW, ORDER_PRECEDE, ORDER_COUNT } stream_order;

typedef struct life {
    void *pointer; /* NULL once it is destroyed */
    void (*destroy)(void *pointer);
    void (*release)(const void *result);
    PyObject *name;
    PyObject *needs; /* what must outlive it */

    int cuda_index; /* -1 on the CPU */
    void *stream;
    bool follows_default_stream;
    svx_status (*order_slots[ORDER_COUNT])(void *pointer, void *stream, svx_error *error);

    size_t references;
    size_t calls; /* under way */
    size_t pins;  /* holds on its own memory or its stream */
    bool closed, lost_in_fork;
    fork_rule forking;
    unsigned process; /* life_process() when it was last used */
} life;

bool life_watch_forks(void);

/* Differs between a process and its forked child. */
unsigned life_process(void);

/* From here on, a call from another thread ends that thread. Waits a while for those under way,
 * so that they do not meet libraries that are being torn down. */
void life_begin_exit(void);

life *life_new(void);
void life_unref(life *self);
void life_close(life *self);
void life_unpin(life *self);

/* Whether it was not lost in a fork. */
bool life_is_here(life *self);

/* These enclose a call. life_enter raises if it is closed; life_enter_anyway is for results. */
bool life_enter(life *self);
void life_enter_anyway(life *self);
void life_leave(life *self);

/* Whether work on `stream` is in order with its own anyway. */
bool life_shares_stream(const life *self, const void *stream);

/* Within a call: orders its stream and another. Needs no GIL. */
svx_status life_order(const life *self, stream_order order, void *stream, svx_error *error);

#endif
