/* An array of any library, in one form. */
#ifndef API_PYTHON_NATIVE_TENSOR_H
#define API_PYTHON_NATIVE_TENSOR_H

#include "api/python/native/life.h"

enum { MAX_AXES = 8, MAX_STREAMS = 16 };

typedef struct tensor {
    char *data;
    char kind; /* NumPy's letter; '?' for what no call takes as it is */
    int item_bytes;
    int axes;
    int64_t shape[MAX_AXES];
    int64_t strides[MAX_AXES]; /* bytes */
    int cuda_index;            /* -1 in host memory */
    bool is_writable;
} tensor;

/* Keeps a tensor's memory where it is. */
typedef struct tensor_hold {
    PyObject *object;
    Py_buffer buffer;
    life *stream_owner; /* of a DeviceArray: pinned, so that closing it leaves its stream */
} tensor_hold;

/* The streams on which the libraries of some tensors are working. Starts zeroed. */
typedef struct stream_set {
    void *streams[MAX_STREAMS]; /* at most one for each tensor */
    int count;
    bool is_partial;      /* a library does not tell its stream */
    PyObject *last_asked; /* the producer; only compared */
} stream_set;

/* What is not an array gets the kind '?'. `hold` is to be cleared, even after a failure. */
bool tensor_read(PyObject *object, tensor *array, tensor_hold *hold, stream_set *streams);

void tensor_hold_clear(tensor_hold *hold);

/* Appends the lengths in a tuple to its shape. */
bool tensor_add_axes(tensor *array, PyObject *lengths);

PyObject *tuple_of(const int64_t *numbers, int count);

#endif
