/* View: an array within a Result. Host memory goes out as a buffer, and a GPU's through DLPack. */
#ifndef API_PYTHON_NATIVE_VIEW_H
#define API_PYTHON_NATIVE_VIEW_H

#include "api/python/native/result.h"
#include "api/python/native/tensor.h"

typedef struct view {
    PyObject base;
    result *owner;
    PyObject *dtype, *shape;
    tensor array;
} view;

extern PyType_Spec view_spec;

/* The module's view and view_of, which give a NumPy array or a DeviceArray. */
PyObject *view_at_address(PyObject *module, PyObject *const *args, Py_ssize_t count);
PyObject *view_of_member(PyObject *module, PyObject *const *args, Py_ssize_t count);

#endif
