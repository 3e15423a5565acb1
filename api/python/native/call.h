/* Call: one call of a slot. It lends the structs, holds the arrays in them, and orders streams. */
#ifndef API_PYTHON_NATIVE_CALL_H
#define API_PYTHON_NATIVE_CALL_H

#include "api/python/native/native.h"

extern PyType_Spec call_spec;

/* `target` is a Handle, or NULL for a slot that makes one. */
PyObject *call_begin(PyObject *target, long pinned);

#endif
