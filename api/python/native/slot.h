/* Calling a slot whose arguments are all pointers, for a fraction of what cffi takes to do it. */
#ifndef API_PYTHON_NATIVE_SLOT_H
#define API_PYTHON_NATIVE_SLOT_H

#include "api/python/native/native.h"

enum { MAX_POINTERS = 4 }; /* the handle and up to three structs */

/* Calls cffi's function `slot` with `count` pointers and an error, without the GIL. Raises if it
 * fails. */
bool slot_call(PyObject *slot, void *const *pointers, Py_ssize_t count);

#endif
