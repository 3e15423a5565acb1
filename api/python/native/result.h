/* Result: releases a result of the plugin's when the last array in it is gone. */
#ifndef API_PYTHON_NATIVE_RESULT_H
#define API_PYTHON_NATIVE_RESULT_H

#include "api/python/native/life.h"

typedef struct result {
    PyObject base;
    life *source;
    const void *pointer; /* NULL for a pin, which keeps the source's own memory instead */
    unsigned process;
    bool is_shared; /* work on streams other than the source's may use it */
    struct result *next_pinned, **pinned_link;
    PyObject *weak_references;
} result;

extern PyType_Spec result_spec;

/* Within a call on `source`. Takes over `pointer`, even if it fails. */
PyObject *result_new(life *source, const void *pointer);

/* Whether this lies in page-locked memory that a map or hash has allocated. */
bool address_is_pinned(const void *address);

#endif
