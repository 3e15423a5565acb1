#include "api/python/native/slot.h"

#include "api/python/native/handle.h"

typedef union function {
    svx_status (*of_1)(void *, svx_error *);
    svx_status (*of_2)(void *, void *, svx_error *);
    svx_status (*of_3)(void *, void *, void *, svx_error *);
    svx_status (*of_4)(void *, void *, void *, void *, svx_error *);
} function;

static svx_status apply(function slot, void *const *pointers, Py_ssize_t count, svx_error *error)
{
    switch (count) {
    case 1:
        return slot.of_1(pointers[0], error);
    case 2:
        return slot.of_2(pointers[0], pointers[1], error);
    case 3:
        return slot.of_3(pointers[0], pointers[1], pointers[2], error);
    default:
        return slot.of_4(pointers[0], pointers[1], pointers[2], pointers[3], error);
    }
}

bool slot_call(PyObject *slot, void *const *pointers, Py_ssize_t count)
{
    PyObject *address = PyObject_GetItem(hooks.slot_addresses, slot);
    function found;
    const bool is_found = address && parse_address(address, &found);
    Py_XDECREF(address);
    if (!is_found) {
        return false;
    }
    svx_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const svx_status status = apply(found, pointers, count, &error);
    PyEval_RestoreThread(thread);
    return status == SVX_OK || raise_error(&error);
}
