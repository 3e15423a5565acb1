/* Handle: Python's hold on a map, a hash or a scan. */
#ifndef API_PYTHON_NATIVE_HANDLE_H
#define API_PYTHON_NATIVE_HANDLE_H

#include "api/python/native/life.h"

typedef struct handle {
    PyObject base;
    life *life;
    PyObject *pointer; /* as cffi takes it */
} handle;

extern PyType_Spec handle_spec;

/* Raises the plugin's error. Returns NULL. */
PyObject *raise_error(const svx_error *error);

/* Orders its stream and another, if it still has one. */
bool order_unless_destroyed(life *self, stream_order order, void *stream);

#endif
