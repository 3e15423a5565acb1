/* slabvox._native: the parts of the binding that Python would make slow or unsafe. Every function
 * here needs the GIL, which also guards all counts. */
#ifndef API_PYTHON_NATIVE_NATIVE_H
#define API_PYTHON_NATIVE_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "slabvox.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* Set once by the package; _native.pyi describes them. */
typedef struct python_hooks {
    PyObject *error_layout, *fail, *convert, *producer_of, *closed_error;
    PyObject *host_array, *device_array, *slot_addresses;
} python_hooks;

extern python_hooks hooks;
extern PyTypeObject *handle_type, *result_type, *view_type, *call_type;

#define METHOD(function) ((PyCFunction)(void (*)(void))(function))

static inline bool has_arguments(Py_ssize_t given, Py_ssize_t least, Py_ssize_t most)
{
    if (given < least || given > most) {
        PyErr_SetString(PyExc_TypeError, "wrong number of arguments");
    }
    return given >= least && given <= most;
}

static inline long item_as_long(PyObject *tuple, Py_ssize_t index)
{
    return PyLong_AsLong(PyTuple_GetItem(tuple, index));
}

/* Python 3.12's Py_RETURN_NONE takes no reference, which would break the same binary on 3.11. */
static inline PyObject *new_none(void)
{
    return Py_NewRef(Py_None);
}

/* The last step of a tp_dealloc. */
static inline void object_free(void *object)
{
    PyTypeObject *type = Py_TYPE((PyObject *)object);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(object);
    Py_DECREF(type);
}

/* For "O&": an int as a data or function pointer. */
static inline int parse_address(PyObject *number, void *pointer)
{
    void *address = PyLong_AsVoidPtr(number);
    memcpy(pointer, (const void *)&address, sizeof address);
    return address || !PyErr_Occurred();
}

#endif
